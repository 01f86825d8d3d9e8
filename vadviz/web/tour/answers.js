/** A student's work on a tour. The browser keeps it, and it downloads as one file. */

/** @import { Script, Work } from "./types" */

const FORMAT = { format: "vadviz-answers", version: 1 };

export class Answers {
  /** @type {Record<string, Work>} By the step's number and title, so that a changed tour gets no stray ones. */
  #work = {};
  /** Whether the browser has refused to keep them. */
  unkept = false;
  #script;
  #storage;
  #key;

  /**
   * @param {Script} script
   * @param {() => Pick<Storage, "getItem" | "setItem">} storage Merely asking for it fails in some frames.
   */
  constructor(script, storage = () => localStorage) {
    this.#script = script;
    this.#storage = storage;
    this.#key = `${FORMAT.format}:${FORMAT.version}:${script.title}`;
    this.#change(() => {});
  }

  /** The steps that have their explanation. */
  get done() {
    return this.#script.steps.filter(({ number }) => this.of(number).explanation).length;
  }

  get begun() {
    return this.#script.steps.some(({ number }) => Object.keys(this.of(number)).length);
  }

  /** @type {(number: number) => Work} */
  of = (number) => this.#work[this.#name(number)] ?? {};

  /** @type {(number: number, work: Work) => void} */
  add(number, work) {
    this.#change(() => (this.#work[this.#name(number)] = { ...this.of(number), ...work }));
  }

  clear() {
    [this.#work, this.unkept] = [{}, false];
    this.#attempt(() => this.#storage().setItem(this.#key, "{}"));
  }

  /** docs/lessons.md has the format. */
  file() {
    const steps = this.#script.steps.map(({ number, title, predict }) => {
      const { prediction = null, outcome = null, explanation = null, scene = null } = this.of(number);
      return { number, title, question: predict || null, prediction, outcome, explanation, scene };
    });
    return JSON.stringify({ ...FORMAT, tour: this.#script.title, saved: new Date(), steps }, null, 2);
  }

  /** @param {number} number */
  #name(number) {
    return `${number}. ${this.#script.steps.find((step) => step.number === number)?.title}`;
  }

  /** It reads first, since another tab may have added some. @param {() => void} change */
  #change(change) {
    this.#attempt(() => (this.#work = { ...JSON.parse(this.#storage().getItem(this.#key) ?? "{}") }));
    change();
    this.#attempt(() => this.#storage().setItem(this.#key, JSON.stringify(this.#work)));
  }

  /** @param {() => void} action */
  #attempt(action) {
    try {
      if (!this.unkept) action();
    } catch {
      this.unkept = true;
    }
  }
}
