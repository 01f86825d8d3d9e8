/** The live numbers that a tour can quote, as in lessons/facts.py. */

import type { Run } from "../host/run.ts";
import type { Step } from "../types/common.d.ts";
import type { Moment } from "../types/contents.d.ts";
import { mean, meanInGap } from "../kit/arrays.ts";

const PANELS = ["first", "second", "baseline"];

/** One method's answers to the scene. */
export interface PanelAnswer {
  run: Run;
  panel: number;
}

const answer = ({ run, panel }: PanelAnswer): Step => run.steps(panel).at(-1) as Step;

const hidden = ({ observed }: Run) => observed.filter((known) => !known).length;

const bound = (run: Run, at: number) => run.bounds?.[at] ?? NaN;

/** Of the two as they are written, so that a reader's subtraction agrees. */
const gain = (run: Run, at: number) => Number(bound(run, 0).toFixed(1)) - Number(bound(run, at).toFixed(1));

function winner(run: Run) {
  const errors = run.panels.map((_, panel) => answer({ run, panel }).hidden ?? NaN);
  return run.panels[errors.indexOf(Math.min(...errors))]?.label ?? NaN;
}

const OF_SCENE: Record<string, (run: Run) => number | string | null> = {
  hidden,
  hidden_share: (run) => hidden(run) / run.observed.length,
  winner,
  steps: (run) => run.steps(0).length - 1,
  latent_size: (run) => run.steps(run.panels.findIndex(({ stepped }) => stepped))[0].latent.length,
  "start.error": (run) => run.steps(0)[0].hidden,
  "start.observed_error": (run) => run.steps(0)[0].observed,
  "truth.brightness": (run) => meanInGap(run.observed, run.truth),
  "truth.brightest"({ truth, observed }) {
    const size = truth.length / observed.length;
    const pixels = Array.from(observed, (_, at) => mean([...truth.subarray(at * size, (at + 1) * size)]));
    const visible = pixels.filter((_, at) => observed[at]);
    const gap = pixels.filter((value, at) => !observed[at] && !Number.isNaN(value));
    const brightest = Math.max(...visible);
    return visible.length ? mean(gap.map((value) => Number(value >= brightest))) : NaN;
  },
  unlike: ({ panels: [first, second = first] }) =>
    Object.entries(first.options).filter(([name, value]) => value !== Object(second.options)[name]).length,
  "bound.encoder": (run) => bound(run, 0),
  "bound.optimised": (run) => bound(run, 1),
  "bound.gap": (run) => gain(run, 1),
  "bound.shock": (run) => gain(run, 2),
};

const OF_METHOD: Record<string, (method: PanelAnswer) => number | string | null> = {
  name: ({ run, panel }) => run.panels[panel].label,
  error: (method) => answer(method).hidden,
  observed_error: (method) => answer(method).observed,
  brightness: (method) => meanInGap(method.run.observed, answer(method).decoded),
  bias(method) {
    const misses = answer(method).decoded.map((value, at) => value - method.run.truth[at]);
    return meanInGap(method.run.observed, misses);
  },
  kl_weight: ({ run, panel }) => run.panels[panel].options.kl_weight ?? 0,
  trained_missing: ({ run, panel }) => run.panels[panel].rate,
};

const OF_SEARCH: Record<string, (step: Moment) => number> = {
  loss: ({ loss }) => loss,
  reconstruction: ({ reconstruction }) => reconstruction,
  kl: ({ kl }) => kl,
  width: ({ std }) => mean([...std]),
};

/**
 * A fact's value, or NaN if it has none.
 * @param run A finished run.
 * @param others The finished runs of the methods that have no panel.
 */
export function fact(name: string, run: Run, others: Map<string, Run>): number | string {
  if (name in OF_SCENE) return OF_SCENE[name](run) ?? NaN;
  const [who, what] = name.split(".");
  if (what === "ratio")
    return Number(fact(`${who}.error`, run, others)) / Number(fact("first.error", run, others));
  if (what in OF_SEARCH) {
    const values = run.moments(Math.max(0, PANELS.indexOf(who)), 0).map(OF_SEARCH[what]);
    const [start, end] = [values[0], values[values.length - 1]];
    return { start, fall: start - end }[who] ?? end;
  }
  const other = others.get(who);
  const panel = PANELS.includes(who) ? PANELS.indexOf(who) : run.panels.findIndex(({ name }) => name === who);
  return OF_METHOD[what](other ? { run: other, panel: 0 } : { run, panel }) ?? NaN;
}

/** As Python's `format` writes it. */
export function written(value: number | string, format: string): string {
  if (typeof value === "string") return value;
  const [, plus, comma, digits = "0", type] = /^(\+)?#?(,)?(?:\.(\d))?([fg%])?$/.exec(format) ?? [];
  if (type === "g") return significant(value, Number(digits)).replaceAll("-", "−");
  const text = (type === "%" ? 100 * value : value).toLocaleString("en-US", {
    minimumFractionDigits: Number(digits),
    maximumFractionDigits: Number(digits),
    roundingMode: "halfEven",
    signDisplay: plus ? "always" : "auto",
    useGrouping: Boolean(comma),
  });
  return text.replace("-", "−") + (type === "%" ? type : "");
}

function significant(value: number, digits: number): string {
  const text = value.toExponential(digits - 1);
  const exponent = Number(text.split("e")[1]);
  if (exponent < -4 || exponent >= digits) return text.replace(/(?<=e.)\d$/, "0$&");
  return value.toFixed(digits - 1 - exponent) + (exponent === digits - 1 ? "." : "");
}
