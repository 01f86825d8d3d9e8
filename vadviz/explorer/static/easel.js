/** What goes with the pen: a blank canvas, the ink, and the offer to invert a light background. */

/** @import { GalleryPage, Send } from "./types" */
import { element, setText, textButton } from "./dom.js";

const CLASH = "This image has a light background, and the model knows dark ones.";

export class Easel {
  #shade = element("input", { type: "range", max: "255", step: "15", "aria-label": "Ink", title: "Ink" });
  #colour = element("input", { type: "color", "aria-label": "Ink colour", title: "Ink colour" });
  /** @type {boolean | undefined} */
  #light;
  #offered = "";
  #declined = false;
  #surface;
  title = element("strong");
  inks = element("div", { class: "vv-inks" }, this.#shade, this.#colour);

  /**
   * @param {Send} send
   * @param {HTMLElement} surface Takes the focus from a button that has done its work.
   * @param {() => void} takePen
   */
  constructor(send, surface, takePen) {
    this.#surface = surface;
    this.inks.setAttribute("data-lm-suppress-shortcuts", "true");
    this.blank = textButton("Draw", "Start an image of your own on a blank canvas", () => {
      send("blank");
      takePen();
      surface.focus({ preventScroll: true });
    });
    const invert = textButton("Invert the image", "", () => {
      send("negate");
      this.#withdraw();
    });
    const keep = textButton("Keep it", "", () => {
      this.#declined = true;
      this.#withdraw();
    });
    this.offer = element("div", { class: "vv-offer" }, element("span", {}, CLASH), invert, keep);
  }

  /** From 0 to 255, for each channel. */
  ink = () =>
    this.#colour.hidden
      ? [this.#shade.valueAsNumber]
      : [1, 3, 5].map((place) => parseInt(this.#colour.value.slice(place, place + 2), 16));

  /**
   * @param {GalleryPage} page
   * @param {boolean} drawing Whether the pen is in hand.
   */
  show({ kind, backgrounds: { light, clashes } = {}, note, selected }, drawing) {
    setText(this.title, drawing ? "Draw in" : "Paint a gap");
    this.inks.hidden = !drawing;
    this.blank.hidden = !kind.tools.includes("Pen");
    this.#colour.hidden = kind.shape.length < 3;
    this.#shade.hidden = !this.#colour.hidden;
    if (light !== undefined && light !== this.#light) {
      this.#light = light;
      [this.#shade.value, this.#colour.value] = light ? ["0", "#000000"] : ["255", "#ffffff"];
    }
    const offered = `${note} ${selected}`;
    this.#declined &&= offered === this.#offered;
    this.#offered = offered;
    this.offer.hidden = !clashes || this.#declined;
  }

  #withdraw() {
    this.#surface.focus({ preventScroll: true });
    this.offer.hidden = true;
  }
}
