// What Python puts in a page (page/contents.py), once its arrays are revived.

import type {
  DatasetInfo,
  Figure,
  Hello,
  LatentMap,
  Layer,
  Objective,
  Options,
  PlaygroundInfo,
  Saved,
  Setup,
  Values,
} from "./common.d.ts";
import type { Overview } from "./inside.d.ts";

export interface Samples {
  items: Values; // one after another
  names: string[];
  windows: number[][];
}

/** A mixture of Gaussians, as in methods/prior.py. */
export interface Prior {
  weights: number[];
  means: Float32Array; // one after another
  levels: Uint8Array; // the lower triangles of the Cholesky factors, by rows, with 128 for zero
  step: number; // between two levels
}

export interface Weights {
  decoder?: Layer[];
  decoder_of?: string; // the method whose decoder it shares
  encoder?: Layer[];
  objective: Objective;
  prior?: Prior | null;
  gaps?: { observed: Uint8Array[]; whole: number } | null;
  mean?: Float32Array; // of a baseline
  precision?: Values; // the Gaussian's lower triangle, by rows
}

export interface ShapeModel {
  mean: Float64Array;
  covariance: Float64Array; // with its ridge
  spread: number;
  swapped: number[] | null;
  eyes: number[] | null;
}

/** A step of the tour, as page/tour.py writes it. */
export interface Lesson {
  number: number;
  scene: Saved;
  reach: Record<string, string | number>; // its action is done when the scene has these values,
  changes: string[]; // or else when one of these keys has changed, or else when the view says so
  keep: string[]; // methods that must stay on screen
  sees: string[]; // the facts that come from the view
  methods: string[]; // that its facts name
  formats: Record<string, string>; // of all its facts, as Python spells them
  explain: string;
  requires: { less: (string | number)[]; say: string }[];
  cases: { less: (string | number)[]; say: string; right: string }[];
}

export interface Tour {
  opening: Hello["parts"]["tour"];
  lessons: Lesson[];
  problems: { astray: string; noGap: string };
}

export interface Contents {
  info: DatasetInfo;
  scene?: Saved; // to open on, in place of the default
  tour?: Tour;
  parts: Record<string, number[]>;
  samples: Samples;
  bounded: boolean;
  models: Record<string, Weights>;
  shape: ShapeModel | null; // for items that have a pose
  maps: Record<string, LatentMap>;
  paper: Record<string, Figure[]>;
  code: Record<string, Overview["code"]>; // by likelihood
  playground: {
    info: PlaygroundInfo;
    state: Setup;
    samples: Samples;
    options: Options;
    encoder: { layers: Layer[]; colour: string };
  };
}

export interface Posterior {
  mean: Float64Array;
  logStd: Float64Array;
}

/** A step of a search, as `Step` in methods/base.py. */
export interface Moment {
  latent: Float64Array;
  std: Float64Array;
  draw: Float64Array;
  reconstruction: number;
  kl: number;
  loss: number;
  gradient: Float64Array;
  ending: "" | "converged" | "limit";
}
