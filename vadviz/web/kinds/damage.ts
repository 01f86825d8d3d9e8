/** Damage other than a gap, y = A x + σ ε, as in kinds/damage.py. */

import type { Damage, Kind, Values } from "../types/common.d.ts";
import { dot, range, sum } from "../kit/arrays.ts";
import { Random } from "../kit/random.ts";
import { extent } from "./pose.ts";

export const UNDAMAGED: Damage = { blur: 0, shrink: 1, noise: 0 };
const REACH = 3; // deviations, at which a blur is cut off

export type Matrix = Float64Array[];

/** Null for one that does nothing. */
export const effective = (damage: Damage) =>
  damage.blur || damage.shrink > 1 || damage.noise || damage.operator ? damage : null;

export const transposed = (matrix: Matrix): Matrix =>
  range(matrix[0].length).map((column) => Float64Array.from(matrix, (row) => row[column]));

/** [blocks, side]: the blur and then the shrinking, along one axis. */
export function axisMatrix(side: number, { blur, shrink }: Damage): Matrix {
  const kernel = range(side).map((row) => {
    const weights = range(side).map((at) =>
      Math.abs(at - row) > Math.ceil(REACH * blur) ? 0 : Math.exp(-(((at - row) / (blur || 1)) ** 2) / 2),
    );
    const total = sum(weights);
    return weights.map((weight) => weight / total);
  });
  return range(Math.ceil(side / shrink)).map((block) => {
    const rows = kernel.slice(block * shrink, (block + 1) * shrink);
    return Float64Array.from(range(side), (at) => sum(rows.map((row) => row[at])) / rows.length);
  });
}

/** `down @ image @ across.T` for each channel, with the channels last. */
export function alongBoth([down, across]: Matrix[], image: ArrayLike<number>): Float64Array {
  const [height, width] = [down[0].length, across[0].length];
  const channels = image.length / (height * width);
  const result = new Float64Array(down.length * across.length * channels);
  const [line, half] = [new Float64Array(width), across.map(() => new Float64Array(height))];
  for (let channel = 0; channel < channels; channel++) {
    for (let row = 0; row < height; row++) {
      for (let at = 0; at < width; at++) line[at] = image[(row * width + at) * channels + channel];
      for (let column = 0; column < across.length; column++) half[column][row] = dot(across[column], line);
    }
    for (let row = 0; row < down.length; row++)
      for (let column = 0; column < across.length; column++)
        result[(row * across.length + column) * channels + channel] = dot(down[row], half[column]);
  }
  return result;
}

/** For each of an item's values, its place among those of the blocks. */
export function blockOf({ shrink }: Damage, { shape: [height, width, channels = 1] }: Kind): number[] {
  return range(height * width * channels).map((at) => {
    const site = Math.floor(at / channels);
    const [row, column] = [site / width, site % width].map((place) => Math.floor(place / shrink));
    return (row * Math.ceil(width / shrink) + column) * channels + (at % channels);
  });
}

/** Whatever depends on a NaN is NaN. */
export function damaged(item: Values, damage: Damage, kind: Kind, seed: number): Float64Array {
  const random = new Random(seed);
  if (kind.files) {
    const noise = damage.noise * Math.max(...extent(item).sides);
    return Float64Array.from(item, (value) => value + noise * random.normal());
  }
  const axes = kind.shape.slice(0, 2).map((side) => axisMatrix(side, damage));
  const [blocks, gaps] = [(value: number) => value || 0, (value: number) => +Number.isNaN(value)].map(
    (read) => alongBoth(axes, Float64Array.from(item, read)),
  );
  const channels = kind.shape[2] ?? 1;
  for (let channel = 0; channel < channels; channel++)
    for (let at = channel; at < blocks.length; at += channels)
      blocks[at] += damage.noise * random.normal() + (gaps[at] ? NaN : 0);
  return Float64Array.from(blockOf(damage, kind), (block) => blocks[block]);
}
