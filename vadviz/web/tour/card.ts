/** The tour on screen: a line that invites, or the open step. */

import type { Lesson, Script, Verdict } from "../types/tour.d.ts";
import type { Answers } from "./answers.ts";
import { button } from "../kit/controls.ts";
import { box, editing, element, save, setText, watcher } from "../kit/dom.ts";
import { typeset } from "./maths.ts";

const UNKEPT = "This browser cannot keep your answers. Download them before you leave.";

export interface Callbacks {
  go: (lesson?: Lesson) => void; // With none, the tour closes.
  predict: (choice: string) => void;
  lead: () => void;
}

function feedback(prediction?: string, outcome?: string): string {
  if (!prediction) return "";
  if (prediction === outcome) return "As you predicted. ";
  return `You predicted “${prediction}”${outcome ? `, and it is “${outcome}”` : ""}. `;
}

export class Card {
  root;
  #lesson: Lesson | undefined;
  /** Whether the step was already done when it opened. */
  #revisited = false;
  #differs = watcher();
  #title = element("strong", { role: "heading", "aria-level": "2", tabindex: "-1", "aria-live": "polite" });
  #say = element("p", { class: "vv-say", "aria-live": "polite" });
  #ask = element("p", { class: "vv-ask" });
  #feedback = element("strong");
  #answer = element("span", { class: "vv-answer" });
  #absent = element("p");
  #choices = element("div", { class: "vv-choices", role: "group", "aria-label": "Your prediction" });
  #invitation = element("span");
  #start = button("Start the tour", () => this.#hands.go(this.#undone ?? this.#script.steps[0]));
  #back = button("Back", () => this.#hands.go(this.#beside(-1)));
  #next = button("Next", () => this.#hands.go(this.#beside(1)));
  #lead = button("Take me there", () => this.#hands.lead());
  #download = button("Download answers", () => this.#save());
  #clear = button("Clear answers", () => this.#wipe());
  #closed = box("invitation", this.#start, this.#invitation, this.#download, this.#clear);
  #open;
  #dots;
  #script;
  #answers;
  #hands;

  constructor(script: Script, answers: Answers, terms: HTMLElement, hands: Callbacks) {
    this.#script = script;
    this.#answers = answers;
    this.#hands = hands;
    this.#dots = script.steps.map((lesson) => button("", () => hands.go(lesson)));
    const outcome = element("p", {}, this.#feedback, this.#answer);
    this.#open = box(
      "lesson",
      element("div", { class: "vv-dots", role: "group", "aria-label": "Lessons" }, ...this.#dots),
      this.#title,
      this.#say,
      box(
        "task",
        element("div", { "aria-live": "polite" }, this.#ask, outcome, this.#absent),
        ...[this.#choices, this.#lead, terms],
      ),
      box(
        "moves",
        ...[this.#back, button("Reset", () => hands.go(this.#lesson)), this.#next],
        button("Download answers", () => this.#save()),
        button("Leave the tour", () => hands.go()),
      ),
    );
    this.#start.classList.add("vv-primary");
    this.#clear.addEventListener("blur", () => setText(this.#clear, "Clear answers"));
    this.root = editing(
      element("section", { class: "vv-tour", "aria-label": "Guided tour" }, this.#closed, this.#open),
    );
  }

  /** The height, in pixels, of all that comes before the task. */
  get above() {
    const [card, task] = [this.root, this.#lead.parentElement ?? this.root].map((part) =>
      part.getBoundingClientRect(),
    );
    return Math.max(0, task.top - card.top - 6);
  }

  /** @param busy Whether the explanation on show is about to be replaced. */
  set busy(busy: boolean) {
    this.#answer.ariaBusy = String(busy);
  }

  show(lesson: Lesson | undefined, verdict: Verdict, control: { absent: boolean; reachable: boolean }) {
    const [focused, wasClosed] = [this.root.matches(":focus-within"), this.#open.hidden];
    [this.#lesson, this.#closed.hidden, this.#open.hidden] = [lesson, Boolean(lesson), !lesson];
    if (lesson) this.#showLesson(lesson, verdict, control);
    else this.#invite();
    // The button that was pressed has just gone.
    if (focused && wasClosed !== this.#open.hidden) (lesson ? this.#title : this.#start).focus();
  }

  get #undone() {
    return this.#script.steps.find(({ number }) => !this.#answers.of(number).explanation);
  }

  #beside(offset: number) {
    const { steps } = this.#script;
    return steps[steps.findIndex((lesson) => lesson === this.#lesson) + offset];
  }

  #save() {
    save("vadviz-answers.json", this.#answers.file());
  }

  /** It takes a second press, since nothing brings them back. */
  #wipe() {
    if (this.#clear.textContent === "Clear answers") return setText(this.#clear, "Clear them for good?");
    this.#answers.clear();
    this.#start.focus();
    this.#invite();
  }

  #invite() {
    const [{ title, steps, short }, { done, begun }] = [this.#script, this.#answers];
    const further = steps.filter(({ number }) => number > short).length;
    const offer = `${steps.length - further} short lessons${further ? `, and ${further} that go further` : ""}`;
    setText(this.#invitation, done ? `${done} of ${steps.length} done` : "");
    this.#start.title = `${title} · ${offer}`;
    setText(this.#start, begun && this.#undone ? "Continue the tour" : "Start the tour");
    this.#download.hidden = this.#clear.hidden = !begun;
  }

  #showLesson(
    lesson: Lesson,
    { answer, problem, outcome }: Verdict,
    { absent, reachable }: { absent: boolean; reachable: boolean },
  ) {
    const { number, formulas, choices } = lesson;
    const { prediction, explanation, outcome: judged = "" } = this.#answers.of(number);
    const [predicting, after] = [choices.length > 0 && !prediction, this.#beside(1)];
    const held = [this.#choices, this.#lead].find((part) => part.matches(":focus-within"));
    this.#showDots(lesson);
    typeset(this.#title, lesson.title, formulas);
    typeset(this.#say, lesson.say, formulas);
    typeset(this.#ask, predicting ? lesson.predict : answer ? "" : problem || lesson.ask, formulas);
    typeset(this.#answer, answer, formulas);
    setText(this.#feedback, answer && outcome === judged ? feedback(prediction, outcome) : "");
    if (this.#differs(lesson)) {
      this.#revisited = Boolean(explanation);
      this.#choices.replaceChildren(
        ...choices.map((choice) => button(choice, () => this.#hands.predict(choice))),
      );
    }
    const aside = this.#answers.unkept ? UNKEPT : answer || problem ? "" : this.#aside(number);
    setText(this.#absent, absent ? `No control here is called “${lesson.control}”.` : aside);
    this.#open.dataset.state = predicting ? "predicting" : answer ? "done" : problem ? "problem" : "asking";
    [this.#choices.hidden, this.#lead.hidden] = [!predicting, !reachable];
    this.#back.ariaDisabled = String(!this.#beside(-1));
    setText(
      this.#next,
      !after ? "Finish" : this.#further(after) > this.#further(lesson) ? "Go further" : "Next",
    );
    this.#next.classList.toggle("vv-primary", Boolean(answer));
    if (held?.hidden) (reachable ? this.#lead : this.#next).focus();
  }

  #aside(number: number) {
    if (this.#revisited && this.#answers.of(number).explanation)
      return "You have done this step, and your answer is kept.";
    const missing = (this.#beside(-1)?.number ?? number - 1) !== number - 1;
    return missing ? `Step ${number - 1} does not run on this page.` : "";
  }

  #further({ number }: Lesson) {
    return number > this.#script.short;
  }

  /** The part of the tour that is not open has one dot for all its steps. */
  #showDots(open: Lesson) {
    const { steps } = this.#script;
    const others = steps.filter((lesson) => this.#further(lesson) !== this.#further(open));
    steps.forEach((lesson, at) => {
      const [dot, stands] = [this.#dots[at], lesson === others[0] ? others : [lesson]];
      const done = stands.every(({ number }) => this.#answers.of(number).explanation);
      const numbers = [...new Set([lesson.number, stands.at(-1)?.number])].join("–");
      const name =
        stands.length === 1 ? lesson.title : this.#further(lesson) ? "Going further" : "The short path";
      dot.hidden = others.indexOf(lesson) > 0;
      setText(dot, numbers);
      dot.ariaLabel = dot.title = `${numbers}. ${name}${done ? " (done)" : ""}`;
      dot.ariaCurrent = lesson === open ? "step" : null;
      dot.classList.toggle("vv-done", done);
    });
  }
}
