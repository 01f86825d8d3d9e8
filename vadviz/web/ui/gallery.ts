/** One page of items to choose from. */

import type { Scene } from "../scene/scene.ts";
import type { Entry } from "../types/common.d.ts";
import type { Change } from "./context.d.ts";
import { iconButton } from "../kit/controls.ts";
import { box, editing, element, watcher } from "../kit/dom.ts";
import { drawings } from "./draw/kinds.ts";

export class GalleryView {
  root;
  #strip = box("strip");
  #note = element("div", { class: "vv-soft vv-note" });
  #entries: Entry[] = [];
  #differs = { pictures: watcher(), note: watcher() };
  #turned = false;
  #back;
  #act;

  constructor(act: Change) {
    this.#act = act;
    const turn = (pages: number) => act(({ scene }) => scene.gallery.turn(pages));
    this.root = element(
      "div",
      { class: "vv-gallery", role: "group", "aria-label": "Gallery" },
      (this.#back = iconButton("Previous items", "M11 2v12L4 8z", () => turn(-1))),
      this.#strip,
      iconButton("Next items", "M5 2v12l7-6z", () => turn(1)),
      this.#note,
    );
    editing(this.root);
  }

  /** Buttons are reused, so the keyboard's focus stays where it is. */
  show(scene: Scene, epoch: number) {
    const { kind, gallery, entry: chosen } = scene;
    const [strip, entries] = [this.#strip, (this.#entries = gallery.visible)];
    // A drawing shows as it is now. A face does not, or a drag would draw them all again at every move.
    const pictures = entries.map((entry) => (kind.files ? entry : scene.leftOf(entry)));
    const differs = this.#differs.pictures(epoch, ...pictures.map(({ item }) => item));
    while (strip.children.length > entries.length) strip.lastChild?.remove();
    for (let slot = strip.children.length; slot < entries.length; slot++) {
      const button = strip.appendChild(element("button", { type: "button" }, element("canvas")));
      button.addEventListener("click", () => this.#act(({ scene }) => scene.select(this.#entries[slot])));
    }
    strip.querySelectorAll("button").forEach((button, slot) => {
      const [{ name, item }, { window }] = [pictures[slot], entries[slot]];
      button.ariaPressed = String(entries[slot] === chosen);
      if (!differs) return;
      button.ariaLabel = button.title = name;
      drawings[kind.name].item(button.firstChild as HTMLCanvasElement, { kind, item, window });
    });
    const own = kind.files ? "Your uploads" : "Your uploads and drawings";
    const { note, home } = gallery.showsUploads ? { note: own, home: "" } : gallery.about;
    // Once it has been of use it stays, or it would take the focus away with it.
    this.#back.classList.toggle("vv-unneeded", !(this.#turned ||= gallery.page > 0));
    if (!this.#differs.note(note, home)) return;
    const link = element("a", { href: `https://${home}`, target: "_blank", rel: "noopener" }, "Real ones");
    this.#note.title = note;
    this.#note.replaceChildren(...(home ? ["Synthetic faces. ", link] : [note]));
  }
}
