/** The latent map: a background, the VAD's path over it, and a probe that the pointer and the keys move. */

/** @import { Ground, Latent } from "../types" */
import { blank, element } from "../kit/dom.js";

/** @type {Record<string, Latent>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const HELP = "Arrow keys move the probe, and further with Shift. Enter starts the VAD at the probe.";
const STRIDE = 0.1;
const CROSS = 10; // pixels round the cross that no name covers
const INK = "#14121f";

/**
 * @typedef {object} Marks
 * @property {CanvasImageSource} background
 * @property {Latent[]} path
 * @property {number} position
 * @property {Latent} lowest
 * @property {Latent} probe
 * @property {Latent[]} walk Its stops, or none.
 */

export class LatentMap {
  canvas = element("canvas", {
    class: "vv-surface",
    role: "application",
    "aria-label": "Latent map",
    "aria-description": HELP,
    tabindex: "0",
  });
  /** @type {Latent} */
  #probe = [0, 0];
  #world;

  /**
   * @param {Ground} world
   * @param {{move(latent: Latent): void, release(): void, enter(): void}} on
   */
  constructor(world, on) {
    this.#world = world;
    const { canvas } = this;
    /** @type {(first: number, second: number) => void} */
    const move = (...latent) => {
      const inside = latent.map((value) => Math.max(-world.reach, Math.min(world.reach, value)));
      on.move((this.#probe = /** @type {Latent} */ (inside)));
    };
    /** @param {PointerEvent} event */
    const point = ({ clientX, clientY }) => {
      const { left, top, width, height } = canvas.getBoundingClientRect();
      move(
        world.reach * ((2 * (clientX - left)) / width - 1),
        world.reach * (1 - (2 * (clientY - top)) / height),
      );
    };
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      point(event);
    });
    canvas.addEventListener(
      "pointermove",
      (event) => canvas.hasPointerCapture(event.pointerId) && point(event),
    );
    canvas.addEventListener(
      "pointerup",
      (event) => canvas.hasPointerCapture(event.pointerId) && on.release(),
    );
    canvas.addEventListener("keydown", (event) => {
      const [arrow, stride] = [ARROWS[event.key], event.shiftKey ? 5 * STRIDE : STRIDE];
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (arrow) move(this.#probe[0] + stride * arrow[0], this.#probe[1] + stride * arrow[1]);
      else if (event.key === "Enter" || event.key === " ") on.enter();
      else return;
      event.preventDefault();
      event.stopPropagation();
    });
  }

  /** @param {Marks} marks */
  show({ background, path, position, lowest, probe, walk }) {
    this.#probe = probe;
    const { colour, reach, classes } = this.#world;
    const context = blank(this.canvas);
    const side = this.canvas.clientWidth || 64;
    context.drawImage(background, 0, 0, 1, 1);
    context.scale(1 / side, 1 / side); // the marks are sized in CSS pixels
    context.lineCap = context.lineJoin = "round";
    /** @type {(latent: Latent) => [number, number]} */
    const at = ([first, second]) => [(side * (1 + first / reach)) / 2, (side * (1 - second / reach)) / 2];
    /** @type {(shape: Path2D, colour: string, width: number, rim?: string) => void} */
    const trace = (shape, colour, width, rim = INK) => {
      Object.assign(context, { strokeStyle: rim, lineWidth: width + 2.5 }).stroke(shape);
      Object.assign(context, { strokeStyle: colour, lineWidth: width }).stroke(shape);
    };
    /** @param {Latent[]} latents */
    const line = (latents) => new Path2D(`M${latents.map(at).join(" ")}`);
    /** @type {(latent: Latent, radius: number, fill: string, rim: string) => void} */
    const dot = (latent, radius, fill, rim) => {
      const disc = new Path2D();
      disc.arc(...at(latent), radius, 0, 2 * Math.PI);
      trace(disc, rim, 1.5);
      Object.assign(context, { fillStyle: fill }).fill(disc);
    };
    /** @type {(text: string, x: number, y: number) => void} */
    const write = (text, x, y) => {
      Object.assign(context, { strokeStyle: `${INK}b0`, lineWidth: 3, fillStyle: "white" });
      context.strokeText(text, x, y);
      context.fillText(text, x, y);
    };

    if (walk.length) trace(line(walk), "white", 1);
    for (const stop of walk) dot(stop, 2, "white", "white");
    context.globalAlpha = 0.35;
    trace(line(path), colour, 1.5, "white");
    context.globalAlpha = 1;
    trace(line(path.slice(0, position + 1)), colour, 3, "white");

    const size = Math.max(11, side / 48);
    context.font = `${size}px ${getComputedStyle(this.canvas).fontFamily}`;
    Object.assign(context, { textAlign: "center", textBaseline: "middle" });
    for (let tick = -Math.ceil(reach) + 1; tick < reach; tick++) {
      const [x, y] = at([tick, tick]);
      write(String(tick).replace("-", "−"), x, side - size);
      write(String(tick).replace("-", "−"), size, y);
    }
    /** @type {{x: number, y: number, half: number}[]} */
    const written = [];
    const cross = at(lowest);
    for (const { name, latent } of classes.toSorted((one, other) => other.latent[1] - one.latent[1])) {
      const [[x, y], half] = [at(latent), context.measureText(name).width / 2 + 2];
      const beside = written.filter((other) => Math.abs(other.x - x) < other.half + half);
      // Classes that lie together are listed one under another.
      const below = Math.max(y, ...beside.map((other) => other.y + size + 2));
      const covers = Math.abs(cross[0] - x) < half + CROSS && Math.abs(cross[1] - below) < size / 2 + CROSS;
      written.push({ x, y: covers ? cross[1] + size / 2 + CROSS : below, half });
      write(name, x, written[written.length - 1].y);
    }

    trace(new Path2D(`M${cross}m-6 -6l12 12m0 -12l-12 12`), INK, 2.5, "white");
    dot(path[0], 3, "white", colour);
    dot(path[position], 6, colour, "white");
    trace(new Path2D(`M${at(probe)}m-10 -10h20v20h-20z`), "white", 2);
  }
}
