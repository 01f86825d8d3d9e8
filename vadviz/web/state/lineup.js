/** Which methods are on show, and the options of the one that optimises. */

/** @import { Options, Saved, World } from "../types" */

export class Lineup {
  /** @type {Record<string, Partial<Options>>} What suits one family of methods would spoil another. */
  #tuned = {};
  #world;

  /** @param {World} world */
  constructor(world) {
    this.#world = world;
    this.pair = world.pairs[0];
    this.baseline = world.baselines.at(0);
  }

  get panels() {
    return this.baseline ? [...this.pair.panels, this.baseline] : this.pair.panels;
  }

  /** @returns {Options} */
  get options() {
    return { ...this.pair.options, ...this.#tuned[this.pair.family] };
  }

  /** @param {Partial<Options>} options */
  tune(options) {
    this.#tuned[this.pair.family] = { ...this.#tuned[this.pair.family], ...options };
  }

  reseed() {
    this.tune({ seed: String(BigInt.asUintN(63, BigInt(this.options.seed) + 1n)) });
  }

  save() {
    return { pair: this.pair.name, baseline: this.baseline?.name, options: this.options };
  }

  /** @param {Partial<Saved>} saved */
  restore({ pair, baseline, options }) {
    this.pair = this.#world.pairs.find(({ name }) => name === pair) ?? this.pair;
    this.baseline = this.#world.baselines.find(({ name }) => name === baseline) ?? this.baseline;
    if (options) this.tune(options);
  }
}
