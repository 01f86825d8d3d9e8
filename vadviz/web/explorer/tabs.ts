/** What lies under the play bar, and the tabs that choose it: this run's charts, or another view. */

import type { Offer } from "../kit/controls.ts";
import type { Figure } from "../types/common.d.ts";
import type { Context } from "../ui/context.d.ts";
import type { Act, Session } from "./state/session.ts";
import { choice, offers } from "../kit/controls.ts";
import { box, editing } from "../kit/dom.ts";
import { Fold } from "../kit/fold.ts";
import { Charts } from "../ui/charts.ts";
import { Draws } from "./draws.ts";
import { figuresOf } from "./figures.ts";
import { Inside } from "./inside.ts";
import { Many } from "./many.ts";
import { Race } from "./race.ts";
import { Samples } from "./samples.ts";

const TABS: Offer[] = [
  ["run", "This run", "The search on show, step by step"],
  ["inside", "Inside", "The search and the encoder at work, with the maths and the code"],
  ["many", "Many items", "These methods, compared over the gallery"],
  ["path", "Latent path", "The search among the latents of other items, and its fit to what it sees"],
  ["samples", "Samples", "What the models draw when they are given nothing"],
  ["paper", "The paper", "The paper's experiments, reproduced"],
];

const USUAL = 3; // tabs that are not in the menu

export class Tabs {
  bar;
  root;
  /** Called as Many items goes on. */
  listeners: (() => void)[] = [];
  #tab = "run";
  #paper: { title: string; figures: Figure[] } | undefined;
  #draws = new Draws();
  #race = new Race();
  #epoch = 0;
  #session;
  #act;
  #context;
  #datasets;
  #offered;
  #tabs;
  #more;
  #papers;
  #charts;
  /** Made when it is first opened. */
  #many: Many | undefined;
  /** Likewise. */
  #inside: Inside | undefined;
  /** Likewise. */
  #samples: Samples | undefined;

  constructor(
    session: Session,
    act: Act,
    context: Context,
    { can, datasets }: { can: string[]; datasets: [string, string][] },
  ) {
    this.#session = session;
    this.#act = act;
    this.#context = context;
    this.#datasets = datasets;
    this.#offered = TABS.filter(([name]) => ["run", "path", "paper", ...can].includes(name));
    this.#tabs = ["Charts", "More charts"].map((name) =>
      choice(name, (tab) => {
        more.open = false;
        act(() => this.open(tab));
      }),
    );
    const more = (this.#more = new Fold("More", this.#tabs[1].root));
    this.#papers = choice("Experiments on", (title) => act(() => this.#read(title)));
    this.#charts = new Charts(() => context.ask("plotly"), context.signal);
    this.#charts.root.append(this.#race.root);
    this.bar = editing(box("tabs", this.#tabs[0].root, more.floating(context.signal)));
    this.root = box("tab-content", editing(this.#papers.root), this.#charts.root, this.#draws.root);
  }

  get outcome() {
    return this.#many?.outcome;
  }

  /** It shows when the explorer next draws. */
  async open(tab: string) {
    const [session, act, context] = [this.#session, this.#act, this.#context];
    const { papers, dataset } = session.state.info;
    const own = [dataset, Object.fromEntries(this.#datasets)[dataset]].map(letters);
    const progressed = () => this.listeners.forEach((listener) => listener());
    this.#tab = context.root.dataset.vvTab = tab;
    if (tab === "many" && !this.#many)
      this.root.append((this.#many = new Many(session, act, context, progressed)).root);
    if (tab === "inside" && !this.#inside)
      this.root.append((this.#inside = new Inside(session, act, context)).root);
    if (tab === "samples" && !this.#samples)
      this.root.append((this.#samples = new Samples(session, context)).root);
    if (tab === "paper") await this.#read(papers.find((title) => own.includes(letters(title))) ?? papers[0]);
  }

  async #read(title: string) {
    this.#paper = { title, figures: await this.#session.ask("paper", { title }) };
  }

  showStep(position: number) {
    const { shown, stale } = this.#session;
    if (this.#tab === "paper") this.#charts.show(this.#paper?.figures ?? null);
    else if (this.#tab === "inside") this.#inside?.showStep();
    else if (["run", "path"].includes(this.#tab) && shown) {
      this.#charts.show(stale ? null : figuresOf(shown, this.#tab === "path"), position);
      this.#race.show(shown, position, this.#epoch);
    }
  }

  showScene(epoch: number) {
    const [tab, { state, shown, stale, view }] = [this.#tab, this.#session];
    const draws = tab === "run" && view === "uncertainty"; // a laptop has no room for the charts as well
    const folded = this.#offered.filter((offer) => TABS.indexOf(offer) >= USUAL);
    this.#tabs[0].show(this.#offered.slice(0, -folded.length), tab);
    this.#tabs[1].show(folded, tab);
    this.#more.button.classList.toggle(
      "vv-primary",
      folded.some(([name]) => name === tab),
    );
    this.#papers.show(offers(state.info.papers), this.#paper?.title ?? "");
    this.#papers.root.hidden = tab !== "paper";
    this.#charts.root.hidden = draws || !["run", "path", "paper"].includes(tab);
    this.#draws.root.hidden = !draws;
    this.#race.root.hidden = !["run", "path"].includes(tab) || (shown?.racer ?? -1) < 0;
    this.#epoch = epoch;
    this.#inside?.show(tab === "inside");
    this.#many?.show(tab === "many");
    this.#samples?.show(tab === "samples");
    if (draws && shown) this.#draws.show(shown, stale, epoch);
  }
}

const letters = (name = "") => name.toLowerCase().replace(/\W/g, "");
