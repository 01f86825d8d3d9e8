/** The painting surface. It owns the mask while a hand is on it, so paint appears without the kernel. */

/** @import { Drawing, Guess, Point, Send, Subject } from "./types" */
/** @import { Gesture } from "./tools.js" */
import { element } from "./dom.js";
import { Pen, masks, nearest } from "./tools.js";

/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HELP = "Arrow keys move the brush. Space paints, and so does Shift with an arrow. Control Z undoes.";

const ROUND = ["Brush", "Eraser", "Pen"];

/** @typedef {Gesture & {id: string, tool: string, pointer: number | null, pen?: Pen}} Stroke */

/** @param {KeyboardEvent} event */
export function historyCommand({ key, ctrlKey, metaKey, shiftKey }) {
  const letter = key.toLowerCase();
  if (!(ctrlKey || metaKey) || (letter !== "z" && letter !== "y")) return null;
  return letter === "y" || shiftKey ? "redo" : "undo";
}

export class Surface {
  canvas = element("canvas", {
    class: "vv-surface",
    role: "application",
    "aria-label": "Paint the mask",
    "aria-description": HELP,
    tabindex: "0",
    "data-lm-suppress-shortcuts": "true",
  });
  /** @type {{drawing: Drawing, subject: Subject} | null} */
  #shown = null;
  /** @type {Stroke | null} */
  #gesture = null;
  /** @type {Point} */
  #cursor = [0.5, 0.5];
  #cursorVisible = false;
  /** @type {Guess | undefined} */
  #guess;
  #send;
  #settings;

  /**
   * @param {Send} send
   * @param {() => {tool: string, size: number, ink?: () => number[]}} settings
   */
  constructor(send, settings) {
    this.#send = send;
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
   * @param {Drawing} drawing
   * @param {Subject} subject
   * @param {boolean} settled Whether the kernel has heard of all that was painted here.
   * @param {Guess} [guess] The first method's answer so far.
   */
  show(drawing, subject, settled, guess) {
    this.#guess = guess;
    const sameKind = this.#shown?.subject.observed.length === subject.observed.length;
    if (!sameKind) this.#gesture = null;
    if (!sameKind || (settled && !this.#gesture)) this.#shown = { drawing, subject };
    this.#draw();
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (this.#gesture?.pointer != null || (event.button !== 0 && event.button !== 5)) return;
    event.preventDefault();
    this.canvas.focus({ preventScroll: true });
    this.canvas.setPointerCapture(event.pointerId);
    this.#cursor = this.#place(event);
    this.#begin(event.pointerId, event.button === 5); // 5 is a pen's eraser end
  }

  /** @param {PointerEvent} event */
  hover(event) {
    if (this.#gesture && this.#gesture.pointer !== event.pointerId) return;
    this.#cursorVisible = event.pointerType !== "touch";
    const moves = event.getCoalescedEvents?.() ?? [];
    this.#move((moves.length ? moves : [event]).map((move) => this.#place(move)));
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const key = event.key.toLowerCase();
    if (!this.#shown || this.#gesture?.pointer != null) return;
    if (event.ctrlKey || event.metaKey) {
      const command = historyCommand(event);
      if (!command) return;
      this.#end();
      this.#send(command);
    } else if (event.key in ARROWS || key === " " || key === "enter") {
      const cell = this.#shown.drawing.cell(this.#shown.subject.kind);
      const margins = this.#shown.drawing.margins?.(this.#shown.subject.kind) ?? [0, 0];
      const arrow = ARROWS[event.key] ?? [0, 0];
      /** @type {(point: Point, by: Point) => Point} */
      const snap = (point, by) =>
        /** @type {Point} */ (
          margins.map((margin, axis) => {
            const offset = (Math.floor((point[axis] - margin) / cell) + by[axis] + 0.5) * cell;
            return margin + Math.max(cell / 2, Math.min(1 - 2 * margin - cell / 2, offset));
          })
        );
      this.#cursor = snap(this.#cursor, [0, 0]);
      this.#cursorVisible = true;
      if (!this.#gesture && (event.shiftKey || !(event.key in ARROWS))) this.#begin(null, false);
      this.#move([snap(this.#cursor, arrow)]);
      if (!event.shiftKey) this.#end();
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /**
   * Measured for each event, since the page may have been zoomed or scrolled since the last.
   * @param {PointerEvent} event
   * @returns {Point}
   */
  #place({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height];
  }

  /**
   * @param {number | null} pointer Null for the keyboard.
   * @param {boolean} erase
   */
  #begin(pointer, erase) {
    if (!this.#shown) return;
    const { drawing, subject } = this.#shown;
    const cell = drawing.cell(subject.kind);
    this.#gesture = {
      id: String(Math.random()),
      tool: erase ? "Eraser" : this.#settings().tool,
      pointer,
      path: [this.#cursor],
      sites: drawing.sites(subject),
      before: subject.observed,
      radius: this.#radius(cell),
      cell,
    };
    this.#move([this.#cursor]);
  }

  /** @param {Point[]} points */
  #move(points) {
    const [gesture, shown] = [this.#gesture, this.#shown];
    this.#cursor = points[points.length - 1];
    if (gesture && shown) {
      gesture.path.push(...points);
      let { subject } = shown;
      if (gesture.tool === "Drag") subject = this.#drag(gesture, subject);
      else if (gesture.tool === "Pen") subject = this.#ink(gesture, subject);
      else subject = this.#paint(gesture, subject);
      this.#shown = { ...shown, subject };
    }
    this.#draw();
  }

  /** @type {(gesture: Stroke, subject: Subject) => Subject} */
  #paint(gesture, subject) {
    const observed = masks[gesture.tool](gesture);
    if (observed.some((known, index) => known !== subject.observed[index]))
      this.#send("paint", gesture.id, observed);
    if (ROUND.includes(gesture.tool)) {
      // Paint only adds up, so a long stroke need not be swept again from its start.
      Object.assign(gesture, { before: observed, path: [this.#cursor] });
    }
    return { ...subject, observed };
  }

  /** @type {(gesture: Stroke, subject: Subject) => Subject} */
  #ink(gesture, subject) {
    const pen = (gesture.pen ??= new Pen(subject.item, this.#settings().ink?.() ?? []));
    if (pen.follow(gesture)) this.#send("stroke", gesture.id, pen.stroke);
    gesture.path = [this.#cursor];
    return { ...subject, item: pen.image };
  }

  /** @type {(gesture: Stroke, subject: Subject) => Subject} */
  #drag(gesture, subject) {
    const site = nearest(gesture, true);
    const shift = this.#cursor.map((value, axis) => value - gesture.path[0][axis]);
    if (site < 0 || !gesture.path.some((point) => String(point) !== String(gesture.path[0]))) return subject;
    const { window } = subject;
    const place = shift.map((by, axis) => window[axis] + window[2] * (gesture.sites[site][axis] + by));
    const item = subject.item.slice();
    item.set(place, 2 * site);
    this.#send("drag", gesture.id, Float64Array.of(site, ...place));
    return { ...subject, item };
  }

  #end() {
    this.#gesture = null;
    this.#draw();
  }

  /** @param {number} cell The smallest brush still reaches the centre of the pixel that it is on. */
  #radius(cell) {
    return Math.max(this.#settings().size / 2, 0.71) * cell;
  }

  /** @param {boolean} visible */
  #showCursor(visible) {
    this.#cursorVisible = visible;
    this.#draw();
  }

  #draw() {
    if (!this.#shown) return;
    const { drawing, subject } = this.#shown;
    drawing.input(this.canvas, subject, this.#guess);
    const context = this.canvas.getContext("2d");
    if (!context || !(this.#cursorVisible || this.#gesture)) return;
    const cell = drawing.cell(subject.kind);
    const round = ROUND.includes(this.#settings().tool);
    context.beginPath();
    if (this.#gesture?.tool === "Lasso") for (const point of this.#gesture.path) context.lineTo(...point);
    else context.arc(...this.#cursor, round ? this.#radius(cell) : cell / 4, 0, 2 * Math.PI);
    context.closePath();
    for (const [colour, width] of /** @type {const} */ ([
      ["black", 0.01],
      ["white", 0.005],
    ])) {
      context.strokeStyle = colour;
      context.lineWidth = width;
      context.stroke();
    }
  }
}
