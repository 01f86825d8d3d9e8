/** The comparison as one picture, for a PNG or a frame of a GIF. It is a copy of what the panels show. */

/** @import { Drawing, Frame, Subject, Uncertainty, View } from "./types" */
import { element, unpack } from "./dom.js";
import { Panels } from "./panels.js";

const [SIDE, GAP, MARGIN, LINE] = [224, 14, 16, 17]; // a side that 28 pixels divide evenly

export class Sheet {
  #panels = new Panels();
  #input = element("canvas");
  #root = element("div", { class: "vv-sheet", "aria-hidden": "true" }, this.#input, this.#panels.root);
  #scale;

  /**
   * @param {HTMLElement} parent A picture takes its size and its ink from the page, so it must be on it.
   * @param {number} scale Pixels to a unit of the layout.
   */
  constructor(parent, scale) {
    this.#scale = scale;
    this.#root.style.setProperty("--vv-side", `${(SIDE * scale) / devicePixelRatio}px`);
    parent.append(this.#root);
  }

  close() {
    this.#root.remove();
  }

  /**
   * @param {Drawing} drawing
   * @param {Subject} subject
   * @param {Frame} frame
   * @param {View} view
   * @param {Uncertainty | null} known
   * @returns {Promise<Blob>} A PNG.
   */
  draw(drawing, subject, frame, view, known) {
    drawing.input(this.#input, subject);
    this.#panels.show(drawing, { ...subject, item: unpack(frame.truth) }, frame, view, known, 0);
    const { color: ink, backgroundColor: page, fontFamily } = getComputedStyle(this.#root);
    const canvas = element("canvas");
    canvas.width = this.#scale * (2 * MARGIN + 5 * SIDE + 4 * GAP);
    const lines = 2 + Math.max(...frame.panels.map(({ field }) => (field ? field.split("\n").length : 0)));
    canvas.height = this.#scale * (2 * MARGIN + 30 + SIDE + LINE * lines);
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    Object.assign(context, { fillStyle: page }).fillRect(0, 0, canvas.width, canvas.height);
    context.scale(this.#scale, this.#scale);
    context.translate(MARGIN, MARGIN + 22);

    /** @type {(text: string, y: number, style?: {bold?: boolean, soft?: boolean, right?: number}) => number} */
    const write = (text, y, { bold, soft, right } = {}) => {
      context.font = `${bold ? "bold 13" : soft ? 12 : 13}px ${fontFamily}`;
      Object.assign(context, { fillStyle: ink, globalAlpha: soft ? 0.74 : 1 });
      context.textAlign = right ? "right" : "left";
      for (let kept = text.length; kept && context.measureText(text).width > (right ?? SIDE); kept--)
        text = `${text.slice(0, Math.min(kept - 1, 60))}…`;
      context.fillText(text, right ? SIDE : 0, y);
      return context.measureText(text).width;
    };
    /** @type {(picture: CanvasImageSource, title: string, aside: string) => void} */
    const figure = (picture, title, aside) => {
      write(aside, -7, { soft: true, right: SIDE - 6 - write(title, -7, { bold: true }) });
      Object.assign(context, { fillStyle: ink, globalAlpha: 0.07 }).fillRect(0, 0, SIDE, SIDE);
      Object.assign(context, { globalAlpha: 1 }).drawImage(picture, 0, 0, SIDE, SIDE);
    };
    const below = (/** @type {number} */ line) => SIDE + 21 + LINE * line;

    figure(this.#input, "Input", frame.gap);
    write(`step ${frame.position} of ${frame.last}`, below(0));
    for (const [index, card] of [...this.#panels.root.children].entries()) {
      const text = (/** @type {string} */ selector) => card.querySelector(selector)?.textContent ?? "";
      const panel = frame.panels.at(index);
      context.translate(SIDE + GAP, 0);
      figure(/** @type {HTMLCanvasElement} */ (card.querySelector("canvas")), text("strong"), text("span"));
      if (panel) {
        Object.assign(context, { fillStyle: panel.colour }).fillRect(0, SIDE, SIDE, 4);
        const scores = [text(".vv-error"), ...panel.field.split("\n").filter(Boolean)];
        scores.forEach((score, line) =>
          write(score, below(line), { bold: !line && card.matches(".vv-best") }),
        );
        write(panel.trained, below(scores.length), { soft: true });
        continue;
      }
      const { text: legend, scale } = drawing.legend(view);
      if (scale) {
        const ramp = context.createLinearGradient(16, 0, SIDE - 36, 0);
        scale.colours.forEach((colour, stop, { length }) =>
          ramp.addColorStop(stop / (length - 1), `rgb(${colour})`),
        );
        Object.assign(context, { fillStyle: ramp }).fillRect(16, below(0) - 9, SIDE - 52, 10);
        write(scale.low, below(0), { soft: true });
        write(scale.high, below(0), { soft: true, right: SIDE });
      }
      (legend.match(/\S.{0,33}(?= |$)/g) ?? []).forEach((words, line) =>
        write(words, below(line + (scale ? 1 : 0)), { soft: true }),
      );
    }
    return new Promise((resolve, reject) =>
      canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("The picture cannot be made.")))),
    );
  }
}
