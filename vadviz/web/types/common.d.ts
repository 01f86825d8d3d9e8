// What a host sends (host/replies.py, or web/host/), and what a kind's drawing module offers.

import type { Script } from "./tour.d.ts";

export type Values = Float32Array | Float64Array | Uint8Array;
export type Point = [x: number, y: number]; // on a square picture, from 0 to 1
export type Latent = [first: number, second: number];
export type View = "filled" | "decoded" | "error" | "uncertainty";

export interface Asking {
  content?: ArrayBuffer; // the bytes of files
  patience?: number; // ms before it is first sent again
  wanted?: () => boolean; // whether slow work is still worth asking after
}
export type Ask = (type: string, values?: object, asking?: Asking) => Promise<any>;

export interface Host {
  state: "live" | "silent" | "gone" | "replay";
  onChange: () => void;
  ask(part: string, type: string, values?: object, asking?: Asking): Promise<any>;
}

export interface Hello {
  parts: {
    explorer?: { datasets: [string, string][]; can: string[]; linked: boolean };
    tour?: Script;
    playground?: object;
    lab?: object; // the settings that it opens on
  };
  watched: boolean; // whether a program or a saved notebook may read what the user does
}

export interface Kind {
  name: string;
  shape: number[];
  tools: string[]; // that change the mask
  edit: string; // the tool that changes the item
  unit: string;
  files: boolean; // whether its files are landmarks
  lines?: number[][];
}

export interface ItemsInfo {
  kind: Kind;
  masks: string[];
  parts: string[];
  gallery: { count: number; labels: number[]; classes: string[]; note: string; home: string; own: boolean };
}

/** One of those in a panel's list. */
export interface Method {
  name: string;
  method: string; // in the bundle
  label: string;
  colour: string;
  family: string; // pairs that are led by one family share their options
  rate: number; // missing in training
  summary: string; // what it is, in a few words
  encodes: boolean; // whether an encoder reads the item, with something in its gap
  knows_gaps: boolean | null; // whether any of its training items had one, if that is known
  trained: string;
  cost: string;
  calibrated: boolean; // whether its spread allows for its real errors
  user_defined: boolean; // whether it is a user's function, which may be slow
  has_draws: boolean; // and a spread
  knows_damage: boolean; // or else it takes a damaged item for a clean one
  options: Options; // null for those that it has no use for
  starts: string[]; // of its search of a latent space
  priors: string[]; // under which it can run several searches
}

/** A method on show, with a name, label and colour that no other panel has. */
export interface Panel extends Method {
  listed: string; // its name in the list
  stepped: boolean; // whether it searches a latent space
}

export interface Options {
  seed: string; // in digits, since a large one is no JavaScript number
  learning_rate: number;
  max_steps: number;
  start: string;
  kl_weight: number;
  sampling_noise: number;
  tolerance: number;
  prior: string;
  searches: number;
}

export interface Pair {
  name: string;
  methods: string[]; // the first optimises
  fixed?: Partial<Options> | null; // the options that make the first what it is
}

export interface DatasetInfo extends ItemsInfo {
  dataset: string;
  checksums: Record<string, string>;
  background: number[]; // of the samples, for each channel
  mask: Saved["mask"]; // the opening one
  view: View; // likewise
  papers: string[];
  methods: Method[];
  pairs: Pair[];
  baselines: string[];
}

export interface Objective {
  noise: number; // standard deviation of the likelihood
  kl_weight: number;
  log_variance: number | null; // of the posterior; null learns it
}

export interface Layer {
  weight: Float32Array; // [inputs, outputs]
  bias: Float32Array;
}

export interface PlaygroundInfo extends ItemsInfo {
  reach: number; // each axis of the playground runs from minus this to this
  colour: string;
  trained: string;
  objective: Objective;
  layers: Layer[];
  classes: { name: string; latent: Latent }[];
}

export interface Setup {
  index: number;
  mask: string[] | string;
  start: Latent | "zero" | "prior";
  seed: number;
  destination: number;
}

export interface Damage {
  blur: number;
  shrink: number;
  noise: number;
  operator?: true; // the user's own, which only a kernel holds
}

/** A scene in the format of docs/sharing.md. */
export interface Saved {
  format: string;
  version: number;
  dataset: string;
  index: number | null;
  item: { dtype: string; values: unknown[] } | null;
  dragged: number[][] | null;
  mask: string[] | string;
  damage?: Damage | null;
  pair?: string;
  baseline?: string;
  options?: Partial<Options>;
  methods?: [method: string, options: Partial<Options>][]; // in the place of those three
  view?: View;
  warm_start: number[] | null;
  step?: number | null;
  checksums: Record<string, string>;
}

export interface Resolved {
  saved: Saved;
  window: number[];
  playing: boolean;
  edition?: number; // rises when the bundle is replaced
  presenter?: boolean;
  notice?: string;
}

export interface Entry {
  item: Values; // NaN in its own gaps
  name: string;
  window: number[]; // left, top and side of the square on show, for items that have a place
  index?: number; // in the host's gallery
  upload?: Upload;
  place?: number; // in its upload
  photo?: ImageBitmap;
}

/** Items that joined the gallery together. A drawing is one of its own. */
export interface Upload {
  id: string;
  note: string; // empty for an item that came with a scene
  entries: Entry[];
}

export interface Step {
  index: number;
  pictured?: number; // the step that `decoded` is of: a long run keeps only some pictures
  raced?: number; // and the same for `searches`
  decoded: Values; // bytes are levels from 0 to 255
  hidden: number | null; // mean squared errors
  observed: number | null;
  field: Record<string, number | null>; // the gap's error, as a share of each size named
  milliseconds: number; // of computing, up to this answer
  latent: Float32Array; // empty for a method that has none
  loss: number | null;
  searches?: { latents: Float32Array; decoded: Values; weights: Float32Array }; // of each, if there are several
}

export interface Track {
  steps: Step[]; // one, for a method that answers at once
  ending: "" | "converged" | "limit" | "stopped";
  message: string; // why it stopped
}

export interface Batch {
  tracks: Track[]; // one for each panel
  message: string;
  damaged?: Values; // the item with its damage, in a run's first batch
}

export interface Spread {
  centre: Values; // the final answer
  std: Values;
  reach: number; // the standard deviations that hold 90% of a Gaussian
  held: number | null;
  spot: number | null; // the least certain
  posterior?: Spread; // the same for the method's own spread
}

export interface Scatter {
  points: Float32Array; // x, y, x, y, ...
  labels: number[];
  classes: string[];
}

export interface LatentMap extends Scatter {
  plane: Float32Array; // [latent, 2]
}

export interface Figure {
  data: any[]; // plotly's
  layout: any;
  caption?: string;
  fixedLegend?: boolean; // whose entries are no switches
}

export interface Legend {
  text: string;
  scale?: { colours: number[][]; low: string; high: string };
}

export interface Subject {
  kind: Kind;
  item: Values;
  observed: Values;
  window: number[];
  photo?: ImageBitmap;
}

export interface Guess {
  decoded: Values;
  colour: string;
}

export interface Drawing {
  /** Where each value of the mask lies on the picture. */
  sites(subject: Subject): Point[];
  /** The distance that a brush of size 1 spans, and that an arrow key moves. */
  cell(kind: Kind): number;
  /** What a picture that is not square leaves empty, at its left and at its top. */
  margins?(kind: Kind): Point;
  /** A window on the gap, for items that have a place. */
  closeUp?(subject: Subject): number[];
  item(canvas: HTMLCanvasElement, subject: Omit<Subject, "observed">): void;
  input(canvas: HTMLCanvasElement, subject: Subject, guess?: Guess): void;
  answer(canvas: HTMLCanvasElement, subject: Subject, decoded: Values, view: View, colour: string): void;
  /** The answer at the step on show, and the spread of the final one. */
  spread(canvas: HTMLCanvasElement, subject: Subject, decoded: Values, spread: Spread, colour: string): void;
  /** One plausible fill, whole. */
  alternative(canvas: HTMLCanvasElement, subject: Subject, fill: Values, colour: string): void;
  /** What the colours of a view mean. */
  legend(view: View): Legend;
}

export interface TrainingPictures {
  kind: Kind;
  examples: Omit<Subject, "kind">[];
  rows: { label: string; trained: string; colour: string; decoded: Values[] }[];
}

export interface Model {
  widget_manager?: { kernel?: any }; // JupyterLab's connection, where there is one
  get(name: string): any;
  on(event: string, listener: (...details: any[]) => void): void;
  off(event: string, listener: (...details: any[]) => void): void;
  send(content: object, callbacks?: undefined, buffers?: ArrayBufferLike[]): void;
}

export interface Plotly {
  react(element: HTMLElement, data: object[], layout: object, config: object): Promise<any>;
  purge(element: HTMLElement): void;
}

declare global {
  var vadvizCharts: Promise<Plotly> | undefined;
}
