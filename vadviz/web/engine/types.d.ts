// What Python puts in a page (page/contents.py), once its arrays are revived.

import type { Overview } from "../inside";
import type {
  Figure,
  Ground,
  LatentMap,
  Layer,
  Objective,
  Options,
  Saved,
  Setup,
  Values,
  World,
} from "../types";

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

export interface Contents {
  world: World;
  mask: Saved["mask"]; // the opening one
  scene?: Saved; // to open on, in place of the default
  parts: Record<string, number[]>;
  samples: Samples;
  bounded: boolean;
  models: Record<string, Weights>;
  shape: ShapeModel | null; // for items that have a pose
  maps: Record<string, LatentMap>;
  paper: Record<string, Figure[]>;
  code: Overview["code"];
  playground: {
    world: Ground;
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
