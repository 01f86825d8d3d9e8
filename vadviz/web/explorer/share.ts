/** The Share menu. */

import type { Scene } from "../scene/scene.ts";
import type { Context } from "../ui/context.d.ts";
import type { Act, Session } from "./state/session.ts";
import { chooser } from "../kit/controls.ts";
import { editing, element, setText } from "../kit/dom.ts";
import { Fold } from "../kit/fold.ts";
import { toToken } from "../scene/links.ts";
import { Exports } from "./exports.ts";

const MOVES = { ArrowDown: 1, ArrowUp: -1 } as Record<string, number>;

export class Share {
  root;
  #fold = new Fold("Share");
  #menu = this.#fold.panel;
  #note = element("div", { class: "vv-soft", "aria-live": "polite" });
  #text = element("textarea", {
    readonly: "",
    rows: "4",
    "aria-label": "Copied text",
    hidden: "",
  });
  #busy = false;
  #forImages;
  #act;

  /** @param can What the host can do. */
  constructor(session: Session, act: Act, can: string[], { address, signal, root }: Context) {
    this.#act = act;
    const exports = new Exports(session, root);
    const scene = chooser({ accept: ".json", "aria-label": "Scene file" }, ([file]) =>
      this.#run(() => exports.openScene(file)),
    );
    const mask = chooser({ accept: "image/*,.npy", "aria-label": "Mask file" }, ([file]) =>
      this.#run(() => exports.openMask(file)),
    );
    const entry = (label: string, hint: string, action: () => unknown): HTMLButtonElement => {
      const button = element("button", { type: "button" }, label, " ", element("span", {}, hint));
      button.addEventListener("click", action);
      return button;
    };
    const download = (label: string, hint: string, action: () => unknown): HTMLButtonElement =>
      entry(label, hint, () => this.#run(action));
    const copy = (label: string, text: () => Promise<string>): HTMLButtonElement =>
      entry(label, "", () => this.#run(async () => this.#copy(await text()), true));
    const link = async () => `${address?.with({ scene: await toToken(session.save()), dataset: null })}`;
    const python = () => session.ask("python", { saved: session.save() });
    this.#forImages = [
      element("hr"),
      download("Save mask", "white is the gap", exports.mask),
      ...(can.includes("open mask")
        ? [editing(entry("Open mask…", "white is the gap", () => mask.click()))]
        : []),
      download("Filled image", "PNG", exports.image),
    ];
    this.#menu.append(
      address ? copy("Copy link", link) : "",
      can.includes("python") ? editing(copy("Copy as Python", python)) : "",
      download("Save scene", "JSON", exports.scene),
      editing(entry("Open scene…", "", () => scene.click())),
      ...this.#forImages,
      element("hr"),
      download("Comparison", "PNG", exports.comparison),
      download("Animated run", "GIF", exports.gif),
      download("Curves", "CSV", exports.curves),
      this.#note,
      this.#text,
    );
    this.#menu.classList.add("vv-menu");
    this.root = this.#fold.floating(signal);
    this.root.classList.add("vv-share");
    this.root.append(scene, mask);
    this.root.addEventListener("keydown", (event) => this.#key(event));
    this.#fold.button.addEventListener("click", () => this.#open(this.#fold.open));
  }

  show({ kind }: Scene) {
    for (const entry of this.#forImages) entry.hidden = kind.files;
  }

  #open(open: boolean) {
    this.#fold.open = open;
    this.#text.hidden = true;
    if (!this.#busy) setText(this.#note, "");
  }

  #key(event: KeyboardEvent) {
    if (!(event.key in MOVES) || event.target === this.#text) return;
    if (this.#menu.hidden) this.#open(true);
    const entries = [...this.#menu.querySelectorAll("button")].filter(
      ({ hidden, inert }) => !hidden && !inert,
    );
    const place = entries.findIndex((entry) => entry === event.target);
    entries
      .at(place < 0 ? Math.min(MOVES[event.key], 0) : (place + MOVES[event.key]) % entries.length)
      ?.focus();
    event.preventDefault();
    event.stopPropagation();
  }

  /** @param stay Whether the menu stays open once it has worked. */
  async #run(action: () => unknown, stay = false) {
    if (this.#busy) return;
    this.#busy = true;
    this.#text.hidden = true;
    setText(this.#note, "Working…");
    let worked = false;
    await this.#act(async () => {
      await action();
      worked = true;
    });
    this.#busy = false;
    if (!(stay && worked)) this.#open(false);
  }

  /** The text is shown as well, because a page on plain HTTP, as in a classroom, has no clipboard API. */
  async #copy(text: string) {
    Object.assign(this.#text, { value: text, hidden: false, wrap: text.includes("\n") ? "off" : "soft" });
    let copied = true;
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      this.#text.focus();
      this.#text.select();
      copied = document.execCommand("copy");
    }
    setText(this.#note, copied ? "Copied." : "Copy the selected text.");
  }
}
