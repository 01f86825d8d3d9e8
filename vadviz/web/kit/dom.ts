/** Small pieces that every part of the view uses. */

import shared from "../../shared.json";

/** Strings among the children become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: (Node | string)[]
) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Leaves an unchanged node alone, which spares the browser a layout and a screen reader a repeat. */
export function setText(node: Node, text: string) {
  if (node.textContent !== text) node.textContent = text;
}

export const box = (name: string, ...children: (Node | string)[]): HTMLDivElement =>
  element("div", { class: `vv-${name}` }, ...children);

/** Marks a control that is of no use without a host that computes. */
export function editing<Control extends HTMLElement>(control: Control) {
  control.dataset.vvEdits = "";
  return control;
}

export const newId = () => Math.random().toString(36).slice(2);

export const soft = (text = "") => element("span", { class: "vv-soft" }, text);

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (share: number) => `${Math.round(100 * share)}%`;

/** With a real minus sign, and none before a zero. */
export const signed = (value: number, digits = 0) =>
  (+value.toFixed(digits)).toFixed(digits).replace("-", "−");

export const GAP = `#${shared.colours.gap.map((level) => level.toString(16)).join("")}`; // the colour of what is hidden

/** The way that each key points, with y upwards. */
export const ARROWS: Record<string, number[]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/**
 * Draws at the next frame, once however often it is asked. `epoch` rises when every picture must be drawn
 * again, after a change of size or of theme.
 */
export function painter(draw: (now: number, epoch: number) => void, sized: Element[], signal: AbortSignal) {
  let [request, epoch] = [0, 0];
  const schedule = () => {
    request ||= requestAnimationFrame((now) => {
      request = 0;
      if (!signal.aborted) draw(now, epoch);
    });
  };
  const redraw = () => {
    epoch++;
    schedule();
  };
  const [resize, theme] = [new ResizeObserver(redraw), new MutationObserver(redraw)];
  for (const node of sized) resize.observe(node);
  theme.observe(document.body, { attributeFilter: ["data-jp-theme-name", "data-theme"] });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw, { signal });
  signal.addEventListener("abort", () => [resize, theme].forEach((observer) => observer.disconnect()));
  return schedule;
}

/** Tells whether what a picture is drawn from has changed since the last call. */
export function watcher() {
  let last: unknown[] = [];
  return (...parts: unknown[]) => {
    const changed = parts.length !== last.length || parts.some((part, index) => part !== last[index]);
    last = parts;
    return changed;
  };
}

/** A cleared square canvas as sharp as the screen, with coordinates from 0 to 1. */
export function blank(canvas: HTMLCanvasElement) {
  // A hidden one keeps its size: JupyterLab hides everything for the frame in which its theme changes.
  const unseen = canvas.width === canvas.height ? canvas.width : 64;
  const side = Math.round(canvas.clientWidth * devicePixelRatio) || unseen;
  if (canvas.width !== side || canvas.height !== side) canvas.width = canvas.height = side;
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.setTransform(side, 0, 0, side, 0, 0);
  context.clearRect(0, 0, 1, 1);
  return context;
}

/** Likewise, in CSS pixels. */
export function cleared(canvas: HTMLCanvasElement, width: number, height: number): CanvasRenderingContext2D {
  const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}

export function checkSize(files: File[], limit: number, advice: string) {
  const size = files.reduce((total, file) => total + file.size, 0);
  if (size <= limit) return;
  const name = files.length > 1 ? `${files.length} files` : files[0].name;
  throw new Error(`${name}: ${(size / 1e6).toFixed(1)} MB, and the limit is ${limit / 1e6} MB. ${advice}`);
}

export function save(name: string, content: BlobPart) {
  const address = URL.createObjectURL(new Blob([content]));
  element("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 10_000);
}

/**
 * For a CSV file.
 * @param text A spreadsheet would run one that begins like a formula.
 */
export const cell = (text: string) => `"${text.replace(/^(?=[=+\-@\t\r])/, "'").replaceAll('"', '""')}"`;
