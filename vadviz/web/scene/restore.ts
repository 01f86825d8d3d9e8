/** The scenes that a page can show. It reads a saved one as scene/saved.py does. */

import type { DatasetInfo, Entry, Method, Options, Resolved, Saved, Values } from "../types/common.d.ts";
import type { Contents, Samples } from "../types/contents.d.ts";
import shared from "../../shared.json";
import { windowOf } from "../kinds/pose.ts";
import { fromLevels } from "../kit/arrays.ts";
import { checkChoice, checkCount, checkKeys, checkNumbers, refuse } from "../kit/checks.ts";
import { MAX_STEPS, readDamage, readDrags, readItem, readMask, readOptions } from "./fields.ts";
import { MAX_PANELS, Panels, isPlain, listed } from "./panels.ts";
import { FORMAT, VERSION, fromItem, withDamage } from "./saved.ts";

const QUESTION = ["index", "item", "dragged", "mask", "damage", "pair", "options", "methods"]; // of the lead's run
const ABOUT = ["format", "version", "dataset", "checksums"];
const KEYS = [...ABOUT, ...QUESTION, "baseline", "view", "warm_start", "step"];
const VIEWS = ["filled", "decoded", "error"];
const MAX_LATENT = shared.limits.latent;

const quoted = (name: unknown) => `“${String(name).slice(0, 40)}”`;

export function sample({ items, names, windows }: Samples, wanted: unknown): Entry {
  const index = checkCount("index", wanted, 0, names.length - 1);
  const size = items.length / names.length;
  const item = fromLevels(items.slice(index * size, (index + 1) * size));
  return { index, item, name: names[index], window: windows[index] };
}

export class Scenes {
  contents;
  opening: Saved;

  constructor(contents: Contents) {
    const { info } = (this.contents = contents);
    this.opening = {
      format: FORMAT,
      dataset: info.dataset,
      index: 0,
      item: null,
      dragged: null,
      mask: info.mask,
      ...new Panels(info).save(),
      view: info.view,
      warm_start: null,
      checksums: info.checksums,
    };
  }

  entry({ index, item }: Pick<Saved, "index" | "item">): Entry {
    return item ? this.own(fromItem(item), "This item") : sample(this.contents.samples, index);
  }

  own(item: Values, name: string): Entry {
    const { shape } = this.contents;
    return { item, name, window: shape ? windowOf(item, shape) : [] };
  }

  panels(saved: Saved) {
    return this.#panels(saved).entries;
  }

  /** What `given` makes of `base`. What the page cannot show stays as it was. */
  draft(given: any, base: Saved): Resolved {
    const { info } = this.contents;
    checkFormat(given, info);
    const panels = this.#panels(base);
    const absent = given.methods == null ? this.#preset(given, panels) : this.#methods(given.methods, panels);
    const options = [given.options, ...(given.methods ?? []).map((choice: any) => choice?.[1])];
    if (!options.every((own) => isPlain(own ?? {}))) absent.push("a learned prior or several searches");
    // A latent that was meant for another method would spoil this one.
    const meant = absent.some((what) => !what.startsWith("the baseline")) ? {} : given;
    const kept = Object.entries(base).filter(
      ([key]) => !["pair", "baseline", "options", "methods", "damage"].includes(key),
    );
    // A whole scene that names no damage has none.
    const damage =
      "damage" in given || "version" in given ? readDamage(given.damage, info.kind) : base.damage;
    const saved = { ...Object.fromEntries(kept), ...panels.save(), ...withDamage(damage) } as Saved;
    if (VIEWS.includes(given.view)) saved.view = given.view;
    else if (given.view != null) absent.push(`the view ${quoted(given.view)}`);

    if (given.item != null)
      Object.assign(saved, { index: null, item: readItem(given.item, info.kind), dragged: null });
    else if (given.index != null) Object.assign(saved, { index: given.index, item: null, dragged: null });
    const { item, window } = this.entry(saved);
    if ("mask" in given) saved.mask = readMask(given.mask, item, this.contents);
    if ("dragged" in given) saved.dragged = readDrags(given.dragged, item, info.kind);
    if (["warm_start", ...QUESTION].some((key) => key in given))
      saved.warm_start = meant.warm_start == null ? null : this.#latent(meant.warm_start, panels);
    saved.step = given.step == null ? null : checkCount("step", given.step, 0, MAX_STEPS);

    const lacks = absent.join(" or ");
    const notices = [
      lacks && `This page does not have ${lacks}, and shows the rest.`,
      differences(given, info),
    ];
    return { saved, window, playing: saved.step === null, notice: notices.join(" ").trim() };
  }

  #panels(saved: Saved) {
    const panels = new Panels(this.contents.info);
    panels.restore(saved);
    return panels;
  }

  /** Applies the choice to `panels`, and returns what the page lacks of it. */
  #preset(given: any, panels: Panels): string[] {
    const { pairs, baselines } = this.contents.info;
    const offered = Object.entries({ pair: pairs.map(({ name }) => name), baseline: baselines });
    const absent = offered.filter(([key, names]) => given[key] != null && !names.includes(given[key]));
    panels.restore({ pair: given.pair, baseline: given.baseline });
    const lead = panels.entries[panels.lead];
    const suits = !absent.some(([key]) => key === "pair");
    if (suits)
      panels.restore({
        options: this.#options(given.options, { ...lead, name: lead.listed }, lead.options),
      });
    return absent.map(([key]) => `the ${key} ${quoted(given[key])}`);
  }

  /** Applies the choice to `panels`, and returns what the page lacks of it. */
  #methods(given: unknown, panels: Panels): string[] {
    if (!Array.isArray(given)) return refuse("methods", given, "a list of names, each with any options");
    checkCount("The number of methods", given.length, 1, MAX_PANELS);
    const { seed } = panels.entries[panels.lead].options;
    const choices = given.map((choice) => {
      const [name, options] = Array.isArray(choice) ? choice : [choice];
      return { name, options, method: listed(this.contents.info, name, options?.start) };
    });
    panels.restore({
      methods: choices.flatMap(({ name, options, method }) =>
        method ? [[name, this.#options(options, method, { seed })]] : [],
      ),
    });
    return choices.flatMap(({ name, method }) => (method ? [] : `the method ${quoted(name)}`));
  }

  /** Only a search has use for more than a seed. */
  #options(given: unknown, { name, starts }: Method, base: Partial<Options>): Options {
    const { methods } = this.contents.info;
    const usual = methods.find((method) => method.name === name) as Method;
    const options = { ...base, ...checkKeys("options", given ?? {}, Object.keys(usual.options)) };
    if (starts.length) return readOptions(options, usual);
    const searching = methods.find((method) => method.starts.length) as Method;
    return { ...usual.options, seed: readOptions({ seed: options.seed }, searching).seed };
  }

  #latent(given: unknown, { entries: panels, lead }: Panels): number[] {
    if (!panels[lead].stepped) refuse("warm_start", given, "left out, since no method on show searches");
    const [{ models }, { method }] = [this.contents, panels[lead]];
    const [{ weight, bias }] = models[models[method].decoder_of ?? method].decoder ?? [];
    return checkNumbers("warm_start", given, weight.length / bias.length, MAX_LATENT);
  }
}

function checkFormat(given: any, { dataset, checksums }: DatasetInfo) {
  if (given?.constructor !== Object) refuse("A scene", given, "an object");
  checkChoice("The scene's format", given.format ?? FORMAT, [FORMAT]);
  const version = checkCount("The scene's version", given.version ?? VERSION, 1, Infinity);
  if (version > VERSION)
    throw new Error(
      `The scene has version ${version}, and this page reads ${VERSION}. Export the page again.`,
    );
  checkKeys("a scene", given, KEYS);
  // One bundle can go by two names: `own` in a notebook, and its data's here.
  if ((given.dataset ?? dataset) !== dataset && given.checksums?.bundle !== checksums.bundle)
    throw new Error(
      `The scene is of another data set, ${quoted(given.dataset)}. Open it on that one's page.`,
    );
}

function differences({ checksums, item, index }: any, { checksums: own }: DatasetInfo): string {
  const differs = (name: string) => (checksums?.[name] ?? own[name]) !== own[name];
  if (differs("bundle"))
    return "This scene was saved with other weights than this page's, so its numbers differ here.";
  if (differs("gallery") && !item && index != null)
    return `This scene was saved with another gallery, so item ${index} is a different one here.`;
  return "";
}
