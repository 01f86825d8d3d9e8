/** Which methods are on show, and the options of each. scene/panels.py holds the same for Python. */

import type { DatasetInfo, Method, Options, Pair, Panel, Saved } from "../types/common.d.ts";
import shared from "../../shared.json";

export const MAX_PANELS = shared.limits.panels;
const WORDS = Object.entries(shared.option_words) as [keyof Options, string][];
const PLAIN = { prior: "standard", searches: 1 }; // the paper's search, which is all that a scene knows before version 3

export const isPlain = ({ prior, searches }: Partial<Options>) =>
  (prior ?? PLAIN.prior) === PLAIN.prior && (searches ?? PLAIN.searches) === PLAIN.searches;

const tuned = (method: Method, options: Partial<Options>): Method => ({
  ...method,
  options: { ...method.options, ...options },
});

const key = (methods: Method[]) =>
  String(methods.map(({ name, options }) => [name, WORDS.map(([of]) => options[of])]));

/** Those of a user's function's own options go by their names. */
const wordsOf = ({ options }: Method) =>
  WORDS.concat(Object.keys(options).flatMap((of: any) => (of in shared.option_words ? [] : [[of, of]])));

/** A VAE is listed twice. */
export function listed({ methods }: DatasetInfo, method: string, start?: string): Method | undefined {
  const ways = methods.filter((way) => way.method === method);
  return ways.find(({ starts }) => start && starts.includes(start)) ?? ways.at(0);
}

export class Panels {
  entries: Panel[] = [];
  /** The preset on show, unless the methods are the user's own choice. */
  pair: Pair | undefined;
  #chosen: Method[] = [];
  /** What suits one family of methods would spoil another. */
  #tuned: Record<string, Options> = {};
  #latest;
  #info;

  constructor(info: DatasetInfo) {
    this.#info = info;
    this.#latest = { pair: info.pairs[0], baseline: info.baselines.at(0) };
    this.restore({ pair: info.pairs[0].name });
  }

  /** The first panel that searches a latent space, or else the first. */
  get lead() {
    return Math.max(
      0,
      this.entries.findIndex(({ starts }) => starts.length),
    );
  }

  /** The first panel that runs several searches, or -1. */
  get racer() {
    return this.entries.findIndex(({ options }) => options.searches > 1);
  }

  tune(options: Partial<Options>, panel: number = this.lead) {
    this.#set(this.#chosen.with(panel, tuned(this.#chosen[panel], options)));
  }

  reseed() {
    const next = (seed: string) => String(BigInt.asUintN(63, BigInt(seed) + 1n));
    this.#set(this.#chosen.map((method) => tuned(method, { seed: next(method.options.seed) })));
  }

  /** The panel after the last is a new one. */
  choose(panel: number, name: string) {
    const { seed } = this.entries[this.lead].options;
    this.#set(this.#chosen.toSpliced(panel, 1, tuned(this.#named(name), { seed })));
  }

  /** A panel for a method that is not on show: the user's own, or a baseline, or any. */
  add() {
    const { methods, baselines } = this.#info;
    const names = [
      ...methods.filter(({ user_defined }) => user_defined).map(({ name }) => name),
      ...baselines,
    ];
    const fresh = [...names, ...methods.map(({ name }) => name)].find((name) =>
      this.#chosen.every((method) => method.name !== name),
    );
    this.choose(this.entries.length, fresh ?? methods[0].name);
  }

  remove() {
    this.#set(this.#chosen.slice(0, -1));
  }

  save(): Pick<Saved, "version" | "pair" | "baseline" | "options" | "methods"> {
    const { pair, entries: panels } = this;
    const plain = panels.every(({ options }) => isPlain(options));
    const saved = ({ options }: Panel) =>
      Object.fromEntries(Object.entries(options).filter(([name]) => !(plain && name in PLAIN)));
    if (!pair)
      return { version: plain ? 2 : 3, methods: panels.map((panel) => [panel.method, saved(panel)]) };
    return {
      version: plain ? 1 : 3,
      pair: pair.name,
      baseline: this.#latest.baseline,
      options: saved(panels[0]),
    };
  }

  /** What the host lacks stays as it was. */
  restore({ version = 3, methods, pair, baseline, options: given }: Partial<Saved>) {
    const [info, options] = [this.#info, given && version < 3 ? { ...PLAIN, ...given } : given];
    const known = (methods ?? []).flatMap(([name, options]) => {
      const method = listed(info, name, options.start);
      return method ? [tuned(method, options)] : [];
    });
    if (known.length) return this.#set(known);
    if (pair || baseline || this.pair) {
      const preset = info.pairs.find(({ name }) => name === pair) ?? this.#latest.pair;
      const last = info.baselines.find((name) => name === baseline) ?? this.#latest.baseline;
      const remembered = this.#tuned[this.#family(preset)];
      const [lead, ...rest] = this.#preset(preset, last, { ...remembered, ...options });
      this.#set([tuned(lead, options ?? {}), ...rest]);
    } else if (options) this.tune(options);
  }

  #named(name: string) {
    return this.#info.methods.find((method) => method.name === name) as Method;
  }

  #family({ name, methods, fixed }: Pair) {
    return fixed ? name : this.#named(methods[0]).family;
  }

  #preset({ methods, fixed }: Pair, baseline: string | undefined, options: Partial<Options>): Method[] {
    const [first, ...rest] = [...methods, ...(baseline ? [baseline] : [])].map((name) => this.#named(name));
    const lead = tuned(first, { ...options, ...fixed });
    return [lead, ...rest.map((method) => tuned(method, { seed: lead.options.seed }))];
  }

  #set(chosen: Method[]) {
    const [{ pairs, baselines }, [{ options }]] = [this.#info, chosen];
    const preset = pairs
      .flatMap((pair) => (baselines.length ? baselines : [undefined]).map((baseline) => ({ pair, baseline })))
      .find(({ pair, baseline }) => key(this.#preset(pair, baseline, options)) === key(chosen));
    [this.#chosen, this.entries, this.pair] = [chosen, toldApart(chosen), preset?.pair];
    if (preset) [this.#latest, this.#tuned[this.#family(preset.pair)]] = [preset, options];
  }
}

/** Where labels are alike, each says what differs. */
function toldApart(chosen: Method[]): Panel[] {
  const panels: Panel[] = [];
  const unused = (field: "name" | "label" | "colour", wishes: string[]) =>
    wishes.find((own) => panels.every((other) => other[field] !== own)) ?? "";
  const numbered = (name: string, joint: string): string[] =>
    chosen.map((_, at) => (at ? `${name}${joint}${at + 1}` : name));
  for (const method of chosen) {
    const alike = chosen.filter(({ label }) => label === method.label);
    const label = [method.label, ...differences(method, alike)].join(", ");
    panels.push({
      ...method,
      listed: method.name,
      name: unused("name", numbered(method.name, "-")),
      label: unused("label", numbered(label, " #")),
      colour: unused("colour", [method.colour, ...shared.colours.spare]),
      stepped: method.starts.length > 0,
    });
  }
  return panels;
}

export const missing = ({ rate }: Method) => `${Math.round(100 * rate)}% missing`;

function differences(method: Method, alike: Method[]): string[] {
  const written = (value: string | number): string | number =>
    typeof value === "number" ? Number(value.toPrecision(5)) : value;
  const twins = alike.filter(({ name }) => name === method.name);
  const differing = wordsOf(method).filter(([of]) =>
    twins.some(({ options }) => options[of] !== method.options[of]),
  );
  return [
    ...(alike.some(({ rate }) => rate !== method.rate) ? [missing(method)] : []),
    ...differing.map(([of, word]) => `${word} ${written(method.options[of] ?? "default")}`),
  ];
}
