/** Error against step, on a log scale, drawn as far as the play position. */

/** @import { Run } from "./run.js" */
/** @import { Contents } from "./types" */
import { element } from "../../explorer/static/dom.js";

/** @type {(tag: string, attributes: Record<string, string | number>, text?: string) => SVGElement} */
function shape(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.textContent = text;
  return node;
}

/**
 * Round values that span all the errors.
 * @param {number[]} errors
 */
export function logTicks(errors) {
  const usable = errors.filter((error) => error > 0);
  const [low, high] = usable.length ? [Math.min(...usable), Math.max(...usable)] : [0.01, 0.1];
  const digits = high / low > 300 ? [1] : [1, 3];
  const ticks = [];
  for (let power = Math.floor(Math.log10(low)) - 1; power <= Math.ceil(Math.log10(high)) + 1; power++)
    ticks.push(...digits.map((digit) => Number(`${digit}e${power}`)));
  return ticks.slice(ticks.findIndex((tick) => tick > low) - 1, ticks.findIndex((tick) => tick > high) + 1);
}

export class Curve {
  #plot = shape("svg", { role: "img", "aria-label": "The error curve" });
  #axes = shape("g", {});
  #lines;
  #dot;
  #limit;
  #look = "";
  /** @type {(step: number, error: number) => number[]} */
  #place = () => [];

  /** @param {Contents} contents */
  constructor({ methods: [vad, vae], models }) {
    const styles = {
      hidden: { stroke: vad.colour, "stroke-width": 2.5 },
      observed: { stroke: vad.colour, "stroke-width": 1.5, "stroke-dasharray": "2 3" },
      vae: { stroke: vae.colour, "stroke-width": 2, "stroke-dasharray": "8 6" },
    };
    this.#lines = {
      hidden: shape("polyline", styles.hidden),
      observed: shape("polyline", styles.observed),
      vae: shape("polyline", styles.vae),
    };
    this.#dot = shape("circle", { fill: vad.colour });
    this.#limit = models.vad.settings.max_steps;
    this.#plot.append(this.#axes, ...Object.values(this.#lines), this.#dot);
    const names = [`${vad.label}, gap`, `${vad.label}, observed`, `${vae.label}, gap`];
    const keys = Object.values(styles).map((style, index) => {
      const sample = shape("svg", { viewBox: "0 0 22 8", "aria-hidden": "true" });
      sample.append(shape("path", { d: "M0 4h22", ...style }));
      return element("li", {}, sample, names[index]);
    });
    this.root = element(
      "figure",
      { class: "vp-curve" },
      element(
        "figcaption",
        {},
        element("strong", {}, "Mean squared error against step"),
        element("ul", { class: "vv-soft" }, ...keys),
      ),
      element("div", {}, this.#plot),
    );
  }

  /**
   * @param {Run} run
   * @param {number} position
   * @param {number} epoch Rises when it must be laid out again, as after a resize.
   */
  show({ steps, vae }, position, epoch) {
    const flat = vae?.hidden ?? NaN;
    const ticks = logTicks([flat, ...steps.flatMap(({ hidden, observed }) => [hidden, observed])]);
    const look = `${ticks} ${epoch}`;
    if (look !== this.#look) this.#layOut(ticks);
    this.#look = look;
    const shown = steps.slice(0, position + 1);
    const lines = {
      hidden: shown.map(({ hidden }, step) => this.#place(step, hidden)),
      observed: shown.map(({ observed }, step) => this.#place(step, observed)),
      vae: [this.#place(0, flat), this.#place(this.#limit, flat)],
    };
    for (const name of /** @type {const} */ (["hidden", "observed", "vae"]))
      this.#lines[name].setAttribute("points", lines[name].filter(([, y]) => Number.isFinite(y)).join(" "));
    const [cx, cy] = lines.hidden[position] ?? [];
    for (const [name, value] of Object.entries(Number.isFinite(cy) ? { cx, cy, r: 4.5 } : { r: 0 }))
      this.#dot.setAttribute(name, String(value));
  }

  /** @param {number[]} ticks */
  #layOut(ticks) {
    const { width, height } = this.#plot.getBoundingClientRect();
    const em = parseFloat(getComputedStyle(this.#plot).fontSize);
    const [left, right, top, bottom] = [4.4 * em, width - 1.2 * em, 0.8 * em, height - 1.7 * em];
    const [low, high] = [ticks[0], ticks[ticks.length - 1]];
    /** @param {number} step */
    const x = (step) => left + ((right - left) * step) / this.#limit;
    /** @param {number} error */
    const y = (error) => bottom + ((top - bottom) * Math.log(error / low)) / Math.log(high / low);
    this.#place = (step, error) => [x(step), y(error)].map((pixels) => Math.round(10 * pixels) / 10);
    this.#axes.replaceChildren(
      ...ticks.flatMap((tick) => {
        const text = tick < 1e-4 ? tick.toExponential() : String(tick);
        return [
          shape("path", { d: `M${left} ${y(tick)}H${right}` }),
          shape("text", { x: left - 6, y: y(tick) + em / 3, "text-anchor": "end" }, text),
        ];
      }),
      ...[0, 1, 2, 3, 4, 5, 6].map((sixths) => {
        const step = Math.round((sixths * this.#limit) / 6);
        return shape("text", { x: x(step), y: height - 0.3 * em, "text-anchor": "middle" }, String(step));
      }),
    );
  }
}
