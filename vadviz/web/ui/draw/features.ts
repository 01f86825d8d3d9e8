/** How the points of a known layout make a face. kinds/layouts.py says what each point is. */

import { range } from "../../kit/arrays.ts";

/** A point, or a place on the line from one point through another, as a share of their distance. */
export type Place = number | [from: number, to: number, share: number];
/** A smooth curve. An area is several, which meet in corners. */
export type Curve = Place[];

export interface Features {
  /** No layout has a forehead, so that is made up, and fades out between these two. */
  fade: [Place, Place];
  skin: Curve[];
  shade: Curve[];
  lips: Curve[];
  mouth: Curve[];
  eyes: { area: Curve[]; iris: Place; size: [Place, Place] }[];
  brows: Curve[];
  contours: Curve[];
}

const run = (first: number, last: number) =>
  range(Math.abs(last - first) + 1).map((at) => first + Math.sign(last - first) * at);

const frontalEye = (first: number): Features["eyes"][0] => ({
  area: [run(first, first + 3), [...run(first + 3, first + 5), first]],
  iris: [first + 1, first + 4, 0.5],
  size: [first, first + 3],
});

const PHILTRUM: Place = [20, 21, 0.45];

/** By the number of points. */
export const FEATURES: Record<number, Features> = {
  39: {
    fade: [14, [8, 14, 1.13]],
    skin: [
      [...run(0, 11), 33, 38],
      [38, 34],
      [34, 27, PHILTRUM],
      [PHILTRUM, ...run(20, 16), [12, 15, 1.15], [7, 15, 1.18], [7, 13, 1.25], [4, 0, 1.45], 0],
    ],
    shade: [
      [17, 18, 19, 20, 21],
      [21, 17],
    ],
    lips: [run(27, 30), run(30, 33), [33, 38], [38, 34], [34, 27]],
    mouth: [run(34, 36), run(36, 38)],
    eyes: [{ area: [run(22, 24), run(24, 26)], iris: [22, 26, 0.5], size: [[22, 24, -0.9], 24] }],
    brows: [run(12, 15)],
    contours: [[...run(0, 11), 33, 38], [34, 27, PHILTRUM], run(16, 21)],
  },
  68: {
    fade: [
      [8, 27, 1.1],
      [8, 27, 1.38],
    ],
    skin: [[...run(0, 16), [12, 16, 1.35], [8, 25, 1.22], [8, 18, 1.22], [4, 0, 1.35], 0]],
    shade: [[28, 31], run(31, 35), [35, 28]],
    lips: [run(48, 54), [...run(54, 59), 48]],
    mouth: [run(60, 64), [...run(64, 67), 60]],
    eyes: [frontalEye(36), frontalEye(42)],
    brows: [run(17, 21), run(22, 26)],
    contours: [run(0, 16), run(27, 30), run(31, 35)],
  },
};
