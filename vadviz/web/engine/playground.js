/** The playground's host on an exported page. It answers as lessons/descent.py does. */

/** @import { Setup } from "../types" */
/** @import { Requests } from "./host.js" */
/** @import { Contents } from "./types" */
import { filled } from "../kit/arrays.js";
import { checkChoice, checkCount, checkNumbers } from "./checks.js";
import { readRows } from "./fields.js";
import { Method } from "./methods.js";
import { normals } from "./run.js";
import { sample } from "./scenes.js";

/** @type {(contents: Contents) => Requests} */
export function playground({ playground: { world, state, samples, options, encoder } }) {
  const weights = { decoder: world.layers, objective: world.objective };
  const [vad, vae] = [new Method(weights, true), new Method({ ...weights, encoder: encoder.layers }, true)];
  return {
    sync: () => ({ revision: 0, state, notice: "" }),
    open: () => world,
    items: ({ indices }) => indices.map((/** @type {number} */ index) => sample(samples, index)),

    /** @param {{state: Setup}} asked */
    descend({ state: { index, mask, start, seed, destination } }) {
      const { item } = sample(samples, index);
      checkCount("destination", destination, 0, samples.names.length - 1);
      const x = Float64Array.from(filled(item, readRows(mask, world.kind)));
      const warm = typeof start === "string" ? null : checkNumbers("start", start, 2, world.reach);
      const named = warm ? options : { ...options, start: checkChoice("start", start, ["zero", "prior"]) };
      const normal = normals(String(checkCount("seed", seed, 0, Number.MAX_SAFE_INTEGER)));
      const steps = [...vad.steps(x, named, warm, normal)];
      const [guess] = vae.steps(x, options, null, normal); // a VAE's first step is its encoder's answer
      return {
        path: steps.map(({ latent }) => [...latent]),
        std: steps.map(({ std }) => [...std]),
        guess: { mean: [...guess.latent], std: [...guess.std], colour: encoder.colour },
      };
    },
  };
}
