/** The playground's small decoder, run here so that the ground and the pictures follow the hand. */

/** @import { Ground, Latent, Values } from "../types" */
import { range } from "../kit/arrays.js";
import { sleep } from "../kit/errand.js";
import { Network } from "../kit/network.js";

const GRID = 71; // points along each axis

export class Landscape {
  /** @type {Latent[]} The first dimension varies fastest. */
  #latents;
  /** @type {Float32Array<ArrayBuffer>[]} */
  #pictures = [];
  #network;
  #objective;

  /** @param {Ground} ground */
  constructor({ layers, objective, reach }) {
    const axis = range(GRID).map((point) => reach * ((2 * point) / (GRID - 1) - 1));
    this.#latents = axis.flatMap((second) => axis.map((first) => /** @type {Latent} */ ([first, second])));
    this.#network = new Network(layers, true);
    this.#objective = objective;
  }

  /** Decodes every point of the grid once, with pauses in which the page stays free. */
  async survey() {
    for (const [point, latent] of this.#latents.entries()) {
      this.#pictures.push(this.decode(latent));
      if (point % (4 * GRID) === 0) await sleep(0);
    }
  }

  /** @param {Latent} latent */
  decode(latent) {
    return new Float32Array(this.#network.run(Float64Array.from(latent)).output);
  }

  /**
   * The loss at a latent, as in lessons/landscape.py, and the mean squared error in the gap.
   * @param {Latent} latent
   * @param {{item: Values, observed: Values}} subject
   */
  score(latent, { item, observed }, decoded = this.decode(latent)) {
    const { noise, kl_weight } = this.#objective;
    let misfit = 0;
    let missed = 0;
    let hidden = 0;
    for (let index = 0; index < decoded.length; index++) {
      const square = (decoded[index] - item[index]) ** 2;
      misfit += observed[index] * square;
      missed += (1 - observed[index]) * square;
      hidden += 1 - observed[index];
    }
    const loss = misfit / (2 * noise ** 2) + (kl_weight * Math.hypot(...latent) ** 2) / 2;
    return { decoded, loss, error: hidden ? missed / hidden : null };
  }

  /** @param {{item: Values, observed: Values}} subject */
  ground(subject) {
    const grid = Float32Array.from(
      this.#latents,
      (latent, at) => this.score(latent, subject, this.#pictures[at]).loss,
    );
    const low = Math.min(...grid);
    return { grid, low, high: Math.max(...grid), lowest: this.#latents[grid.indexOf(low)] };
  }

  /** Where a whole item lies: the bottom of its deepest valley. @param {Values} item */
  home(item) {
    return this.ground({ item, observed: new Uint8Array(item.length).fill(1) }).lowest;
  }
}
