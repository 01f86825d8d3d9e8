/** Undo and redo. */

const DEPTH = 100;

/** @template T */
export class History {
  /** @type {T[]} */
  past = [];
  /** @type {T[]} */
  future = [];
  /** @type {object | undefined} */
  #gesture;

  /** @param {T} now */
  constructor(now) {
    this.now = now;
  }

  /**
   * @param {T} state
   * @param {object} [gesture] Successive changes with the same one, such as the parts of a stroke, undo together.
   */
  record(state, gesture) {
    if (!gesture || gesture !== this.#gesture) this.past = [...this.past, this.now].slice(-DEPTH);
    [this.now, this.future, this.#gesture] = [state, [], gesture];
  }

  undo = () => this.#travel(this.past, this.future);

  redo = () => this.#travel(this.future, this.past);

  /** @param {(state: T) => T} change */
  rewrite(change) {
    [this.past, this.now, this.future] = [this.past.map(change), change(this.now), this.future.map(change)];
  }

  /** @type {(source: T[], target: T[]) => void} */
  #travel(source, target) {
    const state = source.pop();
    if (!state) return;
    target.push(this.now);
    [this.now, this.#gesture] = [state, undefined];
  }
}
