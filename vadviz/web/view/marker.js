/** A button over the painting surface, on the hidden spot that is least certain. It reveals that spot. */

/** @import { Change } from "../types" */
/** @import { Scene } from "../state/scene.js" */
/** @import { Surface } from "./surface.js" */
import { drawings } from "../draw/kinds.js";
import { element } from "../kit/dom.js";

const NAME = "Reveal the least certain spot";
const SLOP = 6; // pixels that a click may wander

export class Marker {
  root = element("button", {
    type: "button",
    class: "vv-spot",
    "aria-label": NAME,
    title: NAME,
    hidden: "",
  });
  /** @type {number | null} */
  #site = null;
  /** @type {PointerEvent | null} */
  #pressed = null;
  #surface;

  /**
   * @param {Change} act
   * @param {Surface} surface Takes a stroke that begins on the marker, and the focus when the marker goes.
   */
  constructor(act, surface) {
    this.#surface = surface;
    this.root.addEventListener("pointerdown", (event) => {
      this.#pressed = event;
      this.root.setPointerCapture(event.pointerId); // or a fast stroke would leave before its first move
    });
    this.root.addEventListener("lostpointercapture", () => (this.#pressed = null));
    this.root.addEventListener("pointermove", (event) => {
      const [pressed, { clientX, clientY }] = [this.#pressed, event];
      if (!pressed || Math.hypot(clientX - pressed.clientX, clientY - pressed.clientY) < SLOP) return;
      this.#pressed = null;
      surface.press(pressed);
      surface.hover(event);
    });
    this.root.addEventListener("click", () => {
      const site = this.#site;
      this.#site = null;
      if (site !== null) act(({ scene }) => scene.reveal(site));
    });
  }

  /**
   * Until the next spot is known it does nothing, but keeps the focus so that Enter can go on revealing.
   * @param {Scene} scene
   * @param {number | null | undefined} site Null if there is none, and undefined until it is known.
   */
  show({ kind, subject }, site) {
    this.#site = site ?? null;
    this.root.ariaDisabled = String(this.#site === null);
    if (site === undefined) return;
    if (site === null && this.root.matches(":focus")) this.#surface.canvas.focus({ preventScroll: true });
    this.root.hidden = site === null;
    if (site === null) return;
    const [x, y] = drawings[kind.name].sites(subject)[site];
    Object.assign(this.root.style, { left: `${100 * x}%`, top: `${100 * y}%` });
  }
}
