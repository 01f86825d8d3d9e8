/** All that a host offers: the explorer under its tour, and the playground a click away. */

/** @import { Context, Hello, Host } from "../types" */
/** @import { Address } from "../state/address.js" */
import { button } from "../kit/controls.js";
import { box, element, setText } from "../kit/dom.js";
import { Playground } from "../playground/playground.js";
import { Explorer } from "./explorer.js";
import { Tour } from "./tour.js";

const NOTICES = {
  live: "",
  silent: "Waiting for the kernel, which may be busy. What you do now is kept, and filled when it answers.",
  gone: "The kernel has restarted or stopped. Run the cell again to paint. The last run still plays.",
  replay:
    "This is a saved run, to play and scrub. Painting needs a kernel: if no cell is running, run this one again.",
};

export class App {
  // JupyterLab would take the keys for its own shortcuts.
  root = element("div", { class: "vv-app", "data-lm-suppress-shortcuts": "true" });
  #life = new AbortController();
  #notice = element("p");
  #title = element("strong", { role: "heading", "aria-level": "2", hidden: "" }, "Latent playground");
  #door = button("Latent playground", () => this.#cross());
  /** @type {{explorer?: Explorer, tour?: Tour, playground?: Playground}} */
  #parts = {};
  #playing = false;
  #context;
  #host;

  /**
   * @param {Host} host
   * @param {Hello} hello
   * @param {Address | null} address Of a page that opens links.
   */
  constructor(host, { parts, watched }, address) {
    this.#host = host;
    /** @type {(part: string) => Context} */
    this.#context = (part) => ({
      ask: (...request) => host.ask(part, ...request),
      ...{ watched, address, signal: this.#life.signal, root: this.root },
    });
    this.root.append(element("div", { class: "vv-host", "aria-live": "polite" }, this.#notice));
    if (parts.explorer) {
      const explorer = (this.#parts.explorer = new Explorer(this.#context("explorer"), parts.explorer));
      const tour = (this.#parts.tour = parts.tour && new Tour(this.#context("tour"), parts.tour, explorer));
      if (parts.playground) this.root.append(box("lobby", tour?.root ?? "", this.#title, this.#door));
      this.root.append(explorer.root);
    }
    if (parts.playground && (!parts.explorer || address?.read("playground"))) this.#cross();
    (host.onChange = () => this.#showHost())();
  }

  /** @param {Record<string, number>} revisions Of the parts, in the host. */
  async hear(revisions) {
    // In order, since the tour looks at the explorer's scene.
    for (const [name, part] of Object.entries(this.#parts)) await part?.mirror.hear(revisions[name] ?? 0);
  }

  close() {
    this.#life.abort();
  }

  /** Both stay on the page, so each comes back as it was left. */
  #cross() {
    const playing = (this.#playing = !this.#playing);
    const { explorer, tour } = this.#parts;
    const playground = (this.#parts.playground ??= new Playground(this.#context("playground")));
    if (!playground.root.parentNode) this.root.append(playground.root);
    for (const part of [explorer, tour]) if (part) part.root.hidden = playing;
    this.#title.hidden = playground.root.hidden = !playing;
    playground.follow();
    setText(this.#door, playing ? "Back to the explorer" : "Latent playground");
    playground.ready.then(() => this.#showHost());
  }

  #showHost() {
    const { state } = this.#host;
    this.root.dataset.vvHost = state;
    setText(this.#notice, NOTICES[state]);
    for (const control of this.root.querySelectorAll("[data-vv-edits]"))
      control.toggleAttribute("inert", state === "gone" || state === "replay");
  }
}
