/** The explorer: it joins the parts on screen to the session, and the session to the host. */

import type { Scene } from "../scene/scene.ts";
import type { Hello } from "../types/common.d.ts";
import type { Context } from "../ui/context.d.ts";
import type { ReceivedRun } from "./state/run.ts";
import { Sync } from "../connection/sync.ts";
import { box, editing, element, painter, setText, soft, watcher } from "../kit/dom.ts";
import { coalesced, sleep } from "../kit/requests.ts";
import { fromToken } from "../scene/links.ts";
import { gapOf } from "../scene/scene.ts";
import { GalleryView } from "../ui/gallery.ts";
import { Notice } from "../ui/notice.ts";
import { PlayBar } from "../ui/play-bar.ts";
import { Surface } from "../ui/surface.ts";
import { Files } from "./files.ts";
import { Marker } from "./marker.ts";
import { PanelsView } from "./panels.ts";
import { PenControls } from "./pen.ts";
import { Questions } from "./questions.ts";
import { itemControls, toolControls, viewControls } from "./settings.ts";
import { Share } from "./share.ts";
import { Session } from "./state/session.ts";
import { Stash } from "./state/stash.ts";
import { Tabs } from "./tabs.ts";

const SETTLED = 1500; // ms that a finished run stays on show before the notebook records it

export class Explorer {
  session;
  tabs;
  sync;
  ready;
  root = element("div", { class: "vv-grid vv-explorer", "aria-busy": "true" });
  #notice = new Notice(this.root);
  #complaint = ""; // it lasts until the user does something else
  #touched = false; // until then, the address stays as it was given
  #stirred = true; // whether more than the play position may have changed
  #differs = { epoch: watcher(), step: watcher() };
  #gap = soft();
  #panels;
  #context;
  #schedule;
  #parts;

  constructor(context: Context, offer: NonNullable<Hello["parts"]["explorer"]>) {
    const { ask, watched, address, signal } = (this.#context = context);
    const session = (this.session = new Session(ask, this.#report));
    const [items, tools] = [itemControls(session, this.act, offer), toolControls(session, this.act)];
    this.#panels = new PanelsView(tools.lists);
    const surface: Surface = new Surface(this.act, () => ({ ...tools.brush, ink: pen.ink }));
    const pen = new PenControls(this.act, surface.canvas, tools.brush);
    const parts = (this.#parts = {
      ...{ items, tools, surface, pen },
      view: viewControls(session, this.act, offer.can),
      questions: new Questions(session, this.act),
      gallery: new GalleryView(this.act),
      files: new Files(session, this.act, this.root, offer),
      marker: new Marker(this.act, surface),
      share: new Share(session, this.act, offer.can, context),
      playBar: new PlayBar(session.player, this.act),
      tabs: (this.tabs = new Tabs(session, this.act, context, offer)),
    });
    const { view, questions, gallery, files, marker, share, playBar, tabs } = parts;
    const caption = element("figcaption", {}, pen.title, pen.inks, this.#gap);
    const over = editing(box("over", surface.canvas, marker.root));
    const input = element("figure", { class: "vv-input" }, caption, over);
    files.root.append(pen.blank);
    items.menu.panel.append(files.root);
    files.root.addEventListener(
      "click",
      ({ target }) => target instanceof HTMLButtonElement && (items.menu.open = false),
    );
    gallery.root.append(files.toggle);
    playBar.root.append(view.menu.floating(signal));
    this.root.append(
      box("browse", items.sets, editing(items.menu.floating(signal)), gallery.root),
      box("asking", questions.list, share.root),
      ...[input, this.#panels.root, tools.root, questions.story, playBar.root, tabs.bar, tabs.root],
      box("notices", files.progress, files.offer, pen.offer),
      this.#notice.root,
    );
    this.#schedule = painter(this.#draw, [input, this.#panels.root], signal);

    const mirrored = {
      state: () => ({ saved: { ...session.run.saved, view: session.view }, presenter: session.presenter }),
      position: () => Object.values(session.position),
      adopt: (state: any) => session.adopt(state),
    };
    this.sync = new Sync(ask, mirrored, this.#report, watched);
    /** A dashboard's kernel ends with its page, and an exported page has none. */
    const stashes: Map<Scene, Stash> = new Map();
    if (watched)
      session.recall = (scene, dataset) => {
        const stash = new Stash(
          scene,
          (type, values, asking) => ask(type, { dataset, ...values }, asking),
          this.#report,
        );
        stashes.set(scene, stash);
        return stash.recall();
      };
    const follow = address?.follow("scene", () => session.save(session.paused));
    const keep = coalesced(() => this.#keep(), this.#report);
    session.listeners.push(() => {
      this.#stirred = true;
      this.#schedule();
      this.sync.tell();
      stashes.get(session.state.scene)?.tell();
      if (this.#touched) follow?.();
      if (watched && session.arrived) keep();
    });
    // A dashboard's kernel opens the first link. A page has none to do it.
    this.ready = this.sync.sync().then(context.address?.place === "hash" ? this.#openLink : null);
    addEventListener("popstate", this.#openLink, { signal });
  }

  /** What the user asks for. It dismisses any message. */
  act: Session["act"] = async (action) => {
    if (!this.session.state) return;
    [this.#complaint, this.#touched] = ["", true];
    await this.session.act(action);
  };

  #report = (message: string) => {
    this.#complaint = message;
    this.#schedule();
  };

  #openLink = async () => {
    const token = this.#context.address?.read("scene") ?? null;
    if (token === null) return;
    const instead = this.#touched ? "" : ", so this is the default scene";
    await this.session.act(async () => {
      try {
        await this.session.open({ saved: await fromToken(token) });
      } catch (error) {
        this.#report(`The link cannot be opened${instead}. ${(error as Error).message}`);
      }
    });
  };

  async #keep() {
    const { run } = this.session;
    await sleep(SETTLED);
    if (run === this.session.run) await this.sync.sync().then(() => this.#context.ask("keep"));
  }

  #draw = (now: number, epoch: number) => {
    const { session } = this;
    const { player } = session;
    this.#notice.show(this.#complaint || (session.shown?.message ?? ""));
    if (!session.state) return;
    const wasPlaying = player.playing;
    player.tick(now);
    const stirred = this.#differs.epoch(epoch) || this.#stirred;
    // The pictures first: each asks for its size, which costs a layout once any text has changed.
    if (this.#differs.step(player.position, player.playing) || stirred) this.#showStep(epoch, stirred);
    if (stirred) this.#showScene(epoch);
    if (player.playing) this.#schedule();
    else if (wasPlaying) session.act(() => {}); // the host and the tour hear that it has ended
  };

  #showStep(epoch: number, stirred: boolean) {
    const { state, player, shown, stale, view, closeUp } = this.session;
    const [{ tabs, surface, playBar, questions }, { scene }, { position }] = [this.#parts, state, player];
    // Where a face has no truth of its own, the first answer stands in.
    const lacking = scene.kind.files && (scene.edit.moved || scene.original.some(Number.isNaN));
    const guesses = lacking && shown?.entry === scene.entry;
    const step = guesses ? shown.answers(position)[0] : undefined;
    // While a stroke's run is on its way, the one before it has the same damaged item.
    const damaged =
      state.damage && shown?.damage && shown.entry === scene.entry ? shown.given.item : undefined;
    if (step || stirred)
      surface.show(
        scene,
        step && shown && { decoded: step.decoded, colour: shown.panels[0].colour },
        damaged,
      );
    if (!shown) return;
    // A spread under another mask would mislead.
    this.#panels.show(shown, position, stale && view === "uncertainty" ? "filled" : view, epoch, {
      photo: shown.entry.photo,
      closeUp,
    });
    questions.showStep();
    playBar.show(`step ${position}, ${stateOf(shown, player)}`);
    tabs.showStep(position);
    this.root.ariaBusy = String(stale);
  }

  #showScene(epoch: number) {
    const { state, shown, stale, view, presenter } = this.session;
    const { items, tools, view: menu, questions, gallery, files, pen, share, marker, tabs } = this.#parts;
    const { scene } = state;
    this.#stirred = false;
    this.#context.root.toggleAttribute("data-vv-presenting", presenter);
    if (this.#context.address) document.body.toggleAttribute("data-vv-wide", presenter); // the page is ours
    for (const controls of [items, tools, menu]) controls.show();
    questions.showScene();
    gallery.show(scene, epoch);
    files.show(scene);
    share.show(scene);
    this.root.toggleAttribute("data-vv-light", pen.show(state));
    setText(this.#gap, gapOf(scene.subject));
    const uncertain = view === "uncertainty";
    tabs.showScene(epoch);
    marker.show(scene, !uncertain ? null : stale ? undefined : shown && spotOf(shown));
  }
}

const spotOf = ({ spreads, drawn, draws }: ReceivedRun) =>
  spreads[drawn] ? spreads[drawn].spot : draws && null;

/** The status line's word for a run, which may not have arrived yet. */
function stateOf(run: ReceivedRun, { atEnd, playing, position }: Session["player"]): string {
  const { ending, given, going, lead, state } = run;
  const { stepped, options, listed } = run.panels[lead];
  if (!atEnd && !playing) return "paused";
  if (!atEnd)
    return position === run.last && going.every(({ user_defined }) => user_defined)
      ? "waiting"
      : "converging";
  if (!stepped) return run.have.some(Boolean) ? "finished" : "stopped";
  if (run.have[lead] && !given.observed.includes(1)) return "nothing observed: the prior's answer";
  if (run.have.some((count, panel) => count > 1 && panel !== lead)) return "finished"; // each in its own way
  if (ending !== "limit") return ending;
  // Some methods always take all their steps.
  const usual = state.info.methods.find(({ name }) => name === listed)?.options.max_steps ?? 0;
  return options.max_steps < usual ? "at the step limit" : "finished";
}
