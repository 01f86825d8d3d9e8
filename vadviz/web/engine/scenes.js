/** The scenes that a page can show. It reads a saved one as explorer/snapshot.py does. */

/** @import { Entry, Kind, Options, Pair, Resolved, Saved, Values } from "../types" */
/** @import { Contents, Samples } from "./types" */
import { fromLevels, known, range } from "../kit/arrays.js";
import { Random } from "../kit/random.js";
import { FORMAT, fromItem, fromRows, toItem, toRows } from "../state/saved.js";
import { checkChoice, checkCount, checkNumber, checkNumbers, refuse } from "./checks.js";
import { randomMasks } from "./masks.js";
import { MIN_POINTS, windowOf } from "./pose.js";

const QUESTION = ["index", "item", "dragged", "mask", "pair", "options"];
const KEYS = [
  "format",
  "version",
  "dataset",
  ...QUESTION,
  "baseline",
  "view",
  "warm_start",
  "step",
  "checksums",
];
const RANGES = {
  learning_rate: [1e-6, 100],
  kl_weight: [0, 1000],
  sampling_noise: [0, 10],
  tolerance: [0, 1],
};
const MAX_STEPS = 10_000;

/** @type {(samples: Samples, index: unknown) => Entry} */
export function sample({ items, names, windows }, wanted) {
  const [index, size] = [checkCount("index", wanted, 0, names.length - 1), items.length / names.length];
  return {
    index,
    item: fromLevels(items.slice(index * size, (index + 1) * size)),
    name: names[index],
    window: windows[index],
  };
}

/** @type {(rows: any, kind: Kind) => Saved["mask"]} */
export function checkRows(rows, kind) {
  const [count, width] = kind.files ? [1, kind.shape[0]] : kind.shape;
  const pattern = new RegExp(`^([.#]{${width}},){${count}}$`);
  if (!pattern.test(`${rows},`))
    refuse("mask", rows, `${count} row(s) of ${width} marks, "." for observed and "#" for hidden`);
  return toRows(fromRows(rows), kind);
}

export class Scenes {
  /** @param {Contents} contents */
  constructor(contents) {
    const { world, mask } = (this.contents = contents);
    const [{ name: pair, options }, { dataset, checksums }] = [world.pairs[0], world];
    const question = {
      index: 0,
      item: null,
      dragged: null,
      mask,
      pair,
      baseline: world.baselines.at(0)?.name,
      options,
    };
    /** @type {Saved} */
    this.opening = { ...FORMAT, dataset, ...question, view: "filled", warm_start: null, checksums };
  }

  /** @type {(saved: Pick<Saved, "index" | "item">) => Entry} */
  entry({ index, item }) {
    if (!item) return sample(this.contents.samples, index);
    return this.own(fromItem(item), "This item");
  }

  /** @type {(item: Values, name: string) => Entry} */
  own = (item, name) => ({
    item,
    name,
    window: this.contents.shape ? windowOf(item, this.contents.shape) : [],
  });

  /** @param {Saved} saved */
  panels({ pair, baseline }) {
    return [
      ...this.#pair(pair).panels,
      ...this.contents.world.baselines.filter(({ name }) => name === baseline),
    ];
  }

  /** What `given` makes of `base`. What the page cannot show stays as it was. @type {(given: any, base: Saved) => Resolved} */
  draft(given, base) {
    const { world } = this.contents;
    this.#checkFormat(given);
    const absent = /** @type {string[]} */ ([]);
    /** @type {(key: "pair" | "baseline" | "view", offered: string[]) => any} */
    const offer = (key, offered) => {
      if (offered.includes(given[key])) return given[key];
      if (given[key] != null) absent.push(`the ${key} “${String(given[key]).slice(0, 40)}”`);
      return base[key];
    };
    const names = (/** @type {{name: string}[]} */ all) => all.map(({ name }) => name);
    const saved = {
      ...base,
      pair: offer("pair", names(world.pairs)),
      baseline: offer("baseline", names(world.baselines)),
    };
    saved.view = offer("view", ["filled", "decoded", "error"]);
    const [pair, lost] = [this.#pair(saved.pair), saved.pair !== (given.pair ?? saved.pair)];
    const tuned = pair.family === this.#pair(base.pair).family ? base.options : pair.options;
    saved.options = checkOptions({ ...tuned, ...(lost ? {} : given.options) }, pair);

    if (given.item != null)
      Object.assign(saved, { index: null, item: this.#item(given.item), dragged: null });
    else if (given.index != null) Object.assign(saved, { index: given.index, item: null, dragged: null });
    const { item, window } = this.entry(saved);
    if ("mask" in given) saved.mask = this.#mask(given.mask, item);
    if ("dragged" in given) saved.dragged = given.dragged && this.#drags(given.dragged);
    if ("warm_start" in given || QUESTION.some((key) => key in given)) {
      const { decoder: [{ weight, bias }] = [] } = this.contents.models[pair.panels[0].method];
      const warm = lost ? null : (given.warm_start ?? null);
      saved.warm_start = warm && checkNumbers("warm_start", warm, weight.length / bias.length, 1e6);
    }
    saved.step = given.step == null ? null : checkCount("step", given.step, 0, MAX_STEPS);
    const missing = absent.length
      ? `This page does not have ${absent.join(" or ")}, so it shows another.`
      : "";
    return { saved, window, playing: saved.step === null, notice: missing || this.#differences(given) };
  }

  /** @param {string} name */
  #pair(name) {
    return /** @type {Pair} */ (this.contents.world.pairs.find((pair) => pair.name === name));
  }

  /** @param {any} given */
  #checkFormat(given) {
    const { dataset, checksums } = this.contents.world;
    if (given?.constructor !== Object) refuse("A scene", given, "an object");
    checkChoice("The scene's format", given.format ?? FORMAT.format, [FORMAT.format]);
    if ((given.version ?? FORMAT.version) !== FORMAT.version)
      throw new Error(
        `The scene has version ${given.version}, and this page reads ${FORMAT.version}. Export the page again.`,
      );
    for (const key of Object.keys(given)) checkChoice("A scene's key", key, KEYS);
    if ((given.dataset ?? dataset) !== dataset && given.checksums?.bundle !== checksums.bundle)
      throw new Error(
        `The scene is of another data set, “${String(given.dataset).slice(0, 40)}”. Open it on that one's page.`,
      );
  }

  /** @param {any} given */
  #differences({ checksums, item, index }) {
    const own = this.contents.world.checksums;
    if ((checksums?.bundle ?? own.bundle) !== own.bundle)
      return "This scene was saved with other weights than this page's, so its numbers differ here.";
    const other = (checksums?.gallery ?? own.gallery) !== own.gallery && !item;
    return other
      ? `This scene was saved with another gallery, so item ${index} is a different one here.`
      : "";
  }

  /** @param {any} given */
  #item(given) {
    const { shape, files } = this.contents.world.kind;
    const stored = Array.isArray(given) ? { dtype: "float64", values: given } : given;
    const item = Array.isArray(stored.values) ? fromItem(stored) : new Float32Array();
    const [low, high] = files ? [-1e9, 1e9] : [0, 1];
    if (
      item.length !== shape.reduce((size, side) => size * side) ||
      item.some((value) => value < low || value > high)
    )
      refuse("item", given, `${shape.join(" by ")} numbers from ${low} to ${high}`);
    return toItem(item, shape);
  }

  /** @type {(given: any, item: Values) => Saved["mask"]} */
  #mask(given, item) {
    const { parts, world } = this.contents;
    const recipe = typeof given === "string" && /[^.#]/.test(given) ? { kind: given } : given;
    if (recipe?.constructor !== Object) return checkRows(given, world.kind);
    const name = checkChoice("mask", recipe.kind, ["none", ...world.masks, ...world.parts]);
    const all = fromRows(this.contents.mask).fill(1);
    const [[height, width], present] = [world.kind.shape, known(item, all)];
    const sites = {
      height,
      width,
      known: range(all.length).filter((site) => present[site]),
      spared: world.kind.files ? MIN_POINTS : 0,
    };
    const [rate, seed] = [
      checkNumber("rate", recipe.rate ?? 0.5, 0, 1),
      checkCount("seed", recipe.seed ?? 0, 0, 2 ** 53),
    ];
    const hidden = name === "none" ? [] : (parts[name] ?? randomMasks[name](sites, rate, new Random(seed)));
    for (const site of hidden) all[site] = 0;
    return toRows(all, world.kind);
  }

  /** @param {any} drags */
  #drags(drags) {
    const { files, shape } = this.contents.world.kind;
    if (!files || !Array.isArray(drags))
      return refuse("dragged", drags, files ? "a list of [point, x, y]" : "null");
    for (const drag of drags)
      checkCount("A dragged point", checkNumbers("a drag", drag, 3, 1e9)[0], 0, shape[0] - 1);
    return drags;
  }
}

/** Null is the method's own value. @type {(given: any, pair: Pair) => Options} */
function checkOptions(given, { options: defaults, starts }) {
  for (const name of Object.keys(given)) checkChoice("An option", name, Object.keys(defaults));
  const options = {
    ...defaults,
    ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)),
  };
  for (const [name, [low, high]] of Object.entries(RANGES))
    checkNumber(name, options[/** @type {keyof RANGES} */ (name)], low, high);
  checkCount("max_steps", options.max_steps, 1, MAX_STEPS);
  checkChoice("start", options.start, starts);
  if (!/^\d{1,19}$/.test(options.seed)) refuse("seed", options.seed, "a whole number from 0");
  return { ...options, seed: String(options.seed) };
}
