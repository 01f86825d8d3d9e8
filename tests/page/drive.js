/** Runs the page's engine for test_engine.py: a job as JSON on standard input, the answers on standard output. */

import { json } from "node:stream/consumers";
import { stdin, stdout } from "node:process";
import { read } from "../../vadviz/page/static/arrays.js";
import { Engine } from "../../vadviz/page/static/engine.js";
import { place } from "../../vadviz/page/static/pose.js";
import { Run } from "../../vadviz/page/static/run.js";
import { Scene } from "../../vadviz/page/static/scene.js";

const { task, contents, cases } = await json(stdin);
const { models } = contents;
const engine = new Engine(models);
const scene = new Scene(contents);

const tasks = {
  /** From a sample's index and a mask to scored answers, by the same path as in the page. */
  fill({ index, observed, noise }) {
    scene.select(index);
    scene.hide([...observed.keys()].filter((site) => !observed[site]));
    const run = new Run(scene);
    const draws = noise.values();
    const { vae, steps } = engine.fill(run.job.shown, () => draws.next().value);
    run.add({ vae, steps: [...steps] });
    return { vae: run.vae, last: run.steps.at(-1), loss: run.steps.map((step) => step.loss) };
  },

  place({ face, decoded }) {
    const { shape } = models;
    const model = { ...shape, mean: read(shape.mean), covariance: read(shape.covariance) };
    try {
      const { x, restore } = place(
        Float32Array.from(face, (value) => value ?? NaN),
        model,
      );
      return { x, restored: restore(Float64Array.from(decoded)) };
    } catch (error) {
      return { refusal: error.message };
    }
  },

  read,
};

stdout.write(
  JSON.stringify(cases.map(tasks[task]), (_, value) => (ArrayBuffer.isView(value) ? [...value] : value)),
);
