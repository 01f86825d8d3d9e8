/** The play position in a run, at the explorer's pace. The worker runs ahead, so all can be scrubbed early. */

/** @import { Run } from "./run.js" */

const FULL_PACE = 120; // steps per second

export class Player {
  position = 0;
  playing = true;
  /** @type {number | null} */
  #clock = null;
  #owed = 0; // a fraction of a step

  /** @param {Run} run */
  constructor(run) {
    this.run = run;
  }

  get atEnd() {
    return Boolean(this.run.ending) && this.position === this.run.last;
  }

  get status() {
    return `step ${this.position}, ${this.atEnd ? this.run.ending : this.playing ? "converging" : "paused"}`;
  }

  /**
   * @param {number} now In milliseconds.
   * @param {number | null} speed Null is full speed.
   */
  tick(now, speed) {
    if (this.playing && this.#clock !== null) {
      // Most of the change is in the first steps, so they get most of the time.
      const pace = speed === null ? FULL_PACE : speed * Math.min(5 + 0.7 * this.position, FULL_PACE / 2);
      const due = this.#owed + pace * Math.min((now - this.#clock) / 1000, 0.25);
      this.position = Math.min(this.position + Math.floor(due), this.run.last);
      this.#owed = due % 1;
    }
    this.#clock = now;
    this.playing &&= !this.atEnd;
  }

  play() {
    if (this.atEnd) this.position = 0;
    [this.playing, this.#clock, this.#owed] = [true, null, 0];
  }

  /** @param {number} step */
  seek(step) {
    this.position = Math.max(0, Math.min(step, this.run.last));
    this.playing = false;
  }
}
