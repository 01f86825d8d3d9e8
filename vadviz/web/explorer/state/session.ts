/** The explorer's state: each data set's scene, and the run that the host is asked for after every change. */

import type { Recipe } from "../../scene/scene.ts";
import type { Ask, Damage, DatasetInfo, LatentMap, Resolved, Saved, View } from "../../types/common.d.ts";
import { watcher } from "../../kit/dom.ts";
import { Cancelled, TimedOut, attempt, coalesced, sleep } from "../../kit/requests.ts";
import { Panels } from "../../scene/panels.ts";
import { fromRows, shortest } from "../../scene/saved.ts";
import { Scene } from "../../scene/scene.ts";
import { Player } from "../../ui/player.ts";
import { ReceivedRun } from "./run.ts";

const DRAG_STEPS = 20; // taken before a dragged face is shown
const AHEAD = 300; // steps that are fetched beyond a paused one, so that a run of the usual length arrives whole
const POLL = 100; // ms between two requests for a user's method that is still working
const QUIET = 80; // ms that a run must last before more of it is asked for, so that a moving hand never waits

export interface DatasetState {
  info: DatasetInfo;
  scene: Scene;
  panels: Panels;
  damage: Damage | null;
  view: View;
  maps: Map<string, LatentMap>;
  edition: number;
}

/** Does what the user asked, shows why if it fails, and redraws. */
export type Act = (action: (state: DatasetState) => unknown) => Promise<void>;

/** Nothing in it is ready until `adopt` has been called. */
export class Session {
  ask;
  report;
  state: DatasetState = null as any;
  /** Of the scene as it is. */
  run: ReceivedRun = null as any;
  /** The latest that has an answer. */
  shown: ReceivedRun | undefined;
  player = new Player();
  closeUp = false;
  presenter = false;
  /** A random mask that is on its way. */
  drawing: { recipe: Recipe; gesture?: object } | undefined;
  listeners: (() => void)[] = [];
  /** Gives a new scene what it held before a reload. */
  recall: (scene: Scene, dataset: string) => Promise<void> = async () => {};
  #states: Map<string, DatasetState> = new Map();
  #differs = watcher();
  #turn = 0; // rises with each choice of a whole scene, so that a slow one gives way to a later one
  #begin;
  #follow;
  #drawMask;

  constructor(ask: Ask, report: (message: string) => void) {
    this.ask = ask;
    this.report = report;
    this.#begin = coalesced(() => this.#first(), report);
    this.#follow = coalesced(() => this.#rest(), report);
    this.#drawMask = coalesced(() => this.#randomize(), report);
  }

  /** Each data set has its own. */
  get view() {
    return this.state.view;
  }

  set view(view: View) {
    this.state.view = view;
  }

  get stale() {
    return this.shown !== this.run;
  }

  /** The step on show, or the one that the run will open on. */
  get position() {
    const { run, player } = this;
    if (this.stale) return run.opening;
    return { step: run.ending ? player.position : Math.floor(player.place), playing: player.playing };
  }

  /** The step at which the user has stopped it, if they have. */
  get paused() {
    const { step, playing } = this.position;
    return playing || (!this.stale && this.player.atEnd) ? null : step;
  }

  /** Whether as much of the run has arrived as is needed for now. */
  get arrived() {
    return !this.stale && !this.#awaited.length;
  }

  /** The panels whose next steps are needed. */
  get #awaited() {
    const { run, player } = this;
    const furthest = player.playing || run.wantedWhole ? Infinity : player.place + AHEAD;
    return run.going.filter((panel) => run.have[run.panels.indexOf(panel)] <= furthest);
  }

  /** For a file or a link. */
  save(step = this.position.step as number | null): Saved {
    return { ...this.run.saved, ...this.state.scene.save(true), view: this.view, step };
  }

  /** Do what the user asked, and show why if it fails. */
  act = (action: (state: DatasetState) => unknown) =>
    attempt(
      () => action(this.state),
      this.report,
      () => this.#changed(),
    );

  async adopt({ saved, window, playing, edition, presenter = this.presenter }: Resolved) {
    this.#turn++;
    const state = await this.#stateOf(saved.dataset, edition);
    await state.scene.restore(saved, window);
    state.panels.restore(saved);
    state.damage = saved.damage ?? null;
    Object.assign(this, { state, presenter, view: saved.view ?? state.view });
    this.#updateRun(saved.warm_start, saved.step ?? 0);
    this.run.opening = { step: saved.step ?? 0, playing };
    if (!this.stale) this.player.start(this.run, saved.step ?? 0, playing);
    this.#changed();
  }

  /** Lay a part of a scene, or a scene's file, over this one. */
  async open(given: { saved?: object; name?: string }, content?: ArrayBuffer) {
    const turn = ++this.#turn;
    const state: Resolved = await this.ask(
      "draft",
      { over: { ...this.run.saved, view: this.view }, ...given },
      { content },
    );
    await this.#stateOf(state.saved.dataset, state.edition);
    if (turn !== this.#turn) throw new Cancelled();
    await this.adopt(state);
    this.report(state.notice ?? "");
  }

  /** Each data set keeps its own scene. */
  async switchTo(dataset: string) {
    const state = this.#states.get(dataset);
    this.#turn++;
    if (state?.scene.entry.item.length) this.state = state;
    else await this.open({ saved: { dataset } });
  }

  /** A mask that the host makes. If the user has gone on to another mask or item meanwhile, it is dropped. */
  async mask(asked: Promise<Saved["mask"]>, gesture?: object, recipe?: Recipe) {
    const { scene } = this.state;
    const [edit, rows] = [scene.edit, await asked];
    if (edit === scene.edit) scene.setMask(fromRows(rows), gesture, recipe);
  }

  /** @param mask A recipe, or the name of a part. The host draws it, as a program would. */
  async maskOf(mask: object | string) {
    return (await this.ask("draft", { over: this.run.saved, saved: { mask } })).saved.mask;
  }

  randomize(change: Partial<Recipe>, gesture?: object) {
    this.drawing = { recipe: { ...(this.drawing ?? this.state.scene.edit).recipe, ...change }, gesture };
    this.#drawMask();
  }

  /** The run, once all of it has arrived. */
  async finished() {
    const { run } = this;
    run.wantedWhole = true;
    this.#follow();
    for (let [arrived, since] = ["", performance.now()]; !run.ending; await sleep(50)) {
      if (run !== this.run) throw new Error("The scene changed meanwhile. Try again.");
      if (arrived !== `${run.have}`) [arrived, since] = [`${run.have}`, performance.now()];
      if (performance.now() - since > 30_000) throw new TimedOut("The run has not arrived. Try again.");
    }
    return run;
  }

  /** Another edition has other methods, for the same items. */
  async #stateOf(dataset: string, edition = 0) {
    const current = () => (this.#states.get(dataset)?.edition ?? -1) >= edition;
    if (!current()) {
      const info: DatasetInfo = await this.ask("open", { dataset });
      const known = this.#states.get(dataset)?.scene;
      const scene = known ?? new Scene(info, (indices) => this.ask("items", { dataset, indices }));
      if (!known) await this.recall(scene, dataset);
      const state = {
        info,
        scene,
        panels: new Panels(info),
        damage: null,
        view: info.view,
        maps: new Map(),
        edition,
      };
      if (!current()) this.#states.set(dataset, state);
    }
    return this.#states.get(dataset) as DatasetState;
  }

  #changed() {
    this.#updateRun();
    this.#follow();
    this.#notify();
  }

  #notify() {
    for (const listener of this.listeners) listener();
  }

  /** Start another run if the scene has changed. */
  #updateRun(start?: number[] | null, step = 0) {
    const { state, shown } = this;
    const { entry, edit, dragged } = state.scene;
    const methods = JSON.stringify(state.panels.save());
    const asked = methods + JSON.stringify(state.damage);
    const differs = this.#differs(state, entry, edit.mask, edit.moved, edit.drawn, edit.start, asked);
    if (!differs && (start === undefined || `${start}` === `${this.run.saved.warm_start}`)) return;
    // A dragged face must follow the hand, not fall back to the mean face at every move.
    const { lead, entries: panels } = state.panels;
    const same = panels[lead].stepped && shown?.panels[shown.lead].name === panels[lead].name;
    const follows = start === undefined && edit === dragged && same;
    const latent = follows ? shown.tracks[shown.lead].steps.at(-1)?.latent : undefined;
    state.scene.dragged = undefined;
    if (start === undefined && edit.start?.methods === methods) start = edit.start.latent;
    this.run = new ReceivedRun(state, latent ? Array.from(latent, shortest) : (start ?? null));
    this.run.opening.step = latent ? DRAG_STEPS : step;
    this.#begin();
  }

  async #fetch(run: ReceivedRun, wanted: { have: number[] } | { least: number; opening: number }) {
    run.add(
      await this.ask("run", { saved: run.saved, ...wanted }).catch((error) => {
        if (error instanceof TimedOut || error instanceof Cancelled) throw error;
        const tracks = run.panels.map(() => ({ steps: [], ending: "stopped", message: "" }));
        return { tracks, message: error.message };
      }),
    );
  }

  async #first() {
    const { run } = this;
    if (!this.stale) return;
    await this.#fetch(run, { least: Math.min(run.opening.step, DRAG_STEPS), opening: run.opening.step });
    this.shown = run;
    this.player.start(run, run.opening.step, run.opening.playing);
    this.#changed();
  }

  /** All else about a run, in the order that the user needs it, for as long as it is the latest. */
  async #rest() {
    const { run } = this;
    if (this.stale) return;
    if (!run.ending && run.last <= DRAG_STEPS) await sleep(QUIET);
    const wanted = () => run === this.run;
    for (let more = true; more && wanted(); this.#notify()) {
      if (this.#awaited.some(({ user_defined }) => !user_defined)) await this.#fetch(run, { have: run.have });
      else if (run.gap === undefined) await this.#gap(run, wanted);
      else if (run.map === undefined && run.have.some(Boolean)) await this.#map(run, wanted);
      else if (this.view === "uncertainty" && run.map !== undefined && !run.draws)
        await this.#spread(run, wanted);
      else if (this.#awaited.length)
        await sleep(POLL).then(() => (wanted() ? this.#fetch(run, { have: run.have }) : undefined));
      else more = false;
    }
  }

  async #gap(run: ReceivedRun, wanted: () => boolean) {
    const shown = run.saved.pair === "amortisation" && run.have[0] && !run.tracks[0].message;
    const found = shown && (await this.#optional(this.ask("bounds", { saved: run.saved }, { wanted })));
    run.gap = found?.bounds ? found : null;
  }

  async #map(run: ReceivedRun, wanted: () => boolean) {
    const [{ maps, info }, { method, stepped }] = [run.state, run.panels[run.mapped]];
    const ask = () => this.#optional(this.ask("map", { dataset: info.dataset, method }, { wanted }));
    run.map = stepped && run.have[run.mapped] ? (maps.get(method) ?? (await ask())) : null;
    if (run.map) maps.set(method, run.map);
  }

  async #spread(run: ReceivedRun, wanted: () => boolean) {
    const ask = (type: string, panel: number): Promise<any> | null =>
      run.have[panel] && run.panels[panel].has_draws && !run.tracks[panel].message
        ? this.#optional(this.ask(type, { saved: run.saved, panel }, { wanted }))
        : null;
    const panel = run.spreads.length;
    if (panel < run.panels.length) run.spreads = [...run.spreads, await ask("spread", panel)];
    else run.draws = (await ask("draws", run.drawn))?.draws ?? [];
  }

  /** What fails is shown once, and not asked for again. */
  #optional(asked: Promise<any>) {
    return asked.catch((error) => {
      if (error instanceof TimedOut) throw error;
      if (!(error instanceof Cancelled)) this.report(error.message);
      return null;
    });
  }

  async #randomize() {
    const { drawing } = this;
    if (!drawing) return;
    await this.#optional(this.mask(this.maskOf(drawing.recipe), drawing.gesture, drawing.recipe));
    if (drawing === this.drawing) this.drawing = undefined;
    this.#changed();
  }
}
