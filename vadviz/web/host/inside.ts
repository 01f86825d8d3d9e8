/** What the Inside view is sent of a run, as in host/inside.py. */

import type { Saved } from "../types/common.d.ts";
import type { Contents } from "../types/contents.d.ts";
import type { Overview } from "../types/inside.d.ts";
import type { Requests } from "./host.ts";
import type { Run } from "./run.ts";
import { normals } from "./run.ts";

const SLICE = 4; // ms of decoding for one reply

export function inside(runOf: (saved: Saved) => Run, { code }: Contents): Requests {
  /** f(z), and under damage also A f(z). */
  function decode({ restore, methods, input: { measure } }: Run, panel: number, latent: ArrayLike<number>) {
    const output = methods[panel].decode(latent);
    const picture = (values: Float64Array) => new Float32Array(restore(values));
    return { decoded: picture(output), measured: measure && picture(measure.pictured(output)) };
  }

  function onePass(run: Run, panel: number): Overview["pass"] {
    const pass = run.methods[panel].onePass(run.input, normals(run.panels[panel].options.seed));
    return {
      ...pass,
      panel,
      input: new Float32Array(run.restore(pass.input)),
      ...decode(run, panel, pass.draw),
    };
  }

  return {
    inside({ saved }): Overview {
      const run = runOf(saved);
      const { panels, methods } = run;
      const encoders = [...panels.keys()].filter((panel) => methods[panel].encoder);
      const encoder = encoders.find((panel) => !panels[panel].stepped) ?? encoders.at(0);
      const modelled = [...panels.keys()].find((panel) => panels[panel].stepped) ?? encoder;
      const noise = modelled === undefined ? null : methods[modelled].objective.noise;
      const likelihood = run.input.measure ? "damaged" : "gaussian";
      return {
        likelihood,
        noise,
        code: code[likelihood],
        pass: encoder === undefined ? null : onePass(run, encoder),
      };
    },

    moments({ saved, panel, first, pictures }) {
      const run = runOf(saved);
      const moments = [];
      const known = run.moments(panel, first);
      const deadline = performance.now() + SLICE;
      for (const moment of known) {
        moments.push({ ...moment, ...(pictures && decode(run, panel, moment.draw)) });
        if (performance.now() > deadline) break;
      }
      return { moments };
    },

    decode({ saved, latent }) {
      const run = runOf(saved);
      const lead = run.panels.findIndex(({ stepped }) => stepped);
      return decode(run, lead, latent);
    },
  };
}
