/** The playground's state: the scene, where the VAD starts, and its path as the host finds it. */

import type { Entry, PlaygroundInfo, Setup } from "../types/common.d.ts";
import type { Bound, Descent, Exact, Posteriors } from "../types/playground.d.ts";
import type { Change, Context } from "../ui/context.d.ts";
import { Sync } from "../connection/sync.ts";
import { clamp, mean } from "../kit/arrays.ts";
import { box, element, soft, watcher } from "../kit/dom.ts";
import { attempt, coalesced, sleep } from "../kit/requests.ts";
import { bestEllipse, highest, measure } from "../lessons/ellipses.ts";
import { Landscape } from "../lessons/landscape.ts";
import { exactPosterior, width } from "../lessons/quadrature.ts";
import { fromToken } from "../scene/links.ts";
import { toRows } from "../scene/saved.ts";
import { Scene } from "../scene/scene.ts";
import { Notice } from "../ui/notice.ts";
import { Player } from "../ui/player.ts";
import { gaps } from "./inference-gaps.ts";
import { field } from "./view.ts";

const FORMAT = { format: "vadviz-playground", version: 1 };
const REST = 120; // ms for which the hand rests before the posteriors are worked out

/** Its public fields are of use once it has adopted a state. */
export class Playground {
  sync;
  ready;
  root = element("div", { class: "vv-playground", "aria-busy": "true" }, soft("Drawing the landscape…"));
  notice = new Notice(this.root);
  player = new Player();
  info: PlaygroundInfo = null as any;
  scene: Scene = null as any;
  landscape: Landscape = null as any;
  /** The other end of the walk. */
  destination: Entry = null as any;
  start: Setup["start"] = "zero";
  seed = 0;
  descent: Descent | null = null;
  /** Null until they are known for this scene and start. */
  posteriors: Posteriors | null = null;
  stale = true; // whether the path is that of an earlier scene
  /** Called after each change. */
  listeners: (() => void)[] = [];
  /** It outlasts a change of the start. */
  #exact: Exact | null = null;
  /** So does this. */
  #best: Bound | null = null;
  #differs = { scene: watcher(), start: watcher() };
  /** Settles when the descent is that of the latest scene. */
  #found: Promise<void> | undefined;
  #opening: Setup | undefined;
  #context;
  #descend;
  #compare;
  #follow;

  constructor(context: Context) {
    const { ask, watched, address } = (this.#context = context);
    const report = this.#report;
    this.#descend = coalesced(() => this.#find(), report);
    this.#compare = coalesced(() => this.#integrate(), report);
    this.#follow = address?.follow("playground", () => (this.root.hidden ? null : this.saved));
    this.sync = new Sync(
      ask,
      { state: () => this.#state(), adopt: (state) => this.#adopt(state) },
      report,
      watched,
    );
    const openLink = () => this.#openLink(address?.read("playground"));
    this.ready = this.sync.sync().then(openLink);
    addEventListener("popstate", openLink, { signal: context.signal });
  }

  get saved() {
    return { ...FORMAT, ...this.#state() };
  }

  /** The exact posterior's width and the three gaps, for a tour to quote. */
  get outcome() {
    const { posteriors, scene, stale } = this;
    if (!posteriors || stale) return null;
    return {
      width: width(posteriors.exact),
      hidden_share: 1 - mean([...scene.edit.mask]),
      ...gaps(posteriors),
    };
  }

  /** Back to the scene that it opened on. */
  async reset() {
    await this.ready;
    await this.act(() => this.#opening && this.#adopt(this.#opening));
  }

  act: Change = (action) => {
    const { entry } = this.scene;
    this.notice.show("");
    const then = () => {
      if (this.scene.entry === this.destination) this.destination = entry; // a walk needs two ends
      this.#changed();
      this.sync.tell();
      this.follow();
    };
    return attempt(() => action(this), this.#report, then);
  };

  #report = (message: string) => this.notice.show(message);

  /** The address has the playground's scene for as long as that is on show. */
  follow() {
    this.ready.then(() => this.scene && this.#follow?.());
  }

  async startAtGuess() {
    await this.#found;
    const { reach } = this.info;
    const guess = this.descent?.guess.mean.map((value) => clamp(value, -reach, reach));
    if (guess) this.start = [guess[0], guess[1]];
  }

  #state(): Setup {
    const { scene, start, seed } = this;
    const [index, destination] = [Number(scene.entry.index), Number(this.destination.index)];
    return { index, mask: toRows(scene.edit.mask, scene.kind), start, seed, destination };
  }

  async #adopt(setup: Setup) {
    const { index, mask, start, seed, destination } = setup;
    this.#opening ??= setup;
    const { ask, signal } = this.#context;
    const fresh = !this.scene;
    const info = (this.info ??= await ask("open"));
    if (!this.landscape) await (this.landscape = new Landscape(info)).survey();
    const scene = this.scene ?? new Scene(info, (indices) => ask("items", { indices }));
    await scene.restore({ index, mask }, []);
    Object.assign(this, { scene, start, seed, destination: (await scene.gallery.get([destination]))[0] });
    if (fresh) this.listeners.unshift(field(this, this.root.appendChild(box("playground-grid")), signal));
    this.#changed();
  }

  async #openLink(token: string | null | undefined) {
    if (!token || !this.scene) return;
    try {
      const { format, version, ...state } = await fromToken(token);
      if (format !== FORMAT.format || version !== FORMAT.version)
        throw new Error("It is from another version of vadviz.");
      await this.#context.ask("descend", { state }); // the host checks every value
      await this.#adopt(state);
    } catch (error) {
      this.notice.show(
        `The link cannot be opened, so this is the default scene. ${(error as Error).message}`,
      );
    }
  }

  #redraw() {
    for (const listener of this.listeners) listener();
  }

  #changed() {
    const painted = this.#differs.scene(this.scene.entry, this.scene.edit.mask);
    if (painted) this.#exact = this.#best = null;
    if (this.#differs.start(`${this.start}`, this.seed) || painted) {
      Object.assign(this, { stale: true, posteriors: null });
      this.#found = this.#descend();
    }
    this.#redraw();
  }

  async #find() {
    const state = this.#state();
    const descent: Descent = (this.descent = await this.#context.ask("descend", { state }));
    this.stale =
      JSON.stringify({ ...this.#state(), destination: state.destination }) !== JSON.stringify(state);
    const [last, still] = [descent.path.length - 1, matchMedia("(prefers-reduced-motion: reduce)").matches];
    this.player.start({ last, ending: "converged" }, still ? last : 0, !still);
    this.#redraw();
    this.#compare();
  }

  async #integrate() {
    const { descent, scene, landscape, info } = this;
    const wanted = () => !this.stale && this.descent === descent && !this.#context.signal.aborted;
    await sleep(REST);
    if (!descent || !wanted()) return;
    const likelihood = landscape.logLikelihood(scene.subject, wanted);
    const [{ path, std, guess }, last] = [descent, descent.path.length - 1];
    const exact = (this.#exact ??= await exactPosterior(likelihood, info.reach));
    const best = (this.#best ??= await bestEllipse(likelihood, exact));
    const encoder = await measure(likelihood, guess);
    const vad = await measure(likelihood, { mean: path[last], std: std[last] });
    this.posteriors = { exact, best: highest([best, encoder, vad]), encoder, vad };
    this.#redraw();
  }
}
