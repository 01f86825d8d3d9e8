/** Draws marks at latents, on a canvas that shows a square of the latent space. */

/** @import { Latent } from "../types" */
/** @import { Gaussian, Square } from "./types" */
import { blank } from "../kit/dom.js";
import { SHARE } from "./density.js";

export const INK = "#14121f";
export const RADIUS = Math.sqrt(-2 * Math.log(1 - SHARE)); // of an ellipse, in standard deviations

export class Pen {
  #frame;

  /**
   * Clears the canvas. Marks are sized in CSS pixels.
   * @param {HTMLCanvasElement} canvas
   * @param {Square} frame
   */
  constructor(canvas, frame) {
    this.#frame = frame;
    this.side = canvas.clientWidth || 64;
    this.context = blank(canvas);
    this.context.scale(1 / this.side, 1 / this.side);
    this.context.lineCap = this.context.lineJoin = "round";
  }

  /** @type {(latent: Latent) => [number, number]} */
  at = ([first, second]) => {
    const { left, bottom, side } = this.#frame;
    return [(this.side * (first - left)) / side, this.side * (1 - (second - bottom) / side)];
  };

  /** @param {CanvasImageSource} picture */
  cover(picture) {
    this.context.drawImage(picture, 0, 0, this.side, this.side);
  }

  /** @type {(shape: Path2D, colour: string, width: number, rim?: string) => void} */
  trace(shape, colour, width, rim = INK) {
    Object.assign(this.context, { strokeStyle: rim, lineWidth: width + 2.5 }).stroke(shape);
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width }).stroke(shape);
  }

  /** @type {(latents: Latent[], colour: string, width: number, rim?: string) => void} */
  line(latents, colour, width, rim) {
    this.trace(new Path2D(`M${latents.map(this.at).join(" ")}`), colour, width, rim);
  }

  /** @type {(latent: Latent, radius: number, fill: string, rim: string) => void} */
  dot(latent, radius, fill, rim) {
    const disc = new Path2D();
    disc.arc(...this.at(latent), radius, 0, 2 * Math.PI);
    this.trace(disc, rim, 1.5);
    Object.assign(this.context, { fillStyle: fill }).fill(disc);
  }

  /** @type {(latent: Latent, radius: number, fill: string, rim: string) => void} */
  diamond(latent, radius, fill, rim) {
    const shape = new Path2D(
      `M${this.at(latent)}m0 ${-radius}l${radius} ${radius} ${-radius} ${radius} ${-radius} ${-radius}z`,
    );
    this.trace(shape, fill, 0.5, rim);
    Object.assign(this.context, { fillStyle: fill }).fill(shape);
  }

  /** @type {(posterior: Gaussian, colour: string, rim: string, dashes?: number[], width?: number) => void} */
  ellipse({ mean, std }, colour, rim, dashes = [], width = 2) {
    const [shape, scale] = [new Path2D(), (RADIUS * this.side) / this.#frame.side];
    shape.ellipse(...this.at(mean), scale * std[0], scale * std[1], 0, 0, 2 * Math.PI);
    this.context.setLineDash(dashes);
    this.trace(shape, colour, width, rim);
    this.context.setLineDash([]);
  }

  /** @type {(text: string, x: number, y: number) => void} */
  write(text, x, y) {
    Object.assign(this.context, { strokeStyle: `${INK}b0`, lineWidth: 3, fillStyle: "white" });
    this.context.strokeText(text, x, y);
    this.context.fillText(text, x, y);
  }
}
