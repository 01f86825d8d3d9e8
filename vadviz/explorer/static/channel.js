/** Commands to the kernel, one at a time, so that a fast hand cannot build up a backlog there. */

/** @import { Frame, Model, Values } from "./types" */

const PATIENCE = 3000; // ms before an unanswered command stops holding up the next

/** The kernel could not answer, and shows why by itself. */
export class Refused extends Error {}

export class Channel {
  /** @type {{type: string, value: unknown, buffer?: Values, settle?: (reply: any) => void}[]} */
  #queue = [];
  /** @type {Map<number, (reply: any) => void>} */
  #questions = new Map();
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

  /** @type {import("./types").Ask} */
  ask = (type, value, buffer) =>
    new Promise((resolve, reject) => {
      const settle = (/** @type {any} */ reply) => (reply.refused ? reject(new Refused()) : resolve(reply));
      this.#queue.push({ type, value, buffer, settle });
      if (!this.#waiting) this.#next();
    });

  /**
   * False for a stale frame: one that was made before the kernel heard our last command.
   * @param {Pick<Frame, "acknowledged">} frame
   */
  accept(frame) {
    if (frame.acknowledged < this.#sent) return false;
    this.#next();
    return true;
  }

  /**
   * Every view hears a reply, and only the one that asked acts on it.
   * @type {(reply: {number: number}, buffers: DataView[]) => void}
   */
  hear = (reply, buffers) => {
    this.#questions.get(reply.number)?.({ ...reply, buffers });
    this.#questions.delete(reply.number);
  };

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
    const { type, value, buffer, settle } = command;
    if (settle) this.#questions.set(this.#sent, settle);
    this.#model.send({ type, value, number: this.#sent }, undefined, buffer ? [buffer.buffer] : []);
    this.#timer = setTimeout(() => this.#next(), PATIENCE);
  }
}
