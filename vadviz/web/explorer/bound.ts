/** The bound: typeset with its numbers, split in a chart, and as the code that computes it. */

import type { Figure, Options } from "../types/common.d.ts";
import type { Excerpt, Moment, Overview } from "../types/inside.d.ts";
import { range } from "../kit/arrays.ts";
import { GAP, box, element, setText, soft, watcher } from "../kit/dom.ts";
import { NEUTRAL, layout, logAxis } from "./figures.ts";

export const TERMS = {
  loss: { name: "loss", colour: NEUTRAL },
  reconstruction: { name: "reconstruction", colour: "#d1495b" },
  kl: { name: "KL", colour: "#1a9e77" },
  draw: { name: "one draw", colour: NEUTRAL },
  gradient: { name: "gradient", colour: GAP },
};

// MathML, which browsers set with no script and no font from elsewhere.
const call = (inner: string) => `<mo stretchy="false">(</mo>${inner}<mo stretchy="false">)</mo>`;
const X = "<msub><mi>x</mi><mi>i</mi></msub>";
const F = `<msub><mi>f</mi><mi>i</mi></msub><mrow>${call("<mi>z</mi>")}</mrow>`;
const SUM = "<munder><mo>∑</mo><mtext>observed</mtext></munder>";
const SQUARE = `<msup><mrow>${call(`${X}<mo>−</mo>${F}`)}</mrow><mn>2</mn></msup>`;
const MATHS = {
  loss: "<mi>L</mi>",
  gaussian: `${SUM}<mfrac>${SQUARE}<mrow><mn>2</mn><msup><mi>s</mi><mn>2</mn></msup></mrow></mfrac>`,
  bernoulli: `<mo>−</mo>${SUM}<mi>log</mi><mspace width="0.2em"/><mi>Ber</mi><mrow>${call(`${X}<mo>∣</mo>${F}`)}</mrow>`,
  damaged: `<mfrac><mrow><msup><mi>r</mi><mi mathvariant="normal">T</mi></msup><msup><mi>C</mi><mrow><mo>−</mo><mn>1</mn></mrow></msup><mi>r</mi></mrow><mn>2</mn></mfrac>`,
  kl: `<mi>β</mi><mspace width="0.2em"/><mi>KL</mi><mrow>${call('<mi>q</mi><mo stretchy="false" lspace="0.2em" rspace="0.2em">‖</mo><mi>p</mi>')}</mrow>`,
  draw: "<mi>z</mi><mo>=</mo><mi>μ</mi><mo>+</mo><mi>σ</mi><mi>ε</mi>",
  gradient:
    '<msub><mo lspace="0" rspace="0">∇</mo><mrow><mi>μ</mi><mo>,</mo><mi>σ</mi></mrow></msub><mi>L</mi>',
};

const LEARNED =
  "p is the learned prior. The misfit is then weighed by any noise that was learned with it. The grey band, the formula and the code stay the paper’s.";

const DAMAGED =
  "Only this first term has changed. r = A f(z) − y sets the decoder’s item, damaged by A, against the given y. C = s² A Aᵀ + noise² I.";

const ONE_DECIMAL = new Intl.NumberFormat("en", { minimumFractionDigits: 1, maximumFractionDigits: 1 });

export const nats = (value: number | null) =>
  value === null ? "–" : value < 1e6 ? ONE_DECIMAL.format(value) : value.toExponential(1);

export const weighted = (kl: number | null, weight: number) =>
  weight === 1 ? nats(kl) : `${weight} × ${nats(kl)}`;

function typeset(maths: HTMLElement, name: keyof typeof MATHS) {
  maths.innerHTML = `<math displaystyle="true">${MATHS[name]}</math>`;
}

function term(key: keyof typeof TERMS) {
  const [maths, value, { name, colour }] = [element("span"), element("strong"), TERMS[key]];
  const root = element("button", { type: "button", "data-terms": key }, maths, soft(name), value);
  root.style.setProperty("--vv-term", colour);
  typeset(maths, key === "reconstruction" ? "gaussian" : key);
  return { root, maths, value };
}

export class Bound {
  #loss = term("loss");
  #reconstruction = term("reconstruction");
  #kl = term("kl");
  #key = element("p", { class: "vv-soft" });
  #place = element("figcaption", { class: "vv-soft" });
  #lines = element("code");
  #differs = { likelihood: watcher(), code: watcher() };
  formula = box(
    "formula",
    box("sum", this.#loss.root, "=", this.#reconstruction.root, "+", this.#kl.root),
    box("sum", term("draw").root, term("gradient").root),
    this.#key,
  );
  code = element("figure", { class: "vv-code" }, this.#place, element("pre", {}, this.#lines));

  explain({ likelihood, noise }: Overview, { kl_weight: weight, prior, searches }: Options) {
    if (this.#differs.likelihood(likelihood)) typeset(this.#reconstruction.maths, likelihood);
    this.#reconstruction.root.classList.toggle("vv-changed", likelihood === "damaged");
    const constants = [...(noise ? [`s = ${Number(noise.toPrecision(2))}`] : []), `β = ${weight}`];
    const sentences = [
      likelihood === "damaged" ? DAMAGED : "",
      `In nats, with ${constants.join(" and ")}. q is the posterior N(μ, σ²), and`,
      prior === "learned" ? LEARNED : "p is the prior N(0, I).",
      searches > 1 ? "The numbers are those of the search that leads." : "",
    ];
    setText(this.#key, sentences.join(" ").trim());
  }

  show({ loss, reconstruction, kl }: Moment, weight: number) {
    setText(this.#loss.value, nats(loss));
    setText(this.#reconstruction.value, nats(reconstruction));
    setText(this.#kl.value, weighted(kl, weight));
  }

  list(excerpt: Excerpt) {
    const { file, name, lines, own } = excerpt;
    if (!this.#differs.code(file, own)) return;
    setText(this.#place, `${file}, ${name}`);
    this.#lines.replaceChildren(
      ...lines.map(([number, text]) =>
        element(number === own ? "mark" : "span", { "data-line": `${number}` }, text),
      ),
    );
  }
}

export function termsChart(moments: Moment[], weight: number): Figure {
  const data = (["loss", "reconstruction", "kl"] as const).flatMap((key) => {
    const factor = key === "kl" ? weight : 1;
    const y = moments.map((moment) => factor * Number(moment[key]) || null);
    const name = factor === 1 ? TERMS[key].name : "β KL";
    const line = { color: TERMS[key].colour, width: 2 };
    return y.some(Boolean) ? [{ name, meta: "path", mode: "lines", x: range(y.length), y, line }] : [];
  });
  const steps = { range: [0, 1.02 * Math.max(moments.length - 1, 1)] };
  return {
    data,
    layout: layout("The loss and its terms against step", steps, logAxis(data.flatMap(({ y }) => y))),
  };
}
