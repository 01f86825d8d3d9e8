/** VAD inference for one item, step for step as in methods/inference.py. */

/** @import { Network } from "./network.js" */
/** @import { Settings, Step } from "./types" */
import { dot } from "./arrays.js";

const START_SPREAD = 0.01;
const START_LOG_STD = -2;
const MOMENTUM = 0.85;
const SECOND_MOMENT = 0.99;
// Every WINDOW steps, a loss that has stalled halves the learning rate. After HALVINGS of these, the run ends.
const WINDOW = 10;
const HALVINGS = 5;

/**
 * Yields the start and then each step.
 * @param {Network} decoder
 * @param {Settings} settings
 * @param {Float64Array} x NaN where hidden.
 * @param {() => number} normal
 * @returns {Generator<Pick<Step, "latent" | "loss" | "ending">, void>}
 */
export function* optimise(decoder, settings, x, normal) {
  const { learning_rate, max_steps, tolerance, kl_weight, log_variance } = settings;
  const size = decoder.inputs;
  const draw = () => Float64Array.from({ length: size }, normal);

  /** The negative log likelihood, in which a hidden value has no term. @param {Float64Array} latent */
  function likelihood(latent) {
    const { output, back } = decoder.run(latent);
    const residual = output.map((value, index) => (Number.isNaN(x[index]) ? 0 : value - x[index]));
    const slope = residual.map((value) => value / settings.noise ** 2);
    return { misfit: dot(slope, residual) / 2, gradient: () => back(slope) };
  }

  let settled = x.every(Number.isNaN); // with nothing observed, the posterior is the prior
  const mean = draw().map((value) => (settled ? 0 : START_SPREAD * value));
  const logStd = mean.map(() => (log_variance !== null ? log_variance / 2 : settled ? 0 : START_LOG_STD));
  const [moveMean, moveLogStd] = [adam(mean), adam(logStd)];
  let [noise, scale, previous] = [mean, 1, Infinity];

  for (let step = 0; ; step++) {
    // Each draw is followed by its negative, which cancels most of the gradient's noise.
    noise = step % 2 ? noise.map((value) => -value) : draw();
    const std = logStd.map(Math.exp);
    const shift = noise.map((value, index) => std[index] * value);
    const { misfit, gradient } = likelihood(mean.map((value, index) => value + shift[index]));
    const kl = (dot(mean, mean) + dot(std, std) - size) / 2 - logStd.reduce((sum, value) => sum + value);

    if (step % WINDOW === 0 && tolerance) {
      // Progress is judged at the posterior mean, where the loss has no sampling noise.
      const loss = likelihood(mean).misfit + (kl_weight * dot(mean, mean)) / 2;
      if (!(loss < previous * (1 - tolerance))) scale /= 2;
      previous = loss;
      settled ||= scale <= 0.5 ** HALVINGS;
    }
    const ending = settled ? "converged" : step === max_steps ? "at the step limit" : "";
    yield { latent: mean.slice(), loss: misfit + kl_weight * kl, ending };
    if (ending) return;

    // A run that is cut short by the limit must also end on small steps.
    const rate = learning_rate * Math.min(scale, 2 * (1 - step / max_steps));
    const slope = gradient();
    moveMean((index) => slope[index] + kl_weight * mean[index], rate);
    if (log_variance === null)
      moveLogStd((index) => slope[index] * shift[index] + kl_weight * (std[index] ** 2 - 1), rate);
  }
}

/**
 * @param {Float64Array} values
 * @returns {(gradient: (index: number) => number, rate: number) => void} Moves them one step, in place.
 */
function adam(values) {
  const [first, second] = [new Float64Array(values.length), new Float64Array(values.length)];
  let count = 0;
  return (gradient, rate) => {
    count++;
    const [firstShare, secondShare] = [1 - MOMENTUM ** count, 1 - SECOND_MOMENT ** count];
    for (let index = 0; index < values.length; index++) {
      const slope = gradient(index);
      first[index] += (1 - MOMENTUM) * (slope - first[index]);
      second[index] += (1 - SECOND_MOMENT) * (slope * slope - second[index]);
      values[index] -= (rate * first[index]) / firstShare / (Math.sqrt(second[index] / secondShare) + 1e-8);
    }
  };
}
