/** The page's state in the form that the widget's modules draw, as explorer/frames.py gives it. */

/** @import { Frame, GalleryPage, Packed } from "../../explorer/static/types" */
/** @import { Player } from "./player.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Contents } from "./types" */

/** @type {(values: Float32Array) => Packed} */
const pack = ({ buffer, byteOffset, byteLength, length }) => ({
  dtype: "float32",
  shape: [length],
  buffer: new DataView(buffer, byteOffset, byteLength),
});

/** @type {(contents: Contents, scene: Scene) => GalleryPage} */
export const galleryPage = ({ kind, samples }, scene) => ({
  kind,
  items: scene.visible.map((entry) => ({ ...entry, item: pack(entry.item) })),
  selected: scene.index,
  note: samples.note,
});

/**
 * As much of a frame as the panels and the play bar read.
 * @param {Contents} contents
 * @param {Player} player
 */
export function frame({ methods }, { run, position, playing, status }) {
  const answers = [run.steps.at(position), run.vae];
  const costs = [`${position} step${position === 1 ? "" : "s"}`, "1 pass"];
  const lowest = Math.min(...answers.map((answer) => answer?.hidden ?? NaN));
  const panels = answers.map((answer, index) => ({
    ...methods[index],
    calibrated: false,
    decoded: answer ? pack(answer.decoded) : null,
    error: answer && Number.isFinite(answer.hidden) ? answer.hidden : null,
    field: "",
    cost: answer ? `${costs[index]} · ${duration(answer.milliseconds)}` : "",
    best: answer?.hidden === lowest,
  }));
  const { name, observed } = run.subject;
  const unscored = !observed.includes(0) ? "nothing hidden" : run.vae ? "no truth to score on" : "no answer";
  return /** @type {Frame} */ ({
    run: run.job.number,
    name,
    unscored,
    panels,
    position,
    last: run.last,
    playing,
    status,
  });
}

/** @param {number} milliseconds Some browsers round their clock to whole ones. */
const duration = (milliseconds) => (milliseconds < 1 ? "under 1 ms" : `${Math.round(milliseconds)} ms`);
