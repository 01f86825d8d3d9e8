/** Several searches side by side, each with its picture and its weight in the answer. */

import type { ReceivedRun } from "./state/run.ts";
import { fromLevels, range } from "../kit/arrays.ts";
import { element, percent, setText, watcher } from "../kit/dom.ts";
import { drawings } from "../ui/draw/kinds.ts";

const CAPTION = "Each search, and its weight in the answer";

/** Colours with room for a white number. */
export const colourOf = (search: number) => `oklch(0.52 0.15 ${(250 + 137.5 * search) % 360})`;

function runner(search: number) {
  const canvas = element("canvas", { role: "img", "aria-label": `The fill of search ${search + 1}` });
  const weight = element("span");
  const caption = element("figcaption", {}, element("b", {}, `${search + 1}`), weight);
  const root = element("figure", {}, canvas, caption);
  root.style.setProperty("--vv-search", colourOf(search));
  return { root, canvas, weight };
}

export class Race {
  #runners: ReturnType<typeof runner>[] = [];
  #field = element("div");
  #differs = watcher();
  #caption = element("figcaption", {}, CAPTION);
  root = element("figure", { class: "vv-race", hidden: "" }, this.#caption, this.#field);

  show(run: ReceivedRun, position: number, epoch: number) {
    const { searches, index, raced = index } = run.answers(position)[run.racer] ?? {};
    const earlier = raced !== undefined && raced < Math.min(position, run.have[run.racer] - 1);
    const whose = run.racer === run.lead || run.racer < 0 ? "" : `Panel ${run.racer + 1}. `;
    setText(this.#caption, whose + (earlier ? `Each search and its weight at step ${raced}` : CAPTION));
    if (!searches || !this.#differs(searches, run.entry.photo, epoch)) return;
    const { weights, decoded } = searches;
    if (this.#runners.length !== weights.length) this.#make(weights.length);
    const subject = { ...run.subject, photo: run.entry.photo };
    const size = decoded.length / weights.length;
    this.#runners.forEach(({ root, canvas, weight }, search) => {
      const fill = fromLevels(decoded.subarray(search * size, (search + 1) * size));
      drawings[subject.kind.name].answer(canvas, subject, fill, "filled", run.panels[run.racer].colour);
      setText(weight, percent(weights[search]));
      root.style.setProperty("--vv-weight", `${100 * weights[search]}%`);
    });
  }

  #make(count: number) {
    this.#runners = range(count).map(runner);
    this.#field.replaceChildren(...this.#runners.map(({ root }) => root));
    this.#field.style.setProperty("--vv-columns", `${Math.max(3, Math.ceil(Math.sqrt(2 * count)))}`);
  }
}
