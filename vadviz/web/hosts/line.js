/** Requests and their replies, over anything that carries messages and may lose some. */

/** @import { Asking, Host } from "../types" */
import { Dropped, Silence, sleep } from "../kit/errand.js";

const PATIENCE = 1500; // ms before a request is sent again. Each further wait is twice as long,
const LONGEST = 6000; // up to this.
const SILENT = 3000; // ms without any reply, after which the user is told
const LIMIT = 30_000; // ms after which a request fails
const POLL = 30; // ms between two questions about slow work

/** @implements {Host} */
export class Line {
  /** @type {Host["state"]} */
  state = "live";
  onChange = () => {};
  /** @type {Map<string, (reply: {value?: any, error?: string | Error}) => void>} */
  #waiting = new Map();
  #silence = 0;
  #post;

  /** @param {(message: object, content?: ArrayBuffer) => void} post */
  constructor(post) {
    this.#post = post;
  }

  /** @type {Host["ask"]} */
  async ask(part, type, values = {}, asking = {}) {
    for (;;) {
      const value = await this.#request({ part, type, with: values }, asking);
      if (!value?.pending) return value;
      await sleep(POLL);
      if (asking.wanted?.() === false) throw new Dropped();
    }
  }

  /**
   * Every view of a widget hears each reply, and a request that was sent twice has two.
   * @param {{id: string, value?: any, error?: string}} reply
   */
  hear(reply) {
    if (this.state === "gone") return;
    this.#waiting.get(reply.id)?.(reply);
    clearTimeout(this.#silence);
    this.#silence = 0;
    if (this.#waiting.size) this.#listen();
    this.#become("live");
  }

  /** @param {string} id */
  awaits = (id) => this.#waiting.has(id);

  close() {
    clearTimeout(this.#silence);
    this.#become("gone");
    for (const settle of this.#waiting.values()) settle({ error: new Dropped() });
  }

  /** @type {(request: object, asking: Asking) => Promise<any>} */
  #request(request, { content, patience = PATIENCE }) {
    if (this.state === "gone") return Promise.reject(new Dropped());
    const id = Math.random().toString(36).slice(2);
    return new Promise((resolve, reject) => {
      let again = 0;
      /** @param {number} wait */
      const send = (wait) => {
        again = setTimeout(send, wait, Math.max(patience, Math.min(2 * wait, LONGEST)));
        this.#post({ id, ...request }, content);
      };
      const error = new Silence("There was no answer in time. Try again.");
      const limit = setTimeout(() => this.#waiting.get(id)?.({ error }), Math.max(LIMIT, 3 * patience));
      this.#waiting.set(id, ({ value, error }) => {
        [again, limit].forEach(clearTimeout);
        this.#waiting.delete(id);
        if (error === undefined) resolve(value);
        else reject(error instanceof Error ? error : new Error(error));
      });
      this.#listen();
      send(patience);
    });
  }

  #listen() {
    this.#silence ||= setTimeout(() => this.#become("silent"), SILENT);
  }

  /** @param {Host["state"]} state */
  #become(state) {
    if (state === this.state) return;
    this.state = state;
    this.onChange();
  }
}
