/** The items on offer, a page at a time: the host's gallery, filtered and shuffled, or the user's uploads. */

import type { Entry, ItemsInfo } from "../types/common.d.ts";
import shared from "../../shared.json";
import { batches, range } from "../kit/arrays.ts";
import { newId } from "../kit/dom.ts";
import { Random } from "../kit/random.ts";

const PAGE = shared.limits.gallery_page;

/** An item's id, which is the same after a reload. */
export const idOf = ({ index, upload, place }: Entry) => (upload ? `${upload.id}/${place}` : `${index}`);

export class Gallery {
  about;
  visible: Entry[] = [];
  /** The latest first. */
  uploads: Entry[] = [];
  showsUploads = false;
  /** The class on show. */
  label: number | null = null;
  /** The host's items that have been seen. */
  fetched: Map<number, Entry> = new Map();
  #order: number[] = [];
  #page = 0;
  #random = new Random(0);
  #fetch;

  constructor(gallery: ItemsInfo["gallery"], fetch: (indices: number[]) => Promise<Entry[]>) {
    this.about = gallery;
    this.#fetch = fetch;
  }

  /** @param indices In the host's gallery. */
  async get(indices: number[]) {
    const missing = indices.filter((index) => !this.fetched.has(index));
    for (const entry of missing.length ? await this.#fetch(missing) : [])
      if (!this.fetched.has(Number(entry.index))) this.fetched.set(Number(entry.index), entry);
    return indices.flatMap((index) => this.fetched.get(index) ?? []);
  }

  /** The whole of the host's gallery. */
  async all() {
    const entries = [];
    for (const indices of batches(range(this.about.count))) entries.push(...(await this.get(indices)));
    return entries;
  }

  /** Turns to the page of an upload or of an index, among all classes if need be. */
  async find(wanted: Entry | number) {
    const uploaded = typeof wanted !== "number";
    const index = uploaded ? this.uploads.indexOf(wanted) : wanted;
    if (uploaded || this.showsUploads || !this.#order.includes(index)) this.#arrange(uploaded, null);
    const place = this.#order.indexOf(index);
    await this.#open(Math.floor(place / PAGE));
    return uploaded ? wanted : (await this.get([index]))[0];
  }

  filter(label: number | null) {
    this.#arrange(false, label);
    return this.#open(0);
  }

  shuffle() {
    this.#order = this.#random.shuffled(this.#order);
    return this.#open(0);
  }

  get page() {
    return this.#page;
  }

  turn(pages: number) {
    const count = Math.ceil(this.#order.length / PAGE);
    return this.#open((this.#page + pages + count) % count);
  }

  add(entries: Entry[], note: string, id: string = newId()) {
    const upload = { id, note, entries };
    entries.forEach((entry, place) => Object.assign(entry, { upload, place }));
    this.uploads = [...entries, ...this.uploads];
  }

  #arrange(uploads: boolean, label: number | null) {
    const { count, labels } = this.about;
    [this.showsUploads, this.label] = [uploads, label];
    this.#order = range(uploads ? this.uploads.length : count).filter(
      (index) => label === null || labels[index] === label,
    );
  }

  async #open(page: number) {
    const order = this.#order;
    const indices = order.slice((this.#page = page) * PAGE, (page + 1) * PAGE);
    const entries = this.showsUploads ? indices.map((index) => this.uploads[index]) : await this.get(indices);
    if (order === this.#order && page === this.#page) this.visible = entries;
  }
}
