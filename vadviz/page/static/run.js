/** One scene's answers as the worker reports them, scored against the truth, which the worker never sees. */

/** @import { Scene } from "./scene.js" */
/** @import { Answer, Job, Report, Step } from "./types" */

/** @typedef {{hidden: number, observed: number}} Errors Mean squares, and NaN over no values. */

export class Run {
  /** @type {(Step & Errors)[]} */
  steps = [];
  /** @type {(Answer & Errors) | undefined} */
  vae;
  failure = "";

  /** @param {Scene} scene */
  constructor({ revision, subject, seed }) {
    const { item, observed } = (this.subject = subject);
    const shown = item.map((value, index) =>
      observed[Math.floor((index * observed.length) / item.length)] ? value : NaN,
    );
    /** @type {Job} */
    this.job = { number: revision, shown, seed };
  }

  get last() {
    return Math.max(this.steps.length - 1, 0);
  }

  /** Empty while there are steps to come. */
  get ending() {
    if (this.failure) return "stopped";
    const ending = this.steps.at(-1)?.ending ?? "";
    return ending && !this.subject.observed.includes(1) ? "nothing observed: the prior's answer" : ending;
  }

  /** @param {Report} report */
  add({ vae, steps, failure = "" }) {
    if (vae) this.vae = { ...vae, ...this.#errors(vae) };
    this.steps.push(...steps.map((step) => ({ ...step, ...this.#errors(step) })));
    this.failure = failure;
  }

  /** @param {Answer} answer */
  #errors({ decoded }) {
    const { item, unit } = this.subject;
    const [sums, counts] = [
      [0, 0],
      [0, 0],
    ];
    item.forEach((truth, index) => {
      if (Number.isNaN(truth)) return;
      const hidden = Number(Number.isNaN(this.job.shown[index]));
      sums[hidden] += ((decoded[index] - truth) / unit) ** 2;
      counts[hidden]++;
    });
    return { observed: sums[0] / counts[0], hidden: sums[1] / counts[1] };
  }
}
