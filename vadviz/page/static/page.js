/** The page's entry point: it joins the widget's painting and drawing modules to the worker. */

/** @import { Send, Values } from "../../explorer/static/types" */
/** @import { Contents, Report } from "./types" */
import { element, setText } from "../../explorer/static/dom.js";
import { Gallery } from "../../explorer/static/gallery.js";
import { drawings } from "../../explorer/static/kinds.js";
import { Panels } from "../../explorer/static/panels.js";
import { Surface } from "../../explorer/static/surface.js";
import { Transport } from "../../explorer/static/transport.js";
import { controls } from "./controls.js";
import { Curve } from "./curve.js";
import { frame, galleryPage } from "./frames.js";
import { Player } from "./player.js";
import { Run } from "./run.js";
import { Scene } from "./scene.js";

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Contents} */
const contents = JSON.parse(part("contents").innerHTML);
const drawing = drawings[contents.kind.name];
const scene = new Scene(contents);
// A page that is opened from disk may not start a worker from another file, or a module from a blob.
const worker = new Worker(part("worker").innerHTML, { type: "module" });

let run = new Run(scene); // the latest; the player keeps an earlier one until this has an answer
let player = new Player(run);
let request = 0;
let epoch = 0;
let [surfaceLook, galleryLook] = ["", ""];

/** @type {Record<string, (value: any, buffer: Values) => void>} */
const commands = {
  paint: (gesture, observed) => scene.paint(observed, gesture),
  undo: () => scene.undo(),
  redo: () => scene.redo(),
  select: (index) => scene.select(index),
  turn: (pages) => scene.turn(pages),
  reseed: () => scene.reseed(),
  play: () => player.play(),
  seek: (step) => player.seek(step),
  nudge: (steps) => player.seek(player.position + steps),
};

/** @type {Send} */
function send(type, value, buffer) {
  commands[type](value, /** @type {Values} */ (buffer));
  changed();
}

const settings = controls(contents, scene, changed);
const gallery = new Gallery(send);
const surface = new Surface(send, settings.brush);
const panels = new Panels();
const transport = new Transport(send);
const curve = new Curve(contents);
const gap = element("span", { class: "vv-soft" });
const caption = element("figcaption", {}, element("strong", {}, "Paint a gap"), gap);
const input = element("figure", { class: "vv-input" }, caption, surface.canvas);
const message = element("div", { class: "vv-message", role: "alert" });
const bar = element("div", { class: "vp-bar" }, transport.root, settings.watch);

function changed() {
  if (scene.revision !== run.job.number) {
    run = new Run(scene);
    worker.postMessage(run.job);
    showSurface(); // now, or a second stroke within this frame would start from the old mask
  }
  schedule();
}

function schedule() {
  request ||= requestAnimationFrame(draw);
}

function showSurface() {
  const step = drawing.showsGuess ? player.run.steps.at(player.position) : undefined;
  const sameItem = player.run.subject.index === scene.index;
  const guess = step && sameItem ? { decoded: step.decoded, colour: contents.methods[0].colour } : undefined;
  const look = `${run.job.number} ${epoch} ${guess && [player.run.job.number, player.position]}`;
  if (look !== surfaceLook) surface.show(drawing, run.subject, true, guess);
  surfaceLook = look;
}

/** @param {number} now */
function draw(now) {
  request = 0;
  player.tick(now, settings.speed());
  const look = `${scene.index} ${epoch} ${scene.visible.map(({ index }) => index)}`;
  if (look !== galleryLook) gallery.show(drawing, galleryPage(contents, scene));
  galleryLook = look;
  showSurface();
  settings.show();
  const { observed } = run.subject;
  setText(
    gap,
    `${observed.filter((known) => !known).length} of ${observed.length} ${contents.masks.unit}s hidden`,
  );
  if (!player.run.steps.length && !player.run.failure) return; // the worker is still starting

  const shown = frame(contents, player);
  panels.show(drawing, player.run.subject, shown, settings.view(), null, epoch);
  panels.root.dataset.run = String(shown.run);
  curve.show(player.run, player.position, epoch);
  transport.show(shown, true);
  setText(message, player.run.failure);
  if (player.playing) schedule();
}

function redraw() {
  epoch++;
  schedule();
}

worker.addEventListener("message", (/** @type {MessageEvent<Report>} */ { data }) => {
  if (data.number !== run.job.number) return;
  run.add(data);
  if (player.run !== run) player = new Player(run);
  schedule();
});
worker.addEventListener("error", () =>
  setText(message, "This browser could not start the page’s Web Worker. Try a current Chrome or Firefox."),
);
worker.postMessage(contents.models);
worker.postMessage(run.job);

part("stage").replaceWith(
  gallery.root,
  settings.browse,
  input,
  settings.tools,
  panels.root,
  bar,
  message,
  curve.root,
);
const resize = new ResizeObserver(redraw);
for (const watched of [surface.canvas, curve.root]) resize.observe(watched);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
