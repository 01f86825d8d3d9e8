/** A picture of the data's space: the points, and over them a method's curve, fills or samples. */

/** @import { Ink } from "./ink.js" */
/** @import { Measure, Point, Points, Sketch } from "./types" */
import { range } from "../kit/arrays.js";
import { GAP } from "../kit/dom.js";
import { rows } from "./ink.js";

export const EDGE = 1.25; // of the flat picture, either side of zero
const CUBE = 1.05; // and of the cube round points in three dimensions

/** @typedef {{yaw: number, pitch: number}} Turn */

/** @param {Point} point */
const incomplete = (point) => point.some(Number.isNaN);

/** @type {(point: Point, reach: number) => Point[]} The line on which an incomplete point must lie. */
const track = (point, reach) =>
  [-reach, reach].map((end) => point.map((at) => (Number.isNaN(at) ? end : at)));

const SIGNS = [-CUBE, CUBE].flatMap((a) => [-CUBE, CUBE].map((b) => [a, b]));
const EDGES = range(3).flatMap((axis) => SIGNS.map((signs) => track(signs.toSpliced(axis, 0, NaN), CUBE)));

/** @type {(size: number, turn: Turn, side: number) => (point: Point) => Point} Onto a square picture. */
export function projection(size, { yaw, pitch }, side) {
  const [middle, scale] = [side / 2, side / 2 / (size === 2 ? EDGE : 1.6)];
  if (size === 2) return ([x, y]) => [middle + scale * x, middle - scale * y];
  const [cos, sin, upright, tilt] = [Math.cos(yaw), Math.sin(yaw), Math.cos(pitch), Math.sin(pitch)];
  return ([x, y, z]) => [
    middle + scale * (cos * x + sin * z),
    middle - scale * (upright * y - tilt * (cos * z - sin * x)),
  ];
}

export class Space {
  /** @param {Ink} ink @param {number} size @param {Turn} turn */
  constructor(ink, size, turn) {
    this.ink = ink;
    this.size = size;
    this.place = projection(size, turn, ink.width);
    this.radius = Math.max(1.5, ink.width / 110);
    this.reach = size === 2 ? EDGE : CUBE;
    if (size === 3) this.#lines(EDGES, ink.text, 1, 0.16);
  }

  /** @type {(x: Point[], strength: number) => void} */
  points(x, strength) {
    const { ink, place, radius, reach } = this;
    const tracks = x.filter(incomplete).map((point) => track(point, reach));
    this.#lines(tracks, GAP, 1, 0.55 * strength);
    ink.dots(x.filter((point) => !incomplete(point)).map(place), ink.text, radius, 0.8 * strength);
  }

  /** @type {(curve: Float32Array, colour: string, tails: number) => void} `tails` of it are drawn thin. */
  curve(curve, colour, tails) {
    const path = rows(curve, this.size);
    const thin = Math.round(tails * path.length);
    this.#lines([path], colour, 1.2, 0.6);
    this.#lines([path.slice(thin, path.length - thin)], colour, tails ? 1.2 * this.radius : 1.5, 0.9);
  }

  /** @type {(x: Point[], sketch: Sketch, colour: string) => void} Each point is tied to its decoded mean. */
  fits(x, sketch, colour) {
    const decoded = rows(sketch.decoded, this.size);
    const fills = x.map((point, row) => filled(point, decoded[row]));
    const ties = fills.map((fill, row) => [fill, decoded[row]]);
    this.#lines(ties, colour, 0.8, 0.35);
    this.ink.dots(fills.filter((_, row) => incomplete(x[row])).map(this.place), colour, 1.3 * this.radius);
  }

  /** @type {(points: Points, answers: Point[], measure: Measure, colour: string) => void} */
  misses({ x, truth }, answers, measure, colour) {
    const { ink, place, radius } = this;
    const scored = range(x.length).filter((row) => measure === "whole" || incomplete(x[row]));
    const pairs = scored.map((row) => [
      truth[row],
      measure === "whole" ? answers[row] : filled(x[row], answers[row]),
    ]);
    const [wanted, given] = [0, 1].map((end) => pairs.map((pair) => place(pair[end])));
    this.#lines(pairs, colour, 1.2, 0.6);
    ink.rings(wanted, ink.text, radius, 0.8);
    ink.dots(given, colour, 1.1 * radius);
  }

  /** @type {(samples: Float32Array, colour: string) => void} */
  samples(samples, colour) {
    this.ink.dots(rows(samples, this.size).map(this.place), colour, 1.2 * this.radius, 0.85);
  }

  /** @type {(point: Point, decoded?: ArrayLike<number>) => void} Marks the point that is followed. */
  follow(point, decoded) {
    const { ink, place, radius, reach } = this;
    if (incomplete(point)) this.#lines([track(point, reach)], GAP, 2, 1);
    if (decoded || !incomplete(point))
      ink.rings([place(Array.from(decoded ?? point))], ink.text, 2.6 * radius, 2);
  }

  /** @type {(paths: Point[][], colour: string, width: number, alpha: number) => void} */
  #lines(paths, colour, width, alpha) {
    const placed = paths.map((path) => path.map(this.place));
    this.ink.lines(placed, colour, width, alpha);
  }
}

/** @type {(point: Point, answer: Point) => Point} */
const filled = (point, answer) => point.map((at, axis) => (Number.isNaN(at) ? answer[axis] : at));
