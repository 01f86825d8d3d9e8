/** The playground's small decoder, run here so that a picture follows the pointer with no round trip. */

/** @import { Values } from "../../explorer/static/types" */
/** @import { Latent, World } from "./types" */
import { unpack } from "../../explorer/static/dom.js";

export class Decoder {
  #layers;
  #world;

  /** @param {World} world */
  constructor(world) {
    this.#world = world;
    this.#layers = world.layers.map(({ weight, bias }) => ({ weight: unpack(weight), bias: unpack(bias) }));
  }

  /** @param {Latent} latent */
  decode(latent) {
    return this.#layers.reduce((input, { weight, bias }, depth) => {
      const last = depth === this.#layers.length - 1;
      return Float32Array.from(bias, (sum, unit) => {
        for (let from = 0, at = unit * input.length; from < input.length;)
          sum += weight[at++] * input[from++];
        return last ? 1 / (1 + Math.exp(-sum)) : Math.max(sum, 0);
      });
    }, Float32Array.from(latent));
  }

  /**
   * The landscape's height at a latent, as in landscape.py, and the mean squared error in the gap.
   * @param {Latent} latent
   * @param {{item: Values, observed: Values}} subject
   */
  score(latent, { item, observed }) {
    const { noise, klWeight } = this.#world;
    const decoded = this.decode(latent);
    let [misfit, missed, hidden] = [0, 0, 0];
    decoded.forEach((value, index) => {
      const square = (value - item[index]) ** 2;
      if (observed[index]) misfit += square;
      else [missed, hidden] = [missed + square, hidden + 1];
    });
    const loss = misfit / (2 * noise ** 2) + (klWeight * Math.hypot(...latent) ** 2) / 2;
    return { decoded, loss, error: hidden ? missed / hidden : null };
  }
}
