/** A pen for one face's canvas. Sizes are shares of its side, and NaN points are skipped. */

import type { Point, Subject } from "../../types/common.d.ts";
import type { Curve, Place } from "./features.ts";
import { distance } from "../../kit/arrays.ts";
import { blank } from "../../kit/dom.ts";
import { FEATURES } from "./features.ts";

const known = ([x]: Point) => !Number.isNaN(x);

function locate(points: Point[], place: Place): Point {
  if (typeof place === "number") return points[place];
  const [[from, to], share] = [[points[place[0]], points[place[1]]], place[2]];
  return [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1])];
}

/** Catmull–Rom splines through the known points. An open curve breaks at a missing one. */
function path(points: Point[], curves: Curve[], closed = false): Path2D {
  const drawn = new Path2D();
  for (const curve of curves) {
    const placed = curve.map((place) => locate(points, place));
    const line = closed ? placed.filter(known) : placed;
    line.forEach((to, at) => {
      const from = line[at - 1];
      if (!from || !known(from)) return closed ? drawn.lineTo(...to) : drawn.moveTo(...to);
      const [before, after] = [line[at - 2], line[at + 1]].map((other, end) =>
        other && known(other) ? other : [from, to][end],
      );
      const handle = (end: Point, tail: Point, head: Point) =>
        end.map((value, axis) => value + (head[axis] - tail[axis]) / 6) as Point;
      drawn.bezierCurveTo(...handle(from, before, to), ...handle(to, after, from), ...to);
    });
  }
  if (closed) drawn.closePath();
  return drawn;
}

export class Sketch {
  ink;
  #context;
  #thinnest;
  #features;
  #lines;
  #solid;

  constructor(
    canvas: HTMLCanvasElement,
    { kind, window: [left, top, side], photo }: Pick<Subject, "kind" | "window" | "photo">,
  ) {
    const context = (this.#context = blank(canvas));
    context.lineCap = context.lineJoin = "round";
    this.ink = getComputedStyle(canvas).color;
    this.#thinnest = (0.9 * devicePixelRatio) / canvas.width;
    this.#features = FEATURES[kind.shape[0]] as (typeof FEATURES)[0] | undefined;
    this.#lines = kind.lines ?? [];
    this.#solid = !photo; // which filled areas would hide
    if (!photo) return;
    context.globalAlpha = 0.55; // faded towards the page, so that the ink stays legible
    // A coordinate names the centre of a pixel.
    context.drawImage(
      photo,
      (-0.5 - left) / side,
      (-0.5 - top) / side,
      photo.width / side,
      photo.height / side,
    );
  }

  /** Whether a face is more than its points. */
  get hasFeatures() {
    return Boolean(this.#features);
  }

  /** A whole face in one colour, at that strength. */
  face(points: Point[], colour: string, strength = 1) {
    const [features, context] = [this.#features, this.#context];
    if (!features) return;
    const area = (curves: Curve[]) => path(points, curves, true);
    const [brow, crown] = features.fade.map((place) => locate(points, place));
    if (this.#solid && known(brow) && known(crown)) {
      const skin = context.createLinearGradient(...brow, ...crown);
      skin.addColorStop(0, colour);
      skin.addColorStop(1, "transparent");
      this.#fill(area(features.skin), skin, 0.15 * strength);
    }
    if (this.#solid) {
      this.#fill(area(features.shade), colour, 0.14 * strength);
      this.#fill(area(features.lips), colour, 0.45 * strength);
      this.#fill(area(features.mouth), "black", 0.55 * strength);
      for (const { area: lids, iris, size } of features.eyes) {
        const disc = new Path2D();
        disc.arc(
          ...locate(points, iris),
          0.23 * distance(locate(points, size[0]), locate(points, size[1])),
          0,
          7,
        );
        this.#fill(area(lids), "white", 0.9 * strength);
        context.save();
        context.clip(area(lids));
        this.#fill(disc, "#2a2f38", strength);
        context.restore();
      }
    }
    this.#stroke(path(points, features.brows), colour, this.#solid ? 0.016 : 0.006, 0.75 * strength);
    const edges = [...features.contours, ...features.lips, ...features.eyes.flatMap(({ area }) => area)];
    this.#stroke(path(points, edges), colour, 0.006, 0.9 * strength);
  }

  /** The layout's own lines, and nothing more. */
  outline(points: Point[], alpha: number) {
    this.#stroke(path(points, this.#lines), this.ink, 0.004, alpha);
  }

  segments(pairs: Point[][], colour: string, width: number, alpha = 1) {
    const drawn = new Path2D();
    for (const [from, to] of pairs.filter((pair) => pair.every(known))) {
      drawn.moveTo(...from);
      drawn.lineTo(...to);
    }
    this.#stroke(drawn, colour, width, alpha);
  }

  marks(points: Point[], colour: string, shape: "dot" | "ring" = "dot") {
    const [drawn, radius] = [new Path2D(), shape === "dot" && this.#features ? 0.006 : 0.009];
    for (const [x, y] of points.filter(known)) {
      drawn.moveTo(x + radius, y);
      drawn.arc(x, y, radius, 0, 2 * Math.PI);
    }
    if (shape === "ring") this.#stroke(drawn, colour, 0.005, 1);
    else this.#fill(drawn, colour, 1);
  }

  ellipse(centre: Point, radii: Point, colour: string) {
    const drawn = new Path2D();
    drawn.ellipse(...centre, ...radii, 0, 0, 2 * Math.PI);
    this.#fill(drawn, colour, 0.1);
    this.#stroke(drawn, colour, 0, 0.7);
  }

  #fill(drawn: Path2D, fillStyle: string | CanvasGradient, globalAlpha: number) {
    Object.assign(this.#context, { fillStyle, globalAlpha }).fill(drawn);
    this.#context.globalAlpha = 1;
  }

  #stroke(drawn: Path2D, strokeStyle: string, width: number, globalAlpha: number) {
    const lineWidth = Math.max(width, this.#thinnest);
    Object.assign(this.#context, { strokeStyle, lineWidth, globalAlpha }).stroke(drawn);
    this.#context.globalAlpha = 1;
  }
}
