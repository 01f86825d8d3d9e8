/** Many items: one question about the gallery, and each panel's errors as they arrive. */

import type { PanelScores, Plan, Scores } from "../../types/survey.d.ts";
import type { Amount } from "./amounts.ts";
import type { Session } from "./session.ts";
import shared from "../../../shared.json";
import { UNDAMAGED, effective } from "../../kinds/damage.ts";
import { range } from "../../kit/arrays.ts";
import { coalesced, sleep } from "../../kit/requests.ts";
import { fromRows } from "../../scene/saved.ts";
import { sweepOf } from "./amounts.ts";

export const { survey_items: MAX_ITEMS, survey_rates: MAX_RATES } = shared.limits;
const SWEEP = range(MAX_RATES).map((tenths) => (tenths + 1) / 10);
const AFTER_STROKE = 150; // ms after a stroke in which nothing is asked, so that the next one finds the host free

/** An amount of damage is swept under the scene's own mask. */
export type Masks = "same" | "fresh" | "sweep" | Amount;

/** All that the results depend on, as the session has it now. */
function questionOf({ state, run }: Session, masks: Masks, count: number): { plan: Plan; key: string } {
  const { kind, rate, seed } = state.scene.edit.recipe;
  const items = { count: Math.min(count, state.info.gallery.count), kind: null, rates: [0], seed: 0 };
  const plan: Plan =
    masks === "same"
      ? items
      : masks === "fresh" || masks === "sweep"
        ? { ...items, kind, rates: masks === "sweep" ? SWEEP : [rate], seed }
        : { ...items, damage: masks, rates: sweepOf(state.info.kind, masks) };
  const gap = !plan.kind && run.saved.mask;
  const damage = { ...UNDAMAGED, ...state.damage, ...(plan.damage && { [plan.damage]: 0 }) };
  return { plan, key: JSON.stringify([run.saved.dataset, plan, gap, damage, state.panels.save()]) };
}

/** It keeps the scene that it began with, whatever the user paints meanwhile. */
export class Survey {
  plan;
  masks;
  state;
  panels;
  saved;
  cases;
  tracks: PanelScores[];
  running = false;
  /** Why the host refused it. */
  message = "";
  #opening = -1; // the case that was last clicked
  #session;
  #key;
  #follow;
  #changed;

  /** @param masks The scene's own, a fresh one for each item, or a fresh one at each rate. */
  constructor(session: Session, masks: Masks, count: number, changed: () => void) {
    const { state, run } = (this.#session = session);
    const { plan, key } = questionOf(session, masks, count);
    this.plan = plan;
    this.#key = key;
    this.masks = masks;
    this.state = state;
    this.panels = run.panels;
    this.saved = { ...run.saved, index: 0, item: null, dragged: null, warm_start: null };
    this.cases = range(this.plan.count * this.plan.rates.length);
    /** Replaced whenever more arrives. */
    this.tracks = run.panels.map(() => ({ scores: [], message: "" }));
    this.#changed = changed;
    this.#follow = coalesced(
      () => this.#collect(),
      (message) => {
        Object.assign(this, { message, running: false });
        changed();
      },
    );
  }

  /** Whether it answers the scene as it is now. */
  current(count: number) {
    const session = this.#session;
    return session.state === this.state && questionOf(session, this.masks, count).key === this.#key;
  }

  /** Each panel's first case that is still to come. */
  get firsts() {
    return this.tracks.map(({ scores, message }) => (message ? this.cases.length : scores.length));
  }

  get finished() {
    return this.firsts.every((first) => first === this.cases.length);
  }

  /** From where it was stopped. */
  start() {
    if (this.running || this.finished) return;
    Object.assign(this, { running: true, message: "" });
    this.#follow();
  }

  stop() {
    this.running = false;
  }

  /** Put a case's item on show, under the mask and the methods that it was scored with. */
  async open(at: number) {
    const [{ saved, plan, state }, session] = [this, this.#session];
    const [index, place] = [Math.floor(at / plan.rates.length), at % plan.rates.length];
    this.#opening = at;
    const { mask } = plan.kind ? await session.ask("survey mask", { saved, plan, at }) : saved;
    if (at !== this.#opening) return;
    await state.scene.restore({ index, mask }, []);
    state.panels.restore(saved);
    state.damage = effective({
      ...UNDAMAGED,
      ...saved.damage,
      ...(plan.damage && { [plan.damage]: plan.rates[place] }),
    });
    // A mask of its own is one that the controls do not draw again for this item.
    const { edit, history } = state.scene;
    const recipe = plan.kind ? { kind: plan.kind, rate: plan.rates[place], seed: plan.seed } : edit.recipe;
    history.now = { ...edit, mask: fromRows(mask), recipe };
  }

  async #collect() {
    const [{ saved, plan }, session] = [this, this.#session];
    for (let { run } = session; this.running;) {
      if (run !== session.run) {
        run = session.run;
        await sleep(AFTER_STROKE);
        continue;
      }
      const { tracks, rest }: Scores = await session.ask("survey", { saved, plan, firsts: this.firsts });
      if (this.running) this.#add(tracks);
      if (this.running && rest) await sleep(rest);
    }
    await session.ask("stop survey", { saved, plan });
  }

  #add(tracks: PanelScores[]) {
    const news = tracks.some(
      ({ scores, message }, panel) => scores.length || (message && !this.tracks[panel].message),
    );
    if (!news) return;
    this.tracks = this.tracks.map(({ scores, message }, panel) => ({
      scores: scores.concat(tracks[panel].scores),
      message: message || tracks[panel].message,
    }));
    this.running = !this.finished;
    this.#changed();
  }
}
