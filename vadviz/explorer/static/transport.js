/** The play bar. It is drawn from the same frame as the pictures, so the two cannot disagree. */

/** @import { Frame, Send } from "./types" */
import { element, iconButton, setText } from "./dom.js";

const PLAY = "M4 2l10 6-10 6z";
const PAUSE = "M3 2h4v12H3zM9 2h4v12H9z";
const BACK = "M3 3h2v10H3zM13 3v10L6 8z";
const FORWARD = "M11 3h2v10h-2zM3 3l7 5-7 5z";
const AGAIN = "M8 2a6 6 0 1 0 5.9 7h-2A4 4 0 1 1 10.8 5.2L9 7h5V2l-1.8 1.8A6 6 0 0 0 8 2z";

export class Transport {
  #scrubber = element("input", { type: "range", min: "0", "aria-label": "Scrub through the run" });
  #status = element("span", { class: "vv-status", role: "status" });
  #playing = false;
  #held = false;
  #toggle;

  /** @param {Send} send */
  constructor(send) {
    const scrubber = this.#scrubber;
    this.#toggle = iconButton("Play", PLAY, () =>
      this.#playing ? send("seek", scrubber.valueAsNumber) : send("play"),
    );
    this.#toggle.classList.add("vv-main");
    scrubber.addEventListener("input", () => send("seek", scrubber.valueAsNumber));
    scrubber.addEventListener("keydown", ({ key }) => {
      if (key === "Home") send("seek", 0); // at step 0 there is no input event, and the run must still pause
    });
    scrubber.addEventListener("pointerdown", () => (this.#held = true));
    for (const event of ["pointerup", "pointercancel", "blur"]) {
      scrubber.addEventListener(event, () => (this.#held = false));
    }
    this.root = element(
      "div",
      { class: "vv-transport", "data-lm-suppress-shortcuts": "true" },
      iconButton("Step back", BACK, () => send("nudge", -1)),
      this.#toggle,
      iconButton("Step forward", FORWARD, () => send("nudge", 1)),
      iconButton("Restart from another seed", AGAIN, () => send("reseed")),
      scrubber,
      this.#status,
    );
  }

  /**
   * @param {Pick<Frame, "playing" | "position" | "last" | "status">} frame
   * @param {boolean} settled Whether the kernel has heard every command.
   */
  show({ playing, position, last, status }, settled) {
    if (playing !== this.#playing) {
      this.#playing = playing;
      this.#toggle.ariaLabel = this.#toggle.title = playing ? "Pause" : "Play";
      this.#toggle.querySelector("path")?.setAttribute("d", playing ? PAUSE : PLAY);
      this.#status.ariaLive = playing ? "off" : "polite"; // sixty announcements a second help nobody
    }
    this.#scrubber.max = String(last);
    if (!this.#held && settled) this.#scrubber.value = String(position);
    setText(this.#status, status);
  }
}
