/** All that answers the view on an exported page: the explorer's host, the tour's and the playground's. */

import type { Requests } from "../host/host.ts";
import type { Saved } from "../types/common.d.ts";
import type { Contents } from "../types/contents.d.ts";
import { explorer } from "../host/host.ts";
import { Run } from "../host/run.ts";
import { playground } from "../lessons/playground_host.ts";
import { tour } from "../lessons/tour_host.ts";
import { methodsOf } from "../methods/methods.ts";
import { Scenes } from "../scene/restore.ts";

export function host(contents: Contents): Record<string, Requests> {
  const { info } = contents;
  const parts = {
    explorer: {
      datasets: [[info.dataset, info.dataset]],
      can: ["many", "inside", "samples"],
      linked: true,
    },
    tour: contents.tour?.opening,
    playground: {},
  };
  const scenes = new Scenes(contents);
  const methods = methodsOf(contents);
  let latest: { key: string; run: Run } | undefined;

  function runOf(saved: Saved) {
    const key = JSON.stringify({ ...saved, view: undefined });
    if (latest?.key !== key) latest = { key, run: new Run(saved, scenes, methods) };
    return latest.run;
  }

  return {
    "": { hello: () => ({ parts, watched: false }) },
    explorer: explorer(scenes, methods, runOf),
    tour: contents.tour ? tour(contents.tour, scenes, methods, runOf) : {},
    playground: playground(contents),
  };
}
