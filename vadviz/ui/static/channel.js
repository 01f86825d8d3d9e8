/** Commands to the kernel, one at a time, so that a fast hand cannot build up a backlog there. */

/** @import { Frame, Model, Values } from "./types" */

const PATIENCE = 3000; // ms before an unanswered command stops holding up the next

export class Channel {
  /** @type {{type: string, value: unknown, buffer?: Values}[]} */
  #queue = [];
  /** @type {Set<number>} */
  #downloads = new Set();
  #sent = 0;
  #waiting = false;
  #timer = 0;
  #model;

  /** @param {Model} model */
  constructor(model) {
    this.#model = model;
  }

  /** Whether the kernel has heard everything that was done here. */
  get settled() {
    return !this.#waiting;
  }

  /** @type {import("./types").Send} */
  send = (type, value, buffer) => {
    const last = this.#queue.at(-1);
    // A later seek, or a later state of the same gesture, makes a queued one pointless.
    if (last?.type === type && (type === "seek" || (buffer && last.value === value))) this.#queue.pop();
    this.#queue.push({ type, value, buffer: buffer?.slice() });
    if (!this.#waiting) this.#next();
  };

  /**
   * False for a stale frame: one that was made before the kernel heard our last command.
   * @param {Frame} frame
   */
  accept(frame) {
    if (frame.acknowledged < this.#sent) return false;
    this.#next();
    return true;
  }

  /** @param {number} number Of a command. Every view hears a reply, and only the one that asked should act. */
  asked(number) {
    return this.#downloads.delete(number);
  }

  close() {
    clearTimeout(this.#timer);
  }

  #next() {
    clearTimeout(this.#timer);
    const command = this.#queue.shift();
    this.#waiting = Boolean(command);
    if (!command) return;
    // Views of one explorer share the count.
    this.#sent = Math.max(this.#sent, this.#model.get("frame").acknowledged) + 1;
    const { type, value, buffer } = command;
    if (type === "download") this.#downloads.add(this.#sent);
    this.#model.send({ type, value, number: this.#sent }, undefined, buffer ? [buffer.buffer] : []);
    this.#timer = setTimeout(() => this.#next(), PATIENCE);
  }
}
