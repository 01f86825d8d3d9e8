/** Many items: the methods on show, compared over the gallery. */

import type { Offer } from "../kit/controls.ts";
import type { Context } from "../ui/context.d.ts";
import type { Act, Session } from "./state/session.ts";
import type { Masks } from "./state/survey.ts";
import { UNDAMAGED } from "../kinds/damage.ts";
import { button, choice, select } from "../kit/controls.ts";
import { box, counted, editing, element, painter, percent, setText, soft, watcher } from "../kit/dom.ts";
import { coalesced, sleep } from "../kit/requests.ts";
import { common, errorOf, estimate, highest } from "../scoring/comparison.ts";
import { Charts } from "../ui/charts.ts";
import { against, byClass, sweep } from "./many-charts.ts";
import { STRIP, Standings, Strip } from "./many-parts.ts";
import { titled } from "./masks.ts";
import { spelled } from "./panels.ts";
import { amountsOf, described } from "./state/amounts.ts";
import { MAX_ITEMS, Survey } from "./state/survey.ts";

const COUNTS = [50, 200, MAX_ITEMS];
const QUOTED = [20, ...COUNTS]; // the numbers of items after which a tour hears the mean errors
const CALM = 400; // ms between two drawings of the charts, in which the hand must have rested
const MASKS: Offer[] = [
  ["same", "This gap", "Every item gets the gap that is on show"],
  ["fresh", "Fresh masks", "Each item gets its own mask, by the Mask, Rate and Seed controls"],
  ["sweep", "Sweep the rate", "Fresh masks, at missing rates from 10% to 90%"],
];

export class Many {
  root;
  #masks: Masks = "same";
  #count = COUNTS[1];
  #surveys: Map<Masks, Survey> = new Map();
  /** The panels that the user has set against each other. */
  #picked: number[] | undefined;
  #controls = {
    masks: choice("Masks", (masks) => this.#choose(masks as Masks, this.#count)),
    count: select("Items", (count) => this.#choose(this.#masks, Number(count))),
    pair: ["Worst for", "Disagrees with"].map((name, side) =>
      select(name, (panel) => {
        const pair = this.#pair;
        this.#picked = pair[1 - side] === +panel ? pair.toReversed() : pair.with(side, +panel);
        this.#schedule();
      }),
    ),
  };
  #go = button("Stop", () => this.#press());
  #progress = element("progress", { "aria-label": "Items scored" });
  #state = soft();
  #faults = element("div", { class: "vv-faults", "aria-live": "polite" });
  #standings = new Standings();
  #differs = { scores: watcher(), charts: watcher() };
  #session;
  #schedule;
  #strips;
  #charts;
  #plot;

  constructor(session: Session, act: Act, { ask, signal, root }: Context, progressed: () => void) {
    const { masks, count, pair } = this.#controls;
    const open = async (at: number) => {
      await act(() => this.#survey?.open(at));
      const gap = root.querySelector(".vv-input");
      if (gap && gap.getBoundingClientRect().bottom < 0) gap.scrollIntoView(); // on a phone it is far above
    };
    this.#session = session;
    this.#charts = new Charts(() => ask("plotly"), signal, open);
    this.#strips = ["The worst items", "Where they disagree most"].map(
      (name, side) => new Strip(name, pair[side].root, open, session.report),
    );
    const strips = editing(box("strips", ...this.#strips.map(({ root }) => root)));
    this.root = element(
      "div",
      { class: "vv-many", hidden: "" },
      box(
        "ask",
        editing(masks.root),
        editing(count.root),
        editing(this.#go),
        box("told", this.#state, this.#progress),
      ),
      this.#faults,
      box("found", box("summary", this.#standings.root, strips), this.#charts.root),
    );
    this.#schedule = painter(
      (_, epoch) => {
        this.#draw(epoch);
        progressed();
      },
      [strips],
      signal,
    );
    this.#plot = coalesced(() => this.#plotCalmly(), session.report);
    session.listeners.push(() => this.root.hidden || this.#schedule());
    signal.addEventListener("abort", () => this.#survey?.stop());
  }

  /** Each panel's mean error so far, for a tour to quote. */
  get outcome() {
    const survey = this.#survey;
    if (!survey?.current(this.#count)) return null;
    const { plan, firsts, cases, tracks, finished } = survey;
    const items = finished
      ? plan.count
      : QUOTED.findLast((count) => count * plan.rates.length <= Math.min(...firsts));
    if (!items) return null;
    const [first, second, baseline] = tracks.map(
      (track) => estimate(track, cases.slice(0, items * plan.rates.length)).mean,
    );
    return { items, first, second, baseline };
  }

  get #survey() {
    return this.#surveys.get(this.#masks);
  }

  /** At first the first and the last, which is often the baseline. A lone panel has no other. */
  get #pair() {
    const count = this.#survey?.panels.length ?? 1;
    return this.#picked?.every((panel) => panel < count) ? this.#picked : [...new Set([0, count - 1])];
  }

  /** The case that the panels show, if any. */
  get #chosen() {
    const { entry, edit } = this.#session.state.scene;
    return edit.drawn ? undefined : entry.index;
  }

  /** It runs only while it is on show, and begins again for another data set. */
  show(shown: boolean) {
    const opens = shown && (this.root.hidden || this.#survey?.state !== this.#session.state);
    const suits = [...MASKS, ...amountsOf(this.#session.state.info.kind)].some(
      ([name]) => name === this.#masks,
    );
    this.root.hidden = !shown;
    if (opens) this.#choose(suits ? this.#masks : "same", this.#count);
    else if (!shown) this.#survey?.stop();
  }

  #choose(masks: Masks, count: number, anew = false) {
    this.#survey?.stop();
    [this.#masks, this.#count] = [masks, count];
    if (anew || !this.#survey?.current(count))
      this.#surveys.set(masks, new Survey(this.#session, masks, count, this.#schedule));
    this.#survey?.start();
    this.#schedule();
  }

  #press() {
    const survey = this.#survey;
    if (!survey?.running) return this.#choose(this.#masks, this.#count, survey?.finished);
    survey.stop();
    this.#schedule();
  }

  #draw(epoch: number) {
    const survey = this.#survey;
    if (!survey || this.root.hidden) return;
    const { plan, panels, tracks, running, finished, firsts, cases } = survey;
    const { masks, count, pair } = this.#controls;
    const [current, { gallery }] = [survey.current(this.#count), survey.state.info];
    const counts = [...new Set(COUNTS.map((each) => Math.min(each, gallery.count)))];
    // A damage that is on show can be swept.
    const { damage, info } = this.#session.state;
    const swept = amountsOf(info.kind).flatMap(([amount, { name, min }]): Offer[] =>
      amount === this.#masks || (damage && damage[amount] !== min)
        ? [[amount, `Sweep ${name.toLowerCase()}`, "This gap and damage, with more and more of this part"]]
        : [],
    );
    masks.show([...MASKS, ...swept], this.#masks);
    count.show(
      counts.map((each) => [`${each}`, each === gallery.count ? `All ${each}` : `First ${each}`]),
      `${plan.count}`,
    );
    setText(this.#go, running ? "Stop" : finished || !current ? "Run again" : "Continue");
    this.#go.classList.toggle("vv-primary", !current && !running);
    setText(this.#state, stateOf(survey, current));
    Object.assign(this.#progress, { max: cases.length, value: Math.min(...firsts) });
    Object.assign(this.root.dataset, { masks: plan.damage ? "sweep" : survey.masks, current, finished });
    this.root.ariaBusy = String(running);

    const sides = this.#pair;
    if (this.#differs.scores(tracks, survey.message, `${sides}`, epoch)) {
      const faults = [
        survey.message,
        ...tracks.map(({ message }, at) => message && `${panels[at].label}: ${message}`),
      ];
      this.#faults.replaceChildren(...faults.filter(Boolean).map((fault) => element("p", {}, fault)));
      const offers = panels.map(({ label }, panel) => [`${panel}`, label] as Offer);
      pair.forEach((list, side) => list.show(offers, `${sides[side]}`));
      this.#strips[1].root.hidden = sides.length < 2;
      if (plan.rates.length === 1) this.#showScores(survey, sides, epoch);
    }
    for (const strip of this.#strips) strip.mark(this.#chosen);
    if (this.#differs.charts(tracks, `${sides}`, this.#chosen)) this.#plot();
  }

  #showScores(survey: Survey, sides: number[], epoch: number) {
    this.#standings.show(survey);
    sides.forEach((_, side) => {
      const involved = sides.slice(0, side + 1);
      const [one, other] = involved.map((panel) => survey.tracks[panel]);
      const measure = (at: number) => Math.abs(errorOf(one, at) - (other ? errorOf(other, at) : 0));
      const tell = (at: number) =>
        involved
          .map((panel) => `${survey.panels[panel].label} ${spelled(errorOf(survey.tracks[panel], at))}`)
          .join(", ");
      const cases = common(other ? [one, other] : [one], survey.cases);
      this.#strips[side].show(survey, highest(cases, STRIP, measure), tell, epoch);
    });
  }

  /** A chart takes longer than a frame to draw, which a stroke would feel. */
  async #plotCalmly() {
    const [survey, session] = [this.#survey, this.#session];
    if (!survey) return;
    const scatter = survey.panels.length > 1 ? [against(survey, this.#pair, this.#chosen)] : [];
    this.#charts.show(survey.plan.rates.length > 1 ? sweep(survey) : [byClass(survey) ?? [], scatter].flat());
    for (let run; run !== session.run; await sleep(CALM)) run = session.run;
  }
}

/** Which items and masks the results are of. */
function stateOf(
  {
    plan: { count, kind, rates, seed, damage: swept },
    saved,
    state,
    tracks,
    firsts,
    finished,
    cases,
  }: Survey,
  current: boolean,
): string {
  const hidden = `${saved.mask}`.split("#").length - 1;
  if (finished && tracks.every((track) => !track.message && !common([track], cases).length))
    return "No item has a known value in this gap. Paint one, or choose fresh masks.";
  const done = Math.floor(Math.min(...firsts) / rates.length);
  const items = finished ? counted(count, "item") : `${done} of ${counted(count, "item")}`;
  const rate = rates.length > 1 ? "" : ` ${percent(rates[0])}`;
  const masks = kind ? `${titled(kind).toLowerCase()}${rate}, seed ${seed}` : `${hidden} hidden in each`;
  const rest = { ...UNDAMAGED, ...saved.damage, ...(swept && { [swept]: UNDAMAGED[swept] }) };
  const parts = [items, masks, described(rest, state.info.kind)].filter(Boolean);
  return `${parts.join(", ")}${current ? "" : ". From before your last change"}`;
}
