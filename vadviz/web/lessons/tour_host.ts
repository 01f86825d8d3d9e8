/** The tour's host on an exported page. It answers as lessons/tour_host.py does. */

import type { Requests } from "../host/host.ts";
import type { Method } from "../methods/methods.ts";
import type { Scenes } from "../scene/restore.ts";
import type { Saved } from "../types/common.d.ts";
import type { Lesson, Tour } from "../types/contents.d.ts";
import type { Numbers } from "../types/tour.d.ts";
import { Run } from "../host/run.ts";
import { refuse } from "../kit/checks.ts";
import { fact, written } from "./facts.ts";
import { UNDONE } from "./verdict.ts";

const SLICE = 30; // ms of searching for one reply, and so the longest that a stroke waits
const BRACES = /\{\{|\}\}|\{([^{}]*)\}/g;

const same = (a: unknown, b: unknown) => JSON.stringify(a ?? null) === JSON.stringify(b ?? null);

export function tour(
  { lessons, problems }: Tour,
  scenes: Scenes,
  methods: Record<string, Method>,
  runOf: (saved: Saved) => Run,
): Requests {
  /** Beside a run, those of the methods that have no panel in it. */
  const besides: WeakMap<Run, Map<string, Run>> = new WeakMap();

  const lessonOf = (step: unknown) =>
    lessons.find(({ number }) => number === step) ??
    refuse("step", step, `one of ${lessons.map(({ number }) => number).join(", ")} on this page`);

  function strays({ reach, keep, changes }: Lesson, scene: Saved, opening: Saved): boolean {
    const [panels, first] = [scene, opening].map((saved) => scenes.panels(saved));
    const names = [panels, first].map((each) => each.map(({ name }) => name));
    const atHome =
      (scene.pair && [opening.pair, reach.pair].includes(scene.pair)) || same(names[0], names[1]);
    const damaged = !changes.includes("damage") && !same(scene.damage, opening.damage);
    return !atHome || damaged || !keep.every((kept) => panels.some(({ method }) => method === kept));
  }

  function othersOf(lesson: Lesson, saved: Saved, run: Run): Map<string, Run> {
    const others = besides.get(run) ?? new Map();
    const { seed } = (run.panels.find(({ stepped }) => stepped) ?? run.panels[0]).options;
    for (const name of lesson.methods) {
      if (others.has(name) || run.panels.some((panel) => panel.name === name)) continue;
      const alone: Saved = { ...saved, pair: undefined, methods: [[name, { seed }]], warm_start: null };
      others.set(name, new Run(alone, scenes, methods));
    }
    besides.set(run, others);
    return others;
  }

  function verdict(lesson: Lesson, saved: Saved, seen: Numbers): object {
    const run = runOf(saved);
    const others = othersOf(lesson, saved, run);
    for (const each of [run, ...others.values()]) {
      const { tracks } = each.batch([], 0, SLICE);
      if (tracks.some(({ ending }) => !ending)) return { pending: true };
      const failed = tracks.find(({ message }) => message);
      if (failed) return { ...UNDONE, problem: failed.message };
    }
    const bounded = Object.keys(lesson.formats).some((name) => name.startsWith("bound."));
    if (bounded && !run.findBounds(SLICE)) return { pending: true };
    const values = Object.keys(lesson.formats).map((name) => [name, seen[name] ?? fact(name, run, others)]);
    if (values.some(([, value]) => Number.isNaN(value))) return { ...UNDONE, problem: problems.noGap };
    return explanation(lesson, Object.fromEntries(values));
  }

  return {
    sync: () => ({ revision: 0, state: null, notice: "" }),
    lesson: ({ step }) => lessonOf(step).scene,

    explain({ step, saved, played, seen }: { step: number; saved: Saved; played: boolean; seen: Numbers }) {
      const lesson = lessonOf(step);
      const [scene, opening] = [saved, lesson.scene].map(
        (given) => scenes.draft(given, scenes.opening).saved,
      );
      if (strays(lesson, scene, opening)) return { ...UNDONE, problem: problems.astray };
      if (!lesson.sees.every((name) => name in seen) || !isDone(lesson, scene, opening, played))
        return UNDONE;
      try {
        return verdict(lesson, saved, seen);
      } catch (error) {
        if (!(error instanceof RangeError)) throw error; // too little of a face is left to place it
        return { ...UNDONE, problem: error.message };
      }
    },
  };
}

function isDone(
  { reach, changes }: Lesson,
  scene: Record<string, any>,
  opening: Record<string, any>,
  played: boolean,
): boolean {
  const targets = Object.entries(reach);
  if (targets.length) return targets.every(([key, value]) => scene[key] === value);
  return changes.length ? changes.some((key) => !same(scene[key], opening[key])) : played;
}

/** `explain` and then the first case that holds, and the choice which that case makes right. */
function explanation(
  { explain, requires, cases, formats }: Lesson,
  facts: Record<string, number | string>,
): typeof UNDONE {
  const holds = ({ less }: Lesson["requires"][0]) => {
    const values = less.map((term) => (typeof term === "string" ? facts[term] : term));
    return values.slice(1).every((value, before) => values[before] < value);
  };
  const quote = (found: string, name?: string) =>
    name ? written(facts[name.trim()], formats[name.trim()]) : found[0];
  const [unmet, holding] = [requires.find((each) => !holds(each)), cases.find(holds)];
  if (unmet) return { ...UNDONE, problem: unmet.say.replace(BRACES, quote) };
  const answer = `${explain} ${holding?.say ?? ""}`.replace(BRACES, quote).trim();
  return { answer, problem: "", outcome: holding?.right ?? "" };
}
