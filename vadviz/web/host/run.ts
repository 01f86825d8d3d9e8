/** One scene's answers, scored against its truth, as in host/run.py. */

import type { Input, Method } from "../methods/methods.ts";
import type { Scenes } from "../scene/restore.ts";
import type { Batch, Panel, Saved, Step, Track, Values } from "../types/common.d.ts";
import type { Contents, Moment } from "../types/contents.d.ts";
import shared from "../../shared.json";
import { damaged } from "../kinds/damage.ts";
import { filled, known } from "../kit/arrays.ts";
import { Random } from "../kit/random.ts";
import { encode } from "../methods/methods.ts";
import { fromRows, moved } from "../scene/saved.ts";
import { errors } from "../scoring/evaluation.ts";

const BUDGET = shared.limits.panel_bytes;

export interface State {
  decoded: Float64Array;
  latent: ArrayLike<number>;
  loss: number | null;
  ending: Track["ending"];
}

export type Ongoing = Track & { source: Iterator<State>; states: Omit<State, "decoded">[] };

export function normals(seed: string) {
  const random = new Random(Number(BigInt.asIntN(32, BigInt(seed))));
  return () => random.normal();
}

/** A panel's steps, or else its answer as the only one. */
export function* progress(
  method: Method,
  { stepped, options }: Panel,
  input: Input,
  warm: number[] | null = null,
  normal: () => number = normals(options.seed),
): Generator<State> {
  if (stepped) yield* method.steps(input, options, warm, normal);
  else yield { decoded: method.answer(input), latent: [], loss: null, ending: "converged" };
}

/** Whether this is among the `room` that are kept of `count` steps, as in host/answers.py. */
function spaced(index: number, count: number, room: number): boolean {
  const half = Math.floor(room / 2);
  return count <= room || index < half || index % Math.ceil((count - half) / half) === 0;
}

/** The item with its damage and its gap. Each has its own noise, and under damage no true value is observed. */
export function measured(
  item: Values,
  { mask, damage, index }: Pick<Saved, "mask" | "damage" | "index">,
  { info }: Contents,
) {
  const observed = known(item, fromRows(mask));
  const given = damage ? damaged(item, damage, info.kind, index ?? 0) : undefined;
  return {
    given,
    shown: filled(given ?? item, observed),
    observed: damage ? observed.map(() => 0) : observed,
  };
}

export class Run {
  panels;
  input;
  observed;
  truth;
  restore;
  methods;
  /** The step that the view shows first, which keeps its pictures. */
  opening = 0;
  #tracks: Ongoing[];
  bounds: number[] | undefined;
  #message;
  #damaged;
  #score;
  #search;

  /** @param noise The source of all its randomness. */
  constructor(
    saved: Saved,
    scenes: Scenes,
    methods: Record<string, Method>,
    noise: (seed: string) => () => number = normals,
  ) {
    const { item: original, name } = scenes.entry(saved);
    const [item, { shape }] = [moved(original, saved.dragged ?? []), scenes.contents];
    const { given, shown, observed } = measured(item, saved, scenes.contents);
    const input = encode(shown, scenes.contents, saved.damage);
    this.#damaged = given;
    const { restore, doubt } = input;
    const panels = (this.panels = scenes.panels(saved));
    this.input = input;
    this.observed = observed;
    this.truth = saved.dragged ? filled(item, known(item, fromRows(saved.mask))) : item;
    this.restore = restore;
    this.methods = panels.map(({ method }) => methods[method]);
    const [lead, sources] = [
      panels.find(({ stepped }) => stepped),
      panels.map(({ options }) => noise(options.seed)),
    ];
    this.#message = doubt && !saved.dragged ? `${name} ${doubt}.` : "";
    this.#score = (output: Float64Array) => {
      const decoded = new Float32Array(restore(output));
      return { decoded, ...errors(decoded, this.truth, observed, shape) };
    };
    this.#tracks = panels.map((panel, at) => {
      const source = progress(
        this.methods[at],
        panel,
        input,
        panel === lead ? saved.warm_start : null,
        sources[at],
      );
      return { steps: [], ending: "", message: "", source, states: [] };
    });
    if (saved.pair !== "amortisation") return;
    const { listed, options } = panels[0];
    const usual = scenes.contents.info.methods.find(({ name }) => name === listed)?.options ?? options;
    const search = { ...options, learning_rate: usual.learning_rate };
    this.#search = this.methods[0].bounds(input, search, noise(options.seed));
  }

  /** Search on for the amortisation gap's bounds, and say whether that is done. */
  findBounds(milliseconds: number) {
    const deadline = performance.now() + milliseconds;
    while (this.#search && !this.bounds) {
      if (performance.now() > deadline) return false;
      this.bounds = this.#search.next().value ?? undefined;
    }
    return true;
  }

  /** Each panel's steps after those that the view has: as far as `least`, and as many more as the time allows. */
  batch(have: number[], least: number, milliseconds: number): Batch {
    const deadline = performance.now() + milliseconds;
    const going = () => this.#tracks.filter(({ ending }) => !ending);
    this.#tracks.forEach((track, at) => {
      while (!track.ending && track.steps.length <= Math.max(have[at] ?? 0, least)) this.#advance(track);
    });
    while (going().length && performance.now() < deadline) for (const track of going()) this.#advance(track);
    const tracks = this.#tracks.map(({ steps, ending, message }, at) => ({
      steps: steps.slice(have[at]),
      ending,
      message,
    }));
    return { tracks, message: this.#message, ...(!have.some(Boolean) && { damaged: this.#damaged }) };
  }

  /** As far as they are computed. */
  steps(panel: number) {
    return this.#tracks[panel].steps;
  }

  /** A search's steps from `first` on, as far as they are computed. */
  moments(panel: number, first: number): Moment[] {
    const track = this.#tracks[panel];
    while (!track.ending && track.steps.length <= first) this.#advance(track);
    return track.states.slice(first) as any;
  }

  #advance(track: Ongoing) {
    const [started, { steps }] = [performance.now(), track];
    const { decoded, ...state } = track.source.next().value;
    const { latent, loss, ending } = state;
    if (!decoded.every(Number.isFinite) || !Number.isFinite(loss ?? 0)) {
      Object.assign(track, { ending: "stopped", message: "The search diverged. Lower the learning rate." });
      return;
    }
    const milliseconds = (steps.at(-1)?.milliseconds ?? 0) + performance.now() - started;
    const [index, { decoded: picture, ...scores }] = [steps.length, this.#score(decoded)];
    const count = this.panels[this.#tracks.indexOf(track)].options.max_steps + 1;
    const kept = ending || index === this.opening || spaced(index, count, BUDGET / picture.byteLength);
    const step = { ...scores, index, latent: new Float32Array(latent), loss, milliseconds };
    steps.push((kept ? { ...step, decoded: picture } : step) as Step);
    track.states.push(state);
    track.ending = ending;
  }
}
