/** What ipywidgets leaves out for a keyboard and a screen reader: names, states and a tab stop. */

const HEADER = ".jupyter-widget-Collapse-header";

/** @param {Element} box */
function complete(box) {
  for (const slider of box.querySelectorAll(".widget-slider")) {
    const name = slider.querySelector(".widget-label")?.textContent ?? "";
    slider.querySelector("[role=slider]")?.setAttribute("aria-label", name);
    slider.setAttribute("data-lm-suppress-shortcuts", "true");
  }
  for (const list of box.querySelectorAll("select, input"))
    list.setAttribute("data-lm-suppress-shortcuts", "true"); // or JupyterLab takes the arrow keys
  for (const button of box.querySelectorAll(".widget-toggle-button"))
    button.ariaPressed = String(button.matches(".mod-active"));
  for (const header of box.querySelectorAll(HEADER)) {
    Object.assign(header, { role: "button", tabIndex: 0, onkeydown: press });
    header.ariaExpanded = String(header.matches(".jupyter-widget-Collapse-open > *"));
    header.setAttribute("data-lm-suppress-shortcuts", "true");
  }
}

/** @param {KeyboardEvent} event */
function press(event) {
  if (event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  /** @type {HTMLElement} */ (event.currentTarget).click();
}

/** The controls are views of their own, beside the stage, and they come and go in their own time. */
export class Access {
  #observer = new MutationObserver((changes) => {
    if (changes.some(({ target }) => !this.#stage.contains(target))) this.#complete();
  });
  /** @type {Element | null} */
  #grid = null;
  #stage;

  /** @param {HTMLElement} stage */
  constructor(stage) {
    this.#stage = stage;
  }

  /** Does nothing until the stage is on the page. */
  watch() {
    if (this.#grid || !(this.#grid = this.#stage.closest(".vv-grid"))) return;
    this.#observer.observe(this.#grid, { subtree: true, childList: true, attributeFilter: ["class"] });
    this.#complete();
  }

  close() {
    this.#observer.disconnect();
  }

  #complete() {
    for (const box of this.#grid?.children ?? []) if (!box.contains(this.#stage)) complete(box);
  }
}
