/** One scene's answers, scored against its truth, as in explorer/run.py. */

/** @import { Answer, Batch, Saved, Step, Values } from "../types" */
/** @import { Scenes } from "./scenes.js" */
/** @import { Method } from "./methods.js" */
import { filled, known, mean, range } from "../kit/arrays.js";
import { Random } from "../kit/random.js";
import { fromRows, moved } from "../state/saved.js";
import { encode } from "./methods.js";
import { extent } from "./pose.js";

const LAST_STEPS = 20; // whose losses stand for the end of a search

/** @param {number[]} values Null if none is known. */
function meanOfKnown(values) {
  const value = mean(values.filter(Number.isFinite));
  return Number.isFinite(value) ? value : null;
}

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
  #before;

  /**
   * @param {Saved} saved
   * @param {Scenes} scenes
   * @param {Record<string, Method>} methods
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
    this.#before = lead.encoder && (() => lead.encoderLoss(x, saved.options, normals(saved.options.seed)));
  }

  /**
   * The steps from `first`, at least as far as `least`, and as many more as the time allows.
   * @type {(first: number, least: number, milliseconds: number) => Batch}
   */
  batch(first, least, milliseconds) {
    const deadline = performance.now() + milliseconds;
    while (
      !this.#batch.ending &&
      (this.#steps.length <= Math.max(first, least) || performance.now() < deadline)
    )
      this.#advance();
    return { ...this.#batch, steps: this.#steps.slice(first) };
  }

  #advance() {
    const [started, earlier] = [performance.now(), this.#steps.at(-1)?.milliseconds ?? 0];
    const step = this.#source.next().value;
    if (!step?.decoded.every(Number.isFinite) || !Number.isFinite(step.loss)) {
      Object.assign(this.#batch, {
        ending: "stopped",
        message: "The search diverged. Lower the learning rate.",
      });
      return;
    }
    const answer = this.#answer(step.decoded, earlier + performance.now() - started);
    this.#steps.push({ ...answer, latent: new Float32Array(step.latent), loss: step.loss });
    this.#batch.ending = step.ending;
    if (!step.ending || !this.#before) return;
    const ending = this.#steps.slice(-Math.min(LAST_STEPS, (this.#steps.length >> 2) + 1));
    this.#batch.bounds = [this.#before(), mean(ending.map(({ loss }) => Number(loss)))];
  }

  /** As `errors` in training/evaluation.py. @type {(output: Float64Array, milliseconds: number) => Answer} */
  #answer(output, milliseconds) {
    const [decoded, truth, observed] = [new Float32Array(this.#restore(output)), this.#truth, this.#observed];
    const [sides, width] = [this.#shape ? extent(truth).sides : [1], truth.length / observed.length];
    /** @type {number[][]} */
    const [hidden, given] = [[], []];
    truth.forEach((value, index) => {
      (observed[Math.floor(index / width)] ? given : hidden).push(
        ((decoded[index] - value) / Math.max(...sides)) ** 2,
      );
    });
    const field = this.#shape ? shares(decoded, truth, observed, sides, this.#shape.eyes) : {};
    return { decoded, hidden: meanOfKnown(hidden), observed: meanOfKnown(given), field, milliseconds };
  }
}

/** @type {(decoded: Values, truth: Values, observed: Values, sides: number[], eyes: number[] | null) => Answer["field"]} */
function shares(decoded, truth, observed, sides, eyes) {
  /** @type {(one: Values, site: number, other: number) => number} */
  const apart = (one, site, other) =>
    Math.hypot(one[2 * site] - truth[2 * other], one[2 * site + 1] - truth[2 * other + 1]);
  const misses = range(observed.length).flatMap((site) => (observed[site] ? [] : apart(decoded, site, site)));
  /** @param {number} size */
  const share = (size) => meanOfKnown(misses.map((miss) => miss / size));
  return {
    "box diagonal": share(Math.hypot(...sides)),
    ...(eyes && { "inter-ocular": share(apart(truth, eyes[0], eyes[1])) }),
  };
}
