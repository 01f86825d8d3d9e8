/** The painting surface. It owns the mask while a hand is on it, so paint appears without the kernel. */

/** @import { Drawing, Point, Send, Subject, Values } from "./types" */
import { element } from "./dom.js";
import { rectangle, swept } from "./shapes.js";

export const TOOLS = ["brush", "eraser", "rectangle"];
/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HELP = "Arrow keys move the brush. Space paints, and so does Shift with an arrow. Control Z undoes.";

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
  /** @type {{id: string, tool: string, pointer: number | null, path: Point[], before: Values} | null} */
  #gesture = null;
  /** @type {Point} */
  #cursor = [0.5, 0.5];
  #cursorVisible = false;
  #send;
  #settings;

  /**
   * @param {Send} send
   * @param {() => {tool: string, size: number}} settings
   */
  constructor(send, settings) {
    this.#send = send;
    this.#settings = settings;
    const { canvas } = this;
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#hover(event));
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
   */
  show(drawing, subject, settled) {
    const sameKind = this.#shown?.subject.observed.length === subject.observed.length;
    if (!sameKind) this.#gesture = null;
    if (!sameKind || (settled && !this.#gesture)) this.#shown = { drawing, subject };
    this.#draw();
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (this.#gesture?.pointer != null || (event.button !== 0 && event.button !== 5)) return;
    event.preventDefault();
    this.canvas.focus({ preventScroll: true });
    this.canvas.setPointerCapture(event.pointerId);
    this.#cursor = this.#place(event);
    this.#begin(event.pointerId, event.button === 5); // 5 is a pen's eraser end
  }

  /** @param {PointerEvent} event */
  #hover(event) {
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
      if (key !== "z" && key !== "y") return;
      this.#end();
      this.#send(key === "y" || event.shiftKey ? "redo" : "undo");
    } else if (event.key in ARROWS || key === " " || key === "enter") {
      const cell = this.#shown.drawing.cell(this.#shown.subject.kind);
      const arrow = ARROWS[event.key] ?? [0, 0];
      /** @type {(point: Point, by: Point) => Point} */
      const snap = (point, by) =>
        /** @type {Point} */ (
          point.map((value, axis) =>
            Math.max(cell / 2, Math.min(1 - cell / 2, (Math.floor(value / cell) + by[axis] + 0.5) * cell)),
          )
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
    const tool = erase ? "eraser" : this.#settings().tool;
    const before = this.#shown.subject.observed.slice();
    this.#gesture = { id: String(Math.random()), tool, pointer, path: [this.#cursor], before };
    this.#move([this.#cursor]);
  }

  /** @param {Point[]} points */
  #move(points) {
    if (this.#gesture && this.#shown) {
      const { drawing, subject } = this.#shown;
      const { id, tool, path, before } = this.#gesture;
      const cell = drawing.cell(subject.kind);
      const route = [this.#cursor, ...points];
      path.push(...points);
      const areas =
        tool === "rectangle"
          ? [rectangle(path[0], path[path.length - 1], cell / 2)]
          : points.map((point, index) => swept(route[index], point, this.#radius(cell)));
      const observed = (tool === "rectangle" ? before : subject.observed).slice();
      drawing.sites(subject).forEach((site, index) => {
        if (areas.some((covers) => covers(site))) observed[index] = Number(tool === "eraser");
      });
      if (observed.some((known, index) => known !== subject.observed[index])) {
        this.#shown = { drawing, subject: { ...subject, observed } };
        this.#send("paint", id, observed);
      }
    }
    this.#cursor = points[points.length - 1];
    this.#draw();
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
    drawing.input(this.canvas, subject);
    const context = this.canvas.getContext("2d");
    if (!context || !this.#cursorVisible) return;
    const cell = drawing.cell(subject.kind);
    const round = ["brush", "eraser"].includes(this.#settings().tool);
    context.beginPath();
    context.arc(...this.#cursor, round ? this.#radius(cell) : cell / 4, 0, 2 * Math.PI);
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
