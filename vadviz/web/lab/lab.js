/** The training lab: a VAD and a VAE learn side by side. A worker trains them, and this plays its epochs. */

/** @import { Context } from "../types" */
/** @import { Finished, Measure, Point, Settings } from "./types" */
import { choice, offers, select } from "../kit/controls.js";
import { box, element, painter, setText, watcher } from "../kit/dom.js";
import { Player, SPEEDS } from "../state/player.js";
import { Transport } from "../view/transport.js";
import { Dials } from "./dials.js";
import { DataPanel, MethodPanel } from "./panels.js";
import { Results } from "./results.js";
import { Run, Trainer } from "./runs.js";
import { DEFAULTS, EPOCHS, LIMITS, MAX_CORNERS, VERSION, fromLink, toLink } from "./settings.js";
import { NAMES, SEEDS, means } from "./verdict.js";

const KEPT = 30; // finished runs
/** @type {[Lab["shown"], string][]} */
const SHOWN = [
  ["training", "Training"],
  ["test", "Test fills"],
  ["samples", "Samples"],
];

export class Lab {
  root = element("div", { class: "vv-lab" });
  /** @type {(() => void)[]} Called when `outcome` changes. */
  listeners = [];
  player = new Player();
  run = new Run(DEFAULTS);
  /** @type {Finished[]} */
  finished = [];
  /** @type {"training" | "test" | "samples"} */
  shown = "training";
  /** @type {Measure} */
  chosenMeasure = "gaps";
  sameRate = false; // whether the two missing rates move together
  followed = 0; // the training point that is marked
  turn = { yaw: 0.5, pitch: 0.3 };
  #message = element("div", { class: "vv-message", role: "alert" });
  #differs = watcher();
  #trainer;
  #link;

  /** @param {Context} context */
  constructor({ address, signal }) {
    this.redraw = this.#layOut(signal);
    this.#trainer = new Trainer(() => this.#advance(), this.#report, signal);
    const shown = () => (this.root.hidden ? null : this.run.settings);
    this.#link = address?.follow("lab", shown, async (settings) => toLink(settings));
    this.set({});
  }

  /** @param {string} link An empty one opens the defaults. */
  open(link) {
    try {
      this.set(link ? fromLink(link) : {});
    } catch (error) {
      this.#report(`The lab’s link could not be opened. ${/** @type {Error} */ (error).message}`);
    }
  }

  /** Each method's test error, as a mean over the seeds, once the run has been played to its end. */
  get outcome() {
    return this.run.judged ? means(this.run.seeds, this.run.hasGaps ? "gaps" : "whole") : undefined;
  }

  /** `vadviz.training_lab(**settings)` opens on the same run. */
  get saved() {
    const { drawing, ...settings } = this.run.settings;
    return { version: VERSION, settings: settings.data === "drawn" ? { ...settings, drawing } : settings };
  }

  get measure() {
    return this.run.hasGaps ? this.chosenMeasure : "whole";
  }

  /** @param {Partial<Settings>} settings The rest go back to their defaults. It waits at epoch 0. */
  set(settings) {
    this.sameRate = false;
    this.#begin({ ...DEFAULTS, drawing: this.run.settings.drawing, ...settings }, false);
  }

  /** @param {Partial<Settings>} settings If the last run was playing or over, the new one plays at once. */
  change(settings) {
    const playing = (this.player.playing || this.player.atEnd) && !settings.drawing;
    this.#begin({ ...this.run.settings, ...settings }, playing);
  }

  /** @param {Point[]} stroke */
  draw(stroke) {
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

  /** @param {string} message */
  #report = (message) => setText(this.#message, message);

  /** @param {Settings} settings @param {boolean} playing */
  #begin(settings, playing) {
    this.run = new Run(settings);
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
    if (!this.#differs(run.judged && run)) return;
    if (run.judged) {
      const { settings, seeds, hasGaps } = run;
      const others = this.finished.filter((old) => toLink(old.settings) !== toLink(settings));
      this.finished = [...others, { settings, seeds, hasGaps }].slice(-KEPT);
    }
    for (const listener of this.listeners) listener();
  }

  /** @param {AbortSignal} signal @returns A function that has it drawn at the next frame. */
  #layOut(signal) {
    const { player } = this;
    /** @param {() => unknown} action */
    const act = (action) => {
      action();
      this.#advance();
    };
    const transport = new Transport(player, act, () =>
      this.change({ seed: (this.run.settings.seed + SEEDS) % (LIMITS.seed[1] + 1) }),
    );
    const speed = select("Speed", (name) => act(() => (player.speed = name)));
    const shown = choice("Show", (name) => act(() => (this.shown = /** @type {Lab["shown"]} */ (name))));
    const [dials, results] = [new Dials(this), new Results(this)];
    const panels = [new DataPanel(this), ...NAMES.map((name) => new MethodPanel(name, this))];
    panels[3].root.append(results.verdict);
    const pictures = box("lab-pictures", ...panels.map(({ root }) => root));
    const bar = box("lab-play", transport.root, speed.root, shown.root);
    this.root.append(this.#message, box("lab-grid", bar, pictures, dials.root, results.charts, results.runs));

    /** @param {number} now @param {number} epoch */
    const paint = (now, epoch) => {
      if (this.root.hidden) return;
      player.tick(now);
      if (player.playing) this.redraw();
      this.#conclude();
      for (const part of [...panels, results, dials]) part.show(this, epoch);
      const state = player.atEnd ? this.run.ending : player.playing ? "training" : "paused";
      transport.show(`epoch ${player.position} of ${EPOCHS}, ${state}`);
      speed.show(offers(Object.keys(SPEEDS)), player.speed);
      shown.show(SHOWN, this.shown);
      this.root.ariaBusy = String(!this.run.empty && !this.run.frames.length);
      pictures.classList.toggle("vv-turnable", this.run.size === 3);
    };
    return painter(paint, [pictures], signal);
  }
}
