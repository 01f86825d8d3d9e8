/** Many items, as in host/survey.py. A worker has one thread, so each request does a slice of the work. */

import type { Method } from "../methods/methods.ts";
import type { Scenes } from "../scene/restore.ts";
import type { Saved } from "../types/common.d.ts";
import type { Plan, Score, Scores } from "../types/survey.d.ts";
import { UNDAMAGED, effective } from "../kinds/damage.ts";
import { unplaceable } from "../kinds/pose.ts";
import { filled } from "../kit/arrays.ts";
import { encode } from "../methods/methods.ts";
import { readMask } from "../scene/fields.ts";
import { sample } from "../scene/restore.ts";
import { errors } from "../scoring/evaluation.ts";
import { measured, normals } from "./run.ts";

const SLICE = 6; // ms of work for one reply, and so about the longest that a stroke waits
const APART = 1_000_003; // between two items' seeds, which is more than any that the controls offer

export interface Question {
  saved: Saved;
  plan: Plan;
}

/** The requests. */
export function surveys(
  scenes: Scenes,
  methods: Record<string, Method>,
): Record<string, (values: any) => unknown> {
  const { contents } = scenes;
  const { samples, shape } = contents;
  /** The case in hand. */
  let latest: { key: string; work: Generator<void, (Score | string)[]> } | undefined;

  function caseOf({ saved, plan: { kind, damage: swept, rates, seed } }: Question, at: number) {
    const index = Math.floor(at / rates.length);
    const { item } = sample(samples, index);
    const recipe = { kind, rate: rates[at % rates.length], seed: seed + APART * index };
    const damage = swept ? effective({ ...UNDAMAGED, ...saved.damage, [swept]: recipe.rate }) : saved.damage;
    return { item, index, damage, mask: kind ? readMask(recipe, item, contents) : saved.mask };
  }

  /** Each panel's score, or why it has none. It yields wherever it can be put down. */
  function* score(question: Question, at: number, wanted: boolean[]): Generator<void, (Score | string)[]> {
    const { item, ...scene } = caseOf(question, at);
    const { shown, observed } = measured(item, scene, contents);
    const clean = filled(item, observed);
    const count = item.filter((value, index) => !Number.isNaN(value) && Number.isNaN(clean[index])).length;
    if (!count || (shape && unplaceable(shown))) return wanted.map(() => [null, 0]);
    const input = encode(shown, contents, scene.damage);
    const scores: (Score | string)[] = [];
    for (const [panel, { method, options, stepped }] of scenes.panels(question.saved).entries()) {
      if (!wanted[panel]) continue;
      yield;
      let output = stepped ? input.x : methods[method].answer(input);
      if (stepped)
        for (const step of methods[method].steps(input, options, null, normals(options.seed))) {
          if (step.ending) output = step.decoded;
          yield;
        }
      scores[panel] = output.every(Number.isFinite)
        ? [errors(new Float32Array(input.restore(output)), item, observed, shape).hidden, count]
        : "The search diverged. Lower the learning rate.";
    }
    return scores;
  }

  return {
    survey({ firsts, ...question }: Question & { firsts: number[] }): Scores {
      const [at, deadline] = [Math.min(...firsts), performance.now() + SLICE];
      const [key, wanted] = [JSON.stringify([question, firsts]), firsts.map((first) => first === at)];
      if (latest?.key !== key) latest = { key, work: score(question, at, wanted) };
      let turn = latest.work.next();
      while (!turn.done && performance.now() < deadline) turn = latest.work.next();
      if (turn.done) latest = undefined;
      const tracks = wanted.map((due, panel) => {
        const found = (due && turn.value?.[panel]) || "";
        return typeof found === "string" ? { scores: [], message: found } : { scores: [found], message: "" };
      });
      return { tracks, rest: 0 };
    },
    "survey mask": ({ at, ...question }) => ({ mask: caseOf(question, at).mask }),
    "stop survey": () => null,
  };
}
