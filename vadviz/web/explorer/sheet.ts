/** The comparison as one picture, for a PNG or a frame of a GIF. It is a copy of what the panels show. */

import type { View } from "../types/common.d.ts";
import type { ReceivedRun } from "./state/run.ts";
import { element } from "../kit/dom.ts";
import { gapOf } from "../scene/scene.ts";
import { drawings } from "../ui/draw/kinds.ts";
import { PanelsView } from "./panels.ts";

const [SIDE, GAP, MARGIN, LINE] = [224, 14, 16, 17]; // a side that 28 pixels divide evenly

const wrapped = (text: string) => text.match(/\S.{0,35}(?= |$)/g) ?? [];

export class Sheet {
  #panels = new PanelsView();
  #input = element("canvas");
  #root = element("div", { class: "vv-sheet", "aria-hidden": "true" }, this.#input, this.#panels.root);
  #scale;

  /**
   * @param parent A picture takes its size and its ink from the page, so it must be on it.
   * @param scale Pixels to a unit of the layout.
   */
  constructor(parent: HTMLElement, scale: number) {
    this.#scale = scale;
    this.#root.style.setProperty("--vv-side", `${(SIDE * scale) / devicePixelRatio}px`);
    parent.append(this.#root);
  }

  close() {
    this.#root.remove();
  }

  draw(run: ReceivedRun, position: number, view: View, photo?: ImageBitmap): OffscreenCanvas {
    const drawing = drawings[run.subject.kind.name];
    drawing.input(this.#input, { ...run.given, photo });
    this.#panels.show(run, position, view, 0, { photo });
    const { cards } = this.#panels;
    const { color: ink, backgroundColor: page, fontFamily } = getComputedStyle(this.#root);
    const lines =
      3 + Math.max(...cards.map(({ field }) => field.textContent.split("\n").filter(Boolean).length));
    const canvas = new OffscreenCanvas(
      this.#scale * (2 * MARGIN + SIDE + cards.length * (SIDE + GAP)),
      this.#scale * (2 * MARGIN + 30 + SIDE + LINE * lines),
    );
    const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
    Object.assign(context, { fillStyle: page }).fillRect(0, 0, canvas.width, canvas.height);
    context.scale(this.#scale, this.#scale);
    context.translate(MARGIN, MARGIN + 22);

    const write = (
      text: string,
      y: number,
      { bold, soft, right }: { bold?: boolean; soft?: boolean; right?: number } = {},
    ) => {
      context.font = `${bold ? "bold 13" : soft ? 12 : 13}px ${fontFamily}`;
      Object.assign(context, { fillStyle: ink, globalAlpha: soft ? 0.74 : 1 });
      context.textAlign = right ? "right" : "left";
      for (let kept = text.length; kept && context.measureText(text).width > (right ?? SIDE); kept--)
        text = `${text.slice(0, Math.min(kept - 1, 60))}…`;
      context.fillText(text, right ? SIDE : 0, y);
      return context.measureText(text).width;
    };
    const figure = (picture: CanvasImageSource, title: string, aside: string) => {
      write(aside, -7, { soft: true, right: SIDE - 6 - write(title, -7, { bold: true }) });
      Object.assign(context, { fillStyle: ink, globalAlpha: 0.07 }).fillRect(0, 0, SIDE, SIDE);
      Object.assign(context, { globalAlpha: 1 }).drawImage(picture, 0, 0, SIDE, SIDE);
    };
    const below = (line: number) => SIDE + 21 + LINE * line;

    figure(this.#input, "Input", gapOf(run.given));
    write(`step ${position} of ${run.last}`, below(0));
    for (const [index, card] of cards.entries()) {
      const panel = run.panels.at(index);
      context.translate(SIDE + GAP, 0);
      figure(card.canvas, card.label.textContent, card.cost.textContent);
      if (panel) {
        Object.assign(context, { fillStyle: panel.colour }).fillRect(0, SIDE, SIDE, 4);
        const scores = [card.error.textContent, ...card.field.textContent.split("\n").filter(Boolean)];
        scores.forEach((score, line) =>
          write(score, below(line), { bold: !line && card.root.matches(".vv-best") }),
        );
        wrapped(card.note.textContent).forEach((words, line) =>
          write(words, below(scores.length + line), { soft: true }),
        );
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
      wrapped(legend).forEach((words, line) => write(words, below(line + (scale ? 1 : 0)), { soft: true }));
    }
    return canvas;
  }
}
