/** What lies under the play bar, and the tabs that choose it: this run's charts, or another view. */

/** @import { Act, Context, Figure } from "../types" */
/** @import { Offer } from "../kit/controls.js" */
/** @import { Session } from "../state/session.js" */
import { choice, offers } from "../kit/controls.js";
import { box, editing } from "../kit/dom.js";
import { Charts } from "./charts.js";
import { Draws } from "./draws.js";
import { figuresOf } from "./figures.js";
import { Inside } from "./inside.js";
import { Many } from "./many.js";
import { Race } from "./race.js";
import { Samples } from "./samples.js";

/** @type {Offer[]} */
const TABS = [
  ["run", "This run", "The search on show, step by step"],
  ["inside", "Inside", "The search and the encoder at work, with the maths and the code"],
  ["many", "Many items", "These methods, compared over the gallery"],
  ["samples", "Samples", "What the models draw when they are given nothing"],
  ["paper", "The paper", "The paper's experiments, reproduced"],
];

export class Depth {
  /** @type {(() => void)[]} Called as Many items goes on. */
  listeners = [];
  #tab = "run";
  /** @type {{title: string, figures: Figure[]} | undefined} */
  #paper;
  #draws = new Draws();
  #race = new Race();
  #epoch = 0;
  #session;
  #act;
  #context;
  #datasets;
  #offered;
  #tabs;
  #papers;
  #charts;
  /** @type {Many | undefined} Made when it is first opened. */
  #many;
  /** @type {Inside | undefined} Likewise. */
  #inside;
  /** @type {Samples | undefined} Likewise. */
  #samples;

  /**
   * @param {Session} session
   * @param {Act} act
   * @param {Context} context
   * @param {{can: string[], datasets: [string, string][]}} offer
   */
  constructor(session, act, context, { can, datasets }) {
    this.#session = session;
    this.#act = act;
    this.#context = context;
    this.#datasets = datasets;
    this.#offered = TABS.filter(([name]) => ["run", "paper", ...can].includes(name));
    this.#tabs = choice("Charts", (tab) => act(() => this.open(tab)));
    this.#papers = choice("Experiments on", (title) => act(() => this.#read(title)));
    this.#charts = new Charts(() => context.ask("plotly"), context.signal);
    this.#charts.root.append(this.#race.root);
    this.tabs = editing(this.#tabs.root);
    this.root = box("depth", editing(this.#papers.root), this.#charts.root, this.#draws.root);
  }

  get outcome() {
    return this.#many?.outcome;
  }

  /** It shows when the explorer next draws. @param {string} tab */
  async open(tab) {
    const [session, act, context] = [this.#session, this.#act, this.#context];
    const { papers, dataset } = session.desk.world;
    const own = [dataset, Object.fromEntries(this.#datasets)[dataset]].map(letters);
    const progressed = () => this.listeners.forEach((listener) => listener());
    this.#tab = tab;
    if (tab === "many" && !this.#many)
      this.root.append((this.#many = new Many(session, act, context, progressed)).root);
    if (tab === "inside" && !this.#inside)
      this.root.append((this.#inside = new Inside(session, act, context)).root);
    if (tab === "samples" && !this.#samples)
      this.root.append((this.#samples = new Samples(session, context)).root);
    if (tab === "paper") await this.#read(papers.find((title) => own.includes(letters(title))) ?? papers[0]);
  }

  /** @param {string} title */
  async #read(title) {
    this.#paper = { title, figures: await this.#session.ask("paper", { title }) };
  }

  /** @param {number} position */
  showStep(position) {
    const { shown, stale } = this.#session;
    if (this.#tab === "paper") this.#charts.show(this.#paper?.figures ?? null);
    else if (this.#tab === "inside") this.#inside?.showStep();
    else if (this.#tab === "run" && shown) {
      this.#charts.show(stale ? null : figuresOf(shown), position);
      this.#race.show(shown, position, this.#epoch);
    }
  }

  /** @param {number} epoch */
  showScene(epoch) {
    const [tab, { desk, shown, stale, view }] = [this.#tab, this.#session];
    const draws = tab === "run" && view === "uncertainty"; // a laptop has no room for the charts as well
    this.#tabs.show(this.#offered, tab);
    this.#papers.show(offers(desk.world.papers), this.#paper?.title ?? "");
    this.#papers.root.hidden = tab !== "paper";
    this.#charts.root.hidden = draws || !["run", "paper"].includes(tab);
    this.#draws.root.hidden = !draws;
    this.#race.root.hidden = tab !== "run" || !shown?.racing;
    this.#epoch = epoch;
    this.#inside?.show(tab === "inside");
    this.#many?.show(tab === "many");
    this.#samples?.show(tab === "samples");
    if (draws && shown) this.#draws.show(shown, stale, epoch);
  }
}

/** @param {string} [name] */
const letters = (name = "") => name.toLowerCase().replace(/\W/g, "");
