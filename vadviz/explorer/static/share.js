/** The Share menu, and beside it the switch for presenter mode. */

/** @import { Exports } from "./exports.js" */
import { Refused } from "./channel.js";
import { chooser, element, iconButton, setText } from "./dom.js";

const CORNERS = "M1 1h5v2H3v3H1zM10 1h5v5h-2V3h-3zM1 10h2v3h3v2H1zM13 10h2v5h-5v-2h3z";
const MOVES = /** @type {Record<string, number>} */ ({ ArrowDown: 1, ArrowUp: -1 });

export class Share {
  #button = element("button", { type: "button", class: "jupyter-button", "aria-expanded": "false" }, "Share");
  #menu = element("div", {
    class: "vv-menu",
    role: "group",
    "aria-label": "Share",
    tabindex: "-1",
    hidden: "",
  });
  #note = element("div", { class: "vv-soft", "aria-live": "polite" });
  #text = element("textarea", {
    readonly: "",
    rows: "4",
    "aria-label": "Copied text",
    hidden: "",
  });
  #busy = false;
  #link;
  #forImages;
  #present;
  #report;

  /**
   * @param {Exports} exports
   * @param {() => void} present Turns presenter mode on or off.
   * @param {(message: string) => void} report
   */
  constructor(exports, present, report) {
    this.#report = report;
    const scene = chooser({ accept: ".json", "aria-label": "Scene file" }, ([file]) =>
      this.#run(() => exports.open(file)),
    );
    const mask = chooser({ accept: "image/*", "aria-label": "Mask file" }, ([file]) =>
      this.#run(() => exports.openMask(file)),
    );
    /** @type {(label: string, hint: string, action: () => unknown) => HTMLButtonElement} */
    const entry = (label, hint, action) => {
      const button = element("button", { type: "button" }, label, " ", element("span", {}, hint));
      button.addEventListener("click", action);
      return button;
    };
    /** @type {(label: string, hint: string, action: () => unknown) => HTMLButtonElement} */
    const download = (label, hint, action) => entry(label, hint, () => this.#run(action));
    /** @type {(label: string, what: "link" | "python") => HTMLButtonElement} */
    const copy = (label, what) =>
      entry(label, "", () => this.#run(async () => this.#copy(await exports.text(what)), true));
    this.#link = copy("Copy link", "link");
    this.#forImages = [
      element("hr"),
      download("Save mask", "white is the gap", () => exports.download("save mask")),
      entry("Open mask…", "white is the gap", () => mask.click()),
      download("Filled image", "PNG", () => exports.download("download")),
    ];
    this.#menu.append(
      this.#link,
      copy("Copy as Python", "python"),
      download("Save scene", "JSON", () => exports.download("save")),
      entry("Open scene…", "", () => scene.click()),
      ...this.#forImages,
      element("hr"),
      download("Comparison", "PNG", () => exports.png()),
      download("Animated run", "GIF", () => exports.gif()),
      download("Curves", "CSV", () => exports.download("curves")),
      this.#note,
      this.#text,
    );
    this.#present = iconButton("Presenter mode", CORNERS, present);
    const popup = element("div", {}, this.#button, this.#menu);
    this.root = element(
      "div",
      { class: "vv-share", "data-lm-suppress-shortcuts": "true" },
      scene,
      mask,
      popup,
      this.#present,
    );
    this.#button.addEventListener("click", () => this.#open(Boolean(this.#menu.hidden)));
    popup.addEventListener("keydown", (event) => this.#key(event));
    popup.addEventListener("focusout", ({ relatedTarget }) => {
      if (relatedTarget instanceof Node && !popup.contains(relatedTarget)) this.#open(false);
    });
    document.addEventListener("pointerdown", this.#dismiss, true);
  }

  /** @param {{linked: boolean, presenting: boolean}} state */
  show({ linked, presenting }) {
    this.#link.hidden = !linked;
    this.#present.ariaPressed = String(presenting);
  }

  /** @param {boolean} images Whether the items are images. */
  showImages(images) {
    for (const entry of this.#forImages) entry.hidden = !images;
  }

  close() {
    document.removeEventListener("pointerdown", this.#dismiss, true);
  }

  /** @param {Event} event */
  #dismiss = ({ target }) => {
    if (!this.#menu.hidden && !this.root.contains(/** @type {Node} */ (target))) this.#open(false);
  };

  /** @param {boolean} open */
  #open(open) {
    if (!open && this.#menu.contains(document.activeElement)) this.#button.focus();
    this.#menu.hidden = !open;
    this.#button.ariaExpanded = String(open);
    this.#text.hidden = true;
    if (!this.#busy) setText(this.#note, "");
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (event.key === "Escape" && !this.#menu.hidden) this.#open(false);
    else if (event.key in MOVES && event.target !== this.#text) {
      if (this.#menu.hidden) this.#open(true);
      const entries = [...this.#menu.querySelectorAll("button")].filter(({ hidden }) => !hidden);
      const place = entries.findIndex((entry) => entry === event.target);
      entries
        .at(place < 0 ? Math.min(MOVES[event.key], 0) : (place + MOVES[event.key]) % entries.length)
        ?.focus();
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /**
   * @param {() => unknown} action
   * @param {boolean} stay Whether the menu stays open once it has worked.
   */
  async #run(action, stay = false) {
    if (this.#busy) return;
    this.#busy = true;
    this.#text.hidden = true;
    setText(this.#note, "Working…");
    try {
      await action();
    } catch (error) {
      stay = false;
      if (!(error instanceof Refused)) this.#report(/** @type {Error} */ (error).message);
    }
    this.#busy = false;
    if (!stay) this.#open(false);
  }

  /**
   * The text is shown as well, because a page on plain HTTP, as in a classroom, has no clipboard API.
   * @param {string} text
   */
  async #copy(text) {
    Object.assign(this.#text, { value: text, hidden: false, wrap: text.includes("\n") ? "off" : "soft" });
    let copied = true;
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      this.#text.focus();
      this.#text.select();
      copied = document.execCommand("copy");
    }
    setText(this.#note, copied ? "Copied." : "Copy the selected text.");
  }
}
