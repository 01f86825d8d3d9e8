/** The pieces of a saved scene, as in scene/saved.py. docs/sharing.md has the format. */

import type { Damage, Kind, Saved, Values } from "../types/common.d.ts";
import shared from "../../shared.json";
import { levelled, range } from "../kit/arrays.ts";

export const { format: FORMAT, version: VERSION } = shared.scene;

/** A scene has the lowest version that holds it, and only the fourth has damage. */
export const withDamage = (damage?: Damage | null) => damage && { version: 4, damage };

export function toRows(mask: Values, { files, shape: [height, width] }: Kind): Saved["mask"] {
  const marks = Array.from(mask, (observed) => (observed ? "." : "#")).join("");
  return files ? marks : range(height).map((row) => marks.slice(row * width, (row + 1) * width));
}

export const fromRows = (rows: Saved["mask"]) =>
  Uint8Array.from([rows].flat().join(""), (mark) => Number(mark === "."));

/** A float32 in the fewest digits that give it back. */
export const shortest = (value: number) =>
  [6, 7, 8].map((digits) => Number(value.toPrecision(digits))).find((near) => Math.fround(near) === value) ??
  Number(value.toPrecision(9));

function nested(values: unknown[], [count, ...inner]: number[]): unknown[] {
  const size = values.length / count;
  return inner.length
    ? range(count).map((at) => nested(values.slice(at * size, (at + 1) * size), inner))
    : values;
}

export function toItem(item: Values, shape: number[]): Saved["item"] {
  const single = item instanceof Float32Array;
  const levels = single && item.every((value) => Math.fround(levelled(value)) === value);
  const values = Array.from(item, (value) =>
    levels ? Math.round(255 * value) : Number.isNaN(value) ? null : single ? shortest(value) : value,
  );
  return { dtype: levels ? "uint8" : single ? "float32" : "float64", values: nested(values, shape) };
}

export function fromItem({ dtype, values }: NonNullable<Saved["item"]>) {
  const flat = values.flat(2).map((value) => Number(value ?? NaN) / (dtype === "uint8" ? 255 : 1));
  return dtype === "float64" ? Float64Array.from(flat) : Float32Array.from(flat);
}

/** Each drag is a point and its new place. */
export function moved(face: Values, drags: number[][]): Values {
  const points = face.slice();
  for (const [site, ...place] of drags) points.set(place, 2 * site);
  return points;
}
