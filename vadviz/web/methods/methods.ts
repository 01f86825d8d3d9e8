/** The methods that a page carries. Each is given an item with NaN in its gap, and so no hidden value. */

import type { Damage, Options, Values } from "../types/common.d.ts";
import type { Contents, Posterior, Weights } from "../types/contents.d.ts";
import shared from "../../shared.json";
import { noisy, place } from "../kinds/pose.ts";
import { clamp, dot, mean, range } from "../kit/arrays.ts";
import { cholesky } from "../kit/cholesky.ts";
import { Measurement } from "./damaged.ts";
import { START_LOG_STD, bound, optimise } from "./inference.ts";
import { Network } from "./network.ts";

const DRAWS = shared.counts.bound_draws;
export const BOUND_STEPS = shared.counts.bound_steps;

const MEASUREMENTS = shared.limits.survey_rates + 1; // that are kept, so that a sweep prepares each once

/** An item as the models see it, with NaN in its gap, and any damage that it has. */
export interface Input {
  x: Float64Array;
  measure?: Measurement;
}

const zeroed = (x: Float64Array) => x.map((value) => value || 0);

export class Method {
  objective;
  decoder;
  encoder;
  precision;
  #weights;
  #bounded;

  constructor(weights: Weights, bounded: boolean) {
    this.#weights = weights;
    this.#bounded = bounded;
    this.objective = weights.objective;
    this.decoder = weights.decoder && Network.of(weights.decoder, bounded);
    this.encoder = weights.encoder && Network.of(weights.encoder, false);
    this.precision = weights.precision && symmetric(weights.precision, Number(weights.mean?.length));
    // A browser compiles code as it first runs, which is no part of the cost on show.
    for (const network of [this.encoder, this.decoder])
      network?.backward(network.forward(new Float64Array(network.inputs).fill(0.5)));
  }

  /** In one pass, look-up or solve. */
  answer({ x, measure }: Input) {
    const [{ mean = new Float32Array() }, { precision }] = [this.#weights, this];
    if (this.decoder) return this.decode(this.#encode(x).mean);
    if (!precision) return Float64Array.from(mean);
    const filled = measure ? measure.restored(x, mean, precision) : conditionalMean(mean, precision, x);
    return this.#bounded ? filled.map((value) => clamp(value, 0, 1)) : filled;
  }

  /** @param warm A latent to begin from, in place of the options' start. */
  *steps(input: Input, options: Options, warm: number[] | null, normal: () => number) {
    const decoder = this.decoder as Network;
    const start = this.encoder ? this.#encode(input.x) : (warm ?? options.start);
    const evidence = this.#evidence(input);
    const tolerance = options.tolerance * (input.measure ? shared.damage.tolerance_share : 1);
    for (const step of optimise(
      decoder,
      { ...this.objective, ...options, tolerance },
      evidence,
      start,
      normal,
    ))
      yield { ...step, decoded: this.decode(step.latent) };
  }

  decode(latent: ArrayLike<number>) {
    return (this.decoder as Network).forward(latent).slice();
  }

  /** The encoder's posterior, one draw from it, and the bound's terms. */
  onePass(input: Input, normal: () => number) {
    const { x } = input;
    const [decoder, posterior] = [this.decoder as Network, this.#encode(x)];
    const { misfit, kl, std, latent } = bound(
      decoder,
      this.objective,
      this.#evidence(input),
      posterior,
      posterior.mean.map(normal),
    );
    return { input: zeroed(x), latent: posterior.mean, std, draw: latent, reconstruction: misfit, kl };
  }

  /** The negative bounds of host/amortisation.py. It yields at each step of its search. */
  *bounds(input: Input, options: Options, normal: () => number): Generator<void, number[]> {
    const [{ x, measure }, evidence] = [input, this.#evidence(input)];
    const decoder = this.decoder as Network;
    const objective = { ...this.objective, ...options, max_steps: BOUND_STEPS, tolerance: 0 };
    const best = this.#encode(x); // which the search moves in place
    for (const steps = optimise(decoder, objective, evidence, best, normal); !steps.next().done;) yield;
    const answer = this.decode(best.mean);
    const filled = x.map((value, index) => (measure || Number.isNaN(value) ? answer[index] : value));
    const draw = () => Float64Array.from({ length: decoder.inputs }, () => options.sampling_noise * normal());
    const draws = range(DRAWS).map(draw);
    return [this.#encode(x), best, this.#encode(filled)].map((posterior) =>
      mean(draws.map((noise) => bound(decoder, objective, evidence, posterior, noise).loss)),
    );
  }

  /** Damage changes the likelihood, and nothing else. */
  #evidence({ x, measure }: Input) {
    return { x, likelihood: measure?.likelihood(x, this.objective.noise) };
  }

  #encode(x: Float64Array): Posterior {
    const size = Number(this.decoder?.inputs);
    const prior = { mean: new Float64Array(size), logStd: new Float64Array(size) };
    if (!this.encoder || x.every(Number.isNaN)) return prior;
    // The encoder reads the item with zeros in its gaps, and then a 1 for each gap.
    const gaps = x.map((value) => Number(Number.isNaN(value)));
    const output = this.encoder.forward([...zeroed(x), ...gaps]);
    const { log_variance: fixed } = this.objective;
    const limited = (value: number) => clamp(value + START_LOG_STD, -12, 3);
    return {
      mean: output.slice(0, size),
      logStd: output.slice(size).map((value) => (fixed === null ? limited(value) : fixed / 2)),
    };
  }
}

/** `x` with the Gaussian's most likely values in its gaps. */
function conditionalMean(mean: Values, precision: Float64Array[], x: Float64Array): Float64Array {
  const hidden = range(x.length).filter((index) => Number.isNaN(x[index]));
  if (hidden.length === x.length) return Float64Array.from(mean);
  const centred = x.map((value, index) => value - mean[index] || 0);
  const pull = hidden.map((row) => dot(precision[row], centred));
  const block = hidden.map((row) => hidden.map((column) => precision[row][column]));
  const [shift, filled] = [cholesky(block).solve(pull), x.slice()];
  hidden.forEach((index, at) => (filled[index] = mean[index] - shift[at]));
  return filled;
}

/** Each method that a page carries. One may share another's decoder. */
export const methodsOf = ({ models, bounded }: Contents): Record<string, Method> =>
  Object.fromEntries(
    Object.entries(models).map(([name, own]) => {
      const { decoder } = models[own.decoder_of ?? name];
      return [name, new Method({ ...own, decoder }, bounded)];
    }),
  );

const measurements: Map<string, Measurement> = new Map();

/** An item as the models see it, and the way back to its own units. */
export function encode(shown: Values, { shape, info: { kind } }: Contents, damage?: Damage | null) {
  const encoded = shape
    ? place(shown, damage ? noisy(shape, damage.noise) : shape)
    : { x: Float64Array.from(shown), doubt: "", restore: (x: Float64Array) => x };
  if (!damage) return { ...encoded, measure: undefined };
  const key = JSON.stringify(damage);
  const measure = measurements.get(key) ?? new Measurement(damage, kind, 1 / (shape?.spread ?? 1));
  measurements.set(key, measure);
  if (measurements.size > MEASUREMENTS) measurements.delete([...measurements.keys()][0]);
  return { ...encoded, measure };
}

/** A matrix's rows, from its lower triangle. */
function symmetric(lower: Values, size: number): Float64Array[] {
  const entry = (row: number, column: number): number =>
    row < column ? entry(column, row) : lower[(row * (row + 1)) / 2 + column];
  return range(size).map((row) => new Float64Array(size).map((_, column) => entry(row, column)));
}
