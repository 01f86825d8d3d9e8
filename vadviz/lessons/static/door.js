/** The button between the explorer and the playground. */

/** @import { Model } from "../../ui/static/types" */
import { button } from "./controls.js";

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  const door = button("", () => model.send({}));
  const draw = () => (door.textContent = model.get("through") ? "Back to the explorer" : "Latent playground");
  el.classList.add("vv-door");
  el.append(door);
  model.on("change:through", draw);
  draw();
  return () => model.off("change:through", draw);
}

export default { render };
