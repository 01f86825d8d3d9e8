/** The questions that a visitor has, in the order of the argument. Each is a scene that answers it. */

import type { DatasetInfo, Options, Saved } from "../../types/common.d.ts";
import type { DatasetState } from "./session.ts";
import { UNDAMAGED } from "../../kinds/damage.ts";

export interface Question {
  text: string;
  scene: Required<Pick<Saved, "pair" | "damage">> & { mask?: object | string };
}

const UNTRAINED = "Search, or one pass?";

/** Those that this data set's methods can answer. */
export function questionsOf({ pairs, methods, kind }: DatasetInfo): Question[] {
  const has = (name: string) => pairs.some((pair) => pair.name === name);
  const [first, rival] = [pairs[0].name, pairs[0].methods[1]];
  const naive = first === "complete" && methods.some(({ name, knows_gaps }) => name === rival && !knows_gaps);
  const damage = { ...UNDAMAGED, ...(kind.files ? { noise: 0.02 } : { blur: 2, noise: 0.02 }) };
  const opening = naive ? "Why does the VAE fail?" : rival ? UNTRAINED : "How does it fill a gap?";
  const all: [string, Partial<Question["scene"]>][] = [
    [opening, { pair: first }],
    ["What if it trains on masks?", { pair: "masked" }],
    ["What if the damage is new?", { pair: has("masked") ? "masked" : first, damage, mask: "none" }],
    ["What if the training data has gaps?", { pair: "incomplete", mask: { kind: "random", rate: 0.5 } }],
    ["How good can a VAD get?", { pair: "best" }],
  ];
  return all
    .map(([text, scene]) => ({ text, scene: { pair: "", damage: null, ...scene } }))
    .filter(({ scene }, at) => has(scene.pair) && (at === 0 || scene.pair !== first || scene.damage));
}

/** The options that a pair's first method has until the user changes them. */
export function usualOptions({ pairs, methods }: DatasetInfo, name: string): Options {
  const pair = pairs.find((each) => each.name === name) ?? pairs[0];
  const [lead] = methods.filter((method) => method.name === pair.methods[0]);
  return { ...lead.options, ...pair.fixed };
}

/** The place of the one on show, or -1. Another gap, seed or amount of damage still asks the same. */
export function askedOf({ info, panels, damage }: DatasetState, questions: Question[]): number {
  const { pair, entries } = panels;
  const usual = Object.entries(usualOptions(info, pair?.name ?? "")) as [keyof Options, unknown][];
  if (!pair || usual.some(([name, value]) => name !== "seed" && entries[0].options[name] !== value))
    return -1;
  return questions.findIndex(({ scene }) => scene.pair === pair.name && !scene.damage === !damage);
}
