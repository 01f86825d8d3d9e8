/** The training lab. */

/** @import { Context } from "../types" */
import { element } from "../kit/dom.js";

export class Lab {
  root = element("div", { class: "vv-lab" });
  /** @type {(() => void)[]} Called on progress. */
  listeners = [];
  /** @type {{vad: number, vae: number, gaussian: number} | null} The test errors, once a run has ended. */
  outcome = null;

  /** @param {Context} context */
  constructor(context) {
    this.context = context;
  }

  /** @param {object} settings */
  set(settings) {
    this.settings = settings;
  }

  follow() {}
}
