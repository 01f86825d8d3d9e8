/** The tour: a line that invites, and then one step at a time. */

/** @import { Context, Hello } from "../types" */
/** @import { Explorer } from "./explorer.js" */
import { button } from "../kit/controls.js";
import { box, editing, element, setText, watcher } from "../kit/dom.js";
import { errand } from "../kit/errand.js";
import { Mirror } from "../state/mirror.js";
import { undoKeys } from "./surface.js";

const MARK = "data-vv-control";

/** @param {string} name */
const loosely = (name) => name.normalize("NFKC").trim().toLowerCase().replace(/\.$/, "");

/**
 * The explorer's control that goes by a name. One that is on show comes first.
 * @param {HTMLElement} explorer
 * @param {string} name
 * @returns {HTMLElement | null}
 */
function find(explorer, name) {
  // The last panel holds a preset's baseline.
  if (loosely(name) === "baseline") return explorer.querySelector(".vv-panel:nth-last-child(2) .vv-chooser");
  const named = [...explorer.querySelectorAll("button, label, summary, [aria-label]")]
    .filter((node) => node instanceof HTMLElement)
    .filter(
      (node) => loosely(node.ariaLabel ?? node.textContent).replace(/^pause$/, "play") === loosely(name),
    );
  const found = named.find((node) => node.offsetWidth) ?? named.at(0);
  return (
    found?.closest(".vv-chooser") ?? (found instanceof HTMLLabelElement ? found.parentElement : found) ?? null
  );
}

export class Tour {
  /** @type {number | null} From 1, or null while the tour is closed. */
  #step = null;
  /** @type {number | null} The step that was last asked for. */
  #heading = null;
  #played = false; // whether this step's run has been watched to its end
  #verdict = { answer: "", problem: "" };
  /** @type {Set<number>} */
  #done = new Set();
  /** @type {HTMLElement | null} */
  #control = null;
  #differs = { question: watcher(), step: watcher() };
  #asked = 0;
  #title = element("strong", { role: "heading", "aria-level": "2", tabindex: "-1", "aria-live": "polite" });
  #say = element("p", { class: "vv-say", "aria-live": "polite" });
  #ask = element("p", { class: "vv-ask" });
  #answer = element("p", { class: "vv-answer" });
  #absent = element("p", { class: "vv-absent" });
  #invitation = element("span");
  #start = button("Start the tour", () => this.#go(1));
  #back = button("Back", () => this.#go(Number(this.#step) - 1));
  #next = button("Next", () => this.#go(Number(this.#step) + 1));
  #lead = button("Take me there", () => {
    const inner = this.#control?.querySelector("select, input, button, [tabindex]");
    (inner instanceof HTMLElement ? inner : this.#control)?.focus();
  });
  #closed = box("invitation", this.#start, this.#invitation);
  #open;
  #dots;
  #context;
  #script;
  #explorer;
  #explain;

  /**
   * @param {Context} context
   * @param {NonNullable<Hello["parts"]["tour"]>} script
   * @param {Explorer} explorer
   */
  constructor(context, script, explorer) {
    this.#context = context;
    this.#script = script;
    this.#explorer = explorer;
    this.#dots = script.steps.map((_, at) => button(String(at + 1), () => this.#go(at + 1)));
    const [reset, leave] = [
      button("Reset", () => this.#go(this.#step)),
      button("Leave the tour", () => this.#go(null)),
    ];
    this.#open = box(
      "lesson",
      element("div", { class: "vv-dots", role: "group", "aria-label": "Lessons" }, ...this.#dots),
      this.#title,
      this.#say,
      box(
        "task",
        element("div", { "aria-live": "polite" }, this.#ask, this.#answer, this.#absent),
        this.#lead,
      ),
      box("moves", this.#back, reset, this.#next, leave),
    );
    this.#start.classList.add("vv-primary");
    this.root = editing(
      element("section", { class: "vv-tour", "aria-label": "Guided tour" }, this.#closed, this.#open),
    );

    const { session } = explorer;
    const report = (/** @type {string} */ message) => message && session.report(message);
    const mirrored = {
      state: () => ({ step: this.#step, played: this.#played }),
      adopt: async (/** @type {any} */ { step, played }) => this.#enter(step, played),
    };
    this.mirror = new Mirror(context.ask, mirrored, report, context.watched);
    this.#explain = errand(() => this.#fetch(), report);
    session.listeners.push(() => this.#review());
    undoKeys(this.root, explorer.act);
    this.#draw();
    explorer.ready.then(this.mirror.sync);
  }

  /** @param {number | null} step */
  #go(step) {
    const within = (this.#heading = step && step <= this.#dots.length ? step : null);
    this.#explorer.act(async () => {
      const saved = within && (await this.#context.ask("lesson", { step }));
      if (saved && within === this.#heading) await this.#explorer.session.open({ saved });
      if (within === this.#heading) this.#enter(within, false);
    });
  }

  /** @type {(step: number | null, played: boolean) => void} */
  #enter(step, played) {
    [this.#step, this.#played, this.#verdict] = [step, played, { answer: "", problem: "" }];
    this.#differs.question();
    this.#review();
  }

  #review() {
    const { run, view, stale, player } = this.#explorer.session;
    this.#played ||= this.#step !== null && !stale && player.atEnd;
    if (this.#differs.question(this.#step, this.#played, run, run?.ending, view)) {
      this.#asked++;
      this.#answer.ariaBusy = "true";
      this.#explain();
      this.mirror.tell();
    }
    requestAnimationFrame(() => this.#draw()); // once the explorer has drawn its controls
  }

  /** Only for a finished run, so that a moving hand never waits for it. */
  async #fetch() {
    const [{ run, view }, step, asked] = [this.#explorer.session, this.#step, this.#asked];
    if (step === null || !run?.ending) return;
    const wanted = () => asked === this.#asked;
    const verdict = await this.#context.ask(
      "explain",
      { step, saved: { ...run.saved, view }, played: this.#played },
      { wanted },
    );
    if (!wanted()) return;
    [this.#verdict, this.#answer.ariaBusy] = [verdict, "false"];
    if (verdict.answer) this.#done.add(step);
    this.#draw();
  }

  #draw() {
    const [step, { title, steps }, { answer, problem }] = [this.#step, this.#script, this.#verdict];
    const lesson = steps[(step ?? 1) - 1];
    const [focused, wasClosed] = [this.root.matches(":focus-within"), this.#open.hidden];
    [this.#closed.hidden, this.#open.hidden] = [step !== null, step === null];
    this.#context.root.toggleAttribute("data-vv-touring", step !== null);
    const count = this.#done.size
      ? `${this.#done.size} of ${steps.length} done`
      : `${steps.length} short lessons`;
    setText(this.#invitation, `${title} · ${count}`);
    this.#dots.forEach((dot, at) => {
      dot.ariaLabel = dot.title = `${at + 1}. ${steps[at].title}${this.#done.has(at + 1) ? " (done)" : ""}`;
      dot.ariaCurrent = at + 1 === step ? "step" : null;
      dot.classList.toggle("vv-done", this.#done.has(at + 1));
    });
    setText(this.#title, lesson.title);
    setText(this.#say, lesson.say);
    setText(this.#ask, answer ? "" : problem || lesson.ask);
    setText(this.#answer, answer);
    this.#open.dataset.state = answer ? "done" : problem ? "problem" : "asking";
    this.#back.ariaDisabled = String(step === 1);
    setText(this.#next, step === steps.length ? "Finish" : "Next");
    this.#next.classList.toggle("vv-primary", Boolean(answer));
    // The button that was pressed has just gone.
    if (focused && wasClosed !== this.#open.hidden) (step === null ? this.#start : this.#title).focus();
    this.#point(step === null ? "" : lesson.control, !answer && !problem);
  }

  /** @type {(name: string, pending: boolean) => void} */
  #point(name, pending) {
    if (this.#differs.step(name) || !this.#control?.isConnected) {
      this.#control?.removeAttribute(MARK);
      this.#control = name ? find(this.#explorer.root, name) : null;
    }
    this.#control?.setAttribute(MARK, pending ? "wanted" : "used");
    setText(this.#absent, name && !this.#control ? `No control here is called “${name}”.` : "");
    const reachable = pending && Boolean(this.#control?.offsetWidth);
    if (!reachable && this.#lead.matches(":focus")) this.#next.focus();
    this.#lead.hidden = !reachable;
  }
}
