/** A tour's text, with its formulas as MathML. */

import type { Formula } from "../types/tour.d.ts";

const written: WeakMap<Element, string> = new WeakMap();

function build(formula: Formula | string): Node | string {
  if (typeof formula === "string") return formula;
  const [tag, attributes, ...children] = formula;
  const node = document.createElementNS("http://www.w3.org/1998/Math/MathML", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.map(build));
  return node;
}

function pieces(text: string, formulas: Record<string, Formula>): (Node | string)[] {
  const found = Object.keys(formulas).filter((source) => text.includes(source));
  const [first] = found.toSorted((one, other) => text.indexOf(one) - text.indexOf(other));
  if (!first) return [text];
  const at = text.indexOf(first);
  return [text.slice(0, at), build(formulas[first]), ...pieces(text.slice(at + first.length), formulas)];
}

/** A formula on one line, as in `q = N(μ, σ^2)`. */
function linear(formula: Formula | string): string {
  if (typeof formula === "string") return formula;
  const [tag, , ...children] = formula;
  const parts = children.map(linear);
  const [first, ...rest] = parts;
  const grouped = (part: string) => ([...part].length > 1 ? `(${part})` : part);
  if (tag === "mfrac") return parts.map(grouped).join("/");
  if (tag === "msqrt") return `√${grouped(parts.join(""))}`;
  if (tag === "mspace") return " ";
  if (tag === "mo" && /^[=+<>~∼≈≤≥]$/.test(first)) return ` ${first} `;
  const marks = { msub: "_", munder: "_", msup: "^", mover: "^", msubsup: "_^", munderover: "_^" }[tag];
  return marks ? first + rest.map((part, at) => marks[at] + grouped(part)).join("") : parts.join("");
}

/** For a file, where nothing typesets. */
export const withoutTex = (text: string, formulas: Record<string, Formula> = {}) =>
  Object.entries(formulas).reduce((plain, [source, tree]) => plain.split(source).join(linear(tree)), text);

/** Like `setText`. Whatever is not one of these formulas stays text. */
export function typeset(node: Element, text: string, formulas: Record<string, Formula>) {
  if (written.get(node) !== text) node.replaceChildren(...(text ? pieces(text, formulas) : []));
  written.set(node, text);
}
