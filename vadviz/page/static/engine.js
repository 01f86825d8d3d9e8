/** The VAD and the VAE, from an item with gaps to answers in the item's own units. */

/** @import { Answer, Models, Step } from "./types" */
import { read } from "./arrays.js";
import { optimise } from "./inference.js";
import { Network } from "./network.js";
import { place } from "./pose.js";

export class Engine {
  #settings;
  #decoder;
  #vae;
  #shape;

  /** @param {Models} models */
  constructor({ bounded, vad, vae, shape }) {
    this.#settings = vad.settings;
    this.#decoder = new Network(vad.decoder, bounded);
    this.#vae = { encoder: new Network(vae.encoder, false), decoder: new Network(vae.decoder, bounded) };
    this.#shape = shape && { ...shape, mean: read(shape.mean), covariance: read(shape.covariance) };
  }

  /** A browser compiles code as it first runs, which is no part of the cost on show. */
  warmUp() {
    for (const network of [this.#vae.encoder, this.#decoder, this.#vae.decoder]) {
      const { output, back } = network.run(new Float64Array(network.inputs).fill(0.5));
      back(output);
    }
  }

  /**
   * @param {Float32Array} shown NaN where hidden, so nothing here can depend on a hidden value.
   * @param {() => number} normal
   * @returns {{vae: Answer, steps: Generator<Step, void>}}
   */
  fill(shown, normal) {
    const { x, restore } = this.#shape
      ? place(shown, this.#shape)
      : { x: Float64Array.from(shown), restore: (/** @type {Float64Array} */ decoded) => decoded };
    /** @type {(decoder: Network, latent: Float64Array) => Float32Array} */
    const decode = (decoder, latent) => {
      const decoded = new Float32Array(restore(decoder.run(latent).output));
      if (!decoded.every(Number.isFinite))
        throw new RangeError("The answer diverged. Try another seed or mask.");
      return decoded;
    };
    const started = performance.now();
    const decoded = decode(this.#vae.decoder, this.#encode(x));
    return {
      vae: { decoded, milliseconds: performance.now() - started },
      steps: this.#steps(x, normal, decode),
    };
  }

  /** The encoder reads the item with zeros in its gaps, and then a 1 for each gap. @param {Float64Array} x */
  #encode(x) {
    const { encoder, decoder } = this.#vae;
    if (x.every(Number.isNaN)) return new Float64Array(decoder.inputs); // the prior
    const input = new Float64Array(2 * x.length);
    input.set(x.map((value) => value || 0));
    input.set(
      x.map((value) => Number(Number.isNaN(value))),
      x.length,
    );
    return encoder.run(input).output.subarray(0, decoder.inputs);
  }

  /**
   * @param {Float64Array} x
   * @param {() => number} normal
   * @param {(decoder: Network, latent: Float64Array) => Float32Array} decode
   */
  *#steps(x, normal, decode) {
    let [milliseconds, resumed] = [0, performance.now()];
    for (const state of optimise(this.#decoder, this.#settings, x, normal)) {
      const decoded = decode(this.#decoder, state.latent);
      milliseconds += performance.now() - resumed;
      yield { ...state, decoded, milliseconds };
      resumed = performance.now();
    }
  }
}
