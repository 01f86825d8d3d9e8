/** What each tool of the painting surface does to the mask, or to the item. */

/** @import { Point, Values } from "../types" */
import { clamp } from "../kit/arrays.js";

const REACH = 0.05; // of a click or a grab, as a share of the picture

/**
 * @typedef {object} Gesture
 * @property {Point[]} path Where the pointer has been.
 * @property {Point[]} sites Where each value of the mask lay when the gesture began.
 * @property {Values} before The mask then.
 * @property {number} radius Of the brush.
 * @property {number} cell
 */

/**
 * The squared distance from a site to the stretch of the path that ends at `index`.
 * @type {(path: Point[], index: number, site: Point) => number}
 */
function offPath(path, index, [x, y]) {
  const [x0, y0] = path[Math.max(index - 1, 0)];
  const [dx, dy] = [path[index][0] - x0, path[index][1] - y0];
  const along = clamp(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy || 1), 0, 1);
  return (x - x0 - along * dx) ** 2 + (y - y0 - along * dy) ** 2;
}

/**
 * Everything that a round brush touches on its way, so that a fast stroke leaves no holes.
 * @type {(gesture: Gesture, site: Point) => boolean}
 */
const swept = ({ path, radius }, site) => path.some((_, index) => offPath(path, index, site) <= radius ** 2);

/** One stroke on an image. It has a soft edge, which does not darken where the stroke meets itself. */
export class Pen {
  #under;
  #ink;
  #covered; // how much of each pixel, from 0 to 255

  /**
   * @param {Values} image
   * @param {number[]} ink From 0 to 255, for each channel.
   */
  constructor(image, ink) {
    this.#under = image;
    this.#ink = ink;
    this.image = Float32Array.from(image);
    this.#covered = new Uint8Array(image.length / ink.length);
  }

  /**
   * @param {Gesture} gesture
   * @returns Whether the ink has spread.
   */
  follow({ path, sites, radius, cell }) {
    const covered = this.#covered;
    let spread = false;
    sites.forEach((site, index) => {
      const distance = Math.sqrt(Math.min(...path.map((_, end) => offPath(path, end, site))));
      const cover = Math.round(255 * Math.min(1, (radius - distance) / cell + 0.5));
      if (cover <= covered[index]) return;
      [covered[index], spread] = [cover, true];
      this.#ink.forEach((level, channel, { length }) => {
        const [place, ink] = [index * length + channel, level / 255];
        const under = Number.isNaN(this.#under[place]) ? ink : this.#under[place];
        this.image[place] = under + (cover / 255) * (ink - under);
      });
    });
    return spread;
  }
}

/** @type {(gesture: Gesture, site: Point) => boolean} */
const boxed = ({ path, cell }, site) =>
  site.every((value, axis) => {
    const ends = [path[0][axis], path[path.length - 1][axis]];
    return value > Math.min(...ends) - cell / 2 && value <= Math.max(...ends) + cell / 2;
  });

/**
 * A ray from inside a closed path crosses it an odd number of times.
 * @type {(gesture: Gesture, site: Point) => boolean}
 */
const encircled = ({ path }, [x, y]) =>
  path.filter(([x0, y0], index) => {
    const [x1, y1] = path[(index + 1) % path.length];
    return y0 > y !== y1 > y && x < x0 + ((y - y0) * (x1 - x0)) / (y1 - y0);
  }).length %
    2 ===
  1;

/**
 * The site within reach of the gesture's start that is nearest to it, or -1.
 * @type {(gesture: Gesture, onlyObserved: boolean) => number}
 */
export function nearest({ path: [[x, y]], sites, before }, onlyObserved) {
  const distances = sites.map(([sx, sy], index) =>
    onlyObserved && !before[index] ? NaN : Math.hypot(sx - x, sy - y),
  );
  return distances.indexOf(Math.min(...distances.filter((distance) => distance <= REACH)));
}

/** @type {(covers: typeof swept, value: number) => (gesture: Gesture) => Values} */
const setting = (covers, value) => (gesture) =>
  gesture.before.map((known, index) =>
    known !== value && covers(gesture, gesture.sites[index]) ? value : known,
  );

/** @type {Record<string, (gesture: Gesture) => Values>} The mask after a gesture. Drag and Pen leave it alone. */
export const masks = {
  Brush: setting(swept, 0),
  Eraser: setting(swept, 1),
  Rectangle: setting(boxed, 0),
  Lasso: setting(encircled, 0),
  Click(gesture) {
    const clicked = nearest(gesture, false);
    return gesture.before.map((known, index) => (index === clicked ? 1 - known : known));
  },
};
