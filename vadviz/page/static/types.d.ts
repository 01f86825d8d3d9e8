// The shapes of what Python puts in the page (contents.py), and of what the page and its worker exchange.

import type { Kind } from "../../explorer/static/types";

export interface Stored {
  dtype: "uint8" | "float16" | "float32" | "float64";
  base64: string;
}

export interface StoredLayer {
  weight: Stored; // [inputs, outputs]
  bias: Stored;
}

export interface Settings {
  learning_rate: number;
  max_steps: number;
  tolerance: number;
  noise: number; // standard deviation of the likelihood
  kl_weight: number;
  log_variance: number | null; // of the posterior; null learns it
}

export interface ShapeModel<Array = Float64Array> {
  mean: Array;
  covariance: Array; // with its ridge
  spread: number;
  swapped: number[] | null;
  min_points: number;
}

export interface Models {
  bounded: boolean;
  vad: { decoder: StoredLayer[]; settings: Settings };
  vae: { decoder: StoredLayer[]; encoder: StoredLayer[] };
  shape: ShapeModel<Stored> | null; // for items that have a pose
}

export interface Samples {
  items: Stored;
  scale: number; // the stored value that stands for 1
  names: string[];
  labels: number[];
  classes: [label: number, name: string][];
  windows: number[][];
  units: (number | null)[]; // the length that counts as 1 in each item's errors
  note: string;
}

export interface Masks {
  opening: Stored;
  kinds: [name: string, label: string][];
  parts: Record<string, number[]>;
  spared: number; // sites that a scattered mask leaves
  unit: string;
}

export interface Contents {
  kind: Kind;
  models: Models;
  methods: { label: string; colour: string; trained: string }[]; // the VAD, then the VAE
  samples: Samples;
  masks: Masks;
  speeds: Record<string, number | null>;
}

export interface Answer {
  decoded: Float32Array; // in the item's own units
  milliseconds: number; // of computing, up to this answer
}

export interface Step extends Answer {
  latent: Float64Array;
  loss: number;
  ending: "" | "converged" | "at the step limit";
}

export interface Job {
  number: number;
  shown: Float32Array; // NaN where hidden
  seed: number;
}

export interface Report {
  number: number;
  vae?: Answer;
  steps: Step[];
  failure?: string;
}
