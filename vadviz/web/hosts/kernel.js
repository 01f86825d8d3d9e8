/** The host that is a Python kernel, behind an anywidget's model. */

/** @import { Host, Model } from "../types" */
import { revive } from "../kit/arrays.js";
import { Dropped } from "../kit/errand.js";
import { Line } from "./line.js";

const ENDED = ["restarting", "autorestarting", "terminating", "dead"];

/**
 * @param {Model} model
 * @param {AbortSignal} signal
 */
export function kernelHost(model, signal) {
  const line = new Line((message, content) => {
    try {
      model.send(message, undefined, content ? [content] : []);
    } catch {
      // A closed connection throws. That is one more lost message.
    }
  });
  /** @param {{id: string}} reply */
  const hear = (reply) => line.hear(line.awaits(reply.id) ? revive(reply) : reply);
  const kernel = model.widget_manager?.kernel;
  const check = () => (ENDED.includes(kernel.status) || kernel.isDisposed) && line.close();
  const signals = [kernel?.statusChanged, kernel?.disposed];
  model.on("msg:custom", hear);
  for (const each of signals) each?.connect(check);
  signal.addEventListener("abort", () => {
    model.off("msg:custom", hear);
    for (const each of signals) each?.disconnect(check);
    line.close();
  });
  return line;
}

/**
 * With no kernel, the replies that a notebook has saved stand in for one.
 * @type {(recording: Record<string, unknown>) => Host}
 */
export const replayHost = (recording) => ({
  state: "replay",
  onChange() {},
  async ask(_, type) {
    if (!recording[type]) throw new Dropped();
    return revive(recording[type]);
  },
});
