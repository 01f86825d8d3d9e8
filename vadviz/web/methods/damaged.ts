/** The likelihood of a damaged item, and the Gaussian's answer to it, as in methods/damaged.py. */

import type { Matrix } from "../kinds/damage.ts";
import type { Damage, Kind, Values } from "../types/common.d.ts";
import type { Likelihood } from "./inference.ts";
import shared from "../../shared.json";
import { alongBoth, axisMatrix, blockOf, transposed } from "../kinds/damage.ts";
import { dot, range } from "../kit/arrays.ts";
import { cholesky } from "../kit/cholesky.ts";
import { diagonalised } from "../kit/eigen.ts";

type Product = (vector: Float64Array) => Float64Array;

const gram = (rows: Matrix): Matrix => rows.map((row) => Float64Array.from(rows, (other) => dot(row, other)));

/** A Gaussian over y, with some of y hidden. A stroke changes little, so it keeps its work for the next. */
class Marginal {
  /** Of the precision. */
  #columns: Map<number, Float64Array> = new Map();
  /** What was last hidden, oldest first, and the factor of the precision's block for it. */
  #hidden: number[] = [];
  #block = cholesky([]);
  times;

  /** @param times The product with the precision over all of y. */
  constructor(times: Product) {
    this.times = times;
  }

  /** It puts the likeliest residuals where `y` is NaN. The product with those is that of the marginal. */
  completed(y: Float64Array): Product {
    const hidden = [...new Set([...this.#hidden, ...range(y.length)])].filter((at) => Number.isNaN(y[at]));
    if (hidden.length === y.length) return () => new Float64Array(y.length);
    for (const at of hidden)
      if (!this.#columns.has(at)) this.#columns.set(at, this.times(new Float64Array(y.length).with(at, 1)));
    const columns = hidden.map((at) => this.#columns.get(at) as Float64Array);
    const kept = this.#block.rows.filter((_, place) => hidden[place] === this.#hidden[place]);
    const added = columns.slice(kept.length).map((column) => Float64Array.from(hidden, (at) => column[at]));
    const block = cholesky(added, kept);
    [this.#hidden, this.#block] = [hidden, block];
    return (residual) => {
      const full = residual.map((value) => value || 0);
      const shift = block.solve(columns.map((column) => dot(column, full)));
      hidden.forEach((at, place) => (full[at] = -shift[place]));
      return full;
    };
  }
}

/** A damage in the models' units. */
export class Measurement {
  #noise;
  #axes;
  #back;
  #blocks;
  #mixes;
  #blurs;
  /** By the noise of a decoder, or by a Gaussian's precision. */
  #marginals: Map<unknown, Marginal> = new Map();
  #posterior: ReturnType<typeof cholesky> | undefined;

  /** @param fullScale The length that the damage's noise is a share of. */
  constructor(damage: Damage, kind: Kind, fullScale: number) {
    this.#noise = Math.max(damage.noise, shared.damage.least_noise) * fullScale;
    this.#axes = kind.shape.slice(0, 2).map((side) => axisMatrix(side, damage));
    this.#back = this.#axes.map(transposed);
    this.#blocks = blockOf(damage, kind);
    this.#blurs = damage.blur > 0;
    this.#mixes = this.#blurs || damage.shrink > 1;
  }

  /** A x in the item's own shape. */
  pictured(x: Float64Array) {
    const y = this.#measure(x);
    return Float64Array.from(this.#blocks, (block) => y[block]);
  }

  /** y | z ~ N(A f(z), s² A Aᵀ + σ² I), for the damaged item `x` and the decoder's own noise s. */
  likelihood(x: Float64Array, noise: number): Likelihood {
    const y = this.#read(x);
    const marginal = this.#marginal(noise, () => this.#precision(noise));
    // Without a blur the values of y are independent, and a hidden one only drops out.
    const complete = this.#blurs ? marginal.completed(y) : (residual: Float64Array) => residual;
    return (output) => {
      const residual = this.#measure(output).map((value, at) => value - y[at] || 0);
      const slope = marginal.times(complete(residual));
      return { misfit: dot(slope, residual) / 2, slope: this.#adjoint(slope) };
    };
  }

  /** The mean of a Gaussian's posterior. */
  restored(x: Float64Array, mean: Values, precision: Matrix): Float64Array {
    const [y, variance] = [this.#read(x), this.#noise ** 2];
    const posterior = (this.#posterior ??= this.#factor(precision));
    const shift: Product = (residual) =>
      posterior.solve(this.#adjoint(residual)).map((own) => own / variance);
    // By Woodbury's identity, since a page has the Gaussian's precision and not its covariance.
    const marginal = this.#marginal(precision, () => (residual) => {
      const explained = this.#measure(shift(residual));
      return residual.map((value, at) => (value - explained[at]) / variance);
    });
    const residual = this.#measure(Float64Array.from(mean)).map((value, at) => y[at] - value);
    return shift(marginal.completed(y)(residual)).map((value, at) => mean[at] + value);
  }

  #measure: Product = (x) => (this.#mixes ? alongBoth(this.#axes, x) : x);

  #adjoint: Product = (y) => (this.#mixes ? alongBoth(this.#back, y) : y);

  /** Any of a block's pixels gives its value. */
  #read(x: Float64Array) {
    const y = new Float64Array(1 + this.#blocks[this.#blocks.length - 1]).fill(NaN);
    x.forEach((value, at) => Number.isNaN(value) || (y[this.#blocks[at]] = value));
    return y;
  }

  #marginal(key: unknown, times: () => Product) {
    if (!this.#marginals.has(key)) this.#marginals.set(key, new Marginal(times()));
    return this.#marginals.get(key) as Marginal;
  }

  /** A acts on each axis apart, and so do the eigenvectors of the covariance. */
  #precision(noise: number): Product {
    const variance = (gain: number) => noise ** 2 * gain + this.#noise ** 2;
    if (!this.#mixes) return (y) => y.map((value) => value / variance(1));
    const [down, across] = this.#axes.map((matrix) => diagonalised(gram(matrix)));
    const spectrum = down.values.flatMap((one) => across.values.map((other) => variance(one * other)));
    const there = [down.vectors, across.vectors];
    const back = there.map(transposed);
    return (y) => {
      const channels = y.length / spectrum.length;
      return alongBoth(
        back,
        alongBoth(there, y).map((value, at) => value / spectrum[Math.floor(at / channels)]),
      );
    };
  }

  /** Of the posterior's precision when all of y is known: the prior's, plus Aᵀ A / σ². */
  #factor(precision: Matrix) {
    const [down, across] = this.#back.map(gram);
    const channels = precision.length / (down.length * across.length);
    const places = range(precision.length).map((at) => {
      const site = Math.floor(at / channels);
      return [Math.floor(site / across.length), site % across.length, at % channels];
    });
    const rows = places.map(([row, column, channel], at) =>
      precision[at].slice(0, at + 1).map((value, other) => {
        const place = places[other];
        const added = channel === place[2] ? down[row][place[0]] * across[column][place[1]] : 0;
        return value + added / this.#noise ** 2;
      }),
    );
    return cholesky(rows);
  }
}
