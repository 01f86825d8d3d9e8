/** What the visitor has set up: the item, its mask and that mask's history, and the seed. */

/** @import { Values } from "../../explorer/static/types" */
/** @import { Contents } from "./types" */
import { read } from "./arrays.js";
import { randomMasks } from "./masks.js";
import { Random } from "./random.js";

const PAGE = 12;
const UNDO_DEPTH = 100;

/** Arrays here are replaced, never changed in place. `revision` rises whenever the answer may change. */
export class Scene {
  revision = 0;
  index = 0;
  seed = 0;
  /** @type {Values[]} */
  history = [];
  /** @type {Values[]} */
  undone = [];
  /** @type {unknown} */
  #gesture;
  #random = new Random(0);
  #page = 0;
  #order;
  #items;
  #contents;

  /** @param {Pick<Contents, "kind" | "samples" | "masks">} contents */
  constructor(contents) {
    const { samples, masks } = (this.#contents = contents);
    const values = new Float32Array(read(samples.items).map((value) => value / samples.scale));
    const size = values.length / samples.names.length;
    this.#items = samples.names.map((name, index) => ({
      index,
      name,
      item: values.subarray(index * size, (index + 1) * size),
      window: samples.windows[index],
      unit: samples.units[index] ?? NaN,
    }));
    this.#order = [...this.#items.keys()];
    /** @type {Values} */
    this.mask = Uint8Array.from(read(masks.opening));
  }

  /** The items on the gallery's page. */
  get visible() {
    return this.#order.slice(this.#page * PAGE, (this.#page + 1) * PAGE).map((index) => this.#items[index]);
  }

  /** The item, and what the methods may see of it: not masked, and known in the first place. */
  get subject() {
    const observed = this.mask.map((shown, site) => (this.#known(site) ? shown : 0));
    return { ...this.#items[this.index], kind: this.#contents.kind, observed };
  }

  /** @param {number} index */
  select(index) {
    this.index = index;
    this.revision++;
  }

  /** @param {number} pages */
  turn(pages) {
    const count = Math.ceil(this.#order.length / PAGE);
    this.#page = (this.#page + pages + count) % count;
  }

  /** @param {number | null} label */
  filter(label) {
    const { labels } = this.#contents.samples;
    this.#browse([...this.#items.keys()].filter((index) => label === null || labels[index] === label));
  }

  shuffle() {
    this.#browse(this.#random.shuffled(this.#order));
  }

  reseed() {
    this.seed++;
    this.revision++;
  }

  /**
   * The brush passes over the item's own gaps too. They must not join the mask, which outlives the item.
   * @param {Values} observed
   * @param {unknown} gesture Successive changes with the same one undo together.
   */
  paint(observed, gesture) {
    this.#record(
      this.mask.map((shown, site) => (this.#known(site) ? observed[site] : shown)),
      gesture,
    );
  }

  /** Hides these sites and no others. @param {number[]} sites @param {unknown} [gesture] */
  hide(sites, gesture) {
    const hidden = new Set(sites);
    this.#record(
      this.mask.map((_, site) => Number(!hidden.has(site))),
      gesture,
    );
  }

  invert() {
    this.#record(this.mask.map((shown) => 1 - shown));
  }

  /** @param {string} name @param {number} rate @param {number} seed @param {unknown} [gesture] */
  drawMask(name, rate, seed, gesture) {
    const { kind, masks } = this.#contents;
    const [height, width] = kind.shape;
    const known = [...this.mask.keys()].filter((site) => this.#known(site));
    this.hide(
      randomMasks[name]({ height, width, known, spared: masks.spared }, rate, new Random(seed)),
      gesture,
    );
  }

  undo() {
    this.#travel(this.history, this.undone);
  }

  redo() {
    this.#travel(this.undone, this.history);
  }

  /** @param {number} site */
  #known(site) {
    const { item } = this.#items[this.index];
    return !Number.isNaN(item[(site * item.length) / this.mask.length]);
  }

  /** @param {number[]} order */
  #browse(order) {
    [this.#order, this.#page] = [order, 0];
    this.select(order[0]);
  }

  /** @param {Values} mask @param {unknown} [gesture] */
  #record(mask, gesture) {
    if (mask.every((shown, site) => shown === this.mask[site])) return;
    if (gesture === undefined || gesture !== this.#gesture)
      this.history = [...this.history, this.mask].slice(-UNDO_DEPTH);
    [this.mask, this.#gesture, this.undone] = [mask, gesture, []];
    this.revision++;
  }

  /** @param {Values[]} source @param {Values[]} target */
  #travel(source, target) {
    const mask = source.pop();
    if (!mask) return;
    target.push(this.mask);
    [this.mask, this.#gesture] = [mask, undefined];
    this.revision++;
  }
}
