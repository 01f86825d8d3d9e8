/** A ReLU perceptron, forwards and back, as in paper/model.py and methods/gradients.py. */

/** @import { Layer } from "../types" */
import { dot } from "./arrays.js";

export class Network {
  /**
   * @param {Layer[]} layers
   * @param {boolean} bounded Whether a sigmoid holds the output in [0, 1].
   */
  constructor(layers, bounded) {
    this.bounded = bounded;
    // Weights lie in one row for each input, so both passes can skip an input that the ReLU has silenced.
    this.layers = layers.map(({ weight, bias }) => {
      const rows = Array.from(
        { length: weight.length / bias.length },
        (_, row) => new Float64Array(weight.subarray(row * bias.length, (row + 1) * bias.length)),
      );
      return { rows, bias };
    });
    this.inputs = this.layers[0].rows.length;
  }

  /**
   * @param {Float64Array} input
   * @returns {{output: Float64Array, back: (slope: Float64Array) => Float64Array}} `back` turns a loss's
   *   gradient at the output into its gradient at the input.
   */
  run(input) {
    const { layers, bounded } = this;
    const activations = [input];
    layers.forEach(({ rows, bias }, depth) => {
      const sums = new Float64Array(bias);
      activations[depth].forEach((value, index) => value && accumulate(sums, value, rows[index]));
      activations.push(depth < layers.length - 1 ? sums.map(relu) : bounded ? sums.map(sigmoid) : sums);
    });
    const output = activations[layers.length];

    /** @param {Float64Array} slope */
    function back(slope) {
      if (bounded) slope = slope.map((value, index) => value * output[index] * (1 - output[index]));
      return layers.reduceRight(
        (above, { rows }, depth) =>
          activations[depth].map((value, index) => (value || !depth ? dot(rows[index], above) : 0)),
        slope,
      );
    }
    return { output, back };
  }
}

/** @type {(sums: Float64Array, factor: number, row: Float64Array) => void} */
function accumulate(sums, factor, row) {
  for (let index = 0; index < sums.length; index++) sums[index] += factor * row[index];
}

/** @param {number} value */
const relu = (value) => Math.max(value, 0);

/** @param {number} value */
const sigmoid = (value) => 1 / (1 + Math.exp(-value));
