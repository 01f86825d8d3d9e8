/** The playground's entry point: it joins the parts of the page to the widget's model. */

/** @import { Model, Send, Subject } from "../../explorer/static/types" */
/** @import { Descent, Latent, World } from "./types" */
import { Channel } from "../../explorer/static/channel.js";
import { element, setText, unpack } from "../../explorer/static/dom.js";
import { images } from "../../explorer/static/draw-images.js";
import { Gallery } from "../../explorer/static/gallery.js";
import { Surface } from "../../explorer/static/surface.js";
import { Transport } from "../../explorer/static/transport.js";
import { button, choice } from "./controls.js";
import { Decoder } from "./decoder.js";
import { LatentMap } from "./map.js";
import { Playback } from "./playback.js";
import { atlas, RAMP, relief } from "./relief.js";
import { Walk } from "./walk.js";

const BRUSH = 6;
const FINEST = 720; // pixels along the landscape's side, beyond which a stroke would lag
const ABOUT =
  "This small VAD has a latent of just two numbers, so it can be drawn as a map. The ground is the loss: " +
  "how badly each latent’s picture fits the pixels that are left, plus a pull towards zero. Valleys are pale. Paint, and they move.";

/** @type {(area: string, title: string, note: Node, ...content: Node[]) => HTMLElement} */
const figure = (area, title, note, ...content) =>
  element(
    "figure",
    { class: area },
    element("figcaption", {}, element("strong", {}, title), note),
    ...content,
  );
const soft = (text = "") => element("span", { class: "vv-soft" }, text);
/** @param {Latent} latent */
const spell = (latent) =>
  `(${latent.map((value) => (+value.toFixed(2)).toFixed(2).replace("-", "−")).join(", ")})`;

/**
 * A latent's picture, with its numbers under it.
 * @param {string} title
 * @param {Decoder} decoder
 */
function card(title, decoder) {
  const [place, height, miss] = [soft(), element("div"), element("div", { class: "vv-soft" })];
  const canvas = element("canvas", { role: "img", "aria-label": `${title} picture` });
  return {
    root: figure("vv-panel", title, place, canvas, height, miss),
    /** @type {(latent: Latent, subject: Subject) => void} */
    show(latent, subject) {
      const { decoded, loss, error } = decoder.score(latent, subject);
      images.answer(canvas, subject, decoded, "decoded", "");
      setText(place, spell(latent));
      setText(height, `loss ${loss.toFixed(1)}`);
      setText(miss, error === null ? "nothing hidden" : `gap error ${error.toPrecision(3)}`);
    },
  };
}

/** @type {(frame: Descent, reach: number) => string} */
function verdict({ observed, stuck, losses, grid, path }, reach) {
  if (!unpack(observed).includes(1))
    return "With every pixel hidden only the prior is left: a bowl round zero.";
  const [end, lowest] = [Number(unpack(losses).at(-1)), Math.min(...unpack(grid))].map((loss) =>
    loss.toFixed(1),
  );
  if (path[path.length - 1].some((value) => Math.abs(value) > reach))
    return `The VAD rolls off the edge of the map, and stops at a loss of ${end}. The cross lies at ${lowest}.`;
  return stuck
    ? `The VAD stops at a loss of ${end}, but the cross lies lower, at ${lowest}. It feels only the slope under it. Start it somewhere else.`
    : `The VAD ends at a loss of ${end}, about as low as the map goes. Can you find a start that traps it?`;
}

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  /** @type {World} */
  const world = model.get("world");
  /** @type {Descent} */
  let frame = model.get("frame");
  /** @type {Latent} */
  let probe = [1, 1.3];
  let walking = false;
  let request = 0;
  let epoch = 0;
  let groundLook = "";
  let surfaceLook = "";
  /** @type {HTMLCanvasElement} */
  let ground;
  /** @type {HTMLCanvasElement | undefined} */
  let tiles;

  const channel = new Channel(model);
  const decoder = new Decoder(world);
  const playback = new Playback();
  const gallery = new Gallery(channel.send);
  const tool = choice("Tool", world.kind.tools);
  const backdrop = choice("Map shows", ["Loss", "Pictures"], schedule);
  const click = choice("A click on the map", ["Decodes", "Starts the VAD"]);
  const surface = new Surface(channel.send, () => ({ tool: tool.value, size: BRUSH }));
  const start = () => channel.send("start", probe);
  const map = new LatentMap(world, {
    move: (latent) => visit(latent, false),
    release: () => click.value !== "Decodes" && start(),
    enter: start,
  });
  const walk = new Walk(decoder, channel.send, (latent) => visit(latent, true));
  /** @type {Send} */
  const play = (type, value) => {
    if (type === "reseed") channel.send(type);
    else if (type === "play") playback.play();
    else playback.seek(Number(value) + (type === "nudge" ? playback.position : 0));
    schedule();
  };
  const transport = new Transport(play);
  const [ball, probed] = [card("VAD", decoder), card("Probe", decoder)];
  ball.root.style.setProperty("--vv-method", world.colour);
  probed.root.classList.add("vv-probe");
  const [gap, low, high, ramp] = [soft(), soft(), soft(), element("i")];
  ramp.style.background = `linear-gradient(to right, ${RAMP.map((colour) => `rgb(${colour})`)})`;
  const scale = element("div", { class: "vv-ramp" }, low, ramp, high);
  const outcome = element("p", { class: "vv-outcome", "aria-live": "polite" });
  const message = element("div", { class: "vv-message", role: "alert" });
  const undo = button("Undo", () => channel.send("undo"));
  /** @param {(Node | string)[]} parts */
  const row = (...parts) => element("div", { class: "vv-line" }, ...parts);

  el.classList.add("vv-explorer", "vv-playground");
  el.append(
    element(
      "div",
      { class: "vv-field", "data-lm-suppress-shortcuts": "true" },
      gallery.root,
      element(
        "div",
        { class: "vv-easel" },
        figure("", "Paint a gap", gap, surface.canvas),
        element(
          "div",
          {},
          tool.root,
          row(
            undo,
            button("Clear", () => channel.send("clear")),
          ),
          element("p", {}, ABOUT),
          soft(
            `The model was ${world.trained}. Two numbers hold little detail, so its pictures are blurred.`,
          ),
        ),
      ),
      element(
        "div",
        { class: "vv-map" },
        figure("", "The latent space", scale, map.canvas),
        row(backdrop.root, soft("A click"), click.root),
      ),
      element(
        "div",
        { class: "vv-results" },
        element("div", { class: "vv-pair" }, ball.root, probed.root),
        transport.root,
        message,
        outcome,
        row(
          button("Start at the probe", start),
          button("Start near zero", () => channel.send("start", null)),
        ),
        walk.root,
      ),
    ),
  );

  /** @type {(latent: Latent, onWalk: boolean) => void} */
  function visit(latent, onWalk) {
    [probe, walking] = [latent, onWalk];
    schedule();
  }

  /** @param {number} now */
  function draw(now) {
    request = 0;
    playback.tick(now);
    const { path, lowest, ends } = frame;
    const { position, playing, last } = playback;
    const observed = unpack(frame.observed);
    const subject = { kind: world.kind, item: unpack(ends[0].item), observed, window: ends[0].window };
    const look = `${frame.run} ${epoch}`;
    if (look !== groundLook) {
      groundLook = look;
      const grid = unpack(frame.grid);
      ground = relief(grid, Math.min(FINEST, Math.round((map.canvas.clientWidth || 64) * devicePixelRatio)));
      setText(low, `low ${Math.min(...grid).toFixed(0)}`);
      setText(high, `${Math.max(...grid).toFixed(0)} high`);
      setText(gap, `${observed.filter((known) => !known).length} pixels hidden`);
      setText(outcome, verdict(frame, world.reach));
    }
    if (surfaceLook !== `${look} ${channel.settled}`) surface.show(images, subject, channel.settled);
    surfaceLook = `${look} ${channel.settled}`;
    walk.show(ends, model.get("gallery"), epoch);
    if (walking) probe = walk.here;
    scale.hidden = backdrop.value !== "Loss";
    const background = scale.hidden ? (tiles ??= atlas(decoder, world)) : ground;
    map.show({ background, path, position, lowest, probe, walk: walking ? walk.stops : [] });
    ball.show(path[position], subject);
    probed.show(probe, subject);
    const state = position === last ? "at rest" : playing ? "rolling" : "paused";
    transport.show({ playing, position, last, status: `step ${position}, ${state}` }, true);
    undo.ariaDisabled = String(!frame.undoable);
    setText(message, frame.message);
    el.dataset.run = String(frame.run);
    if (playing) schedule();
  }

  function schedule() {
    request ||= requestAnimationFrame(draw);
  }

  function redraw() {
    epoch++;
    gallery.show(images, model.get("gallery"));
    schedule();
  }

  const listeners = Object.entries({
    "change:frame": () => {
      /** @type {Descent} */
      const next = model.get("frame");
      if (!channel.accept(next)) return;
      if (next.run !== frame.run) playback.restart(next.path.length - 1);
      else if (next.ends[1].index !== frame.ends[1].index) walking = true;
      frame = next;
      schedule();
    },
    "change:gallery": redraw,
  });
  for (const [event, listener] of listeners) model.on(event, listener);
  const resize = new ResizeObserver(redraw);
  resize.observe(map.canvas);
  playback.restart(frame.path.length - 1);
  redraw();

  return () => {
    for (const [event, listener] of listeners) model.off(event, listener);
    cancelAnimationFrame(request);
    resize.disconnect();
    channel.close();
  };
}

export default { render };
