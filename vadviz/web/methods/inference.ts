/** VAD inference for one item, step for step as in methods/inference.py. */

import type { Objective, Options } from "../types/common.d.ts";
import type { Moment, Posterior } from "../types/contents.d.ts";
import type { Network } from "./network.ts";
import { dot } from "../kit/arrays.ts";
import { Adam } from "./adam.ts";

/** The spread of the first mean. */
const STARTS: Record<string, number> = { zero: 0.01, prior: 1 };
export const START_LOG_STD = -2;
export const BETAS = [0.85, 0.99];
// Every WINDOW steps, a stalled loss halves the learning rate. After HALVINGS of these, the run ends.
const WINDOW = 10;
const HALVINGS = 5;

/** The negative log likelihood of a decoder's output, and its gradient by that output. */
export type Likelihood = (output: Float64Array) => { misfit: number; slope: Float64Array };

/** What a search is given: an item with NaN where hidden, and under damage its own likelihood. */
export interface Evidence {
  x: Float64Array;
  likelihood?: Likelihood;
}

/** A hidden value has no term. Take the gradient before any other pass. */
function likelihood(decoder: Network, { noise }: Objective, evidence: Evidence, latent: Float64Array) {
  const papers: Likelihood = (output) => {
    const { x } = evidence;
    const residual = output.map((value, index) => (Number.isNaN(x[index]) ? 0 : value - x[index]));
    const slope = residual.map((value) => value / noise ** 2);
    return { misfit: dot(slope, residual) / 2, slope };
  };
  const { misfit, slope } = (evidence.likelihood ?? papers)(decoder.forward(latent));
  return { misfit, gradient: () => decoder.backward(slope).slice() };
}

/** The negative bound, from one draw. */
export function bound(
  decoder: Network,
  objective: Objective,
  evidence: Evidence,
  { mean, logStd }: Posterior,
  noise: Float64Array,
) {
  const std = logStd.map(Math.exp);
  const shift = noise.map((value, index) => std[index] * value);
  const latent = mean.map((value, index) => value + shift[index]);
  const { misfit, gradient } = likelihood(decoder, objective, evidence, latent);
  const kl = (dot(mean, mean) + dot(std, std) - mean.length) / 2 - logStd.reduce((sum, value) => sum + value);
  return { loss: misfit + objective.kl_weight * kl, misfit, kl, gradient, std, shift, latent };
}

/** Yields the start and then each step. */
export function* optimise(
  decoder: Network,
  settings: Objective & Options,
  evidence: Evidence,
  start: string | number[] | Posterior,
  normal: () => number,
): Generator<Moment, void> {
  const { learning_rate, max_steps, tolerance, kl_weight, log_variance, sampling_noise } = settings;
  const draw = () => Float64Array.from({ length: decoder.inputs }, normal);
  const { mean, logStd } = first(start, draw());
  let settled = evidence.x.every(Number.isNaN);
  // With nothing observed, the posterior is the prior.
  if (settled) for (const part of [mean, logStd]) part.fill(0);
  if (log_variance !== null) logStd.fill(log_variance / 2);
  const [meanAdam, logStdAdam] = [new Adam(mean, BETAS), new Adam(logStd, BETAS)];
  let [noise, scale, previous] = [mean, 1, Infinity];

  for (let step = 0; ; step++) {
    // Each draw is followed by its negative, which cancels most of the gradient's noise.
    noise = step % 2 ? noise.map((value) => -value) : draw().map((value) => sampling_noise * value);
    const found = bound(decoder, settings, evidence, { mean, logStd }, noise);
    const [{ loss, misfit: reconstruction, kl, std, shift }, slope] = [found, found.gradient()];
    const gradient = slope.map((value, index) => value + kl_weight * mean[index]);

    if (step % WINDOW === 0 && tolerance) {
      // Progress is judged at the posterior mean, where the loss has no sampling noise.
      const steady = likelihood(decoder, settings, evidence, mean).misfit + (kl_weight * dot(mean, mean)) / 2;
      if (!(steady < previous * (1 - tolerance))) scale /= 2;
      previous = steady;
      settled ||= scale <= 0.5 ** HALVINGS;
    }
    const ending = settled ? "converged" : step === max_steps ? "limit" : "";
    yield { latent: mean.slice(), std, draw: found.latent, reconstruction, kl, loss, gradient, ending };
    if (ending) return;

    // A run that is cut short by the limit must also end on small steps.
    const rate = learning_rate * Math.min(scale, 2 * (1 - step / max_steps));
    const widening = slope.map((value, index) => value * shift[index] + kl_weight * (std[index] ** 2 - 1));
    meanAdam.step(gradient, rate);
    if (log_variance === null) logStdAdam.step(widening, rate);
  }
}

function first(start: string | number[] | Posterior, noise: Float64Array): Posterior {
  if (typeof start !== "string" && "mean" in start) return start;
  const mean =
    typeof start === "string" ? noise.map((value) => STARTS[start] * value) : Float64Array.from(start);
  return { mean, logStd: mean.map(() => START_LOG_STD) };
}
