/** One scene as it was asked of the host, and its answers as they arrive. */

import type { Batch, LatentMap, Saved, Spread, Step, Track, Values } from "../../types/common.d.ts";
import type { DatasetState } from "./session.ts";
import { filled, known } from "../../kit/arrays.ts";
import { FORMAT, withDamage } from "../../scene/saved.ts";

let count = 0;

/** A host leaves out pictures of a long run, and a recording whole steps. The latest before stands in. */
function joined(had: Step[], arrived: Step[]): Step[] {
  const steps = [...had];
  for (const step of arrived) {
    const before = steps.at(-1);
    if (before) {
      const { index, decoded, pictured = index, searches, raced = index } = before;
      while (steps.length < step.index) steps.push(before);
      if (decoded && !step.decoded) Object.assign(step, { decoded, pictured });
      if (searches && !step.searches) Object.assign(step, { searches, raced });
    }
    steps.push(step);
  }
  return steps;
}

export class ReceivedRun {
  state;
  truth;
  /** What the answers are set against. Under damage, none of it is observed. */
  subject;
  /** What the methods are given. Its damage arrives with the first steps. */
  given;
  damage;
  entry;
  name;
  panels;
  lead;
  racer;
  drawn;
  tracks: Track[];
  saved: Saved;
  number = ++count;
  message = "";
  /** The amortisation gap's, if it is on show. */
  gap: { bounds: (number | null)[]; steps: number } | null | undefined;
  /** Null if there is none to be had. */
  map: LatentMap | null | undefined;
  /** Of the panels that are done so far. A function that gives one answer has none. */
  spreads: (Spread | null)[] = [];
  /** Other plausible fills. They come after the spreads. */
  draws: Values[] | undefined;
  /** Where the player begins. */
  opening = { step: 0, playing: true };
  /** Whether all of it is needed, wherever the player is. */
  wantedWhole = false;

  /** @param start A latent to begin from. */
  constructor(state: DatasetState, start: number[] | null) {
    const { info, scene, panels, damage } = (this.state = state);
    const { subject } = scene;
    /** A dragged face is nobody's, so its hidden points have no truth. */
    this.truth = scene.edit.moved ? filled(subject.item, subject.observed) : subject.item;
    this.subject = damage ? { ...subject, observed: subject.observed.map(() => 0) } : subject;
    this.given = subject;
    this.damage = damage;
    this.entry = scene.entry;
    this.name = scene.name;
    this.panels = panels.entries;
    this.lead = panels.lead;
    this.racer = panels.racer;
    const sampler = this.panels.findIndex(({ user_defined, has_draws }) => user_defined && has_draws);
    /** The panel whose other plausible fills are shown, or -1. The user's own sampler comes first. */
    this.drawn = sampler < 0 ? this.panels.findIndex(({ has_draws }) => has_draws) : sampler;
    this.tracks = this.panels.map(() => ({ steps: [], ending: "", message: "" }));
    this.saved = {
      format: FORMAT,
      dataset: info.dataset,
      ...scene.save(false),
      ...panels.save(),
      ...withDamage(damage),
      warm_start: start,
      checksums: info.checksums,
    };
  }

  /** How many steps of each panel have arrived. */
  get have() {
    return this.tracks.map(({ steps }) => steps.length);
  }

  get last() {
    return Math.max(...this.have, 1) - 1;
  }

  /** The lead's, once every panel has one. */
  get ending() {
    return this.tracks.every(({ ending }) => ending) ? this.tracks[this.lead].ending : "";
  }

  /** The panel whose latent space is the map. */
  get mapped() {
    return this.racer < 0 ? this.lead : this.racer;
  }

  /** The panels that have more to come. */
  get going() {
    return this.panels.filter((_, panel) => !this.tracks[panel].ending);
  }

  add({ tracks, message, damaged }: Batch) {
    if (damaged) this.given = { ...this.given, item: damaged, observed: known(damaged, this.given.observed) };
    this.tracks = this.tracks.map((had, panel) =>
      had.ending ? had : { ...tracks[panel], steps: joined(had.steps, tracks[panel].steps) },
    );
    this.message = message;
  }

  /** The earliest step whose picture stands in for this one's, or else this one. */
  pictured(position: number) {
    const shown = this.tracks.flatMap(({ steps }) => steps.at(position) ?? []);
    return Math.min(position, ...shown.map(({ index, pictured = index }) => pictured));
  }

  /** Each panel's, if it has any. One that has ended keeps its last. */
  answers(position: number) {
    return this.tracks.map(({ steps }) => steps.at(position) ?? steps.at(-1));
  }
}
