/** The amounts of damage that the controls offer, and their words. */

import type { Damage, Kind } from "../../types/common.d.ts";
import { range } from "../../kit/arrays.ts";

export type Amount = "blur" | "shrink" | "noise";

const none = (spell: (amount: number) => string, least = 0) => ({
  min: least,
  spell: (amount: number) => (amount === least ? "none" : spell(amount)),
});
const IMAGES = {
  blur: { name: "Blur", max: 4, step: 0.25, ...none((pixels) => `${pixels} px`) },
  shrink: { name: "Low resolution", max: 8, step: 1, ...none((side) => `1/${side}`, 1) },
  noise: { name: "Noise", max: 0.8, step: 0.02, ...none(String) },
};
const FACES = {
  noise: { name: "Noise", max: 0.04, step: 0.001, ...none((share) => `${+(100 * share).toFixed(1)}%`) },
};

/** Those that suit a kind of item. A face's noise is a share of its size. */
export const amountsOf = ({ files }: Kind) =>
  Object.entries(files ? FACES : IMAGES) as [Amount, (typeof IMAGES)[Amount]][];

/** Evenly spaced amounts, without none, whose error is over the gap alone. */
export function sweepOf(kind: Kind, amount: Amount): number[] {
  const [[, { min, max }]] = amountsOf(kind).filter(([name]) => name === amount);
  const count = Math.min(8, amount === "shrink" ? max - min : Infinity);
  return range(count).map((at) => +(min + ((at + 1) * (max - min)) / count).toPrecision(6));
}

export const described = (damage: Damage, kind: Kind): string =>
  [
    ...(damage.operator ? ["your operator"] : []),
    ...amountsOf(kind).flatMap(([amount, { name, min, spell }]) =>
      damage[amount] === min ? [] : `${name.toLowerCase()} ${spell(damage[amount])}`,
    ),
  ].join(", ");
