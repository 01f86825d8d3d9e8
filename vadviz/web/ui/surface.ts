/** The painting surface: it turns the pointer and the keys into changes of the scene. */

import type { Scene } from "../scene/scene.ts";
import type { Guess, Point, Values } from "../types/common.d.ts";
import type { Change } from "./context.d.ts";
import type { Gesture } from "./tools.ts";
import { clamp } from "../kit/arrays.ts";
import { element } from "../kit/dom.ts";
import { drawings } from "./draw/kinds.ts";
import { Pen, masks, nearest } from "./tools.ts";

const ARROWS: Record<string, Point> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const HELP = "Arrow keys move the brush. Space paints, and so does Shift with an arrow. Control Z undoes.";

const ROUND = ["Brush", "Eraser", "Pen"];

export type Stroke = Gesture & {
  edit: Scene["edit"];
  tool: string;
  pointer: number | null;
  pen?: Pen;
  from?: Values;
};

/** Ctrl+Z and Ctrl+Y, wherever the focus is within `root`. */
export function undoKeys(root: HTMLElement, act: Change, signal: AbortSignal) {
  root.addEventListener(
    "keydown",
    (event) => {
      const letter = event.key.toLowerCase();
      if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(letter)) return;
      event.preventDefault();
      event.stopPropagation();
      act(({ scene: { history } }) => (letter === "y" || event.shiftKey ? history.redo() : history.undo()));
    },
    { signal },
  );
}

export class Surface {
  canvas = element("canvas", {
    class: "vv-surface",
    role: "application",
    "aria-label": "Paint the mask",
    "aria-description": HELP,
    tabindex: "0",
  });
  #scene: Scene | null = null;
  #gesture: Stroke | null = null;
  #cursor: Point = [0.5, 0.5];
  #cursorVisible = false;
  #guess: Guess | undefined;
  #damaged: Values | undefined;
  #act;
  #settings;

  constructor(act: Change, settings: () => { tool: string; size: number; ink?: () => number[] }) {
    this.#act = act;
    this.#settings = settings;
    const { canvas } = this;
    canvas.addEventListener("pointerdown", (event) => this.press(event));
    canvas.addEventListener("pointermove", (event) => this.hover(event));
    canvas.addEventListener("lostpointercapture", (event) => {
      if (this.#gesture?.pointer === event.pointerId) this.#end();
    });
    canvas.addEventListener("pointerleave", () => this.#showCursor(false));
    canvas.addEventListener("focus", () => this.#showCursor(canvas.matches(":focus-visible")));
    canvas.addEventListener("blur", () => this.#end());
    canvas.addEventListener("keydown", (event) => this.#key(event));
    canvas.addEventListener("keyup", (event) => {
      if (event.key === "Shift" && this.#gesture?.pointer === null) this.#end();
    });
  }

  /**
   * @param guess The first method's answer so far.
   * @param damaged What the methods are given in the item's place.
   */
  show(scene: Scene, guess?: Guess, damaged?: Values) {
    [this.#scene, this.#guess, this.#damaged] = [scene, guess, damaged];
    this.#draw();
  }

  press(event: PointerEvent) {
    if (this.#gesture?.pointer != null || (event.button !== 0 && event.button !== 5)) return;
    event.preventDefault();
    this.canvas.focus({ preventScroll: true });
    this.canvas.setPointerCapture(event.pointerId);
    this.#cursor = this.#place(event);
    this.#begin(event.pointerId, event.button === 5); // 5 is a pen's eraser end
  }

  hover(event: PointerEvent) {
    if (this.#gesture && this.#gesture.pointer !== event.pointerId) return;
    this.#cursorVisible = event.pointerType !== "touch";
    const moves = event.getCoalescedEvents?.() ?? [];
    this.#move((moves.length ? moves : [event]).map((move) => this.#place(move)));
  }

  #key(event: KeyboardEvent) {
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey || !this.#scene || this.#gesture?.pointer != null) {
      if (this.#gesture) event.stopPropagation(); // an undo would pull the mask from under the stroke
      return;
    }
    if (event.key in ARROWS || key === " " || key === "enter") {
      const { kind } = this.#scene;
      const [cell, margins] = [drawings[kind.name].cell(kind), drawings[kind.name].margins?.(kind) ?? [0, 0]];
      const arrow = ARROWS[event.key] ?? [0, 0];
      const snap = (point: Point, by: Point): Point =>
        margins.map((margin, axis) => {
          const offset = (Math.floor((point[axis] - margin) / cell) + by[axis] + 0.5) * cell;
          return margin + clamp(offset, cell / 2, 1 - 2 * margin - cell / 2);
        }) as Point;
      this.#cursor = snap(this.#cursor, [0, 0]);
      this.#cursorVisible = true;
      if (!this.#gesture && (event.shiftKey || !(event.key in ARROWS))) this.#begin(null, false);
      this.#move([snap(this.#cursor, arrow)]);
      if (!event.shiftKey) this.#end();
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** Measured for each event, since the page may have been zoomed or scrolled since the last. */
  #place({ clientX, clientY }: PointerEvent): Point {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height];
  }

  /** @param pointer Null for the keyboard. */
  #begin(pointer: number | null, erase: boolean) {
    if (!this.#scene) return;
    const { subject, kind, edit } = this.#scene;
    const drawing = drawings[kind.name];
    const cell = drawing.cell(kind);
    this.#gesture = {
      edit,
      tool: erase ? "Eraser" : this.#settings().tool,
      pointer,
      path: [this.#cursor],
      sites: drawing.sites({ ...subject, item: this.#damaged ?? subject.item }),
      before: subject.observed,
      radius: this.#radius(cell),
      cell,
    };
    this.#move([this.#cursor]);
  }

  #move(points: Point[]) {
    const [gesture, scene] = [this.#gesture, this.#scene];
    this.#cursor = points[points.length - 1];
    // If anything else has changed the scene, the rest of the stroke would undo that.
    if (gesture && scene?.edit === gesture.edit) {
      gesture.path.push(...points);
      if (gesture.tool === "Drag") this.#drag(gesture, scene);
      else if (gesture.tool === "Pen") this.#ink(gesture, scene);
      else this.#paint(gesture);
      gesture.edit = scene.edit;
      if (gesture.tool in masks) return; // it is drawn at the next frame
    }
    this.#draw();
  }

  #paint(gesture: Stroke) {
    const observed = masks[gesture.tool](gesture);
    this.#act(({ scene }) => scene.paint(observed, gesture));
    // Paint only adds up, so a long stroke need not be swept again from its start.
    if (ROUND.includes(gesture.tool)) Object.assign(gesture, { before: observed, path: [this.#cursor] });
  }

  #ink(gesture: Stroke, scene: Scene) {
    const pen = (gesture.pen ??= new Pen(scene.original, this.#settings().ink?.() ?? []));
    if (pen.follow(gesture)) this.#act(() => scene.draw(pen.image, gesture));
    gesture.path = [this.#cursor];
  }

  #drag(gesture: Stroke, scene: Scene) {
    const [site, { window }, [first]] = [nearest(gesture, true), scene.entry, gesture.path];
    if (site < 0 || gesture.path.every((point) => String(point) === String(first))) return;
    const from = (gesture.from ??= scene.subject.item);
    const place = this.#cursor.map((at, axis) => from[2 * site + axis] + window[2] * (at - first[axis]));
    this.#act(() => scene.drag(site, place as Point, gesture));
  }

  #end() {
    this.#gesture = null;
    this.#draw();
  }

  /** @param cell The smallest brush still reaches the centre of the pixel that it is on. */
  #radius(cell: number) {
    return Math.max(this.#settings().size / 2, 0.71) * cell;
  }

  #showCursor(visible: boolean) {
    this.#cursorVisible = visible;
    this.#draw();
  }

  #draw() {
    if (!this.#scene) return;
    const { subject } = this.#scene;
    const drawing = drawings[subject.kind.name];
    drawing.input(this.canvas, { ...subject, item: this.#damaged ?? subject.item }, this.#guess);
    const context = this.canvas.getContext("2d");
    if (!context || !(this.#cursorVisible || this.#gesture)) return;
    const cell = drawing.cell(subject.kind);
    const round = ROUND.includes(this.#settings().tool);
    context.beginPath();
    if (this.#gesture?.tool === "Lasso") for (const point of this.#gesture.path) context.lineTo(...point);
    else context.arc(...this.#cursor, round ? this.#radius(cell) : cell / 4, 0, 2 * Math.PI);
    context.closePath();
    for (const [colour, width] of [
      ["black", 0.01],
      ["white", 0.005],
    ] as const) {
      context.strokeStyle = colour;
      context.lineWidth = width;
      context.stroke();
    }
  }
}
