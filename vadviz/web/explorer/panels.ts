/** The pictures side by side: each method's answer with its error and cost, and the truth. */

import type { Legend, Step, View } from "../types/common.d.ts";
import type { ReceivedRun } from "./state/run.ts";
import { fromLevels, range } from "../kit/arrays.ts";
import { button } from "../kit/controls.ts";
import { blank, box, counted, element, percent, setText, soft, watcher } from "../kit/dom.ts";
import { MAX_PANELS } from "../scene/panels.ts";
import { drawings } from "../ui/draw/kinds.ts";

const ERROR_HELP =
  "Mean squared error of the hidden values, or under damage of all. A star marks the lowest.";
const HELD_HELP = "Of this one item’s hidden truth. A calibrated method holds about 90% over many.";
const LONG_LABEL = 22; // characters
const POSTERIOR_HELP = "Show each method’s own spread, which knows nothing of how wrong its model is";

export const spelled = (error: number) =>
  error && error < 0.001 ? error.toExponential(2) : error.toPrecision(3);

export interface Framing {
  photo?: ImageBitmap;
  closeUp?: boolean;
}

function card() {
  const [label, cost, canvas] = [element("strong"), soft(), element("canvas", { role: "img" })];
  const [error, field, note] = [box("error"), box("shares"), box("soft vv-about")];
  const problem = element("p", { class: "vv-problem", tabindex: "0", role: "note", hidden: "" });
  const caption = element("figcaption", {}, box("chooser", label), cost);
  const picture = box("over", canvas, problem);
  const root = element("figure", { class: "vv-panel" }, caption, picture, error, field, note);
  return { root, label, cost, canvas, problem, error, field, note, differs: watcher() };
}

export class PanelsView {
  root = box("panels");
  /** The truth's is last. */
  cards: ReturnType<typeof card>[] = [];
  #cards = range(MAX_PANELS).map(card);
  #lists;
  #truth = card();
  #own = false;
  #again = () => {};
  #posterior = button(
    "Posterior",
    () => {
      this.#own = !this.#own;
      this.#again();
    },
    POSTERIOR_HELP,
  );

  /** @param lists Of methods. Each lies unseen over a label, and opens on a click there. */
  constructor(lists: HTMLElement[] = []) {
    this.#lists = lists;
    this.#truth.error.append(this.#posterior);
    this.root.append(this.#truth.root);
  }

  /** @param epoch Rises when every picture must be drawn again, as after a resize. */
  show(run: ReceivedRun, position: number, view: View, epoch: number, framing: Framing = {}) {
    const { photo, closeUp } = framing;
    this.#again = () => this.show(run, position, view, epoch, framing);
    if (this.cards.length !== run.panels.length + 1) {
      // Those that stay are not moved, which would take the focus from their lists.
      this.cards = [...this.#cards.slice(0, run.panels.length), this.#truth];
      for (const [panel, { root, label }] of this.#cards.entries()) {
        if (panel >= run.panels.length) root.remove();
        else if (!root.parentNode) {
          label.after(this.#lists.at(panel) ?? "");
          this.#truth.root.before(root);
        }
      }
      this.root.style.setProperty("--vv-columns", String(Math.max(4, this.cards.length)));
    }
    Object.assign(this.root.dataset, { run: run.number, step: position });
    const [subject, answers] = [{ ...run.subject, item: run.truth, photo }, run.answers(position)];
    const [drawing, uncertain] = [drawings[subject.kind.name], view === "uncertainty"];
    const own = this.#own;
    if (closeUp) subject.window = drawing.closeUp?.(run.subject) ?? subject.window;
    const spreads = uncertain ? run.spreads.map((spread) => (own ? spread?.posterior : spread)) : [];
    const lowest = Math.min(...answers.map((answer) => answer?.hidden ?? Infinity));

    // All pictures before any text, since each asks for its size.
    run.panels.forEach(({ colour }, index) => {
      const [{ canvas, differs }, answer, spread] = [this.cards[index], answers[index], spreads.at(index)];
      if (!differs(run, answer, spread, view, photo, closeUp, epoch)) return;
      if (!answer) blank(canvas);
      else if (spread) drawing.spread(canvas, subject, fromLevels(answer.decoded), spread, colour);
      else drawing.answer(canvas, subject, fromLevels(answer.decoded), uncertain ? "filled" : view, colour);
    });
    const truth = this.cards[run.panels.length];
    const anew = truth.differs(run, view, photo, closeUp, epoch, spreads.length, own);
    if (anew) drawing.item(truth.canvas, subject);

    run.panels.forEach(
      ({ label, colour, calibrated, cost, stepped, user_defined, has_draws, options }, index) => {
        const [card, answer, held] = [this.cards[index], answers[index], spreads.at(index)?.held ?? null];
        const { steps, ending, message } = run.tracks[index];
        const best = answer?.hidden === lowest && held === null;
        const times = stepped && options.searches > 1 ? `${options.searches} × ` : "";
        const work =
          stepped || steps.length > 1 ? times + counted(Math.min(position, steps.length - 1), "step") : cost;
        const spent = answer ? `${work} · ${duration(answer.milliseconds)}` : "";
        const trust = !has_draws
          ? "no spread"
          : own
            ? "its own spread"
            : calibrated
              ? "calibrated"
              : "not calibrated";
        setText(card.error, held === null ? score(run, answer, best) : `90% range holds ${percent(held)}`);
        setText(card.cost, uncertain ? trust : spent);
        setText(card.note, user_defined && !ending ? "still working…" : about(run, index));
        // The steps before a failure can still be scrubbed.
        setText(card.problem, message);
        card.problem.hidden = !message || position < steps.length - 1;
        setText(card.field, view === "error" ? shares(answer) : "");
        card.root.classList.toggle("vv-best", best);
        if (!anew) return;
        card.canvas.ariaLabel = `${label} ${spreads[index] ? "uncertainty" : "answer"}`;
        card.root.style.setProperty("--vv-method", colour);
        card.error.title = held === null ? ERROR_HELP : HELD_HELP;
        setText(card.label, (card.label.title = label));
        card.label.classList.toggle("vv-long", label.length > LONG_LABEL);
      },
    );
    if (!anew) return;
    setText(truth.label, (truth.canvas.ariaLabel = "Truth"));
    setText(truth.cost, (truth.cost.title = run.name));
    Object.assign(this.#posterior, { hidden: !uncertain, ariaPressed: String(own) });
    truth.note.replaceChildren(...key(drawing.legend(view)));
  }
}

/** What a method is, and what it was given. */
function about({ panels, damage, subject: { kind }, saved, lead }: ReceivedRun, panel: number): string {
  const { summary, encodes, stepped, knows_damage, options } = panels[panel];
  const what = stepped && options.searches > 1 ? `${options.searches} searches at once` : summary;
  const standIn = kind.files ? "the mean face" : "zeros";
  let given = encodes && !stepped ? `${standIn} in the gap` : `the visible ${kind.unit}s`;
  if (damage) given = knows_damage ? "the damaged item, and how" : "the damaged item alone";
  const moved = saved.dragged ? " It goes on from its last answer." : " It began from a moved latent.";
  return `${what}. Given ${given}.${saved.warm_start && panel === lead ? moved : ""}`;
}

function score(
  { subject: { observed }, damage }: ReceivedRun,
  answer: Step | undefined,
  best: boolean,
): string {
  if (!observed.includes(0)) return "nothing hidden";
  if (!answer) return "no answer";
  const error = answer.hidden;
  if (error === null) return "no truth to score on";
  return `${damage ? "error" : "gap error"} ${spelled(error)}${best ? " ★" : ""}`;
}

const shares = (answer?: Step) =>
  Object.entries(answer?.field ?? {})
    .flatMap(([size, share]) => (share === null ? [] : `${(100 * share).toFixed(1)}% of ${size}`))
    .join("\n");

/** A duration as text. Some browsers round their clock to whole milliseconds. */
const duration = (milliseconds: number) =>
  milliseconds ? `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms` : "under 1 ms";

function key({ text, scale }: Legend) {
  if (!scale) return [text];
  const ramp = element("span");
  ramp.style.background = `linear-gradient(to right, ${scale.colours.map((colour) => `rgb(${colour})`)})`;
  return [box("scale", scale.low, ramp, scale.high), text];
}
