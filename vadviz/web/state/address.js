/** The page's address, which follows the scene so that a reload or a bookmark brings it back. */

import { errand, sleep } from "../kit/errand.js";
import { toToken } from "./saved.js";

const QUIET = 200; // ms between two changes of the address

export class Address {
  /** @param {"search" | "hash"} place A dashboard's server must see the scene. A static host need not. */
  constructor(place) {
    this.place = place;
  }

  /** @param {string} name */
  read(name) {
    const given = [location.hash, location.search].map((text) => new URLSearchParams(text.slice(1)));
    return given.find((fields) => fields.has(name))?.get(name) ?? null;
  }

  /**
   * Keeps the other parameters, such as the theme.
   * @param {Record<string, string | null>} tokens
   */
  with(tokens) {
    const url = new URL(location.href);
    for (const place of /** @type {const} */ (["search", "hash"])) {
      const fields = url[place].slice(1).split("&");
      const kept = fields.filter((field) => field && !Object.hasOwn(tokens, field.split("=")[0]));
      const added = Object.entries(tokens).filter(([, token]) => token && place === this.place);
      url[place] = [...kept, ...added.map((field) => field.join("="))].join("&");
    }
    return url.href;
  }

  /** @param {Record<string, string | null>} tokens Null leaves one out. */
  write(tokens) {
    history.replaceState(history.state, "", this.with(tokens));
  }

  /** Leaves the address as it is now for the browser's Back to find. */
  mark() {
    history.pushState(history.state, "");
  }

  /**
   * @param {string} name
   * @param {() => object | null} read Null leaves the parameter out.
   * @param {(saved: any) => Promise<string>} encode
   * @returns A function to call after each change.
   */
  follow(name, read, encode = toToken) {
    return errand(async () => {
      await sleep(QUIET);
      const saved = read();
      // An older scene's link would mislead, so one that is too long leaves none.
      const token = saved && (await encode(saved).catch(() => null));
      this.write({ [name]: token });
    }, console.warn);
  }
}
