/** One scene's answers, scored against its truth, as in explorer/run.py. */

/** @import { Answer, Batch, Saved, Step } from "../types" */
/** @import { Scenes } from "./scenes.js" */
/** @import { Method } from "./methods.js" */
import { filled, known, mean } from "../kit/arrays.js";
import { Random } from "../kit/random.js";
import { fromRows, moved } from "../state/saved.js";
import { errors } from "./errors.js";
import { encode } from "./methods.js";

const LAST_STEPS = 20; // whose losses stand for the end of a search

/** @param {string} seed */
export function normals(seed) {
  const random = new Random(Number(BigInt.asIntN(32, BigInt(seed))));
  return () => random.normal();
}

export class Run {
  /** @type {Step[]} */
  #steps = [];
  /** @type {Omit<Batch, "steps">} */
  #batch = { others: [], ending: "", message: "" };
  #source;
  #truth;
  #observed;
  #shape;
  #restore;
  #encoderLoss;

  /**
   * @param {Saved} saved
   * @param {Scenes} scenes
   * @param {Record<string, Method>} methods
   * @param {() => number} normal The source of all its noise.
   */
  constructor(saved, scenes, methods, normal = normals(saved.options.seed)) {
    const { item: original, name } = scenes.entry(saved);
    const item = moved(original, saved.dragged ?? []);
    this.#observed = known(item, fromRows(saved.mask));
    const shown = filled(item, this.#observed);
    this.#truth = saved.dragged ? shown : item;
    this.#shape = scenes.contents.shape;
    const { x, restore, doubt } = encode(shown, this.#shape);
    const [lead, ...rest] = scenes.panels(saved).map(({ method }) => methods[method]);
    this.#restore = restore;
    this.#batch.message = doubt && !saved.dragged ? `${name} ${doubt}.` : "";
    for (const method of rest) {
      const started = performance.now();
      this.#batch.others.push(this.#answer(method.answer(x), performance.now() - started));
    }
    this.#source = lead.steps(x, saved.options, saved.warm_start, normal);
    this.#encoderLoss = lead.encoder && (() => lead.encoderLoss(x, saved.options, normal));
  }

  /**
   * The steps from `first`, at least as far as `least`, and as many more as the time allows.
   * @type {(first: number, least: number, milliseconds: number) => Batch}
   */
  batch(first, least, milliseconds) {
    const deadline = performance.now() + milliseconds;
    const wanted = () => this.#steps.length <= Math.max(first, least) || performance.now() < deadline;
    while (!this.#batch.ending && wanted()) this.#advance();
    return { ...this.#batch, steps: this.#steps.slice(first), others: first ? [] : this.#batch.others };
  }

  #advance() {
    const started = performance.now();
    const step = this.#source.next().value;
    if (!step?.decoded.every(Number.isFinite) || !Number.isFinite(step.loss)) {
      this.#batch.ending = "stopped";
      this.#batch.message = "The search diverged. Lower the learning rate.";
      return;
    }
    const earlier = this.#steps.at(-1)?.milliseconds ?? 0;
    const answer = this.#answer(step.decoded, earlier + performance.now() - started);
    this.#steps.push({ ...answer, latent: new Float32Array(step.latent), loss: step.loss });
    this.#batch.ending = step.ending;
    if (!step.ending || !this.#encoderLoss) return;
    const last = this.#steps.slice(-Math.min(LAST_STEPS, Math.floor(this.#steps.length / 4) + 1));
    this.#batch.bounds = [this.#encoderLoss(), mean(last.map(({ loss }) => Number(loss)))];
  }

  /** @type {(output: Float64Array, milliseconds: number) => Answer} */
  #answer(output, milliseconds) {
    const decoded = new Float32Array(this.#restore(output));
    return { decoded, ...errors(decoded, this.#truth, this.#observed, this.#shape), milliseconds };
  }
}
