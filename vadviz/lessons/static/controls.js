/** Plain controls, which the lessons share. */

import { element } from "../../explorer/static/dom.js";

/**
 * @param {string} label
 * @param {() => void} action
 */
export function button(label, action) {
  const node = element("button", { type: "button", class: "vv-button" }, label);
  node.addEventListener("click", action);
  return node;
}

/**
 * Buttons of which one is pressed, at first the first.
 * @param {string} name
 * @param {string[]} labels
 * @param {() => void} [changed]
 */
export function choice(name, labels, changed) {
  const state = {
    value: labels[0],
    root: element("div", { class: "vv-choice", role: "group", "aria-label": name }),
  };
  const mark = () => buttons.forEach((node) => (node.ariaPressed = String(node.textContent === state.value)));
  const buttons = labels.map((label) =>
    button(label, () => {
      state.value = label;
      mark();
      changed?.();
    }),
  );
  mark();
  state.root.append(...buttons);
  return state;
}
