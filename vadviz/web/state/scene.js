/** The item on show and what the user has done to it. Arrays here are replaced, never changed in place. */

/** @import { Entry, Point, Saved, Stock, Subject, Values } from "../types" */
import { filled, known, levelled, range, same } from "../kit/arrays.js";
import { History } from "./history.js";
import { Photos } from "./photos.js";
import { fromItem, fromRows, moved, toItem, toRows } from "./saved.js";
import { Shelf } from "./shelf.js";

/**
 * @typedef {{kind: string, rate: number, seed: number}} Recipe Of a random mask.
 * @typedef {object} Edit
 * @property {Values} mask
 * @property {Recipe} recipe What the controls of the random masks show.
 * @property {Values} [moved] The item, once a point of it has been dragged.
 * @property {{item: Values, name: string}} [drawn] An image of the user's making, in the chosen one's place.
 */

/** @type {(masks: string[]) => Recipe} */
export const firstRecipe = (masks) => ({ kind: masks[0], rate: 0.5, seed: 0 });

export class Scene {
  /** @type {Entry} */
  entry = { item: new Float32Array(), name: "", window: [] };
  /** @type {Edit | undefined} The one that the latest drag made. */
  dragged;
  choices = 0; // how often an item has been chosen, if only the same one again
  photos = new Photos();
  /** @type {History<Edit>} Samples share one, so that the mask carries over. */
  #shared;
  /** @type {Map<Entry, History<Edit>>} Uploads, and faces that the user may download, each keep their own. */
  #apart = new Map();
  /** @type {{index: number, upload?: Entry}} */
  #last = { index: 0 };

  /**
   * @param {Stock} stock
   * @param {(indices: number[]) => Promise<Entry[]>} fetch
   */
  constructor({ kind, gallery, masks }, fetch) {
    this.kind = kind;
    this.shelf = new Shelf(gallery, fetch);
    const sites = kind.files ? kind.shape[0] : kind.shape[0] * kind.shape[1];
    this.#shared = new History({
      mask: /** @type {Values} */ (new Uint8Array(sites).fill(1)),
      recipe: firstRecipe(masks),
    });
  }

  get history() {
    return this.#apart.get(this.entry) ?? this.#shared;
  }

  get edit() {
    return this.history.now;
  }

  /** The item before any drag. */
  get original() {
    return this.edit.drawn?.item ?? this.entry.item;
  }

  get name() {
    return this.edit.drawn?.name ?? this.entry.name;
  }

  /** Whether it is no sample. */
  get own() {
    return this.shelf.gallery.own || this.entry.index === undefined || Boolean(this.edit.drawn);
  }

  /** @returns {Subject} */
  get subject() {
    const [item, { window, photo }] = [this.edit.moved ?? this.original, this.entry];
    return { kind: this.kind, item, observed: known(item, this.edit.mask), window, photo };
  }

  /** @param {Entry} entry Its points as the user has left them, if they have been on show. */
  leftOf(entry) {
    const edit = this.#apart.get(entry)?.now;
    return edit && filled(edit.moved ?? entry.item, edit.mask);
  }

  /** @type {(entry: Entry, gesture?: object) => void} */
  select(entry, gesture) {
    const { mask, recipe } = this.edit;
    this.entry = entry;
    this.choices++;
    this.#last = { index: entry.index ?? this.#last.index, upload: entry.upload ? entry : this.#last.upload };
    if (this.#apart.has(entry)) return;
    if (entry.upload || (this.kind.files && this.shelf.gallery.own && entry.index !== undefined)) {
      // A face's own gaps are what the user came to fill, and a download must change no other point.
      this.#apart.set(entry, new History({ mask: this.kind.files ? mask.map(() => 1) : mask, recipe }));
      return;
    }
    if (this.edit.drawn) this.#record({ drawn: undefined }, gesture); // so that Undo brings it back
    this.#shared.rewrite((edit) => ({ ...edit, moved: undefined }));
  }

  /** Between the uploads and the gallery, to the item that was last on show there. */
  async crossOver() {
    const { shelf } = this;
    const wanted = shelf.showsUploads ? this.#last.index : (this.#last.upload ?? shelf.uploads[0]);
    this.select(await shelf.find(wanted));
  }

  /** @type {(mask: Values, gesture?: object, recipe?: Recipe) => void} */
  setMask(mask, gesture, recipe = this.edit.recipe) {
    if (!same(mask, this.edit.mask) || recipe !== this.edit.recipe) this.#record({ mask, recipe }, gesture);
  }

  /**
   * A tool sees the item's own gaps as hidden. They must not join the mask, which outlives the item.
   * @type {(observed: Values, gesture: object) => void}
   */
  paint(observed, gesture) {
    const { mask } = this.edit;
    const whole = known(this.original, new Uint8Array(mask.length).fill(1));
    this.setMask(
      mask.map((left, site) => (whole[site] ? observed[site] : left)),
      gesture,
    );
  }

  /** @param {object} [gesture] */
  clear(gesture) {
    this.setMask(new Uint8Array(this.edit.mask.length).fill(1), gesture);
  }

  invert() {
    this.setMask(this.edit.mask.map((left) => 1 - left));
  }

  /** @param {number} site */
  reveal(site) {
    this.setMask(this.edit.mask.with(site, 1));
  }

  /** @type {(site: number, place: Point, gesture: object) => void} */
  drag(site, place, gesture) {
    this.#record({ moved: moved(this.edit.moved ?? this.original, [[site, ...place]]) }, gesture);
    this.dragged = this.edit;
  }

  /** @type {(image: ArrayLike<number>, gesture?: object, name?: string) => void} */
  draw(image, gesture, name = this.edit.drawn?.name ?? `${this.name}, edited`) {
    this.#record({ drawn: { item: Float32Array.from(image, levelled), name } }, gesture);
  }

  /** @param {number[]} background For each channel. */
  blank(background) {
    const [gesture, size] = [{}, this.original.length];
    const image = range(size).map((index) => background[index % background.length]);
    // An upload keeps its own picture and gaps.
    if (this.entry.upload)
      this.select({ item: Float32Array.from(image), name: "Your drawing", window: [] }, gesture);
    this.draw(image, gesture, "Your drawing");
    this.clear(gesture);
  }

  negate() {
    const inverse = this.original.map((value) => 1 - value);
    this.draw(inverse, undefined, `${this.name}, inverted`);
  }

  /** @param {boolean} whole Whether the reader lacks the host's gallery of the user's own items. */
  save(whole) {
    const { original, edit, kind } = this;
    const index = edit.drawn ? null : (this.entry.index ?? null);
    const drags = range(edit.mask.length).map((site) => [
      site,
      ...(edit.moved?.slice(2 * site, 2 * site + 2) ?? []),
    ]);
    const away = (/** @type {number[]} */ [site, x, y]) =>
      Math.hypot(x - original[2 * site], y - original[2 * site + 1]) > 0;
    return {
      index,
      item: index === null || (whole && this.own) ? toItem(original, kind.shape) : null,
      dragged: edit.moved ? drags.filter(away) : null,
      mask: toRows(edit.mask, kind),
    };
  }

  /**
   * As one step of history. What is already so stays as it is.
   * @param {Pick<Saved, "index" | "mask"> & Partial<Saved>} saved
   * @param {number[]} window
   */
  async restore({ index, item, mask, dragged }, window) {
    const first = !this.entry.item.length;
    const [own, gesture] = [item && fromItem(item), {}];
    if (index !== null) {
      const entry = await this.shelf.find(index);
      if (entry !== this.entry || this.edit.drawn) this.select(entry, gesture);
    } else if (own && !same(own, this.original)) {
      if (first) await this.shelf.find(0);
      const upload = this.shelf.uploads.find((entry) => same(entry.item, own));
      this.select(upload ? await this.shelf.find(upload) : { item: own, name: "Your item", window }, gesture);
    }
    const edit = {
      mask: fromRows(mask),
      moved: dragged ? moved(this.original, dragged) : undefined,
      drawn: own && same(own, this.original) ? this.edit.drawn : undefined,
    };
    const { now } = this.history;
    if (first) this.history.now = { ...now, ...edit };
    else if (!same(edit.mask, now.mask) || `${edit.moved}` !== `${now.moved}` || edit.drawn !== now.drawn)
      this.#record(edit, gesture);
  }

  /** @type {(change: Partial<Edit>, gesture?: object) => void} */
  #record(change, gesture) {
    this.history.record({ ...this.edit, ...change }, gesture);
  }
}
