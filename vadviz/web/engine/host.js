/** The host of an exported page. It answers the requests of explorer/host.py and lessons/descent.py that it can. */

/** @import { Entry, Saved, Setup } from "../types" */
/** @import { Contents } from "./types" */
import { filled, revive } from "../kit/arrays.js";
import { fromRows } from "../state/saved.js";
import { checkChoice, checkCount, checkNumbers } from "./checks.js";
import { readFaces, readPicture } from "./files.js";
import { Method, encode } from "./methods.js";
import { Run, normals } from "./run.js";
import { Scenes, checkRows, sample } from "./scenes.js";

const SLICE = 12; // ms of optimising for one reply, and so the longest that a stroke waits
const MAX_FACES = 5000;

/** @typedef {Record<string, (values: any, content: ArrayBuffer) => unknown>} Requests */

/** @type {(contents: Contents) => Record<string, Requests>} By part. */
export function host(contents) {
  const { dataset } = contents.world;
  const parts = { explorer: { datasets: [[dataset, dataset]], can: [], linked: true }, playground: {} };
  return {
    "": { hello: () => ({ parts, watched: false }) },
    explorer: explorer(contents),
    playground: playground(contents),
  };
}

/** @type {(contents: Contents) => Requests} */
function explorer(contents) {
  const { world, samples, models, bounded, shape } = contents;
  const scenes = new Scenes(contents);
  const methods = Object.fromEntries(
    Object.entries(models).map(([name, weights]) => [name, new Method(weights, bounded)]),
  );
  /** @type {{key: string, run: Run} | undefined} */
  let latest;

  /** @type {(saved: Saved, item: Float64Array) => ArrayLike<number>} One that cannot be filled keeps its gaps. */
  function fill(saved, item) {
    try {
      const { x, restore } = encode(item, shape);
      const steps = methods[scenes.panels(saved)[0].method].steps(
        x,
        saved.options,
        null,
        normals(saved.options.seed),
      );
      return restore([...steps].slice(-1)[0].decoded);
    } catch {
      return item;
    }
  }

  /** @type {(file: File) => Promise<Entry[]>} */
  const read = async (file) =>
    shape
      ? (await readFaces(file, world.kind)).map(([name, face]) => scenes.own(face, name))
      : [scenes.own(await readPicture(file, world.kind), file.name)];

  return {
    sync: () => ({ revision: 0, state: scenes.draft({}, scenes.opening), notice: "" }),
    open: () => world,
    items: ({ indices }) => indices.map((/** @type {number} */ index) => sample(samples, index)),
    map: ({ method }) => contents.maps[method],
    paper: ({ title }) => contents.paper[title],
    fill: ({ saved, items }) => ({
      fills: revive(items).map((/** @type {Float64Array} */ item) => fill(saved, item)),
    }),

    draft({ over, saved, name }, content) {
      try {
        saved ??= JSON.parse(new TextDecoder().decode(content));
      } catch {
        throw new Error(`${name} is not JSON. Choose a saved scene, or save it again.`);
      }
      if (name && !saved?.format) throw new Error(`${name} is no scene. Choose a saved scene.`);
      return scenes.draft(saved, over);
    },

    run({ saved, first, least }) {
      const key = JSON.stringify(saved);
      if (latest?.key !== key) latest = { key, run: new Run(saved, scenes, methods) };
      return latest.run.batch(first, least, first ? SLICE : 0);
    },

    async read({ files }, content) {
      const [entries, problems] = [/** @type {Entry[]} */ ([]), /** @type {string[]} */ ([])];
      let end = 0;
      for (const [name, size] of files)
        await read(new File([content.slice(end, (end += size))], name)).then(
          (found) => entries.push(...found),
          (error) => problems.push(error.message),
        );
      const problem = problems.slice(0, 3).join(" ");
      if (!entries.length) throw new Error(problem);
      checkCount("The number of faces in an upload", entries.length, 1, MAX_FACES);
      return { entries, first: 0, notice: problem && `Left out: ${problem}` };
    },
  };
}

/** @type {(contents: Contents) => Requests} */
function playground({ playground: { world, state, samples, options } }) {
  const vad = new Method(
    { decoder: world.layers, objective: world.objective, mean: new Float32Array() },
    true,
  );
  return {
    sync: () => ({ revision: 0, state, notice: "" }),
    open: () => world,
    items: ({ indices }) => indices.map((/** @type {number} */ index) => sample(samples, index)),

    /** @param {{state: Setup}} asked */
    descend({ state: { index, mask, start, seed, destination } }) {
      const [{ item }] = [index, destination].map((each) => sample(samples, each));
      const x = Float64Array.from(filled(item, fromRows(checkRows(mask, world.kind))));
      const warm = typeof start === "string" ? null : checkNumbers("start", start, 2, world.reach);
      const named = { ...options, start: warm ? "zero" : checkChoice("start", start, ["zero", "prior"]) };
      const steps = vad.steps(x, named, warm, normals(`${checkCount("seed", seed, 0, 2 ** 53)}`));
      return { path: Array.from(steps, ({ latent }) => [...latent]) };
    },
  };
}
