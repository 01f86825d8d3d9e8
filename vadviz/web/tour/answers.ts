/** A student's work on a tour. The browser keeps it, and it downloads as one file. */

import type { Script, Work } from "../types/tour.d.ts";
import { withoutTex } from "./maths.ts";

const FORMAT = { format: "vadviz-answers", version: 1 };

const titleIn = (name: string) => name.replace(/^\d+\. /, "");

export class Answers {
  /** By the step's number and title, so that a changed tour gets no stray ones. */
  #work: Record<string, Work> = {};
  /** Whether the browser has refused to keep them. */
  unkept = false;
  #script;
  #storage;
  #key;

  /** @param storage Merely asking for it fails in some frames. */
  constructor(script: Script, storage: () => Pick<Storage, "getItem" | "setItem"> = () => localStorage) {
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
    return Object.keys(this.#work).length > 0;
  }

  of = (number: number): Work => this.#work[this.#name(number)] ?? {};

  add(number: number, work: Work) {
    this.#change(() => (this.#work[this.#name(number)] = { ...this.of(number), ...work }));
  }

  clear() {
    [this.#work, this.unkept] = [{}, false];
    this.#attempt(() => this.#storage().setItem(this.#key, "{}"));
  }

  /** docs/lessons.md has the format. */
  file() {
    const row = (number: number, title: string, question: string, work: Work, formulas = {}) => {
      const { prediction = null, outcome = null, explanation = "", scene = null } = work;
      const [named, asked, told] = [title, question, explanation].map(
        (text) => withoutTex(text, formulas) || null,
      );
      return { number, title: named, question: asked, prediction, outcome, explanation: told, scene };
    };
    const { steps: lessons, title: tour } = this.#script;
    const steps = lessons.map(({ number, title, predict, formulas }) =>
      row(number, title, predict, this.of(number), formulas),
    );
    const earlier = Object.entries(this.#work)
      .filter(([name]) => !lessons.some(({ number }) => this.#name(number) === name))
      .map(([name, work]) => row(parseInt(name), titleIn(name), "", work));
    return JSON.stringify(
      { ...FORMAT, tour, saved: new Date(), steps, ...(earlier.length && { earlier }) },
      null,
      2,
    );
  }

  /** Work on a step that has moved goes with it, unless two steps share a title. */
  #name(number: number) {
    const { steps } = this.#script;
    const title = steps.find((step) => step.number === number)?.title;
    const alone = steps.filter((step) => step.title === title).length === 1;
    return Object.keys(this.#work).find((name) => alone && titleIn(name) === title) ?? `${number}. ${title}`;
  }

  /** It reads first, since another tab may have added some. */
  #change(change: () => void) {
    this.#attempt(() => (this.#work = { ...JSON.parse(this.#storage().getItem(this.#key) ?? "{}") }));
    change();
    this.#attempt(() => this.#storage().setItem(this.#key, JSON.stringify(this.#work)));
  }

  #attempt(action: () => void) {
    try {
      if (!this.unkept) action();
    } catch {
      this.unkept = true;
    }
  }
}
