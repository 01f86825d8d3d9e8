/** The playground's host on an exported page. It answers as lessons/playground_host.py does. */

import type { Requests } from "../host/host.ts";
import type { Setup } from "../types/common.d.ts";
import type { Contents } from "../types/contents.d.ts";
import { normals } from "../host/run.ts";
import { filled } from "../kit/arrays.ts";
import { checkChoice, checkCount, checkNumbers } from "../kit/checks.ts";
import { Method } from "../methods/methods.ts";
import { readRows } from "../scene/fields.ts";
import { sample } from "../scene/restore.ts";

export function playground({ playground: { info, state, samples, options, encoder } }: Contents): Requests {
  const weights = { decoder: info.layers, objective: info.objective };
  const [vad, vae] = [new Method(weights, true), new Method({ ...weights, encoder: encoder.layers }, true)];
  return {
    sync: () => ({ revision: 0, state, notice: "" }),
    open: () => info,
    items: ({ indices }) => indices.map((index: number) => sample(samples, index)),

    descend({ state: { index, mask, start, seed, destination } }: { state: Setup }) {
      const { item } = sample(samples, index);
      checkCount("destination", destination, 0, samples.names.length - 1);
      const x = Float64Array.from(filled(item, readRows(mask, info.kind)));
      const warm = typeof start === "string" ? null : checkNumbers("start", start, 2, info.reach);
      const named = warm ? options : { ...options, start: checkChoice("start", start, ["zero", "prior"]) };
      const normal = normals(String(checkCount("seed", seed, 0, Number.MAX_SAFE_INTEGER)));
      const steps = [...vad.steps({ x }, named, warm, normal)];
      const [guess] = vae.steps({ x }, options, null, normal); // a VAE's first step is its encoder's answer
      return {
        path: steps.map(({ latent }) => [...latent]),
        std: steps.map(({ std }) => [...std]),
        guess: { mean: [...guess.latent], std: [...guess.std], colour: encoder.colour },
      };
    },
  };
}
