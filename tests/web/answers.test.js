import assert from "node:assert/strict";
import { test } from "node:test";
import { Answers } from "../../vadviz/web/tour/answers.ts";

const tour = (...titles) => ({ title: "T", steps: titles.map((title, at) => ({ number: at + 1, title })) });

function storage() {
  const kept = new Map();
  return () => ({ getItem: (key) => kept.get(key), setItem: (key, text) => kept.set(key, text) });
}

test("two tabs add to the same answers, and a changed step gets none of them", () => {
  const shared = storage();
  const [first, second] = [0, 1].map(() => new Answers(tour("A", "B"), shared));
  first.add(1, { prediction: "yes" });
  second.add(2, { explanation: "so" });
  const { steps } = JSON.parse(second.file());
  assert.deepEqual([steps[0].prediction, steps[1].explanation, second.done], ["yes", "so", 1]);
  assert.equal(new Answers(tour("A", "C"), shared).done, 0);
});

test("an answer follows its step to another place, and that of a step that is gone still downloads", () => {
  const shared = storage();
  const then = new Answers(tour("A", "B"), shared);
  then.add(1, { explanation: "gone" });
  then.add(2, { explanation: "moved" });
  const { steps, earlier } = JSON.parse(new Answers(tour("B", "C"), shared).file());
  assert.deepEqual(
    [...steps, ...earlier].map(({ title, explanation }) => [title, explanation]),
    [
      ["B", "moved"],
      ["C", null],
      ["A", "gone"],
    ],
  );
});

test("where the browser keeps nothing, the answers still download", () => {
  const answers = new Answers(tour("A"), () => assert.fail("no storage in this frame"));
  answers.add(1, { prediction: "yes" });
  assert.deepEqual([answers.unkept, JSON.parse(answers.file()).steps[0].prediction], [true, "yes"]);
});
