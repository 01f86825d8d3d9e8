/** The Inside view: both routes from the gap at the play position, and the bound that the search lowers. */

import type { Figure, Values } from "../types/common.d.ts";
import type { Moment } from "../types/inside.d.ts";
import type { Context } from "../ui/context.d.ts";
import type { Act, Session } from "./state/session.ts";
import { filled } from "../kit/arrays.ts";
import { box, element, painter, setText, watcher } from "../kit/dom.ts";
import { TimedOut, coalesced } from "../kit/requests.ts";
import { shortest } from "../scene/saved.ts";
import { Charts } from "../ui/charts.ts";
import { Bound, termsChart } from "./bound.ts";
import { LatentSlider } from "./latent-slider.ts";
import { Loop, OnePass } from "./inside-row.ts";
import { InsideState } from "./state/inside.ts";

const [LEAST_REACH, MOST_REACH] = [3, 12]; // of the latents' axis

const largest = (vectors: Values[]) =>
  vectors.reduce((most, vector) => Math.max(most, ...vector.map(Math.abs).filter(Number.isFinite)), 0);

export class Inside {
  root = element("section", { class: "vv-inside", "aria-label": "Inside", "aria-busy": "true" });
  #loop = new Loop();
  #onePass = new OnePass();
  #bound = new Bound();
  /** The one that the user has pointed at. */
  #term: string | undefined;
  #epoch = 0;
  #scale = { reach: LEAST_REACH, strongest: 0, seen: 0 };
  #differs = { arrived: watcher(), loop: watcher(), onePass: watcher() };
  /** Of the run on show. */
  #inside: InsideState | undefined;
  #figures: Figure[] | null = null;
  /** What the decoder makes of the latent that the user holds. */
  #decoded: Pick<Moment, "decoded" | "measured"> | undefined;
  #session;
  #charts;
  #slider;
  #fetch;
  #schedule;

  constructor(session: Session, act: Act, { ask, signal }: Context) {
    this.#session = session;
    this.#charts = new Charts(() => ask("plotly"), signal);
    this.#fetch = coalesced(() => this.#catchUp(), session.report);
    this.#schedule = painter(this.#redraw, [this.#loop.root], signal);
    const decode = coalesced(() => this.#decode(), session.report);
    this.#slider = new LatentSlider(this.#loop.posterior.canvas, {
      shown: () => (this.#movable && this.#moment ? { ...this.#moment, ...this.#scale } : undefined),
      moved: () => {
        if (this.#slider.held && session.player.playing)
          act(() => session.player.seek(session.player.position));
        decode();
        this.#schedule();
      },
      released: async (latent) => {
        await act(({ scene, panels }) =>
          scene.startAt(Array.from(latent, shortest), JSON.stringify(panels.save())),
        );
        if (!session.stale) this.#slider.drop(); // or else it is held until the new run shows
      },
    });
    const { formula, code } = this.#bound;
    this.root.append(this.#loop.root, this.#onePass.root, box("maths", formula, code, this.#charts.root));
    for (const type of ["pointerover", "focusin"]) this.root.addEventListener(type, this.#light);
  }

  show(open: boolean) {
    this.root.hidden = !open;
    if (!open) return;
    this.#fetch();
    this.showStep();
  }

  showStep() {
    const { shown, stale, player } = this.#session;
    if (shown && shown !== this.#inside?.run) this.#begin(new InsideState(shown));
    const [inside, moment] = [this.#inside, this.#moment];
    // Until this run's own values are here, those of the last one fade.
    const ready = !stale && inside?.overview && (moment || !inside.searches);
    this.root.ariaBusy = String(!ready);
    if (!ready) return;
    if (this.#differs.arrived(inside.overview, inside.moments, inside.whole)) this.#take(inside);
    this.#drawRoutes(inside, moment);
    this.#charts.show(this.#figures, player.position);
  }

  /** That of the play position, or the nearest that has arrived. */
  get #moment() {
    const moments = this.#inside?.moments;
    return moments?.at(this.#session.player.position) ?? moments?.at(-1);
  }

  /** A search that begins at an encoder's answer can begin nowhere else. */
  get #movable() {
    const { shown, stale } = this.#session;
    return !stale && Boolean(shown?.panels[shown.lead].starts.includes("zero"));
  }

  #begin(inside: InsideState) {
    [this.#inside, this.#figures] = [inside, null];
    this.#slider.drop();
    this.#scale = { reach: LEAST_REACH, strongest: 0, seen: 0 };
  }

  async #catchUp() {
    const inside = this.#inside;
    const wanted = () => inside?.run === this.#session.run && !this.root.hidden;
    while (inside?.behind && wanted()) {
      await inside.fetch(this.#session.ask, wanted).catch((error) => {
        inside.failed = wanted() && !(error instanceof TimedOut);
        throw error;
      });
      this.#schedule();
    }
  }

  async #decode() {
    const [{ held }, { ask, run }] = [this.#slider, this.#session];
    this.#decoded = held && (await ask("decode", { saved: run.saved, latent: [...held] }));
    this.#schedule();
  }

  /** What has arrived. */
  #take({ run, overview, moments, searches, whole }: InsideState) {
    if (!overview) return;
    const [lead, { pass }, { reach, strongest, seen }] = [run.panels[run.lead], overview, this.#scale];
    const fresh = moments.slice(seen);
    const furthest = largest([...fresh, ...(pass ? [pass] : [])].map(({ latent }) => latent));
    this.#scale = {
      reach: Math.min(MOST_REACH, Math.max(reach, Math.ceil(furthest))),
      strongest: Math.max(strongest, largest(fresh.map(({ gradient }) => gradient))),
      seen: moments.length,
    };
    this.#loop.offer(searches ? lead : undefined);
    this.#onePass.offer(pass ? run.panels[pass.panel] : undefined);
    const began =
      run.saved.warm_start && !run.saved.dragged ? "It began from the latent that you moved. " : "";
    const hint = this.#movable
      ? `${began}Drag a latent, then let go.`
      : "It goes on from the encoder’s answer.";
    setText(this.#loop.hint, hint);
    this.#bound.formula.hidden = this.#charts.root.hidden = !searches;
    this.#bound.explain(overview, lead.options);
    this.#bound.list(overview.code[this.#term ?? (run.damage ? "reconstruction" : "loss")]);
    if (whole && searches) this.#figures ??= [termsChart(moments, lead.options.kl_weight)];
  }

  #drawRoutes({ run, overview }: InsideState, moment: Moment | undefined) {
    const [{ reach, strongest }, { held, chosen }, pass] = [this.#scale, this.#slider, overview?.pass];
    const { photo } = run.entry;
    const subject = () => ({ ...run.given, photo, item: filled(run.given.item, run.given.observed) });
    const lead = run.panels[run.lead];
    if (pass && this.#differs.onePass(pass, reach, photo, this.#epoch))
      this.#onePass.show({ subject: subject(), panel: run.panels[pass.panel], reach }, pass);
    if (
      !moment ||
      !this.#differs.loop(moment, reach, strongest, held, chosen, photo, this.#decoded, this.#epoch)
    )
      return;
    const shown = held ? holding(moment, held, this.#decoded) : moment;
    this.#loop.show({ subject: subject(), panel: lead, reach }, shown, strongest, chosen);
    this.#slider.describe(shown.latent, reach, this.#movable);
    this.#bound.show(shown, lead.options.kl_weight);
    this.root.dataset.step = String(this.#inside?.moments.indexOf(moment));
  }

  #redraw = (_: number, epoch: number) => {
    this.#epoch = epoch;
    if (!this.root.hidden) this.showStep();
  };

  #light = ({ target }: Event) => {
    const part = (target as Element).closest("[data-terms]");
    if (!part) return;
    const [term] = String(part.getAttribute("data-terms")).split(" ");
    this.#term = term;
    for (const node of this.root.querySelectorAll("[data-terms]"))
      node.classList.toggle("vv-lit", node.matches(`[data-terms~="${term}"]`));
    const code = this.#inside?.overview?.code;
    if (code) this.#bound.list(code[term]);
  };
}

/** A held mean is decoded as it is, with no draw. It has no loss or gradient until the search takes it up. */
const holding = (moment: Moment, latent: Values, pictures?: object): Moment => ({
  ...{ ...moment, ...pictures, latent, draw: latent, gradient: latent.map(() => 0) },
  ...{ loss: null, reconstruction: null, kl: null },
});
