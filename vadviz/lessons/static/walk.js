/** The straight line between two items' latents, decoded at a few stops. */

/** @import { GalleryPage, Send } from "../../explorer/static/types" */
/** @import { Decoder } from "./decoder.js" */
/** @import { Descent, Latent } from "./types" */
import { element, unpack } from "../../explorer/static/dom.js";
import { images } from "../../explorer/static/draw-images.js";

const STOPS = 7;

export class Walk {
  #choice = element("select");
  #slider = element("input", { type: "range", value: "0", "aria-label": "Walk between the two items" });
  #ends = [0, 1].map(() => element("canvas", { role: "img", class: "vv-end" }));
  #pictures = Array.from({ length: STOPS }, () => element("canvas"));
  /** @type {Latent[]} */
  #latents = [];
  #drawn = "";
  #decoder;
  root = element(
    "div",
    { class: "vv-walk", role: "group", "aria-label": "Walk" },
    element(
      "div",
      { class: "vv-heading" },
      element("strong", {}, "Walk between two items"),
      element("label", {}, element("span", { class: "vv-soft" }, "Walk to"), this.#choice),
    ),
    element("div", { class: "vv-stops" }, this.#ends[0], ...this.#pictures, this.#ends[1], this.#slider),
  );

  /**
   * @param {Decoder} decoder
   * @param {Send} send
   * @param {(latent: Latent) => void} visit
   */
  constructor(decoder, send, visit) {
    this.#decoder = decoder;
    this.#choice.addEventListener("change", () => send("walk", Number(this.#choice.value)));
    this.#slider.addEventListener("input", () => visit(this.here));
    this.#pictures.forEach((picture, stop) =>
      picture.addEventListener("click", () => {
        this.#slider.valueAsNumber = (100 * stop) / (STOPS - 1);
        visit(this.here);
      }),
    );
  }

  get here() {
    return this.#along(this.#slider.valueAsNumber / 100);
  }

  get stops() {
    return this.#pictures.map((_, stop) => this.#along(stop / (STOPS - 1)));
  }

  /**
   * @param {Descent["ends"]} ends
   * @param {GalleryPage} page
   * @param {number} epoch Rises when every picture must be drawn again.
   */
  show(ends, { kind, items }, epoch) {
    const look = `${ends.map(({ index }) => index)} ${items[0].index} ${epoch}`;
    if (look === this.#drawn) return;
    this.#drawn = look;
    this.#latents = ends.map(({ latent }) => latent);
    const others = items.filter(({ index }) => ends.every((end) => end.index !== index));
    const offered = [ends[1], ...others].sort((one, other) => one.index - other.index);
    this.#choice.replaceChildren(...offered.map(({ name, index }) => new Option(name, String(index))));
    this.#choice.value = String(ends[1].index);
    ends.forEach(({ name, item, window }, end) => {
      this.#ends[end].ariaLabel = this.#ends[end].title = name;
      images.item(this.#ends[end], { kind, item: unpack(item), window });
    });
    this.stops.forEach((latent, stop) =>
      images.item(this.#pictures[stop], { kind, item: this.#decoder.decode(latent), window: [] }),
    );
  }

  /** @param {number} share */
  #along(share) {
    const [from, to] = this.#latents;
    return /** @type {Latent} */ (from.map((value, axis) => value + share * (to[axis] - value)));
  }
}
