/** One way from the gap to a picture, as a row of the Inside view: the VAD's loop, or the VAE's one pass. */

import type { Panel, Subject, Values } from "../types/common.d.ts";
import type { Moment, Pass } from "../types/inside.d.ts";
import { fromLevels } from "../kit/arrays.ts";
import { box, element, setText, soft } from "../kit/dom.ts";
import { drawings } from "../ui/draw/kinds.ts";
import { drawBars, drawPosterior } from "../ui/draw/latents.ts";
import { TERMS, nats } from "./bound.ts";

const GAIN = 3; // on the misfit, which is otherwise too faint to see

export interface Setting {
  subject: Subject; // as the methods are given it, with NaN in the gap
  panel: Panel;
  reach: number;
}

/** @param terms Those that light it up. Pointing at it lights the first. */
function stage(name: string, terms: string, title: string, label: string) {
  const [canvas, note] = [element("canvas", { role: "img", "aria-label": label }), soft()];
  const caption = element("figcaption", {}, element("span", {}, title), note);
  const root = element("figure", { class: `vv-${name}`, "data-terms": terms }, canvas, caption);
  return { root, canvas, note };
}

const network = (name: string) =>
  element("button", { type: "button", class: `vv-network vv-${name}`, "data-terms": name }, name);

class Route {
  posterior;
  draw;
  picture;
  misfit;
  head;
  root;
  #label = element("strong");
  #absent;
  #stages;

  /**
   * @param name For a screen reader.
   * @param absent What is said when no such method is on show.
   */
  constructor(name: string, absent: string) {
    this.posterior = stage("posterior", "kl loss", "μ ± σ, over the prior", `The ${name}’s posterior`);
    this.draw = stage("draw", "draw", "z = μ + σε", `The ${name}’s draw`);
    this.picture = stage("picture", "decoder", "f(z)", `The ${name}’s decoded draw`);
    this.misfit = stage("misfit", "reconstruction loss", "misfit", `The ${name}’s misfit, where observed`);
    this.misfit.root.title = `How far f(z) is from each observed value, drawn ${GAIN} times larger. The gap has no term.`;
    this.head = box("head", this.#label);
    this.#absent = element("p", { class: "vv-soft", hidden: "" }, absent);
    const { posterior, draw, picture, misfit } = this;
    this.#stages = box(
      "stages",
      this.head,
      posterior.root,
      draw.root,
      network("decoder"),
      picture.root,
      misfit.root,
    );
    this.root = element("div", { role: "group", "aria-label": `The ${name}` }, this.#stages, this.#absent);
  }

  offer(panel?: Panel) {
    [this.#stages.hidden, this.#absent.hidden] = [!panel, Boolean(panel)];
    setText(this.#label, panel?.label ?? "");
    this.#label.classList.toggle("vv-long", this.#label.textContent.length > "VAD+".length);
    this.root.style.setProperty("--vv-method", panel?.colour ?? "");
  }

  drawPass(
    { subject, panel: { colour }, reach }: Setting,
    { latent, std, draw, decoded: levels, measured = levels }: Pass,
    chosen?: number,
  ) {
    const [drawing, decoded] = [drawings[subject.kind.name], fromLevels(levels)];
    const compared = fromLevels(measured);
    const magnified = subject.item.map((value, index) => value + GAIN * (compared[index] - value));
    drawPosterior(this.posterior.canvas, latent, std, reach, colour, chosen);
    drawBars(this.draw.canvas, draw, reach, colour);
    drawing.answer(this.picture.canvas, subject, decoded, "decoded", colour);
    drawing.answer(this.misfit.canvas, subject, magnified, "error", colour);
  }

  write({ reconstruction, kl }: Pass) {
    setText(this.posterior.note, kl === null ? "" : `KL ${nats(kl)}`);
    setText(this.misfit.note, nats(reconstruction));
  }
}

export class Loop extends Route {
  #pull = stage("pull", "gradient", "", "The gradient’s pull on each latent");
  hint = soft();

  constructor() {
    super("search", "No method on show searches a latent space. Choose a VAD in a panel to see its loop.");
    const back = element("div", { class: "vv-back", "data-terms": "gradient" });
    back.append(element("span", {}, "the gradient pulls on each μ, and round again"));
    this.#pull.root.title = "Up or down, on a log scale.";
    this.posterior.root.before(this.#pull.root);
    this.misfit.root.after(back);
    this.head.append(this.hint);
  }

  /** `strongest` is the largest gradient of the run. */
  show(setting: Setting, moment: Moment, strongest: number, chosen?: number) {
    const pull = moment.gradient.map((slope) => -Math.asinh(slope));
    this.drawPass(setting, moment, chosen);
    drawBars(this.#pull.canvas, pull, Math.asinh(strongest) || 1, TERMS.gradient.colour);
    this.write(moment);
  }
}

export class OnePass extends Route {
  #input = stage("zeros", "encoder", "0 in the gap", "The encoder’s input, with zeros in the gap");

  constructor() {
    super("encoder", "No encoder is on show. Choose a VAE in a panel to see its one pass.");
    this.root.className = "vv-one-pass";
    this.head.after(this.#input.root, network("encoder"));
  }

  show(setting: Setting, pass: Pass & { input: Values }) {
    const { subject, panel } = setting;
    drawings[subject.kind.name].alternative(this.#input.canvas, subject, pass.input, panel.colour);
    this.drawPass(setting, pass);
    this.write(pass);
  }
}
