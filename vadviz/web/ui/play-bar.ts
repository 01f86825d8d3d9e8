/** The play bar. It is drawn in the same frame as the pictures, so the two cannot disagree. */

import type { Player } from "./player.ts";
import { iconButton } from "../kit/controls.ts";
import { box, editing, element, setText, watcher } from "../kit/dom.ts";

const PLAY = "M4 2l10 6-10 6z";
const PAUSE = "M3 2h4v12H3zM9 2h4v12H9z";
const BACK = "M3 3h2v10H3zM13 3v10L6 8z";
const FORWARD = "M11 3h2v10h-2zM3 3l7 5-7 5z";
const AGAIN = "M8 2a6 6 0 1 0 5.9 7h-2A4 4 0 1 1 10.8 5.2L9 7h5V2l-1.8 1.8A6 6 0 0 0 8 2z";

export class PlayBar {
  root;
  #scrubber = element("input", { type: "range", min: "0", "aria-label": "Scrub through the run" });
  #status = element("span", { class: "vv-status", role: "status" });
  #differs = watcher();
  #toggle;
  #player;

  constructor(player: Player, act: (action: () => void) => unknown, reseed?: () => void) {
    const scrubber = this.#scrubber;
    const seek = (step: number) => act(() => player.seek(step));
    this.#player = player;
    this.#toggle = iconButton("Play", PLAY, () =>
      player.playing ? seek(player.position) : act(() => player.play()),
    );
    this.#toggle.classList.add("vv-main");
    scrubber.addEventListener("input", () => seek(scrubber.valueAsNumber));
    scrubber.addEventListener("pointerdown", () => seek(player.position));
    scrubber.addEventListener("keydown", ({ key }) => {
      if (key === "Home") seek(0); // at step 0 there is no input event, and the run must still pause
    });
    this.root = box(
      "play-bar",
      iconButton("Step back", BACK, () => seek(player.position - 1)),
      this.#toggle,
      iconButton("Step forward", FORWARD, () => seek(player.position + 1)),
      reseed ? editing(iconButton("Restart from another seed", AGAIN, () => act(reseed))) : "",
      scrubber,
      this.#status,
    );
  }

  show(status: string) {
    const { playing, position, run } = this.#player;
    if (this.#differs(playing)) {
      this.#toggle.ariaLabel = this.#toggle.title = playing ? "Pause" : "Play";
      this.#toggle.querySelector("path")?.setAttribute("d", playing ? PAUSE : PLAY);
      this.#status.ariaLive = playing ? "off" : "polite"; // sixty announcements a second help nobody
    }
    Object.assign(this.#scrubber, { max: run.last, value: position });
    const pictured = run.pictured?.(position) ?? position;
    setText(
      this.#status,
      playing || pictured === position ? status : `${status} (picture of step ${pictured})`,
    );
  }
}
