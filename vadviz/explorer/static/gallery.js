/** One page of items to choose from. */

/** @import { Drawing, GalleryPage, Send } from "./types" */
import { element, iconButton, setText, unpack } from "./dom.js";

export class Gallery {
  #strip = element("div", { class: "vv-strip" });
  #note = element("div", { class: "vv-soft vv-note" });
  /** @type {GalleryPage["items"]} */
  #items = [];
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
    this.root = element(
      "div",
      { class: "vv-gallery", role: "group", "aria-label": "Gallery", "data-lm-suppress-shortcuts": "true" },
      iconButton("Previous items", "M11 2v12L4 8z", () => send("turn", -1)),
      this.#strip,
      iconButton("Next items", "M5 2v12l7-6z", () => send("turn", 1)),
      this.#note,
    );
  }

  /**
   * Buttons are reused, so the keyboard's focus stays where it is.
   * @param {Drawing} drawing
   * @param {GalleryPage} page
   */
  show(drawing, { kind, items, selected, note }) {
    const strip = this.#strip;
    this.#items = items;
    while (strip.children.length > items.length) strip.lastChild?.remove();
    for (let slot = strip.children.length; slot < items.length; slot++) {
      const button = strip.appendChild(element("button", { type: "button" }, element("canvas")));
      button.addEventListener("click", () => this.#send("select", this.#items[slot].index));
    }
    strip.querySelectorAll("button").forEach((button, slot) => {
      const { index, name, item, window } = items[slot];
      button.ariaLabel = button.title = name;
      button.ariaPressed = String(index === selected);
      drawing.item(/** @type {HTMLCanvasElement} */ (button.firstChild), {
        kind,
        item: unpack(item),
        window,
      });
    });
    setText(this.#note, note);
    this.#note.title = note;
  }
}
