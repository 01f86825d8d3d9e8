/** A face's place, size, tilt and direction, from its observed points alone, as in kinds/pose.py. */

import type { Point, Values } from "../types/common.d.ts";
import type { ShapeModel } from "../types/contents.d.ts";
import shared from "../../shared.json";
import { dot, range } from "../kit/arrays.ts";
import { cholesky } from "../kit/cholesky.ts";
import { POOR_FIT, findStretch } from "./stretch.ts";

export const MIN_POINTS = shared.limits.fewest_points;
const PLAUSIBLE = 0.01; // a chance of looking the other way
const FITS_BADLY = "fits the model badly: its points may follow another layout, or some may be misplaced";
const TWO_WAYS = "may be looking the other way, since so few points fit both poses";
const UNSURE =
  "may have x and y in different units, which its points cannot tell: if they are shares of a picture's " +
  "width and height, multiply them by those";
const stretched = (stretch: number) =>
  `has x and y in different units, and is filled as from a picture ${stretch.toFixed(2)} times as wide as high`;
const TAILS = 8; // degrees of freedom of the Student distribution

/** Points are complex numbers here. */
const times = ([a, b]: Point, [c, d]: Point): Point => [a * c - b * d, a * d + b * c];

const pointsOf = (face: ArrayLike<number>): Point[] =>
  range(face.length / 2).map((site) => [face[2 * site], face[2 * site + 1]]);

const isKnown = ([x]: Point) => !Number.isNaN(x);

/** Why it has no pose, or nothing if it has one. */
export function unplaceable(face: Values): string {
  const { size } = new Set(pointsOf(face).filter(isKnown).map(String));
  return size < MIN_POINTS ? `has ${size} distinct observed points, and a face needs ${MIN_POINTS}` : "";
}

/**
 * A face as the models see it, and the way back to its own pixels.
 * @param face x0, y0, x1, ..., with NaN where hidden.
 */
export function place(face: Values, model: ShapeModel) {
  const refusal = unplaceable(face);
  if (refusal) throw new RangeError(`This face ${refusal}. Reveal some, or undo.`);
  const points = pointsOf(face);
  const known = points.filter(isKnown);
  const centre = [0, 1].map((axis) => known.reduce((sum, point) => sum + point[axis], 0) / known.length);
  const radius = Math.max(...known.map(([x, y]) => Math.hypot(x - centre[0], y - centre[1])));
  const unit = points.map(([x, y]) => [(x - centre[0]) / radius, (y - centre[1]) / radius]);

  // A mirrored face may arrive with or without its left and right points swapped.
  const orders = [[...points.keys()], ...(model.swapped ? [model.swapped] : [])];
  const views = orders.map((order) => view(unit, order, model));
  const readings = (stretch = 1, rounds = 30) => views.flatMap((read) => read(stretch, rounds));
  const highest = Math.max(...known.flat().map(Math.abs));
  const { stretch, unsure } = findStretch(highest, likeliest(readings()).misfit, (tried) =>
    readings(tried, 3),
  );
  const ways = readings(stretch);
  const best = likeliest(ways);
  const { order, scales, turn, shift } = best;
  const { mean, spread } = model;
  const size = turn[0] ** 2 + turn[1] ** 2;

  const placed = order.flatMap((site) => times(turn, [scales[0] * unit[site][0], scales[1] * unit[site][1]]));
  const doubts = [
    best.misfit > POOR_FIT && FITS_BADLY,
    opposite(ways, best) >= PLAUSIBLE && TWO_WAYS,
    stretch !== 1 && stretched(stretch),
    unsure && UNSURE,
  ];
  return {
    x: mean.map((usual, index) => (placed[index] + shift[index % 2] - usual) / spread),
    doubt: doubts.filter(Boolean).join(", and "),
    restore(decoded: Float64Array) {
      const moved = mean.map((usual, index) => usual + spread * decoded[index] - shift[index % 2]);
      return order.flatMap((site) => {
        const point = times([turn[0] / size, -turn[1] / size], [moved[2 * site], moved[2 * site + 1]]);
        return point.map((value, axis) => centre[axis] + (radius * value) / scales[axis]);
      });
    },
  };
}

/** The model of faces that have that much noise, as `Landmarks.noisy` has it. */
export const noisy = (model: ShapeModel, noise: number): ShapeModel => ({
  ...model,
  covariance: model.covariance.map((value, at) =>
    at % (model.mean.length + 1) ? value : value + noise ** 2,
  ),
});

export type Reading = ReturnType<ReturnType<typeof view>>[number];

const likeliest = (ways: Reading[]) =>
  ways.reduce((best, next) => (next.evidence > best.evidence ? next : best));

/** The chance that the face looks the other way. */
function opposite(ways: Reading[], best: Reading): number {
  const odds = ways.map(({ evidence }) => Math.exp(evidence - best.evidence));
  const others = ways.map(({ turned }) => Number(turned !== best.turned));
  return dot(odds, others) / odds.reduce((sum, value) => sum + value);
}

/** For any stretch of x, the best pose of a face as it is and mirrored, each with its log evidence. */
function view(unit: number[][], order: number[], { mean, covariance, swapped }: ShapeModel) {
  const sites = [...order.keys()].filter((site) => !Number.isNaN(unit[order[site]][0]));
  const kept = sites.flatMap((site) => [2 * site, 2 * site + 1]);
  const marginal = cholesky(kept.map((row) => kept.map((column) => covariance[row * mean.length + column])));
  const face = sites.map((site) => unit[order[site]]);
  const [x, xTurned, y, yTurned, ...fixed] = [
    face.flatMap(([x]) => [x, 0]),
    face.flatMap(([x]) => [0, x]),
    face.flatMap(([, y]) => [0, y]),
    face.flatMap(([, y]) => [-y, 0]),
    face.flatMap(() => [1, 0]),
    face.flatMap(() => [0, 1]),
    kept.map((index) => mean[index]),
  ].map(marginal.whiten);
  return (stretch: number, rounds: number) =>
    [1, -1].map((side) => {
      const scales = [side * stretch ** 0.5, stretch ** -0.5]; // areas stay, so there is no Jacobian
      const mixed = (across: Float64Array, down: Float64Array): Float64Array =>
        across.map((value, at) => scales[0] * value + scales[1] * down[at]);
      const gram = products([mixed(x, y), mixed(xTurned, yTurned), ...fixed]);
      const { pose, evidence, misfit } = solve(gram, kept.length - 4, rounds);
      const turn = pose.slice(0, 2) as Point;
      const turned = side < 0 !== (order === swapped); // one that is mirrored and swapped looks as it did
      return {
        order,
        scales,
        turned,
        turn,
        misfit,
        shift: pose.slice(2),
        evidence: evidence - marginal.logVolume,
      };
    });
}

/**
 * Maximises the density of the observed points, with the map's Jacobian and Student's heavy tails.
 * @param gram The whitened products, 5 by 5, of the pose's terms and the mean face.
 */
function solve(gram: number[][], freedom: number, rounds: number) {
  const axes = [0, 1, 2, 3];
  const apply = (matrix: number[][], vector: number[]): number[] =>
    axes.map((row) => vector.reduce((sum, value, column) => sum + matrix[row][column] * value, 0));
  const normal = cholesky(gram.slice(0, 4));
  const inverse = products(axes.map((axis) => normal.whiten(axes.map((other) => Number(other === axis)))));
  const target = gram[4].slice(0, 4);
  const leastSquares = apply(inverse, target);
  let [pose, distance, size] = [leastSquares, 0, 0]; // a pose is a turn, then a shift
  for (let round = 0; round < rounds; round++) {
    const terms = apply(gram, pose).map((value, axis) => pose[axis] * (value - 2 * target[axis]));
    distance = Math.max(0, gram[4][4] + terms.reduce((sum, value) => sum + value));
    size = Math.max(pose[0] ** 2 + pose[1] ** 2, 1e-24);
    const strength = (freedom * (TAILS + distance)) / (TAILS + freedom) / size;
    const push = apply(inverse, [strength * pose[0], strength * pose[1]]);
    pose = pose.map((value, axis) => (value + leastSquares[axis] + push[axis]) / 2);
  }
  const logDensity = (freedom * Math.log(size) - (TAILS + freedom) * Math.log1p(distance / TAILS)) / 2;
  return { pose, misfit: distance / freedom, evidence: logDensity - normal.logVolume };
}

const products = (vectors: Float64Array[]) => vectors.map((a) => vectors.map((b) => dot(a, b)));

/** The bounding box of a face's known points. */
export function extent(face: ArrayLike<number>) {
  const known = pointsOf(face).filter(isKnown);
  const axes = [0, 1].map((axis) => (known.length ? known.map((point) => point[axis]) : [0, 1]));
  const corner = axes.map((values) => Math.min(...values));
  return { corner, sides: axes.map((values, axis) => Math.max(...values) - corner[axis]) };
}

/** The square on show, which leaves room for the points that are missing: its left, top and side. */
export function windowOf(face: Values, model: ShapeModel): number[] {
  const guessed = face.some(Number.isNaN) && !unplaceable(face);
  const likely = guessed ? place(face, model).restore(model.mean.map(() => 0)) : face;
  const { corner, sides } = extent(face.map((value, at) => (Number.isNaN(value) ? likely[at] : value)));
  const side = 1.25 * Math.max(...sides) || 1;
  return [...corner.map((low, axis) => low + (sides[axis] - side) / 2), side];
}
