/** The posterior's picture as a control: hold one latent, move it, and let go. By pointer or by keys. */

import type { Values } from "../types/common.d.ts";
import { clamp } from "../kit/arrays.ts";

const NUDGE = 0.25; // of a key press
const KEYS = "Left and right choose a latent, up and down move it, Enter lets go, and Escape puts it back.";

export interface Callbacks {
  shown: () => { latent: Values; reach: number } | undefined; // What is on show, if it may be moved.
  moved: () => void;
  released: (latent: Values) => void;
}

export class LatentSlider {
  /** The posterior's mean as the user holds it. */
  held: Values | undefined;
  #index = 0;
  #focused = false;
  #canvas;
  #callbacks;

  constructor(canvas: HTMLCanvasElement, callbacks: Callbacks) {
    this.#canvas = canvas;
    this.#callbacks = callbacks;
    Object.assign(canvas, { role: "slider", tabIndex: 0, title: `Drag a latent. ${KEYS}` });
    // A finger that moves is scrolling, so it moves a latent by a tap.
    canvas.addEventListener("pointerdown", (event) => event.pointerType === "touch" || this.#take(event));
    canvas.addEventListener("pointermove", (event) => {
      if (this.held && canvas.hasPointerCapture(event.pointerId)) this.#follow(event);
    });
    canvas.addEventListener("pointerup", (event) => {
      if (event.pointerType === "touch") this.#take(event);
      this.#release();
    });
    canvas.addEventListener("pointercancel", () => this.drop());
    canvas.addEventListener("keydown", (event) => this.#press(event));
    canvas.addEventListener("focus", () => {
      this.#focused = true;
      callbacks.moved();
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

  /** For a screen reader. */
  describe(latent: Values, reach: number, movable: boolean) {
    this.#index = Math.min(this.#index, latent.length - 1);
    const value = latent[this.#index].toFixed(2);
    Object.assign(this.#canvas, {
      ...{ ariaValueMin: -reach, ariaValueMax: reach, ariaValueNow: value, ariaReadOnly: !movable },
      ariaValueText: `latent ${this.#index + 1} of ${latent.length} is ${value}`,
    });
  }

  #take(event: PointerEvent) {
    const size = this.#callbacks.shown()?.latent.length;
    if (!size || event.button) return;
    if (event.type === "pointerdown") this.#canvas.setPointerCapture(event.pointerId);
    this.#index = Math.min(size - 1, Math.floor((size * event.offsetX) / this.#canvas.clientWidth));
    this.#follow(event);
  }

  #follow({ offsetY }: PointerEvent) {
    this.#move((_, reach) => reach * (1 - (2 * offsetY) / this.#canvas.clientHeight));
  }

  #press(event: KeyboardEvent) {
    const actions: Record<string, () => void> = {
      ArrowLeft: () => this.#choose(-1),
      ArrowRight: () => this.#choose(1),
      ArrowUp: () => this.#move((value) => value + NUDGE),
      ArrowDown: () => this.#move((value) => value - NUDGE),
      Enter: () => this.#release(),
      Escape: () => this.drop(),
    };
    if (!actions[event.key] || !this.#callbacks.shown()) return;
    event.preventDefault();
    event.stopPropagation(); // a notebook has its own use for these keys
    actions[event.key]();
  }

  #choose(by: number) {
    const size = Number(this.#callbacks.shown()?.latent.length);
    this.#index = (this.#index + by + size) % size;
    this.#callbacks.moved();
  }

  #move(change: (value: number, reach: number) => number) {
    const shown = this.#callbacks.shown();
    if (!shown) return;
    const [latent, { reach }] = [this.held ?? shown.latent, shown];
    this.held = latent.with(this.#index, clamp(change(latent[this.#index], reach), -reach, reach));
    this.#callbacks.moved();
  }

  #release() {
    if (this.held) this.#callbacks.released(this.held);
  }

  drop() {
    this.held = undefined;
    this.#callbacks.moved();
  }
}
