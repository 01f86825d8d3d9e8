/** What the lab has found: the errors of this run, its verdict over ten seeds, and the runs before it. */

import type { Lab } from "./lab.ts";
import type { Finished, Measure } from "./types.d.ts";
import { button, choice } from "../kit/controls.ts";
import { box, element, percent, setText, soft, watcher } from "../kit/dom.ts";
import { Canvas } from "./canvas.ts";
import { drawErrors, drawSeeds } from "./charts.ts";
import { SETS, SLIDERS } from "./controls.ts";
import { figure, picture } from "./panels.ts";
import { DEFAULTS, TEST_EVERY } from "./settings.ts";
import { METHODS, NAMES, SEEDS, spell, verdict } from "./verdict.ts";

const GUIDE =
  "Each finished run stays here, with its mean errors over ten seeds. For the paper’s first experiment, press " +
  "“Same rate in both” and try several rates. For its second, leave one rate at 0% and move the other.";
const COLUMNS = [
  "Run",
  "Missing in training",
  "in test",
  ...NAMES.map((name) => METHODS[name].label),
  "Verdict",
];

function describe({ ahead, behind, wins, clear }: ReturnType<typeof verdict>["duels"][0]) {
  const [first, second] = [METHODS[ahead].label, METHODS[behind].label];
  return clear
    ? `${first} beats ${second} on ${wins} of ${SEEDS}.`
    : `${first} and ${second} split, ${wins} to ${SEEDS - wins}.`;
}

/** Describes a run by its data, and by the settings that are not the default. */
function title(settings: Finished["settings"]) {
  const changes = [...SLIDERS.slice(2), ["seed", "Seed"] as const]
    .filter(([name]) => settings[name] !== DEFAULTS[name])
    .map(([name, label]) => `${label} ${settings[name]}`);
  return [SETS.find(([name]) => name === settings.data)?.[1], ...changes].join(", ");
}

export class Results {
  charts;
  runs;
  verdict = element("div", { class: "vv-lab-verdict", "aria-live": "polite" });
  #progress = soft();
  #errors = picture("Test error at each epoch");
  #seeds = picture("Test error of each seed");
  #rows = element("tbody");
  #differs = { errors: watcher(), seeds: watcher(), verdict: watcher(), table: watcher() };
  #measure;
  #table;

  constructor(lab: Lab) {
    this.#measure = choice("Error", (measure) => {
      lab.chosenMeasure = measure as Measure;
      lab.redraw();
    });
    const head = element("tr", {}, ...COLUMNS.map((name) => element("th", { scope: "col" }, name)));
    this.#table = element("table", { "aria-label": "Finished runs" }, element("thead", {}, head), this.#rows);
    this.charts = box(
      "lab-charts",
      figure("Test error by epoch", this.#measure.root, this.#errors),
      figure("Ten seeds", this.#progress, this.#seeds),
    );
    this.runs = box("lab-runs", this.#table, element("p", { class: "vv-soft" }, GUIDE));
  }

  show(lab: Lab, epoch: number) {
    const { run, measure, finished } = lab;
    const [seeds, { position }] = [run.ended ? run.seeds : [], lab.player];
    if (this.#differs.errors(run, run.gaussian, Math.floor(position / TEST_EVERY), measure, epoch)) {
      drawErrors(new Canvas(this.#errors), run, position, measure);
      const measures: [Measure, string][] = [
        ["gaps", "In the gaps"],
        ["whole", "Whole point"],
      ];
      this.#measure.show(measures.slice(run.hasGaps ? 0 : 1), measure);
    }
    if (this.#differs.seeds(run, seeds.length, measure, epoch)) {
      drawSeeds(new Canvas(this.#seeds), seeds, measure);
      setText(this.#progress, run.ended ? `${seeds.length} of ${SEEDS} trained` : "when this run ends");
    }
    if (this.#differs.verdict(run.ended, run.judged && run, measure)) this.#judge(lab);
    if (this.#differs.table(finished, lab.chosenMeasure)) this.#list(lab);
  }

  #judge({ run, measure }: Lab) {
    if (!run.judged) {
      const before = "The Gaussian needs no epochs. Who wins is told at the end, over ten seeds.";
      return this.verdict.replaceChildren(
        soft(run.ended ? "Training nine more seeds, to see who wins…" : before),
      );
    }
    const { headline, duels, errors } = verdict(run.seeds, measure);
    this.verdict.replaceChildren(
      element("strong", {}, headline),
      ...duels.map((duel) => soft(describe(duel))),
      errors.gaussian > 0
        ? ""
        : soft("The Gaussian is left out: with no gap to fill, it only copies the point."),
    );
  }

  #list(lab: Lab) {
    const rows = lab.finished.map(({ settings, seeds, hasGaps }) => {
      const measure = hasGaps ? lab.chosenMeasure : "whole";
      return { settings, measure, ...verdict(seeds, measure) };
    });
    const largest = Math.max(...rows.flatMap(({ errors }) => Object.values(errors)).filter(Number.isFinite));
    this.#table.hidden = !rows.length;
    this.#rows.replaceChildren(
      ...rows.map(({ settings, measure, errors, best, headline }) => {
        const bars = NAMES.map((name) => {
          const style = `--vv-method: ${METHODS[name].colour}; --vv-share: ${percent(errors[name] / largest)}`;
          const figures = element(best.includes(name) ? "strong" : "span", {}, spell(errors[name]));
          return element("td", { class: "vv-lab-bar", style }, figures);
        });
        const again = button(title(settings), () => lab.set(settings), "Open these settings again");
        const rates = [settings.train_missing, settings.test_missing].map((rate) =>
          element("td", {}, percent(rate)),
        );
        const said = element("td", {}, measure === "whole" ? `${headline}, on whole points` : headline);
        return element("tr", {}, element("th", { scope: "row" }, again), ...rates, ...bars, said);
      }),
    );
  }
}
