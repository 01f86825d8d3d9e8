/** A row of other plausible fills by the first method. */

/** @import { Drawing, Panel, Subject, Uncertainty } from "./types" */
import { blank, element, setText, unpack } from "./dom.js";

const DRAWS = 6; // as in spread.py

export class Draws {
  #title = element("strong");
  #note = element("span", { class: "vv-soft" });
  #canvases = Array.from({ length: DRAWS }, (_, index) =>
    element("canvas", { role: "img", "aria-label": `Alternative fill ${index + 1}` }),
  );
  #drawn = "";
  root = element(
    "figure",
    { class: "vv-draws" },
    element("figcaption", {}, this.#title, this.#note),
    element("div", {}, ...this.#canvases),
  );

  /**
   * @param {Drawing} drawing
   * @param {Subject} subject
   * @param {Panel} panel
   * @param {Uncertainty | null} known Null while nothing is known about the mask on show.
   * @param {number} epoch
   */
  show(drawing, subject, { label, colour, decoded }, known, epoch) {
    const draws = known?.draws ?? [];
    const waiting = Boolean(decoded) && !known?.finished;
    const hint =
      typeof known?.spot === "number" ? "Click the ring in the gap to reveal its least certain spot." : "";
    setText(this.#title, `Other plausible fills, by ${label}`);
    setText(this.#note, waiting ? "Working out the uncertainty…" : hint);
    this.root.ariaBusy = String(waiting);
    const look = draws.length ? `${known?.run} ${epoch}` : "";
    if (look === this.#drawn) return;
    this.#drawn = look;
    this.#canvases.forEach((canvas, index) => {
      if (draws[index]) drawing.alternative(canvas, subject, unpack(draws[index]), colour);
      else blank(canvas);
    });
  }
}
