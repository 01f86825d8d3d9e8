/** The areas that the painting tools cover, each as a test of a point. */

/** @import { Point } from "./types" */

/**
 * Everything that a round brush touches on its way, so that a fast stroke leaves no holes.
 * @type {(from: Point, to: Point, radius: number) => (point: Point) => boolean}
 */
export const swept = ([x0, y0], [x1, y1], radius) => {
  const [dx, dy] = [x1 - x0, y1 - y0];
  return ([x, y]) => {
    const along = Math.max(0, Math.min(1, ((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy || 1)));
    return Math.hypot(x - x0 - along * dx, y - y0 - along * dy) <= radius;
  };
};

/** @type {(from: Point, to: Point, margin: number) => (point: Point) => boolean} */
export const rectangle = (from, to, margin) => (point) =>
  point.every(
    (value, axis) =>
      value > Math.min(from[axis], to[axis]) - margin && value <= Math.max(from[axis], to[axis]) + margin,
  );
