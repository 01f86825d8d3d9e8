import assert from "node:assert/strict";
import { test } from "node:test";
import { Run } from "../../vadviz/web/host/run.ts";

const [SIZE, LAST] = [64 * 64, 4000];

test("a long run of large images keeps every number, and the pictures that fit in 32 MB", () => {
  const item = new Float32Array(SIZE);
  const scenes = {
    contents: { info: { kind: {} } },
    entry: () => ({ item, name: "" }),
    panels: () => [{ method: "count", stepped: true, options: { seed: "0", max_steps: LAST } }],
  };
  function* steps() {
    for (let loss = 0; ; loss++)
      yield { decoded: new Float64Array(SIZE), latent: [], loss, ending: loss === LAST ? "limit" : "" };
  }
  const run = new Run({ mask: [".".repeat(SIZE)] }, scenes, { count: { steps } });
  run.opening = 3001;
  const [track] = run.batch([], Infinity, 0).tracks;
  assert.ok(track.steps.length === LAST + 1 && track.steps.every(({ loss }, index) => loss === index));
  const bytes = track.steps.reduce((sum, { decoded }) => sum + (decoded?.byteLength ?? 0), 0);
  assert.ok(bytes > 16e6 && bytes <= 32e6, `${bytes} bytes`);
  for (const index of [0, 900, 3001, LAST]) assert.ok(track.steps[index].decoded, `step ${index}`);
});
