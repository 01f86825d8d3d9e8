/** A small host for the view's state, and a clock that the tests move by hand. */

import { setImmediate } from "node:timers";
import { Connection } from "../../vadviz/web/connection/connection.ts";
import { range } from "../../vadviz/web/kit/arrays.ts";
import { toRows } from "../../vadviz/web/scene/saved.ts";
import { Session } from "../../vadviz/web/explorer/state/session.ts";

export const LAST = 30; // the step on which every run ends
export const IMAGES = { name: "images", shape: [2, 2], files: false };
export const FACES = { name: "landmarks", shape: [4, 2], files: true };
export const OPTIONS = { seed: "0", learning_rate: 0.1, max_steps: 300, start: "zero" };

const method = (name, family, options = OPTIONS, starts = []) => ({
  ...{ name, method: name, family, label: family, colour: family, rate: 0, options, starts },
  user_defined: name === "mine",
  has_draws: name !== "mine",
});

/** Either kind has four sites. The gallery has 30 items, in three classes by turns. */
export const infoOf = (kind) => ({
  dataset: kind.name,
  kind,
  masks: ["random", "block"],
  gallery: { count: 30, labels: range(30).map((index) => index % 3), own: false },
  checksums: {},
  methods: [
    method("complete", "VAD", OPTIONS, ["zero"]),
    { ...method("incomplete", "VAD", OPTIONS, ["zero"]), rate: 0.5 },
    method("plus", "VAD+", { ...OPTIONS, max_steps: 20 }, ["zero"]),
    ...["gaussian", "mean", "mine"].map((name) => method(name, name)),
  ],
  pairs: ["complete", "incomplete", "plus"].map((name) => ({ name, methods: [name] })),
  baselines: ["gaussian", "mean"],
});

/** An image's levels, or a face's coordinates, count up from its index. */
export const samples = (kind, indices) =>
  indices.map((index) => ({
    index,
    name: `Item ${index}`,
    window: [],
    item: Float32Array.from(range(kind.files ? 8 : 4), (at) => (index + at) / (kind.files ? 1 : 255)),
  }));

/** @returns A function that lets some milliseconds pass, and all that they set off. */
export function clock(context) {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  return async (milliseconds = 0) => {
    await new Promise(setImmediate);
    for (let passed = 0; passed < milliseconds; passed += 10) {
      context.mock.timers.tick(10);
      await new Promise(setImmediate);
    }
  };
}

const kindOf = (dataset) => (dataset === FACES.name ? FACES : IMAGES);

function opening(dataset) {
  const mask = toRows([1, 1, 1, 0], kindOf(dataset));
  const question = { index: 0, item: null, dragged: null, mask, pair: "complete", warm_start: null };
  return { dataset, ...question, options: OPTIONS, view: "filled" };
}

const REQUESTS = {
  open: ({ dataset }) => infoOf(kindOf(dataset)),
  items: ({ dataset, indices }) => samples(kindOf(dataset), indices),
  map: ({ method }) => ({ method }),
  spread: ({ panel }) => ({ panel }),
  draws: () => ({ draws: ["a draw"] }),

  /** A recipe hides the first sites. */
  draft({ over, saved }) {
    const whole = { ...(saved.dataset ? opening(saved.dataset) : over), ...saved };
    const drawn = range(4).map((site) => site >= 4 * whole.mask.rate);
    if (whole.mask.kind) whole.mask = toRows(drawn, kindOf(whole.dataset));
    return { saved: whole, window: [], playing: whole.step === undefined };
  },

  /** Each step's latent is its number. */
  run({ saved, have: [first] = [0], least }) {
    if (!`${saved.mask}`.includes(".")) throw new Error("Too little is observed.");
    const last = Math.min(LAST, first ? first + 9 : least);
    const steps = range(last + 1).map((step) => ({ latent: Float32Array.of(step) }));
    const lead = { steps: steps.slice(first), ending: last === LAST ? "converged" : "" };
    return {
      tracks: [lead, { steps: first ? [] : [{ mask: saved.mask }], ending: "converged" }],
      message: "",
    };
  },
};

/** A session whose first run has arrived. Each reply takes 10 ms, unless `wire.loses` names its direction. */
export async function connect(context, kind = IMAGES) {
  const pass = clock(context);
  const [asked, reports, wire] = [[], [], { loses: "", requests: { ...REQUESTS } }];
  const line = new Connection(({ id, type, with: values }) => {
    if (wire.loses === "requests") return;
    asked.push({ type, ...values });
    if (wire.loses === "replies") return;
    const reply = { id };
    try {
      reply.value = wire.requests[type](values);
    } catch (error) {
      reply.error = error.message;
    }
    setTimeout(() => line.hear(reply), 10);
  });
  const session = new Session(
    (...request) => line.ask("explorer", ...request),
    (message) => message && reports.push(message),
  );
  session.adopt({ saved: opening(kind.name), window: [], playing: true });
  await pass(300);

  /** Does something as the user, and lets its consequences arrive. */
  async function act(action, milliseconds = 300) {
    session.act(action);
    await pass(milliseconds);
  }
  const take = (wanted) => asked.splice(0).filter(({ type }) => type === wanted);
  return { session, line, wire, reports, pass, act, take };
}
