/** The posterior's picture as a control: hold one latent, move it, and let go. By pointer or by keys. */

/** @import { Values } from "../types" */
import { clamp } from "../kit/arrays.js";

const NUDGE = 0.25; // of a key press
const KEYS = "Left and right choose a latent, up and down move it, Enter lets go, and Escape puts it back.";

/**
 * @typedef {object} Hands
 * @property {() => {latent: Values, reach: number} | undefined} grip What is on show, if it may be moved.
 * @property {() => void} moved
 * @property {(latent: Values) => void} released
 */

export class Lever {
  /** @type {Values | undefined} The posterior's mean as the user holds it. */
  held;
  #index = 0;
  #focused = false;
  #canvas;
  #hands;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Hands} hands
   */
  constructor(canvas, hands) {
    this.#canvas = canvas;
    this.#hands = hands;
    Object.assign(canvas, { role: "slider", tabIndex: 0, title: `Drag a latent. ${KEYS}` });
    canvas.addEventListener("pointerdown", (event) => {
      const size = hands.grip()?.latent.length;
      if (!size || event.button) return;
      canvas.setPointerCapture(event.pointerId);
      this.#index = Math.min(size - 1, Math.floor((size * event.offsetX) / canvas.clientWidth));
      this.#follow(event);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (this.held && canvas.hasPointerCapture(event.pointerId)) this.#follow(event);
    });
    canvas.addEventListener("pointerup", () => this.#release());
    canvas.addEventListener("pointercancel", () => this.drop());
    canvas.addEventListener("keydown", (event) => this.#press(event));
    canvas.addEventListener("focus", () => {
      this.#focused = true;
      hands.moved();
    });
    canvas.addEventListener("blur", () => {
      this.#focused = false;
      this.drop();
    });
  }

  /** The latent that stands out. */
  get chosen() {
    return this.held || this.#focused ? this.#index : undefined;
  }

  /** For a screen reader. @type {(latent: Values, reach: number, movable: boolean) => void} */
  describe(latent, reach, movable) {
    this.#index = Math.min(this.#index, latent.length - 1);
    const value = latent[this.#index].toFixed(2);
    Object.assign(this.#canvas, {
      ...{ ariaValueMin: -reach, ariaValueMax: reach, ariaValueNow: value, ariaReadOnly: !movable },
      ariaValueText: `latent ${this.#index + 1} of ${latent.length} is ${value}`,
    });
  }

  /** @param {PointerEvent} event */
  #follow({ offsetY }) {
    this.#move((_, reach) => reach * (1 - (2 * offsetY) / this.#canvas.clientHeight));
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowLeft: () => this.#choose(-1),
      ArrowRight: () => this.#choose(1),
      ArrowUp: () => this.#move((value) => value + NUDGE),
      ArrowDown: () => this.#move((value) => value - NUDGE),
      Enter: () => this.#release(),
      Escape: () => this.drop(),
    };
    if (!actions[event.key] || !this.#hands.grip()) return;
    event.preventDefault();
    event.stopPropagation(); // a notebook has its own use for these keys
    actions[event.key]();
  }

  /** @param {number} by */
  #choose(by) {
    const size = Number(this.#hands.grip()?.latent.length);
    this.#index = (this.#index + by + size) % size;
    this.#hands.moved();
  }

  /** @param {(value: number, reach: number) => number} change */
  #move(change) {
    const grip = this.#hands.grip();
    if (!grip) return;
    const [latent, { reach }] = [this.held ?? grip.latent, grip];
    this.held = latent.with(this.#index, clamp(change(latent[this.#index], reach), -reach, reach));
    this.#hands.moved();
  }

  #release() {
    if (this.held) this.#hands.released(this.held);
  }

  drop() {
    this.held = undefined;
    this.#hands.moved();
  }
}
