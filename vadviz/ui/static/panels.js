/** The pictures side by side: each method's answer with its error and cost, and the truth. */

/** @import { Drawing, Frame, Subject, View } from "./types" */
import { blank, element, setText, unpack } from "./dom.js";

/** @type {View[]} */
export const VIEWS = ["filled", "decoded", "error"];

function card() {
  const parts = {
    label: element("strong"),
    cost: element("span", { class: "vv-soft" }),
    canvas: element("canvas", { role: "img" }),
    error: element("div", { class: "vv-error" }),
    field: element("div"),
    note: element("div", { class: "vv-soft" }),
  };
  const { label, cost, canvas, error, field, note } = parts;
  const root = element(
    "figure",
    { class: "vv-panel" },
    element("figcaption", {}, label, cost),
    canvas,
    error,
    field,
    note,
  );
  return { ...parts, root, drawn: "" };
}

export class Panels {
  #cards = [card(), card(), card(), card()];
  root = element("div", { class: "vv-panels" }, ...this.#cards.map(({ root }) => root));

  /**
   * @param {Drawing} drawing
   * @param {Subject} subject
   * @param {Frame} frame
   * @param {View} view
   * @param {number} epoch Rises when every picture must be drawn again, as after a resize.
   */
  show(drawing, subject, frame, view, epoch) {
    const look = `${frame.run} ${view} ${epoch}`;
    this.#cards.forEach((card, index) => {
      // Only the first card changes during a run.
      const picture = index ? look : `${look} ${frame.position}`;
      const panel = frame.panels.at(index);
      if (card.drawn !== picture) {
        card.drawn = picture;
        if (!panel) drawing.item(card.canvas, subject);
        else if (panel.decoded)
          drawing.answer(card.canvas, subject, unpack(panel.decoded), view, panel.colour);
        else blank(card.canvas);
        card.canvas.setAttribute("aria-label", panel ? `${panel.label} answer` : "Truth");
        card.root.style.setProperty("--vv-method", panel?.colour ?? "var(--vv-line)");
      }
    });
    frame.panels.forEach((panel, index) => {
      const { root, label, cost, error, field, note } = this.#cards[index];
      setText(label, panel.label);
      setText(cost, panel.cost);
      setText(
        error,
        panel.error === null ? frame.unscored : `gap error ${format(panel.error)}${panel.best ? " ★" : ""}`,
      );
      error.title = "Mean squared error of the hidden values. A star marks the lowest.";
      setText(field, panel.field);
      setText(note, panel.trained);
      root.classList.toggle("vv-best", panel.best);
    });
    const truth = this.#cards[frame.panels.length];
    setText(truth.label, "Truth");
    setText(truth.cost, frame.name);
    truth.cost.title = frame.name;
    setText(truth.note, drawing.legend(view));
  }
}

/** @param {number} error */
const format = (error) => (error && error < 0.001 ? error.toExponential(2) : error.toPrecision(3));
