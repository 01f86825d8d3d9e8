/** The ring round the control that a step asks for. */

import type { Fold } from "../kit/fold.ts";
import { foldOf } from "../kit/fold.ts";

const MARK = "data-vv-control";

const loosely = (name: string) => name.normalize("NFKC").trim().toLowerCase().replace(/\.$/, "");

/** The control that goes by a name. One that is on show comes first. */
function find(screen: HTMLElement, name: string): HTMLElement | null {
  if (loosely(name) === "paint a gap") return find(screen, "Paint the mask"); // its title, and its label
  // The last panel holds a preset's baseline.
  if (loosely(name) === "baseline") return screen.querySelector(".vv-panel:nth-last-child(2) .vv-chooser");
  const named = [...screen.querySelectorAll("button, label, option, [aria-label]")]
    .filter((node) => node instanceof HTMLElement)
    .filter(
      (node) => loosely(node.ariaLabel ?? node.textContent).replace(/^pause$/, "play") === loosely(name),
    );
  const found =
    named.find((node) => node.offsetWidth) ?? named.find((node) => !node.matches("option")) ?? named.at(0);
  return found?.closest(found.matches("button") ? ".vv-chooser" : ".vv-chooser, .vv-field") ?? found ?? null;
}

/** A list or a slider is used by changing it, and anything else by pressing it. */
function uses(event: Event) {
  const changeable = (event.target as Element).closest(".vv-field, select, input");
  if (changeable && !changeable.querySelector("button")) return event.type === "input";
  return !(event instanceof KeyboardEvent) || [" ", "Enter"].includes(event.key);
}

export class Ring {
  control: HTMLElement | null = null;
  #sought = "";
  /** One that the ring has unfolded. */
  #fold: Fold | undefined;

  constructor(app: HTMLElement, used: () => void) {
    const hear = (event: Event) =>
      event.composedPath().some((node) => node === this.control) && uses(event) && used();
    for (const type of ["click", "input", "keydown", "pointerup"]) app.addEventListener(type, hear, true);
  }

  get reachable() {
    return Boolean(this.control?.offsetWidth || foldOf(this.control)?.button.offsetWidth);
  }

  /** An empty name takes it away. */
  show(screen: HTMLElement, name: string, pending: boolean) {
    if (name !== this.#sought || !screen.contains(this.control)) {
      this.control?.removeAttribute(MARK);
      if (this.#fold) this.#fold.open = false;
      [this.#sought, this.control, this.#fold] = [name, name ? find(screen, name) : null, undefined];
    }
    const [fold, newly] = [foldOf(this.control), pending && this.control?.getAttribute(MARK) !== "wanted"];
    if (newly && fold && !fold.open) this.#fold = Object.assign(fold, { open: true });
    this.control?.setAttribute(MARK, pending ? "wanted" : "used");
  }

  /** Scrolls no further than it must. */
  reveal() {
    this.control?.scrollIntoView({ block: "nearest" });
  }

  focus() {
    Object.assign(foldOf(this.control) ?? {}, { open: true });
    const inner = this.control?.querySelector("select, input, button, [tabindex]");
    (inner instanceof HTMLElement ? inner : this.control)?.focus();
  }
}
