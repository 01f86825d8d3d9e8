/** The worker's entry point. It is sent the page's contents as JSON, and then the view's requests. */

import { revive } from "../kit/arrays.js";
import { host } from "./host.js";

/** @type {ReturnType<typeof host>} */
let parts;

addEventListener("message", async ({ data }) => {
  if (typeof data === "string") return void (parts = host(revive(JSON.parse(data))));
  const { id, part, type, with: values, content } = data;
  try {
    postMessage({ id, value: await parts[part][type](values, content) });
  } catch (error) {
    postMessage({ id, error: /** @type {Error} */ (error).message });
  }
});
