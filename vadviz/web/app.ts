/** All that a host offers: the explorer under its tour, with the playground and the lab a click away. */

import type { Address } from "./scene/address.ts";
import type { Hello, Host } from "./types/common.d.ts";
import type { Change, Context } from "./ui/context.d.ts";
import { Explorer } from "./explorer/explorer.ts";
import { button } from "./kit/controls.ts";
import { box, element, setText } from "./kit/dom.ts";
import { Fold } from "./kit/fold.ts";
import { Lab } from "./lab/lab.ts";
import { Playground } from "./playground/playground.ts";
import { Tour } from "./tour/tour.ts";
import { undoKeys } from "./ui/surface.ts";

const NOTICES = {
  live: "",
  silent: "Waiting for the kernel, which may be busy. What you do now is kept, and filled when it answers.",
  gone: "The kernel has restarted or stopped. Run the cell again to paint. The last run still plays.",
  replay:
    "This is a saved run, to play and scrub. Painting needs a kernel: if no cell is running, run this one again.",
};

const NAME = "Variational Auto-Decoder";
const SENTENCE =
  "A VAD fills a gap by searching for the latent that fits. A VAE’s encoder guesses it in one pass.";

const SCREENS = { playground: "Latent playground", lab: "Training lab", explorer: "Back to the explorer" };

export type Screen = keyof typeof SCREENS;

export class App {
  // It takes the focus at a click between the controls, so that Ctrl+Z still reaches it.
  root = element("div", { class: "vv-app", tabindex: "-1" });
  /** The one on show. */
  screen: Screen = "explorer";
  #life = new AbortController();
  #notice = element("p");
  #title = element("strong", { role: "heading", "aria-level": "2" });
  #sentence = element("p", {}, SENTENCE);
  #links: Map<Screen, HTMLElement> = new Map();
  #parts: { explorer?: Explorer; tour?: Tour; playground?: Playground } = {};
  #lab: Lab | undefined;
  #context;
  #host;

  /** @param address Of a page that opens links. */
  constructor(host: Host, { parts, watched }: Hello, address: Address | null) {
    this.#host = host;
    this.#context = (part: string): Context => ({
      ask: (...request) => host.ask(part, ...request),
      ...{ watched, address, signal: this.#life.signal, root: this.root },
    });
    this.root.append(element("div", { class: "vv-host", "aria-live": "polite" }, this.#notice));
    if (parts.explorer) {
      const explorer = (this.#parts.explorer = new Explorer(this.#context("explorer"), parts.explorer));
      const tour = (this.#parts.tour =
        parts.tour && new Tour(this.#context("tour"), parts.tour, this, explorer));
      const links = parts.playground ? this.#makeLinks() : [];
      this.root.append(box("nav", this.#title, this.#sentence, tour?.root ?? "", ...links), explorer.root);
    }
    // A page that is ours may have the focus on its body.
    undoKeys(address ? document.body : this.root, this.#undo, this.#life.signal);
    if (parts.lab) this.lab.set(parts.lab);
    const openLink = () => {
      const [lab, playground] = ["lab", "playground"].map((name) => address?.read(name) ?? null);
      if (lab !== null) this.lab.open(lab);
      if (parts.lab || lab !== null) this.show("lab");
      else
        this.show(parts.playground && (!parts.explorer || playground !== null) ? "playground" : "explorer");
    };
    openLink();
    if (address) addEventListener("popstate", openLink, { signal: this.#life.signal });
    host.onChange = () => this.#showHost();
  }

  /** It is made when it is first needed. It trains in the browser, so every host has one. */
  get lab() {
    return (this.#lab ??= new Lab(this.#context("lab")));
  }

  get playground() {
    return (this.#parts.playground ??= new Playground(this.#context("playground")));
  }

  /** Catches up with the host, given each part's revision there. */
  async hear(revisions: Record<string, number>) {
    // In order, since the tour looks at the explorer's scene.
    for (const [name, part] of Object.entries(this.#parts)) await part?.sync.hear(revisions[name] ?? 0);
  }

  close() {
    this.#life.abort();
  }

  /** Shows one screen. The others stay on the page, so each comes back as it was left. */
  show(screen: Screen) {
    this.screen = this.root.dataset.vvScreen = screen;
    const { explorer } = this.#parts;
    const playground = screen === "playground" ? this.playground : this.#parts.playground;
    const lab = screen === "lab" ? this.lab : this.#lab;
    for (const [name, part] of Object.entries({ explorer, playground, lab })) {
      if (part) part.root.hidden = name !== screen;
      if (part && !part.root.parentNode) this.root.append(part.root);
    }
    for (const [name, link] of this.#links) link.hidden = name === screen;
    this.#sentence.hidden = screen !== "explorer";
    setText(this.#title, screen === "explorer" ? NAME : SCREENS[screen]);
    for (const part of [playground, lab]) part?.follow();
    playground?.ready.then(() => this.#showHost());
    this.#showHost();
  }

  #undo: Change = async (action) => {
    if (this.screen === "explorer") await this.#parts.explorer?.act(action);
    else if (this.screen === "playground" && this.playground.scene) await this.playground.act(action);
  };

  #makeLinks() {
    const menu = new Fold("Learn");
    for (const screen of Object.keys(SCREENS) as Screen[]) {
      const link = button(SCREENS[screen], () => {
        this.show(screen);
        menu.open = false;
        (screen === "explorer" ? menu.button : this.#links.get("explorer"))?.focus(); // this link is now hidden
      });
      this.#links.set(screen, link);
      if (screen !== "explorer") menu.panel.append(link);
    }
    const links = [this.#links.get("explorer") as HTMLElement, menu.floating(this.#life.signal)];
    for (const link of links) link.classList.add("vv-screen-link");
    return links;
  }

  #showHost() {
    const state = this.screen === "lab" ? "live" : this.#host.state; // the lab needs no host
    this.root.dataset.vvHost = state;
    setText(this.#notice, NOTICES[state]);
    for (const control of this.root.querySelectorAll("[data-vv-edits]"))
      control.toggleAttribute("inert", state === "gone" || state === "replay");
  }
}
