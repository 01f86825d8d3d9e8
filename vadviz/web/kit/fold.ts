/** A button that unfolds further controls: in place, or as a menu that floats until the user looks away. */

import { button } from "./controls.ts";
import { element, newId } from "./dom.ts";

const folds: WeakMap<Element, Fold> = new WeakMap();

export class Fold {
  button;
  panel;
  /** Those that close when this one opens. */
  rivals: Fold[] = [];

  constructor(name: string, ...controls: (Node | string)[]) {
    const attributes = {
      class: "vv-fold",
      id: `vv-${newId()}`,
      role: "group",
      "aria-label": `${name} controls`,
    };
    this.panel = element("div", { ...attributes, tabindex: "-1" }, ...controls);
    this.button = button(name, () => (this.open = !this.open));
    this.button.setAttribute("aria-controls", this.panel.id);
    this.open = false;
    folds.set(this.panel, this);
  }

  get open() {
    return !this.panel.hidden;
  }

  set open(open: boolean) {
    if (!open && this.panel.matches(":focus-within")) this.button.focus({ preventScroll: true });
    if (open) for (const rival of this.rivals) rival.open = false;
    [this.panel.hidden, this.button.ariaExpanded] = [!open, String(open)];
  }

  /** Its button and its floating panel. Escape closes it, and so does a press or the focus anywhere else. */
  floating(signal: AbortSignal): HTMLElement {
    const root = element("div", { class: "vv-floating" }, this.button, this.panel);
    const leave = (event: Event) => {
      const needed = this.panel.querySelector('[data-vv-control="wanted"]'); // by a step of the tour
      if (this.open && !needed && !event.composedPath().includes(root)) this.open = false;
    };
    for (const type of ["pointerdown", "focusin"])
      document.addEventListener(type, leave, { capture: true, signal });
    root.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || !this.open) return;
      this.open = false;
      event.stopPropagation();
    });
    return root;
  }
}

/** The one that holds a control, if any does. */
export const foldOf = (control: Element | null): Fold | undefined =>
  folds.get(control?.closest(".vv-fold") as Element);
