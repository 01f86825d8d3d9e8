/** Faces as a file, with the user's drags and repairs, and each one's own gaps filled by the first method. */

import type { Values } from "../types/common.d.ts";
import type { Session } from "./state/session.ts";
import { batches, filled, pack, range } from "../kit/arrays.ts";
import { cell, save } from "../kit/dom.ts";
import { withoutType } from "../scene/photos.ts";
import { shortest } from "../scene/saved.ts";

const numbers = (face: Values) =>
  Array.from(face, (value) => (face instanceof Float32Array ? shortest(value) : value));

function csv(names: string[], faces: Values[]): string {
  const head = ["name", ...range(faces[0].length).map((column) => `${"xy"[column % 2]}${column >> 1}`)];
  const rows = faces.map((face, row) => [
    cell(names[row]),
    ...numbers(face).map((x) => (Number.isNaN(x) ? '""' : x)),
  ]);
  return `${[head.map(cell), ...rows].join("\n")}\n`;
}

function pts(face: Values) {
  const values = numbers(face).map((value) =>
    Number.isNaN(value) ? "nan" : Number((value + 1).toPrecision(12)),
  );
  const rows = range(face.length / 2).map((point) => `${values[2 * point]} ${values[2 * point + 1]}\n`);
  return `version: 1\nn_points: ${rows.length}\n{\n${rows.join("")}}\n`;
}

/** The face on show, with those of its upload or of the user's own gallery. */
export async function downloadFaces(session: Session) {
  const { state, entry, subject, tracks, saved } = await session.finished();
  const { scene } = state;
  const { about: gallery } = scene.gallery;
  // Points that are hidden to get a score are no gaps, and must not cost the real gaps their evidence.
  const shown =
    scene.hidesTruth || saved.damage
      ? null
      : filled(subject.item, subject.observed, tracks[0].steps.at(-1)?.decoded);
  const listed = gallery.own && entry.index !== undefined;
  const entries = entry.upload?.entries ?? (listed ? await scene.gallery.all() : [entry]);
  const faces = entries.map((each) => (each === entry && shown) || scene.leftOf(each).item);

  const gappy = range(faces.length).filter((row) => faces[row].some(Number.isNaN));
  for (const rows of batches(gappy)) {
    const { fills } = await session.ask("fill", { saved, items: rows.map((row) => pack(faces[row])) });
    rows.forEach(
      (row, at) => (faces[row] = faces[row].map((x, place) => (Number.isNaN(x) ? fills[at][place] : x))),
    );
  }
  const source = entry.upload?.note ?? (listed ? gallery.note : "");
  const name = `${withoutType(source)}${source && "-"}completed`;
  const names = entries.map((each) => each.name);
  if (/\.pts$/i.test(source) && faces.length === 1) save(`${name}.pts`, pts(faces[0]));
  else save(`${name}.csv`, csv(names, faces));
}
