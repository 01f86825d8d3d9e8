/** The button between the explorer and the playground. */

/** @import { Model } from "../../explorer/static/types" */
import { element } from "../../explorer/static/dom.js";
import { button } from "./controls.js";

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  const door = button("", () => model.send({}));
  const draw = () => (door.textContent = model.get("through") ? "Back to the explorer" : "Latent playground");
  el.classList.add("vv-door");
  el.append(element("strong", { role: "heading", "aria-level": "2" }, "Latent playground"), door);
  model.on("change:through", draw);
  draw();
  return () => model.off("change:through", draw);
}

export default { render };
