/** The table and the strips of Many items. */

import type { Entry } from "../types/common.d.ts";
import type { Survey } from "./state/survey.ts";
import { range } from "../kit/arrays.ts";
import { box, counted, element, percent, soft, watcher } from "../kit/dom.ts";
import { coalesced } from "../kit/requests.ts";
import { estimate, wins } from "../scoring/comparison.ts";
import { drawings } from "../ui/draw/kinds.ts";
import { SYMBOLS, withInterval } from "./many-charts.ts";

export const STRIP = 6; // items
const HEADINGS = {
  Method: "",
  "Mean error": "Mean squared error of all the hidden values, or under damage of all, with its 95% interval",
  Wins: "The share of items on which it has the lowest error",
};

/** Each method's mean error, and how often it wins. */
export class Standings {
  #body = element("tbody");
  #head = Object.entries(HEADINGS).map(([name, title]) => element("th", { scope: "col", title }, name));
  root = element(
    "table",
    { class: "vv-standings" },
    element("thead", {}, element("tr", {}, ...this.#head)),
    this.#body,
  );

  show({ panels, tracks, cases }: Survey) {
    const [found, shares] = [tracks.map((track) => estimate(track, cases)), wins(tracks, cases)];
    const most = Math.max(...found.map(({ items }) => items));
    const lowest = Math.min(...found.filter(({ items }) => items === most).map(({ mean }) => mean));
    const rows = panels.map(({ label, colour }, panel) => {
      const [{ mean, items }, share] = [found[panel], shares[panel]];
      const symbol = element("i", { "aria-hidden": "true", "data-symbol": SYMBOLS[panel][1] });
      const error = items ? `${withInterval(found[panel])}${mean === lowest ? " ★" : ""}` : "–";
      const row = element(
        "tr",
        {},
        element("th", { scope: "row", title: label }, symbol, label),
        element("td", {}, error, items && items < most ? soft(` over ${counted(items, "item")}`) : ""),
        element("td", {}, box("wins", Number.isNaN(share) ? "–" : percent(share))),
      );
      row.classList.toggle("vv-lowest", mean === lowest);
      row.style.setProperty("--vv-method", colour);
      row.style.setProperty("--vv-share", `${share || 0}`);
      return row;
    });
    this.#body.replaceChildren(...rows);
  }
}

/** A few items, each of which opens on a click. Buttons are reused, so the keyboard's focus stays. */
export class Strip {
  root;
  #buttons = range(STRIP).map(() => element("button", { type: "button", hidden: "" }, element("canvas")));
  #wanted: { survey: Survey; cases: number[]; tell: (at: number) => string } | undefined;
  #drawn: number[] = [];
  #chosen = -1;
  #differs = watcher();
  #draw;

  constructor(
    name: string,
    caption: HTMLElement,
    open: (at: number) => void,
    report: (message: string) => void,
  ) {
    this.root = element("div", { role: "group", "aria-label": name }, caption, box("few", ...this.#buttons));
    this.#buttons.forEach((button, slot) => button.addEventListener("click", () => open(this.#drawn[slot])));
    this.#draw = coalesced(async () => {
      const wanted = this.#wanted;
      if (wanted) this.#fill(wanted, await wanted.survey.state.scene.gallery.get(wanted.cases));
      this.root.ariaBusy = String(wanted !== this.#wanted);
    }, report);
  }

  show(survey: Survey, cases: number[], tell: (at: number) => string, epoch: number) {
    if (!this.#differs(survey, epoch, ...cases.map(tell), ...cases)) return;
    [this.#wanted, this.root.ariaBusy] = [{ survey, cases, tell }, "true"];
    this.#draw();
  }

  /** @param chosen The case on show in the panels. */
  mark(chosen: number = -1) {
    this.#chosen = chosen;
    this.#buttons.forEach((button, slot) => (button.ariaPressed = String(this.#drawn[slot] === chosen)));
  }

  #fill(
    { survey, cases, tell }: { survey: Survey; cases: number[]; tell: (at: number) => string },
    entries: Entry[],
  ) {
    const { kind } = survey.state.info;
    this.#drawn = cases;
    this.#buttons.forEach((button, slot) => (button.hidden = slot >= entries.length));
    entries.forEach(({ name, item, window }, slot) => {
      const button = this.#buttons[slot];
      drawings[kind.name].item(button.firstChild as HTMLCanvasElement, { kind, item, window });
      button.ariaLabel = button.title = `${name}: ${tell(cases[slot])}`;
    });
    this.mark(this.#chosen);
  }
}
