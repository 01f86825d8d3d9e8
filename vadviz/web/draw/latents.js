/** A latent's values side by side on a wide canvas, with zero across the middle. */

/** @import { Values } from "../types" */

const PRIOR = "rgb(128 128 128 / 0.2)";
const AXIS = "rgb(128 128 128 / 0.6)";

/** One cleared canvas. `reach` is the value at its top edge. */
class Strip {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {number} count
   * @param {number} reach
   */
  constructor(canvas, count, reach) {
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.context.clearRect(0, 0, width, height);
    this.width = width;
    this.height = height;
    this.reach = reach;
    this.pitch = width / count;
    this.band(0, 0, AXIS);
  }

  /** @type {(low: number, high: number, colour: string) => void} Across all the latents. */
  band(low, high, colour) {
    this.context.fillStyle = colour;
    this.#rectangle(0, this.width, low, high, 1);
  }

  /** @type {(index: number, low: number, high: number, colour: string, thinnest?: number) => void} */
  bar(index, low, high, colour, thinnest = 1) {
    const width = Math.max(1, 0.7 * this.pitch);
    this.context.fillStyle = colour;
    this.#rectangle((index + 0.5) * this.pitch - width / 2, width, low, high, thinnest);
  }

  /** @type {(left: number, width: number, from: number, to: number, thinnest: number) => void} */
  #rectangle(left, width, from, to, thinnest) {
    const scale = this.height / 2 / this.reach;
    const height = Math.max(Math.abs(to - from) * scale, thinnest * devicePixelRatio);
    this.context.fillRect(left, this.height / 2 - ((from + to) / 2) * scale - height / 2, width, height);
  }
}

/**
 * Each latent's μ ± σ, over the band of N(0, I).
 * @type {(canvas: HTMLCanvasElement, means: Values, widths: Values, reach: number, colour: string, chosen?: number) => void}
 */
export function drawPosterior(canvas, means, widths, reach, colour, chosen) {
  const strip = new Strip(canvas, means.length, reach);
  strip.band(-1, 1, PRIOR);
  if (chosen !== undefined) strip.bar(chosen, -reach, reach, AXIS);
  means.forEach((mean, index) => {
    strip.bar(index, mean - widths[index], mean + widths[index], `${colour}80`);
    strip.bar(index, mean, mean, colour, 2);
  });
}

/** @type {(canvas: HTMLCanvasElement, values: Values, reach: number, colour: string) => void} */
export function drawBars(canvas, values, reach, colour) {
  const strip = new Strip(canvas, values.length, reach);
  values.forEach((value, index) => strip.bar(index, 0, value, colour));
}
