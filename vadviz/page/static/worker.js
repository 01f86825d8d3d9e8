/** The worker's entry point. It is sent the models, and then jobs, each of which replaces the last. */

/** @import { Job, Models, Report, Step } from "./types" */
import { Engine } from "./engine.js";
import { Random } from "./random.js";

const SLICE = 8; // ms of optimising between two looks for a newer job

/** @type {Engine} */
let engine;
let timer = 0;

/**
 * @param {Job} job
 * @param {Generator<Step, void>} [steps] Once they have begun.
 */
function work(job, steps) {
  const deadline = performance.now() + SLICE;
  /** @type {Report} */
  const report = { number: job.number, steps: [] };
  try {
    if (!steps) {
      const random = new Random(job.seed);
      ({ vae: report.vae, steps } = engine.fill(job.shown, () => random.normal()));
    }
    for (let next = steps.next(); !next.done; next = steps.next()) {
      report.steps.push(next.value);
      if (next.value.ending || performance.now() < deadline) continue;
      timer = setTimeout(work, 0, job, steps);
      break;
    }
  } catch (error) {
    report.failure = /** @type {Error} */ (error).message;
  }
  postMessage(report);
}

addEventListener("message", (/** @type {MessageEvent<Job | Models>} */ { data }) => {
  clearTimeout(timer);
  if ("vad" in data) {
    engine = new Engine(data);
    engine.warmUp();
  } else timer = setTimeout(work, 0, data); // not at once, so that a backlog of jobs is skipped
});
