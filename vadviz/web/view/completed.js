/** Faces as a file, with each one's own gaps filled by the first method. No other point changes. */

/** @import { Entry, Values } from "../types" */
/** @import { Session } from "../state/session.js" */
import { filled, pack, range } from "../kit/arrays.js";
import { cell, save } from "../kit/dom.js";
import { shortest } from "../state/saved.js";

const BATCH = 48; // faces in one request

/** @template T @param {T[]} values */
const batches = (values) =>
  range(Math.ceil(values.length / BATCH)).map((at) => values.slice(at * BATCH, (at + 1) * BATCH));

/** @param {Values} face */
const numbers = (face) =>
  Array.from(face, (value) => (face instanceof Float32Array ? shortest(value) : value));

/** @type {(names: string[], faces: Values[]) => string} */
function csv(names, faces) {
  const head = ["name", ...range(faces[0].length).map((column) => `${"xy"[column % 2]}${column >> 1}`)];
  const rows = faces.map((face, row) => [
    cell(names[row]),
    ...numbers(face).map((x) => (Number.isNaN(x) ? '""' : x)),
  ]);
  return `${[head.map(cell), ...rows].join("\n")}\n`;
}

/** @param {Values} face */
function pts(face) {
  const values = numbers(face).map((value) =>
    Number.isNaN(value) ? "nan" : Number((value + 1).toPrecision(12)),
  );
  const rows = range(face.length / 2).map((point) => `${values[2 * point]} ${values[2 * point + 1]}\n`);
  return `version: 1\nn_points: ${rows.length}\n{\n${rows.join("")}}\n`;
}

/** The face on show, with those of its upload or of the user's own gallery. @param {Session} session */
export async function downloadFaces(session) {
  const { desk, entry, subject, tracks, saved } = await session.finished();
  const { scene } = desk;
  const { gallery } = scene.shelf;
  const listed = gallery.own && entry.index !== undefined;
  /** @type {Entry[]} */
  const entries = [...(entry.upload?.entries ?? (listed ? [] : [entry]))];
  for (const indices of listed ? batches(range(gallery.count)) : [])
    entries.push(...(await scene.shelf.get(indices)));
  const shown = filled(subject.item, subject.observed, tracks[0].steps.at(-1)?.decoded);
  const faces = entries.map((each) => (each === entry ? shown : (scene.leftOf(each) ?? each.item)));

  const gappy = range(faces.length).filter((row) => faces[row].some(Number.isNaN));
  for (const rows of batches(gappy)) {
    const { fills } = await session.ask("fill", { saved, items: rows.map((row) => pack(faces[row])) });
    rows.forEach(
      (row, at) => (faces[row] = faces[row].map((x, place) => (Number.isNaN(x) ? fills[at][place] : x))),
    );
  }
  const source = entry.upload?.note ?? (listed ? gallery.note : "");
  const name = `${source.replace(/\.\w+$/, "")}${source && "-"}completed`;
  const names = entries.map((each) => each.name);
  if (/\.pts$/i.test(source) && faces.length === 1) save(`${name}.pts`, pts(faces[0]));
  else save(`${name}.csv`, csv(names, faces));
}
