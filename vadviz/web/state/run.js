/** One scene as it was asked of the host, and its answers as they arrive. */

/** @import { Answer, Batch, LatentMap, Saved, Spread, Step, Values } from "../types" */
/** @import { Desk } from "./session.js" */
import { filled } from "../kit/arrays.js";
import { FORMAT } from "./saved.js";

let count = 0;

export class Run {
  number = ++count;
  /** @type {Step[]} The first panel's. */
  steps = [];
  /** @type {Answer[]} One for each later panel. */
  others = [];
  /** @type {Batch["ending"]} */
  ending = "";
  message = "";
  /** @type {Batch["bounds"]} */
  bounds;
  /** @type {LatentMap | null | undefined} Null if there is none to be had. */
  map;
  /** @type {Spread[]} Of the panels that are done so far. */
  spreads = [];
  /** @type {Values[] | undefined} Other plausible fills. They come after the spreads. */
  draws;
  /** Where the player begins. */
  opening = { step: 0, playing: true };

  /**
   * @param {Desk} desk
   * @param {number[] | null} start A latent to begin from.
   */
  constructor(desk, start) {
    const { world, scene, lineup } = (this.desk = desk);
    const { subject } = scene;
    /** A dragged face is nobody's, so its hidden points have no truth. */
    this.truth = scene.edit.moved ? filled(subject.item, subject.observed) : subject.item;
    this.subject = subject;
    this.entry = scene.entry;
    this.name = scene.name;
    this.panels = lineup.panels;
    this.pair = lineup.pair;
    /** @type {Saved} */
    this.saved = {
      ...FORMAT,
      dataset: world.dataset,
      ...scene.save(false),
      ...lineup.save(),
      warm_start: start,
      checksums: world.checksums,
    };
  }

  get last() {
    return Math.max(this.steps.length - 1, 0);
  }

  /** @param {Batch} batch */
  add({ steps, others, ending, message, bounds }) {
    if (!this.steps.length) this.others = others;
    Object.assign(this, { steps: this.steps.concat(steps), ending, message, bounds });
  }

  /** @param {number} position */
  answers(position) {
    return this.steps.length ? [this.steps[position], ...this.others] : [];
  }
}
