/** A button over the painting surface, on the hidden spot that is least certain. It reveals that spot. */

/** @import { Drawing, Send, Subject } from "./types" */
/** @import { Surface } from "./surface.js" */
import { element } from "./dom.js";
import { historyCommand } from "./surface.js";

const NAME = "Reveal the least certain spot";
const SLOP = 6; // pixels that a click may wander

export class Marker {
  root = element("button", {
    type: "button",
    class: "vv-spot",
    "aria-label": NAME,
    title: NAME,
    "data-lm-suppress-shortcuts": "true",
  });
  /** @type {number | null} */
  #site = null;
  /** @type {PointerEvent | null} */
  #pressed = null;
  #surface;

  /**
   * @param {Send} send
   * @param {Surface} surface Takes a stroke that begins on the marker, and the focus when the marker goes.
   */
  constructor(send, surface) {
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
      if (this.#site !== null) send("reveal", this.#site);
      this.wait();
    });
    this.root.addEventListener("keydown", (event) => {
      const command = historyCommand(event);
      if (!command) return;
      event.preventDefault();
      event.stopPropagation();
      send(command);
    });
    this.hide();
  }

  /**
   * @param {Drawing} drawing
   * @param {Subject} subject
   * @param {number} site
   */
  show(drawing, subject, site) {
    const [x, y] = drawing.sites(subject)[site];
    this.#site = site;
    Object.assign(this.root.style, { left: `${100 * x}%`, top: `${100 * y}%` });
    Object.assign(this.root, { hidden: false, ariaDisabled: "false" });
  }

  /** Until the next spot is known it does nothing, but keeps the focus so that Enter can go on revealing. */
  wait() {
    this.#site = null;
    this.root.ariaDisabled = "true";
  }

  hide() {
    this.wait();
    if (this.root.matches(":focus")) this.#surface.canvas.focus({ preventScroll: true });
    this.root.hidden = true;
  }
}
