import assert from "node:assert/strict";
import { test } from "node:test";
import { logTicks } from "../../vadviz/page/static/curve.js";
import { randomMasks } from "../../vadviz/page/static/masks.js";
import { Player } from "../../vadviz/page/static/player.js";
import { Random } from "../../vadviz/page/static/random.js";
import { Scene } from "../../vadviz/page/static/scene.js";

const stored = (values) => ({
  dtype: "float32",
  base64: btoa(String.fromCharCode(...new Uint8Array(Float32Array.from(values).buffer))),
});
const grid = (height, width) => ({ height, width, known: [...Array(height * width).keys()], spared: 0 });

test("normal draws have unit variance, and neighbouring seeds are unrelated", () => {
  const [first, second] = [0, 1].map((seed) => {
    const random = new Random(seed);
    return Array.from({ length: 20000 }, () => random.normal());
  });
  const mean = (term) => first.reduce((sum, value, index) => sum + term(value, index), 0) / first.length;
  assert.ok(Math.abs(mean((value) => value)) < 0.03);
  assert.ok(Math.abs(mean((value) => value ** 2) - 1) < 0.04);
  assert.ok(Math.abs(mean((value, index) => value * second[index])) < 0.03);
});

for (const [name, draw] of Object.entries(randomMasks)) {
  test(`a ${name} mask hides about its rate, and follows its seed`, () => {
    for (const rate of [0.05, 0.5, 0.95]) {
      const masks = [0, 0, 1, 2, 3, 4].map((seed) => draw(grid(20, 28), rate, new Random(seed)));
      for (const hidden of masks) {
        assert.ok(Math.abs(new Set(hidden).size / 560 - rate) < 0.04, `${hidden.length} at ${rate}`);
        assert.ok(hidden.every((site) => site >= 0 && site < 560));
      }
      assert.deepEqual(masks[0], masks[1]);
      assert.ok(new Set(masks.map(String)).size > 1);
    }
    assert.ok(draw(grid(3, 3), 0.95, new Random(0)).length >= 8);
  });
}

test("a scattered mask leaves a face enough points to be placed", () => {
  assert.equal(randomMasks.random({ ...grid(39, 1), spared: 3 }, 0.95, new Random(0)).length, 36);
});

test("a stroke undoes as one, and an item's own gap does not join the mask", () => {
  const scene = new Scene({
    kind: { shape: [1, 3] },
    samples: { items: stored([NaN, 1, 1, 1, 1, 1]), scale: 1, names: ["a", "b"], windows: [], units: [] },
    masks: { opening: stored([1, 1, 1]) },
  });
  const observed = () => [...scene.subject.observed];
  assert.deepEqual(observed(), [0, 1, 1]);
  scene.paint([0, 0, 1], "stroke");
  scene.paint([0, 0, 0], "stroke");
  scene.select(1);
  assert.deepEqual(observed(), [1, 0, 0]);
  scene.undo();
  assert.deepEqual(observed(), [1, 1, 1]);
  scene.redo();
  assert.deepEqual(observed(), [1, 0, 0]);
});

test("playback waits for the worker, stops at the end, and plays again from the start", () => {
  const run = { last: 3, ending: "" };
  const player = new Player(run);
  for (const now of [0, 100]) player.tick(now, null);
  assert.equal(player.status, "step 3, converging");
  Object.assign(run, { last: 10, ending: "converged" });
  player.tick(200, null);
  assert.deepEqual([player.status, player.playing], ["step 10, converged", false]);
  player.play();
  assert.equal(player.status, "step 0, converging");
});

test("the curve's axis spans the errors, whatever they are", () => {
  assert.deepEqual(logTicks([0.02, NaN, 0, 0.25]), [0.01, 0.03, 0.1, 0.3]);
  assert.deepEqual(logTicks([0.1]), [0.1, 0.3]);
  assert.deepEqual(logTicks([2e-5, 0.02]), [1e-5, 1e-4, 1e-3, 0.01, 0.1]);
  assert.ok(logTicks([NaN]).length > 1);
});
