// What a host sends to the Inside view (host/inside.py, or web/host/inside.ts).

import type { Values } from "./common.d.ts";

/** A posterior, one draw from it, and the bound's terms for that draw. */
export interface Pass {
  latent: Values;
  std: Values;
  draw: Values;
  decoded: Values; // of the draw
  measured?: Values; // the same with the damage, but none of its noise
  reconstruction: number | null;
  kl: number | null;
}

export interface Moment extends Pass {
  gradient: Values;
  loss: number | null;
}

export interface Excerpt {
  file: string;
  name: string;
  lines: [number: number, text: string][];
  own: number; // the line that does it
}

export interface Overview {
  likelihood: "gaussian" | "bernoulli" | "damaged";
  noise: number | null;
  code: Record<string, Excerpt>; // by term
  pass: (Pass & { panel: number; input: Values }) | null; // of the first encoder on show
}
