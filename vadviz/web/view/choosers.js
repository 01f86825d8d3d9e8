/** The list of methods in each panel's caption, and the buttons that add and remove a panel. */

/** @import { Act, Method } from "../types" */
/** @import { Offer } from "../kit/controls.js" */
/** @import { Desk } from "../state/session.js" */
import { iconButton, select } from "../kit/controls.js";
import { range } from "../kit/arrays.js";
import { box, editing, element } from "../kit/dom.js";
import { MAX_PANELS, missing } from "../state/lineup.js";

const MINUS = "M3 7h10v2H3z";
const PLUS = "M7 3h2v4h4v2H9v4H7V9H3V7h4z";

/** @type {(method: Method, place: number, all: Method[]) => Offer} */
function offer(method, place, all) {
  const again = all.slice(0, place).some(({ label, rate }) => label === method.label && rate !== method.rate);
  return [method.name, again ? `${method.label}, ${missing(method)}` : method.label];
}

export class Choosers {
  #lists;
  #fewer;
  #more;

  /** @param {Act} act */
  constructor(act) {
    this.#lists = range(MAX_PANELS).map((panel) =>
      select(`Method of panel ${panel + 1}`, (name) => act(({ lineup }) => lineup.choose(panel, name))),
    );
    this.lists = this.#lists.map(({ root, list }) =>
      editing(Object.assign(list, { ariaLabel: root.textContent })),
    );
    this.#fewer = iconButton("Remove the last panel", MINUS, () => act(({ lineup }) => lineup.remove()));
    this.#more = iconButton("Add a panel", PLUS, () => act(({ lineup }) => lineup.add()));
    // Until its panel shows, a list waits here, where it hears if the host has gone.
    const waiting = element("div", { hidden: "" }, ...this.lists);
    const name = element("span", { "aria-hidden": "true" }, "Panels");
    this.root = editing(box("field", name, this.#fewer, this.#more, waiting));
    this.root.classList.add("vv-count");
  }

  /** @param {Desk} desk */
  show({ world, lineup: { panels } }) {
    panels.forEach(({ listed }, panel) => this.#lists[panel].show(world.methods.map(offer), listed));
    this.#fewer.ariaDisabled = String(panels.length === 1);
    this.#more.ariaDisabled = String(panels.length === MAX_PANELS);
  }
}
