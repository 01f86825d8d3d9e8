/** The host of an exported page. It answers as host/host.py does, where it can. */

import type { Method } from "../methods/methods.ts";
import type { Scenes } from "../scene/restore.ts";
import type { Saved } from "../types/common.d.ts";
import type { Run } from "./run.ts";
import { unplaceable } from "../kinds/pose.ts";
import { revive } from "../kit/arrays.ts";
import { BOUND_STEPS, encode } from "../methods/methods.ts";
import { fromFile } from "../scene/links.ts";
import { sample } from "../scene/restore.ts";
import { inside } from "./inside.ts";
import { progress } from "./run.ts";
import { samples as drawn } from "./samples.ts";
import { surveys } from "./survey.ts";
import { readUpload } from "./uploads.ts";

const SLICE = 12; // ms of optimising for one reply, and so the longest that a stroke waits
const SEARCH = 25; // ms for one reply about the amortisation gap

export type Requests = Record<string, (values: any, content: ArrayBuffer) => unknown>;

export function explorer(
  scenes: Scenes,
  methods: Record<string, Method>,
  runOf: (saved: Saved) => Run,
): Requests {
  const { contents } = scenes;
  const { info, samples, shape } = contents;

  /** A face that cannot be filled keeps its gaps. */
  function fill(saved: Saved, item: Float64Array): Float64Array {
    if (shape && unplaceable(item)) return item;
    const input = encode(item, contents);
    const [first] = scenes.panels(saved);
    const [last] = [...progress(methods[first.method], first, input)].slice(-1);
    const decoded = input.restore(last.decoded);
    return item.map((value, index) => (Number.isNaN(value) ? decoded[index] : value));
  }

  return {
    sync: () => ({ revision: 0, state: scenes.draft(contents.scene ?? {}, scenes.opening), notice: "" }),
    open: () => info,
    items: ({ indices }) => indices.map((index: number) => sample(samples, index)),
    map: ({ method }) => contents.maps[method],
    paper: ({ title }) => contents.paper[title],
    fill: ({ saved, items }) => ({
      fills: revive(items).map((item: Float64Array) => fill(saved, item)),
    }),
    draft: ({ over, saved, name }, content) => scenes.draft(saved ?? fromFile(name, content), over),
    read: ({ files }, content) => readUpload(files, content, scenes),
    run({ saved, have, least = 0, opening = 0 }) {
      const run = runOf(saved);
      run.opening ||= opening;
      return run.batch(have ?? [], least, have ? SLICE : 0);
    },
    bounds({ saved }) {
      const run = runOf(saved);
      return run.findBounds(SEARCH) ? { bounds: run.bounds ?? null, steps: BOUND_STEPS } : { pending: true };
    },
    ...inside(runOf, contents),
    ...drawn(methods, contents),
    ...surveys(scenes, methods),
  };
}
