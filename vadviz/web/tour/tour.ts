/** The tour's course: it opens each step's view and scene, and has the host explain what the student did. */

import type { Explorer } from "../explorer/explorer.ts";
import type { Lab } from "../lab/lab.ts";
import type { Playground } from "../playground/playground.ts";
import type { Lesson, Numbers, Script, Verdict } from "../types/tour.d.ts";
import type { Context } from "../ui/context.d.ts";
import { Sync } from "../connection/sync.ts";
import { painter, watcher } from "../kit/dom.ts";
import { coalesced } from "../kit/requests.ts";
import { UNDONE } from "../lessons/verdict.ts";
import { firstRecipe } from "../scene/scene.ts";
import { Answers } from "./answers.ts";
import { Card } from "./card.ts";
import { Ring } from "./ring.ts";
import { Terms } from "./terms.ts";

/** What a tour needs of the app. */
interface Screens {
  lab: Lab;
  playground: Playground;
  show(screen: "explorer" | "lab" | "playground"): void;
}

export class Tour {
  root;
  sync;
  /** None while the tour is closed. */
  #lesson: Lesson | undefined;
  /** The one that was last asked for. */
  #heading: Lesson | undefined;
  #played = false; // whether this step's run has been watched to its end, or its control used
  #verdict = UNDONE;
  #differs = watcher();
  #moved = { top: watcher(), control: watcher() };
  #asked = 0;
  #context;
  #script;
  #app;
  #explorer;
  #answers;
  #card;
  #ring;
  #terms;
  #explain;
  #schedule;

  constructor(context: Context, script: Script, app: Screens, explorer: Explorer) {
    const { session } = explorer;
    this.#context = context;
    this.#script = script;
    this.#app = app;
    this.#explorer = explorer;
    this.#answers = new Answers(script);
    this.#terms = new Terms(session, context.signal);
    this.#ring = new Ring(context.root, () => {
      this.#played ||= this.#lesson?.awaits === "used";
      setTimeout(this.#review); // once the control has acted
    });
    this.#card = new Card(script, this.#answers, this.#terms.root, {
      go: (lesson) => {
        if (lesson !== this.#lesson) context.address?.mark();
        this.#go(lesson);
      },
      lead: () => this.#ring.focus(),
      predict: (prediction) => {
        this.#answers.add(Number(this.#lesson?.number), { prediction });
        this.#review();
      },
    });
    this.root = this.#card.root;

    const report = (message: string) => message && session.report(message);
    const mirrored = {
      state: () => ({ step: this.#lesson?.number ?? null, played: this.#played, seen: this.#seen }),
      adopt: async ({ step, played }: any) => {
        if (step !== null || this.#lesson) await this.#enter(this.#numbered(step), played);
      },
    };
    this.sync = new Sync(context.ask, mirrored, report, context.watched);
    this.#explain = coalesced(() => this.#fetch(), report);
    this.#schedule = painter(() => this.#draw(), [], context.signal);
    session.listeners.push(this.#review);
    explorer.tabs.listeners.push(this.#review);
    this.#draw();
    explorer.ready.then(this.sync.sync).then(this.#openLink);
    const follow = () => (context.address?.read("lesson") ? this.#openLink() : this.#enter(undefined, false));
    if (context.address) addEventListener("popstate", follow, { signal: context.signal });
  }

  /** The step's view, if that is not the explorer. */
  get #screen() {
    const show = this.#lesson?.show;
    return show === "lab" || show === "playground" ? this.#app[show] : undefined;
  }

  /** Those that the step quotes, and the host cannot work out. */
  get #seen(): Numbers {
    const { show, sees = [] } = this.#lesson ?? {};
    const [prefix, source] = [this.#screen ? show : "many", this.#screen ?? this.#explorer.tabs];
    const numbers = Object.entries(sees.length ? (source.outcome ?? {}) : {});
    return Object.fromEntries(
      numbers
        .map(([name, value]) => [`${prefix}.${name}`, value] as const)
        .filter(([name, value]) => sees.includes(name) && Number.isFinite(value)),
    );
  }

  get #predicting() {
    return Boolean(this.#lesson?.choices.length && !this.#answers.of(this.#lesson.number).prediction);
  }

  #numbered(number: number | null) {
    return this.#script.steps.find((lesson) => lesson.number === number);
  }

  /** An address that has a scene as well is of a step under way, so that scene stays. */
  #openLink = async () => {
    const { address } = this.#context;
    const named = address?.read("lesson");
    if (!address || !named) return;
    const lesson = this.#script.steps.find(({ links }) => links.includes(named));
    const numbers = this.#script.steps.map(({ links }) => links[0]).join(", ");
    if (!lesson)
      this.#explorer.session.report(
        `The link names step ${named.slice(0, 20)}, and this tour has ${numbers}.`,
      );
    else if (!address.read("scene")) this.#go(lesson);
    else await this.#enter(lesson, Boolean(this.#answers.of(lesson.number).explanation), true);
  };

  #go(lesson?: Lesson) {
    this.#heading = lesson;
    this.#explorer.act(async () => {
      const saved = lesson && (await this.#context.ask("lesson", { step: lesson.number }));
      if (saved && lesson === this.#heading) {
        const { session } = this.#explorer;
        await session.open({ saved });
        // A step may ask for the very mask that an earlier one left in the list.
        const { scene, info } = session.state;
        scene.history.now = { ...scene.edit, recipe: firstRecipe(info.masks) };
      }
      if (lesson?.show === "playground") await this.#app.playground.reset();
      if (!lesson) this.#app.show("explorer"); // where the closed tour offers its answers
      if (lesson === this.#heading) await this.#enter(lesson, false);
    });
  }

  async #enter(lesson: Lesson | undefined, played: boolean, resumed = false) {
    const { address } = this.#context;
    [this.#lesson, this.#played, this.#verdict] = [lesson, played, UNDONE];
    // The scene follows in a moment. Until then a reload must not find the last step's.
    address?.write({
      lesson: lesson?.links[0] ?? null,
      ...(lesson && !resumed && { scene: null }),
    });
    this.#differs();
    if (lesson?.show === "lab" && !(resumed && address?.read("lab"))) this.#app.lab.set(lesson.lab);
    if (lesson) await this.#open(lesson.show);
    this.#review();
  }

  async #open(show: string) {
    if (show === "lab" || show === "playground") {
      this.#app.show(show);
      const { listeners } = this.#app[show];
      if (!listeners.includes(this.#review)) listeners.push(this.#review);
    } else {
      this.#app.show("explorer");
      await this.#explorer.session.act(() => this.#explorer.tabs.open(show));
    }
  }

  #review = () => {
    const [{ run, view, stale, player }, lesson] = [this.#explorer.session, this.#lesson];
    if (lesson?.awaits === "played")
      this.#played ||= lesson.show === "lab" ? Boolean(this.#app.lab.outcome) : !stale && player.atEnd;
    const seen = JSON.stringify(this.#seen);
    if (this.#differs(lesson, this.#played, this.#predicting, seen, run, run?.ending, view)) {
      this.#asked++;
      this.#card.busy = true;
      this.#explain();
      this.sync.tell();
    }
    this.#schedule(); // once the explorer has drawn its controls
  };

  /** Only for a finished run, so that a moving hand never waits for it. */
  async #fetch() {
    const [{ session }, lesson, asked] = [this.#explorer, this.#lesson, this.#asked];
    const { run, view } = session;
    if (!lesson || !run?.ending || this.#predicting) return;
    const wanted = () => asked === this.#asked;
    const question = { step: lesson.number, saved: { ...run.saved, view }, played: this.#played };
    const verdict: Verdict = await this.#context.ask(
      "explain",
      { ...question, seen: this.#seen },
      { wanted },
    );
    if (!wanted()) return;
    [this.#verdict, this.#card.busy] = [verdict, false];
    const scene = this.#screen?.saved ?? session.save(null);
    // Once a prediction has been judged, trying other things must not change the verdict.
    const { outcome = verdict.outcome } = this.#answers.of(lesson.number);
    if (verdict.answer && verdict.outcome === outcome)
      this.#answers.add(lesson.number, {
        explanation: verdict.answer,
        outcome: verdict.outcome || undefined,
        scene,
      });
    this.#draw();
  }

  #draw() {
    const [lesson, ring, { answer, problem }] = [this.#lesson, this.#ring, this.#verdict];
    const [name, { root }] = [lesson?.control ?? "", this.#screen ?? this.#explorer];
    const pending = !answer && !problem && !this.#predicting && !(this.#played && lesson?.awaits === "used");
    this.#context.root.toggleAttribute("data-vv-touring", Boolean(lesson));
    ring.show(root, name, pending);
    this.#terms.show(Boolean(lesson?.terms));
    const absent = Boolean(name) && !ring.control && root.ariaBusy !== "true";
    this.#card.show(lesson, this.#verdict, { absent, reachable: pending && ring.reachable });
    this.#scroll(pending && ring.reachable);
  }

  /** The card stays in view, or on a narrow screen its task. With all of it there, a step can go to its control. */
  #scroll(wanted: boolean) {
    const [{ root, address }, nav] = [this.#context, this.root.parentElement];
    const inNotebook = !address; // whose cells clip it
    if (inNotebook || !nav || getComputedStyle(nav).position !== "sticky") return;
    nav.style.setProperty("--vv-above", `${this.#card.above}px`);
    if (this.#moved.top(this.#lesson) && root.getBoundingClientRect().top < 0) root.scrollIntoView();
    if (wanted && getComputedStyle(nav).top === "0px" && this.#moved.control(this.#lesson))
      this.#ring.reveal();
  }
}
