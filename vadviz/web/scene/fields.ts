/** The fields of a saved scene, checked and put in their usual form, as in scene/saved.py. */

import type { Damage, Kind, Method, Options, Saved, Values } from "../types/common.d.ts";
import type { Contents } from "../types/contents.d.ts";
import shared from "../../shared.json";
import { UNDAMAGED, effective } from "../kinds/damage.ts";
import { drawMask } from "../kinds/masks.ts";
import { MIN_POINTS } from "../kinds/pose.ts";
import { filled, known, range } from "../kit/arrays.ts";
import { checkChoice, checkCount, checkKeys, checkNumber, checkNumbers, refuse } from "../kit/checks.ts";
import { Random } from "../kit/random.ts";
import { fromItem, fromRows, toItem, toRows } from "./saved.ts";

export const MAX_STEPS = shared.limits.steps;
const MAX_COORDINATE = shared.limits.coordinate;
const MAX_SEED = 2n ** 63n - 1n;

/** The mask's rows, and the marks in each. */
const grid = ({ files, shape }: Kind): number[] => (files ? [1, shape[0]] : shape);

/** Whether they are numbers or null, in that shape. */
const shaped = (values: unknown, [count, ...inner]: number[]): boolean =>
  count === undefined
    ? values === null || typeof values === "number"
    : Array.isArray(values) && values.length === count && values.every((row) => shaped(row, inner));

export function readItem(given: any, kind: Kind): Saved["item"] {
  const { dtype, values } = Array.isArray(given) ? { dtype: "float64", values: given } : given;
  const [low, high] = kind.files ? [-MAX_COORDINATE, MAX_COORDINATE] : [0, 1];
  const wanted = `${kind.shape.join(" by ")} numbers from ${low} to ${high}`;
  if (!shaped(values, kind.shape)) refuse("item", given, wanted);
  checkChoice("The item's dtype", dtype, ["uint8", "float32", "float64"]);
  const item = fromItem({ dtype, values });
  if (item.some((value) => value < low || value > high)) refuse("item", given, wanted);

  // A pixel or a point that lacks one of its values is missing whole.
  const [rows, columns] = grid(kind);
  const whole = new Uint8Array(rows * columns).fill(1);
  item.forEach((value, at) => {
    if (Number.isNaN(value)) whole[Math.floor((at * whole.length) / item.length)] = 0;
  });
  return toItem(filled(item, whole), kind.shape);
}

export function readRows(given: any, kind: Kind): Uint8Array {
  const [[count, width], rows] = [grid(kind), [given].flat()];
  const marks = new RegExp(`^[.#]{${width}}$`);
  if (rows.length !== count || !rows.every((row) => typeof row === "string" && marks.test(row)))
    refuse("mask", given, `${count} row(s) of ${width} marks, "." for observed and "#" for hidden`);
  return fromRows(rows);
}

/** @param given Rows of marks, the recipe of a random mask, or the name of one or of a part. */
export function readMask(given: any, item: Values, { info, parts }: Contents) {
  const { kind } = info;
  const recipe = typeof given === "string" && /[^.#]/.test(given) ? { kind: given } : given;
  if (recipe?.constructor !== Object) return toRows(readRows(given, kind), kind);
  checkKeys("mask", recipe, ["kind", "rate", "seed"]);
  const name = checkChoice("mask", recipe.kind, ["none", ...info.masks, ...info.parts]);
  const rate = checkNumber("rate", recipe.rate ?? 0.5, 0, 1);
  const random = new Random(checkCount("seed", recipe.seed ?? 0, 0, Number.MAX_SAFE_INTEGER));

  const [height, width] = grid(kind);
  const mask = new Uint8Array(height * width).fill(1);
  const present = known(item, mask);
  const sites = {
    height,
    width,
    known: range(mask.length).filter((site) => present[site]),
    spared: kind.files ? MIN_POINTS : 0,
  };
  const hidden = name === "none" ? [] : (parts[name] ?? drawMask(name, item, sites, rate, random));
  for (const site of hidden) mask[site] = 0;
  return toRows(mask, kind);
}

/** A point that the face lacks cannot be dragged, and stays missing. */
export function readDrags(drags: unknown, face: Values, { files, shape }: Kind): Saved["dragged"] {
  if (drags === null) return null;
  if (!files) return refuse("dragged", drags, "null for an image");
  if (!Array.isArray(drags)) return refuse("dragged", drags, "a list of [point, x, y]");
  for (const drag of drags) {
    const [site] = checkNumbers("a drag", drag, 3, MAX_COORDINATE);
    checkCount("A dragged point", site, 0, shape[0] - 1);
  }
  return drags.filter(([site]) => !Number.isNaN(face[2 * site]));
}

export function readDamage(given: any, { files }: Kind): Damage | null {
  if (given == null) return null;
  if (given.operator) throw new Error("This scene's damage is a Python function, which a page cannot run.");
  const { blur, shrink, noise } = { ...UNDAMAGED, ...checkKeys("damage", given, Object.keys(UNDAMAGED)) };
  const ranges = shared.damage.ranges as unknown as Record<string, [number, number]>;
  const damage = {
    blur: checkNumber("blur", blur, ...ranges.blur),
    shrink: checkCount("shrink", shrink, ...ranges.shrink),
    noise: checkNumber("noise", noise, ...ranges.noise),
  };
  if (files && effective({ ...damage, noise: 0 })) refuse("A face's damage", given, "noise alone");
  return effective(damage);
}

/** @param given Null stands for the method's own value. */
export function readOptions(given: Record<string, any>, { options: own, starts }: Method): Options {
  const seed = given.seed ?? own.seed;
  if (typeof seed === "object" || !/^\d+$/.test(seed) || BigInt(seed) > MAX_SEED)
    refuse("seed", seed, `a whole number from 0 to ${MAX_SEED}`);
  const ranged = (name: keyof typeof shared.option_ranges) => {
    const [low, high] = shared.option_ranges[name];
    return checkNumber(name, given[name] ?? own[name], low, high);
  };
  return {
    ...own,
    seed: String(seed),
    learning_rate: ranged("learning_rate"),
    max_steps: checkCount("max_steps", given.max_steps ?? own.max_steps, 1, MAX_STEPS),
    start: checkChoice("start", given.start ?? own.start, starts),
    kl_weight: ranged("kl_weight"),
    sampling_noise: ranged("sampling_noise"),
    tolerance: ranged("tolerance"),
  };
}
