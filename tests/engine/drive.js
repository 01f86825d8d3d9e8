/** The page's engine for node.py. It reads the contents and then requests, each a line of JSON. */

import { stdin } from "node:process";
import { createInterface } from "node:readline";
import { fact, written } from "../../vadviz/web/lessons/facts.ts";
import { host } from "../../vadviz/web/page/parts.ts";
import { methodsOf } from "../../vadviz/web/methods/methods.ts";
import { place } from "../../vadviz/web/kinds/pose.ts";
import { Run, normals } from "../../vadviz/web/host/run.ts";
import { Scenes } from "../../vadviz/web/scene/restore.ts";
import { fromBase64, revive } from "../../vadviz/web/kit/arrays.ts";

/** What no request reaches. */
function inside(contents) {
  const scenes = new Scenes(contents);
  const methods = methodsOf(contents);
  return {
    revive: ({ packed }) => revive(packed),
    panels: ({ saved }) => scenes.panels(saved),
    normals: ({ seed, count }) => Array.from({ length: count }, normals(seed)),

    /** A whole run on the given noise. Only its last step keeps its answer, since they are large. */
    run({ saved, noise }) {
      const draws = revive(noise).values();
      const run = new Run(saved, scenes, methods, () => () => draws.next().value);
      const { tracks, ...rest } = run.batch([], Infinity, 0);
      const [[last, ...others], [{ steps, ending }]] = [tracks.map(({ steps }) => steps.at(-1)), tracks];
      run.findBounds(Infinity);
      return { ...rest, bounds: run.bounds, last, others, ending, losses: steps.map(({ loss }) => loss) };
    },

    /** Of a whole run on the given noise. */
    facts({ saved, noise, names }) {
      const draws = revive(noise).values();
      const run = new Run(saved, scenes, methods, () => () => draws.next().value);
      run.batch([], Infinity, 0);
      run.findBounds(Infinity);
      return names.map((name) => fact(name, run, new Map()));
    },
    written: ({ values, format }) => values.map((value) => written(value, format)),

    place({ face, decoded }) {
      const { x, restore, doubt } = place(revive(face), contents.shape);
      return { x, doubt, restored: restore(revive(decoded)) };
    },
  };
}

const plain = (_, value) => (ArrayBuffer.isView(value) ? [...value] : value);

let parts;
for await (const line of createInterface({ input: stdin })) {
  if (!parts) {
    const contents = revive(JSON.parse(line));
    parts = { ...host(contents), inside: inside(contents) };
    continue;
  }
  const { part, type, values, content } = JSON.parse(line);
  try {
    console.log(
      JSON.stringify({ value: await parts[part][type](values, fromBase64(content).buffer) }, plain),
    );
  } catch (error) {
    console.log(JSON.stringify({ error: error.message }));
  }
}
