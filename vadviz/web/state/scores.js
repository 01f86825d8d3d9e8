/** What the items' errors add up to. `vadviz.compare` has the same definitions. */

/** @import { Estimate, Score, Track } from "../survey" */
import { sum } from "../kit/arrays.js";

const Z = 1.96; // standard errors in half of a 95% interval

/**
 * The mean over all hidden values, as `evaluate` has it. The interval takes items as independent, not values.
 * @type {(track: Track, cases: number[]) => Estimate}
 */
export function estimate({ scores }, cases) {
  const known = /** @type {number[][]} */ (cases.map((at) => scores[at]).filter(scored));
  const [items, weight] = [known.length, sum(known.map(([, count]) => count))];
  const mean = sum(known.map(([error, count]) => error * count)) / weight;
  const squares = sum(known.map(([error, count]) => (count * (error - mean)) ** 2));
  return { mean, margin: items > 1 ? (Z * Math.sqrt((squares * items) / (items - 1))) / weight : NaN, items };
}

/**
 * Each method's share of the cases in which it has the lowest error, with ties split evenly. A method that has
 * failed or has yet to answer has NaN, and the others' shares are of the cases that they all have.
 * @type {(tracks: Track[], cases: number[]) => number[]}
 */
export function wins(tracks, cases) {
  const working = tracks.filter(({ scores, message }) => scores.length && !message);
  const shared = common(working, cases);
  const best = shared.map((at) => {
    const lowest = Math.min(...working.map((track) => errorOf(track, at)));
    return working.filter((track) => errorOf(track, at) === lowest);
  });
  return tracks.map((track) =>
    working.includes(track)
      ? sum(best.map((tied) => +tied.includes(track) / tied.length)) / best.length
      : NaN,
  );
}

/** @type {(tracks: Track[], cases: number[]) => number[]} Those in which every track has an error. */
export const common = (tracks, cases) =>
  cases.filter((at) => tracks.every(({ scores }) => scored(scores[at])));

/** @type {(track: Track, at: number) => number} */
export const errorOf = ({ scores }, at) => scores[at][0] ?? NaN;

/** @type {(cases: number[], count: number, measure: (at: number) => number) => number[]} */
export const highest = (cases, count, measure) =>
  cases.toSorted((one, other) => measure(other) - measure(one)).slice(0, count);

/** @param {Score | undefined} score */
const scored = (score) => typeof score?.[0] === "number";
