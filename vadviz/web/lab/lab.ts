/** The training lab: a VAD and a VAE learn side by side. A worker trains them, and this plays its epochs. */

import type { Context } from "../ui/context.d.ts";
import type { Finished, Measure, Point, Settings } from "./types.d.ts";
import { choice, offers, select } from "../kit/controls.ts";
import { box, element, painter, setText, watcher } from "../kit/dom.ts";
import { PlayBar } from "../ui/play-bar.ts";
import { Player, SPEEDS } from "../ui/player.ts";
import { Controls } from "./controls.ts";
import { DataPanel, MethodPanel } from "./panels.ts";
import { Results } from "./results.ts";
import { Trainer, TrainingRun } from "./runs.ts";
import { DEFAULTS, EPOCHS, LIMITS, MAX_CORNERS, VERSION, fromLink, toLink } from "./settings.ts";
import { NAMES, SEEDS, means } from "./verdict.ts";

const KEPT = 30; // finished runs
const SHOWN: [Lab["shown"], string][] = [
  ["training", "Training"],
  ["test", "Test fills"],
  ["samples", "Samples"],
];

export class Lab {
  redraw;
  root = element("div", { class: "vv-lab" });
  /** Called when `outcome` changes. */
  listeners: (() => void)[] = [];
  player = new Player();
  run = new TrainingRun(DEFAULTS);
  finished: Finished[] = [];
  shown: "training" | "test" | "samples" = "training";
  chosenMeasure: Measure = "gaps";
  sameRate = false; // whether the two missing rates move together
  followed = 0; // the training point that is marked
  turn = { yaw: 0.5, pitch: 0.3 };
  #message = element("div", { class: "vv-message", role: "alert" });
  #differs = watcher();
  #trainer;
  #link;

  constructor({ address, signal }: Context) {
    this.redraw = this.#layOut(signal);
    this.#trainer = new Trainer(() => this.#advance(), this.#report, signal);
    const shown = () => (this.root.hidden ? null : this.run.settings);
    this.#link = address?.follow("lab", shown, async (settings) => toLink(settings));
    this.set({});
  }

  /** @param link An empty one opens the defaults. */
  open(link: string) {
    try {
      this.set(link ? fromLink(link) : {});
    } catch (error) {
      this.#report(`The lab’s link could not be opened. ${(error as Error).message}`);
    }
  }

  /** Each method's test error as the table has it, once the run has been played to its end. */
  get outcome() {
    const { judged, seeds, settings } = this.run;
    const scored = { train_missing: settings.train_missing, in_gaps: Number(this.measure === "gaps") };
    return judged ? { ...means(seeds, this.measure), ...scored } : undefined;
  }

  /** `vadviz.training_lab(**settings)` opens on the same run. */
  get saved() {
    const { drawing, ...settings } = this.run.settings;
    return { version: VERSION, settings: settings.data === "drawn" ? { ...settings, drawing } : settings };
  }

  get measure() {
    return this.run.hasGaps ? this.chosenMeasure : "whole";
  }

  /** Takes these settings and the defaults for the rest, and waits at epoch 0. */
  set(settings: Partial<Settings>) {
    this.sameRate = false;
    this.#begin({ ...DEFAULTS, drawing: this.run.settings.drawing, ...settings }, false);
  }

  /** Changes some settings. If the last run was playing or over, the new one plays at once. */
  change(settings: Partial<Settings>) {
    const playing = (this.player.playing || this.player.atEnd) && !settings.drawing;
    this.#begin({ ...this.run.settings, ...settings }, playing);
  }

  draw(stroke: Point[]) {
    const drawing = [...this.run.settings.drawing, stroke];
    const corners = drawing.flat().length;
    if (corners <= MAX_CORNERS) this.change({ drawing });
    else
      this.#report(
        `That stroke would make ${corners} corners, and the limit is ${MAX_CORNERS}. Press Clear.`,
      );
  }

  /** Call it when the lab is shown or hidden. It rests while hidden, and is in the address while it is not. */
  follow() {
    if (this.root.hidden) this.player.seek(this.player.position);
    this.#link?.();
    this.redraw();
  }

  #report = (message: string) => setText(this.#message, message);

  #begin(settings: Settings, playing: boolean) {
    this.run = new TrainingRun(settings);
    this.player.start(this.run, 0, playing);
    this.#report("");
    this.#link?.();
    this.#advance();
  }

  #advance() {
    const { run, player } = this;
    if (run.empty) player.seek(0);
    run.begun ||= player.playing || player.place > 0;
    this.#trainer.advance(run);
    this.#conclude();
    this.redraw();
  }

  #conclude() {
    const { run, player } = this;
    run.ended ||= player.atEnd;
    if (!this.#differs(run.judged && run, this.measure)) return;
    if (run.judged) {
      const { settings, seeds, hasGaps } = run;
      const others = this.finished.filter((old) => toLink(old.settings) !== toLink(settings));
      this.finished = [...others, { settings, seeds, hasGaps }].slice(-KEPT);
    }
    for (const listener of this.listeners) listener();
  }

  /** A function that has it drawn at the next frame. */
  #layOut(signal: AbortSignal) {
    const { player } = this;
    const act = (action: () => unknown) => {
      action();
      this.#advance();
    };
    const playBar = new PlayBar(player, act, () =>
      this.change({ seed: (this.run.settings.seed + SEEDS) % (LIMITS.seed[1] + 1) }),
    );
    const speed = select("Speed", (name) => act(() => (player.speed = name)));
    const shown = choice("Show", (name) => act(() => (this.shown = name as Lab["shown"])));
    const [controls, results] = [new Controls(this), new Results(this)];
    const panels = [new DataPanel(this), ...NAMES.map((name) => new MethodPanel(name, this))];
    panels[3].root.append(results.verdict);
    const pictures = box("lab-pictures", ...panels.map(({ root }) => root));
    const bar = box("lab-play", playBar.root, speed.root, shown.root);
    this.root.append(
      this.#message,
      box("lab-grid", bar, pictures, controls.root, results.charts, results.runs),
    );

    const paint = (now: number, epoch: number) => {
      if (this.root.hidden) return;
      player.tick(now);
      if (player.playing) this.redraw();
      this.#conclude();
      for (const part of [...panels, results, controls]) part.show(this, epoch);
      const state = player.atEnd ? this.run.ending : player.playing ? "training" : "paused";
      playBar.show(`epoch ${player.position} of ${EPOCHS}, ${state}`);
      speed.show(offers(Object.keys(SPEEDS)), player.speed);
      shown.show(SHOWN, this.shown);
      this.root.ariaBusy = String(!this.run.empty && !this.run.frames.length);
      pictures.classList.toggle("vv-turnable", this.run.size === 3);
    };
    return painter(paint, [pictures], signal);
  }
}
