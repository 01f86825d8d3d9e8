/** The page's plain controls. Each changes the scene or a setting, and then calls `changed`. */

/** @import { View } from "../../explorer/static/types" */
/** @import { Scene } from "./scene.js" */
/** @import { Contents } from "./types" */
import { element, setText } from "../../explorer/static/dom.js";

const VIEWS = { filled: "Filled", decoded: "Decoder output", error: "Error" };

/** @param {Node[]} children */
const row = (...children) => element("div", { class: "vp-row" }, ...children);

/** @type {(text: string, control: HTMLElement, ...more: Node[]) => HTMLElement} */
function labelled(text, control, ...more) {
  control.id = `vp-${text.toLowerCase()}`;
  return row(element("label", { class: "vv-soft", for: control.id }, text), control, ...more);
}

/** @param {[string | number, string][]} choices */
const menu = (choices) =>
  element("select", {}, ...choices.map(([value, text]) => element("option", { value: String(value) }, text)));

/** @type {(name: string, choices: [string, string][]) => {root: HTMLElement, value: () => string}} */
function toggles(name, choices) {
  const radios = choices.map(([value]) => element("input", { type: "radio", name, value }));
  radios[0].checked = true;
  const labels = radios.map((radio, index) =>
    element("label", {}, radio, element("span", {}, choices[index][1])),
  );
  return {
    root: element("div", { class: "vp-toggles", role: "radiogroup", "aria-label": name }, ...labels),
    value: () => radios.filter((radio) => radio.checked)[0].value,
  };
}

/** @type {(text: string, range: Record<string, string>, suffix?: string) => {root: HTMLElement, input: HTMLInputElement}} */
function slider(text, range, suffix = "") {
  const input = element("input", { type: "range", ...range });
  const readout = element("span", { class: "vp-readout", "aria-hidden": "true" }, range.value + suffix);
  input.addEventListener("input", () => setText(readout, input.value + suffix));
  return { root: labelled(text, input, readout), input };
}

/**
 * @param {Contents} contents
 * @param {Scene} scene
 * @param {() => void} changed
 */
export function controls({ kind, samples, masks, speeds }, scene, changed) {
  /** @type {(text: string, action: () => void) => HTMLButtonElement} */
  function button(text, action) {
    const node = element("button", { type: "button", class: "vp-button" }, text);
    node.addEventListener("click", () => (action(), changed()));
    return node;
  }

  const classes = menu([["", "All"], ...samples.classes]);
  classes.addEventListener("input", () => scene.filter(classes.value ? Number(classes.value) : null));
  const browse = row(
    ...(samples.classes.length ? [labelled("Class", classes)] : []),
    button("Shuffle", () => scene.shuffle()),
  );
  browse.classList.add("vp-browse");

  const tool = toggles(
    "Tool",
    kind.tools.map((name) => [name, name]),
  );
  const size = slider("Size", { min: "1", max: "12", value: "4" });
  const [undo, redo] = [button("Undo", () => scene.undo()), button("Redo", () => scene.redo())];

  const shape = menu(masks.kinds);
  const rate = slider("Rate", { min: "5", max: "95", step: "5", value: "50" }, "%");
  let [seed, slides] = [0, 0];
  /** @param {number} [gesture] */
  const drawMask = (gesture) => scene.drawMask(shape.value, rate.input.valueAsNumber / 100, seed, gesture);
  shape.addEventListener("input", () => drawMask());
  rate.input.addEventListener("input", () => drawMask(slides));
  rate.input.addEventListener("change", () => slides++); // one slide is one step of history
  const randomize = button("Randomize", () => (seed++, drawMask()));
  const parts = Object.entries(masks.parts).map(([name, sites]) =>
    button(name[0].toUpperCase() + name.slice(1), () => scene.hide(sites)),
  );
  const tools = element(
    "div",
    { class: "vp-tools" },
    tool.root,
    size.root,
    row(
      undo,
      redo,
      button("Clear", () => scene.hide([])),
      button("Invert", () => scene.invert()),
    ),
    element("hr"),
    masks.kinds.length > 1 ? labelled("Mask", shape, randomize) : row(randomize),
    rate.root,
    element("div", { class: "vp-row vp-parts" }, ...parts),
  );

  const view = toggles("View", Object.entries(VIEWS));
  const speed = menu(Object.keys(speeds).map((name) => [name, name]));
  speed.value = "1×";
  const watch = row(labelled("Speed", speed), view.root);
  watch.classList.add("vp-watch");

  for (const group of [browse, tools, watch]) group.addEventListener("input", changed);
  return {
    browse,
    tools,
    watch,
    brush: () => ({ tool: tool.value(), size: size.input.valueAsNumber }),
    view: () => /** @type {View} */ (view.value()),
    speed: () => speeds[speed.value],
    show() {
      // A disabled button would drop the keyboard's focus.
      undo.setAttribute("aria-disabled", String(!scene.history.length));
      redo.setAttribute("aria-disabled", String(!scene.undone.length));
    },
  };
}
