import assert from "node:assert/strict";
import { test } from "node:test";
import { Lineup } from "../../vadviz/web/state/lineup.js";
import { IMAGES, OPTIONS, worldOf } from "./host.js";

const names = ({ panels }) => panels.map(({ name }) => name);

test("options are shared within a family of methods, and kept apart between families", () => {
  const lineup = new Lineup(worldOf(IMAGES));
  lineup.tune({ max_steps: 7 });
  const steps = ["incomplete", "plus", "complete"].map((pair) => {
    lineup.restore({ pair });
    return lineup.options.max_steps;
  });
  assert.deepEqual(steps, [7, 20, 7]);
});

test("a saved lineup comes back, and what the host lacks stays as it was", () => {
  const lineup = new Lineup(worldOf(IMAGES));
  const saved = { pair: "plus", baseline: "mean", options: { ...OPTIONS, seed: "5" } };
  lineup.restore(saved);
  lineup.restore({ pair: "other", baseline: "other" });
  assert.deepEqual([lineup.save(), names(lineup)], [saved, ["plus", "mean"]]);
  assert.deepEqual(names(new Lineup({ ...worldOf(IMAGES), baselines: [] })), ["complete"]);
});

test("the next seed is exact, and wraps where Python's seeds end", () => {
  const lineup = new Lineup(worldOf(IMAGES));
  lineup.tune({ seed: "9223372036854775806" });
  lineup.reseed();
  assert.equal(lineup.options.seed, "9223372036854775807");
  lineup.reseed();
  assert.equal(lineup.options.seed, "0");
});
