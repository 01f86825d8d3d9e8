/** The play position along the VAD's path. The whole path is here, so the play bar needs no kernel. */

export class Playback {
  last = 0;
  playing = false;
  #place = 0; // in steps, with a fraction
  /** @type {number | null} */
  #clock = null;

  get position() {
    return Math.floor(this.#place);
  }

  /** @param {number} last The final step of a new path. */
  restart(last) {
    this.last = this.#place = last;
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) this.playing = false;
    else this.play();
  }

  play() {
    if (this.position === this.last) this.#place = 0;
    this.playing = true;
    this.#clock = null;
  }

  /** @param {number} step */
  seek(step) {
    this.#place = Math.max(0, Math.min(this.last, step));
    this.playing = false;
  }

  /** @param {number} now In milliseconds. */
  tick(now) {
    if (!this.playing) return;
    // Most of the way is covered in the first steps, so they get most of the time.
    const pace = Math.min(8 + 0.7 * this.position, 60);
    this.#place = Math.min(
      this.last,
      this.#place + (pace * Math.min(now - (this.#clock ?? now), 250)) / 1000,
    );
    this.#clock = now;
    this.playing = this.position < this.last;
  }
}
