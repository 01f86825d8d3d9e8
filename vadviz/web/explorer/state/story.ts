/** A sentence on what a run shows. Each clause is said only if the run's own numbers bear it out. */

import type { Panel, Step } from "../../types/common.d.ts";
import type { ReceivedRun } from "./run.ts";
import { fromLevels, meanInGap } from "../../kit/arrays.ts";
import { percent } from "../../kit/dom.ts";

const LEVEL = 1.05; // a smaller ratio of errors is a tie
const DARK = 0.6; // of the truth's brightness

/** How an error stands to the lead's, in words that follow "its error is". */
function against(ratio: number, { label }: Panel): string {
  if (ratio >= 1.95) return `${ratio.toFixed(ratio < 9.95 ? 1 : 0)} times the ${label}’s`;
  if (ratio > LEVEL) return `${percent(ratio - 1)} above the ${label}’s`;
  return ratio < 1 / LEVEL ? `${percent(1 - ratio)} below the ${label}’s` : `level with the ${label}’s`;
}

function tooDark({ subject: { kind, observed }, truth }: ReceivedRun, { decoded }: Step): boolean {
  if (kind.files) return false;
  const margins = fromLevels(decoded).map((value, at) => value - DARK * truth[at]);
  return meanInGap(observed, margins) < 0;
}

function rivalry(run: ReceivedRun, [lead, rival]: Panel[], [first, second]: Step[]): string {
  const ratio = Number(second.hidden) / Number(first.hidden);
  const [standing, behind] = [against(ratio, lead), ratio > LEVEL];
  if (lead.method === rival.method && lead.options.searches > 1 && rival.options.searches === 1) {
    const prior = lead.options.prior === "learned" ? " under a learned prior" : "";
    const one = against(1 / ratio, { ...rival, label: "paper" });
    return `With ${lead.options.searches} searches${prior}, the same decoder’s error is ${one} one search`;
  }
  if (run.damage && lead.knows_damage && !rival.knows_damage)
    return `The ${rival.label} takes the damaged item for a clean one, while the ${lead.label} only changes its likelihood: the ${rival.label}’s error is ${standing}`;
  if (!run.damage && rival.encodes && !rival.stepped && lead.stepped) {
    const stand = run.subject.kind.files
      ? "the mean face’s points for real ones"
      : "the zeros in it for data";
    if (rival.knows_gaps)
      return `The ${rival.label} has trained on gaps, and in one pass its error is ${standing}${behind ? "" : ", on this one item"}`;
    if (behind && rival.knows_gaps === false && rival.method !== lead.method)
      return `The ${rival.label} never saw a gap, so it takes ${tooDark(run, second) ? "the hidden pixels for black" : stand}: its error is ${standing}, whose search leaves them out`;
  }
  return `The ${rival.label}’s error is ${standing}`;
}

/** @param over Whether the end of the run is on show. */
export function story(run: ReceivedRun, over: boolean): string {
  const { panels, subject, damage, lead } = run;
  if (!over) {
    const fitted = damage ? ", once damaged, fits what was given" : ` fits the visible ${subject.kind.unit}s`;
    const begins = subject.kind.files && !run.saved.warm_start && panels[lead].options.start === "zero";
    const searching = `The ${panels[lead].label} ${begins ? "starts from the mean face, and " : ""}moves its latent step by step, until its decoder’s ${subject.kind.files ? "face" : "picture"}${fitted}.`;
    return panels[lead].stepped ? searching : "";
  }
  if (!subject.observed.includes(0)) return "Nothing is hidden. Paint a gap on the first picture.";
  if (!run.given.observed.includes(1)) return "All is hidden, so each method can only guess.";
  const answers = run.answers(run.last);
  if (run.tracks.some(({ message }) => message) || !answers.every(Boolean)) return "";
  const errors = (answers as Step[]).map(({ hidden }) => hidden ?? NaN);
  if (errors.some(Number.isNaN)) return "This gap has no truth to score on.";
  if (panels.length < 2 || !errors[0]) return "";
  const best = errors.indexOf(Math.min(...errors));
  const third = best > 1 ? ` The ${panels[best].label} beats both.` : "";
  return `${rivalry(run, panels, answers as Step[])}.${third}`;
}
