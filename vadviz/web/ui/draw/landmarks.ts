/** Drawing faces: points in the user's pixels, y downwards. */

import type { Drawing, Point, Subject, Values } from "../../types/common.d.ts";
import { distance, mean } from "../../kit/arrays.ts";
import { GAP } from "../../kit/dom.ts";
import { Sketch } from "./sketch.ts";

const WRONG = "#d1495b";
const CLOSE = 0.42; // of the whole picture: a close-up's side, where the gap is too wide to have its own

/**
 * @param values x0, y0, x1, ...
 * @param window Left, top and side of the square on show.
 */
const onPicture = (values: Values, [left, top, side]: number[]): Point[] =>
  Array.from({ length: values.length / 2 }, (_, index) => [
    (values[2 * index] - left) / side,
    (values[2 * index + 1] - top) / side,
  ]);

const seen = <T>(parts: T[], { observed }: Subject) => parts.filter((_, index) => observed[index]);

const hidden = <T>(parts: T[], { observed }: Subject) => parts.filter((_, index) => !observed[index]);

/** The observed points, and the answer's in the gap. */
function filledIn({ item, observed, window }: Subject, decoded: Values): Point[] {
  const given = onPicture(item, window);
  return onPicture(decoded, window).map((point, index) => (observed[index] ? given[index] : point));
}

/** A method's face over the truth's faint outline, with the points on top. */
function answered(sketch: Sketch, subject: Subject, points: Point[], colour: string) {
  const truth = onPicture(subject.item, subject.window);
  sketch.face(points, colour);
  sketch.outline(truth, 0.4);
  if (!sketch.hasFeatures) sketch.marks(hidden(truth, subject), GAP, "ring");
  sketch.marks(seen(truth, subject), sketch.ink);
  sketch.marks(hidden(points, subject), colour);
}

export const landmarks: Drawing = {
  sites: ({ item, window }) => onPicture(item, window),

  cell: () => 1 / 56,

  /** Of the whole gap, or else of the place where most of it is. */
  closeUp(subject) {
    const [left, top, side] = subject.window;
    const gap = hidden(onPicture(subject.item, subject.window), subject).filter(([x]) => !Number.isNaN(x));
    if (!gap.length) return subject.window;
    const groups = gap.map((centre) => gap.filter((point) => distance(point, centre) < CLOSE / 2));
    const most = groups.reduce((best, group) => (group.length > best.length ? group : best));
    const centre = [0, 1].map((axis) => mean(most.map((point) => point[axis])));
    return [left + side * (centre[0] - CLOSE / 2), top + side * (centre[1] - CLOSE / 2), side * CLOSE];
  },

  item(canvas, subject) {
    const [sketch, points] = [new Sketch(canvas, subject), onPicture(subject.item, subject.window)];
    sketch.face(points, sketch.ink, 0.75);
    if (canvas.clientWidth >= 100 || !sketch.hasFeatures) sketch.marks(points, sketch.ink);
  },

  input(canvas, subject, guess) {
    const [sketch, points] = [new Sketch(canvas, subject), onPicture(subject.item, subject.window)];
    sketch.face(guess ? filledIn(subject, guess.decoded) : points, guess?.colour ?? sketch.ink, 0.35);
    sketch.marks(seen(points, subject), sketch.ink);
    sketch.marks(hidden(points, subject), GAP, "ring");
  },

  answer(canvas, subject, decoded, view, colour) {
    const sketch = new Sketch(canvas, subject);
    const points = view === "filled" ? filledIn(subject, decoded) : onPicture(decoded, subject.window);
    if (view !== "error") return answered(sketch, subject, points, colour);
    const truth = onPicture(subject.item, subject.window);
    const misses = points.map((point, index) => [point, truth[index]]);
    sketch.outline(truth, 0.3);
    sketch.segments(seen(misses, subject), sketch.ink, 0.01, 0.5);
    sketch.segments(hidden(misses, subject), WRONG, 0.013);
  },

  spread(canvas, subject, decoded, { centre, std, reach }, colour) {
    const [sketch, { item, observed, window }] = [new Sketch(canvas, subject), subject];
    const [truth, radii] = [onPicture(item, window), onPicture(std, [0, 0, window[2] / reach])];
    sketch.face(filledIn(subject, decoded), colour, 0.4);
    onPicture(centre, window).forEach((point, index) => {
      if (!observed[index]) sketch.ellipse(point, radii[index], colour);
    });
    sketch.marks(seen(truth, subject), sketch.ink);
    sketch.marks(hidden(truth, subject), GAP, "ring");
  },

  alternative(canvas, subject, fill, colour) {
    answered(new Sketch(canvas, subject), subject, filledIn(subject, fill), colour);
  },

  legend(view) {
    if (view === "error") return { text: "Lines join answers to the truth: red in the gap, grey elsewhere." };
    if (view !== "uncertainty") return { text: "It is the thin outline on each answer." };
    return { text: "Each ellipse is a point's 90% range, with x and y independent. ○\u00a0is the truth." };
  },
};
