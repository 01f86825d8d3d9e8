/** The pictures side by side: each method's answer with its error and cost, and the truth. */

/** @import { Drawing, Frame, Legend, Subject, Uncertainty, View } from "./types" */
import { blank, element, setText, unpack } from "./dom.js";

/** @type {View[]} */
export const VIEWS = ["filled", "decoded", "error", "uncertainty"];

const ERROR_HELP = "Mean squared error of the hidden values. A star marks the lowest.";
const HELD_HELP = "Of this one item’s hidden truth. A calibrated method holds about 90% over many.";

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
   * @param {Uncertainty | null} known Null while nothing is known about the mask on show.
   * @param {number} epoch Rises when every picture must be drawn again, as after a resize.
   */
  show(drawing, subject, frame, view, known, epoch) {
    const uncertain = view === "uncertainty";
    const look = `${frame.run} ${view} ${epoch}`;
    frame.panels.forEach((panel, index) => {
      const card = this.#cards[index];
      const spread = uncertain ? known?.spreads.at(index) : undefined;
      // Only the first card changes during a run.
      const picture = `${look} ${Boolean(spread)} ${index ? "" : frame.position}`;
      if (card.drawn !== picture) {
        card.drawn = picture;
        const decoded = panel.decoded && unpack(panel.decoded);
        if (!decoded) blank(card.canvas);
        else if (spread) {
          const values = { centre: unpack(spread.centre), std: unpack(spread.std), reach: spread.reach };
          drawing.spread(card.canvas, subject, decoded, values, panel.colour);
        } else drawing.answer(card.canvas, subject, decoded, uncertain ? "filled" : view, panel.colour);
        card.canvas.setAttribute("aria-label", `${panel.label} ${spread ? "uncertainty" : "answer"}`);
        card.root.style.setProperty("--vv-method", panel.colour);
      }
      const calibration = panel.calibrated ? "trained to be calibrated" : "not calibrated";
      const held = spread?.held ?? null;
      let score = frame.unscored;
      if (held !== null) score = `90% range holds ${Math.round(100 * held)}%`;
      else if (panel.error !== null) score = `gap error ${format(panel.error)}${panel.best ? " ★" : ""}`;
      setText(card.label, panel.label);
      setText(card.cost, uncertain ? calibration : panel.cost);
      setText(card.error, score);
      card.error.title = held === null ? ERROR_HELP : HELD_HELP;
      setText(card.field, panel.field);
      setText(card.note, panel.trained);
      card.root.classList.toggle("vv-best", panel.best && held === null);
    });
    const truth = this.#cards[frame.panels.length];
    if (truth.drawn === look) return;
    truth.drawn = look;
    drawing.item(truth.canvas, subject);
    truth.canvas.setAttribute("aria-label", "Truth");
    truth.root.style.setProperty("--vv-method", "var(--vv-line)");
    setText(truth.label, "Truth");
    setText(truth.cost, frame.name);
    truth.cost.title = frame.name;
    truth.note.replaceChildren(...key(drawing.legend(view)));
  }
}

/** @param {Legend} legend */
function key({ text, scale }) {
  if (!scale) return [text];
  const ramp = element("span");
  ramp.style.background = `linear-gradient(to right, ${scale.colours.map((colour) => `rgb(${colour})`)})`;
  return [element("div", { class: "vv-scale" }, scale.low, ramp, scale.high), text];
}

/** @param {number} error */
const format = (error) => (error && error < 0.001 ? error.toExponential(2) : error.toPrecision(3));
