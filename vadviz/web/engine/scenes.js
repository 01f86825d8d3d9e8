/** The scenes that a page can show. It reads a saved one as explorer/snapshot.py does. */

/** @import { Entry, Pair, Resolved, Saved, Values, World } from "../types" */
/** @import { Contents, Samples } from "./types" */
import { fromLevels } from "../kit/arrays.js";
import { FORMAT, fromItem } from "../state/saved.js";
import { checkChoice, checkCount, checkKeys, checkNumbers, refuse } from "./checks.js";
import { MAX_STEPS, readDrags, readItem, readMask, readOptions } from "./fields.js";
import { windowOf } from "./pose.js";

const QUESTION = ["index", "item", "dragged", "mask", "pair", "options"]; // what the first run depends on
const ABOUT = ["format", "version", "dataset", "checksums"];
const KEYS = [...ABOUT, ...QUESTION, "baseline", "view", "warm_start", "step"];
const VIEWS = ["filled", "decoded", "error"];
const MAX_LATENT = 1e6;

/** @param {unknown} name */
const quoted = (name) => `“${String(name).slice(0, 40)}”`;

/** @type {(samples: Samples, index: unknown) => Entry} */
export function sample({ items, names, windows }, wanted) {
  const index = checkCount("index", wanted, 0, names.length - 1);
  const size = items.length / names.length;
  const item = fromLevels(items.slice(index * size, (index + 1) * size));
  return { index, item, name: names[index], window: windows[index] };
}

export class Scenes {
  /** @param {Contents} contents */
  constructor(contents) {
    const { world, mask } = (this.contents = contents);
    /** @type {Saved} */
    this.opening = {
      ...FORMAT,
      dataset: world.dataset,
      index: 0,
      item: null,
      dragged: null,
      mask,
      pair: world.pairs[0].name,
      baseline: world.baselines.at(0)?.name,
      view: "filled",
      options: world.pairs[0].options,
      warm_start: null,
      checksums: world.checksums,
    };
  }

  /** @type {(saved: Pick<Saved, "index" | "item">) => Entry} */
  entry({ index, item }) {
    return item ? this.own(fromItem(item), "This item") : sample(this.contents.samples, index);
  }

  /** @type {(item: Values, name: string) => Entry} */
  own(item, name) {
    const { shape } = this.contents;
    return { item, name, window: shape ? windowOf(item, shape) : [] };
  }

  /** @param {Saved} saved */
  panels({ pair, baseline }) {
    const { baselines } = this.contents.world;
    return [...this.#pair(pair).panels, ...baselines.filter(({ name }) => name === baseline)];
  }

  /**
   * What `given` makes of `base`. What the page cannot show stays as it was.
   * @type {(given: any, base: Saved) => Resolved}
   */
  draft(given, base) {
    const { world } = this.contents;
    checkFormat(given, world);
    const saved = { ...base };
    const absent = this.#choose(given, saved);
    const pair = this.#pair(saved.pair);
    // Options and a latent that were meant for another method would spoil this one.
    const meant = absent.includes("pair") ? {} : given;
    const tuned = pair.family === this.#pair(base.pair).family ? base.options : pair.options;
    const options = checkKeys("options", meant.options ?? {}, Object.keys(pair.options));
    saved.options = readOptions({ ...tuned, ...options }, pair);

    if (given.item != null)
      Object.assign(saved, { index: null, item: readItem(given.item, world.kind), dragged: null });
    else if (given.index != null) Object.assign(saved, { index: given.index, item: null, dragged: null });
    const { item, window } = this.entry(saved);
    if ("mask" in given) saved.mask = readMask(given.mask, item, this.contents);
    if ("dragged" in given) saved.dragged = readDrags(given.dragged, item, world.kind);
    if (["warm_start", ...QUESTION].some((key) => key in given))
      saved.warm_start = meant.warm_start == null ? null : this.#latent(meant.warm_start, pair);
    saved.step = given.step == null ? null : checkCount("step", given.step, 0, MAX_STEPS);

    const lacks = absent.map((key) => `the ${key} ${quoted(given[key])}`).join(" or ");
    const notices = [
      lacks && `This page does not have ${lacks}, and shows the rest.`,
      differences(given, world),
    ];
    return { saved, window, playing: saved.step === null, notice: notices.join(" ").trim() };
  }

  /** @param {string} name */
  #pair(name) {
    return /** @type {Pair} */ (this.contents.world.pairs.find((pair) => pair.name === name));
  }

  /**
   * Copies the methods and the view that `given` names into `saved`.
   * @type {(given: any, saved: Record<string, unknown>) => string[]} The keys of those that the page lacks.
   */
  #choose(given, saved) {
    const { pairs, baselines } = this.contents.world;
    const [pair, baseline] = [pairs, baselines].map((all) => all.map(({ name }) => name));
    const absent = [];
    for (const [key, offered] of Object.entries({ pair, baseline, view: VIEWS })) {
      if (offered.includes(given[key])) saved[key] = given[key];
      else if (given[key] != null) absent.push(key);
    }
    return absent;
  }

  /** @type {(given: unknown, pair: Pair) => number[]} */
  #latent(given, { panels: [{ method }] }) {
    const [{ weight, bias }] = this.contents.models[method].decoder ?? [];
    return checkNumbers("warm_start", given, weight.length / bias.length, MAX_LATENT);
  }
}

/** @type {(given: any, world: World) => void} */
function checkFormat(given, { dataset, checksums }) {
  if (given?.constructor !== Object) refuse("A scene", given, "an object");
  checkChoice("The scene's format", given.format ?? FORMAT.format, [FORMAT.format]);
  const version = checkCount("The scene's version", given.version ?? FORMAT.version, 1, Infinity);
  if (version > FORMAT.version)
    throw new Error(
      `The scene has version ${version}, and this page reads ${FORMAT.version}. Export the page again.`,
    );
  checkKeys("a scene", given, KEYS);
  // One bundle can go by two names: `own` in a notebook, and its data's here.
  if ((given.dataset ?? dataset) !== dataset && given.checksums?.bundle !== checksums.bundle)
    throw new Error(
      `The scene is of another data set, ${quoted(given.dataset)}. Open it on that one's page.`,
    );
}

/** @type {(given: any, world: World) => string} */
function differences({ checksums, item, index }, { checksums: own }) {
  const differs = (/** @type {string} */ name) => (checksums?.[name] ?? own[name]) !== own[name];
  if (differs("bundle"))
    return "This scene was saved with other weights than this page's, so its numbers differ here.";
  if (differs("gallery") && !item && index != null)
    return `This scene was saved with another gallery, so item ${index} is a different one here.`;
  return "";
}
