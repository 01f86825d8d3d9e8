/** The files that a page reads: pictures that the browser knows, and plain landmark files. */

/** @import { Kind } from "../types" */
import { edges, levelled, median, range } from "../kit/arrays.js";

const PLAIN = 0.06; // as in explorer/uploads.py
const PALE = 0.9; // lighter than this hardly shows on white
const PROBE = 64; // pixels along a side, of the copy in which the background is judged
const ELSEWHERE = "The vadviz library reads more.";

/** Red, green and blue from 0 to 1. @type {(image: ImageBitmap, width: number, height: number, under: string, scale?: number) => Float32Array} */
function flatten(image, width, height, under, scale) {
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(width, height).getContext("2d")
  );
  const [across, down] = scale
    ? [image.width, image.height].map((side) => Math.max(1, Math.round(side * scale)))
    : [width, height];
  Object.assign(context, { fillStyle: under, imageSmoothingQuality: "high" }).fillRect(0, 0, width, height);
  context.drawImage(image, (width - across) >> 1, (height - down) >> 1, across, down);
  const levels = context.getImageData(0, 0, width, height).data.filter((_, index) => index % 4 < 3);
  return Float32Array.from(levels, (level) => level / 255);
}

/** A thing on a plain background is kept whole, and a scene is cropped. @type {(file: File, kind: Kind) => Promise<Float32Array>} */
export async function readPicture(file, { shape: [height, width, channels] }) {
  const image = await createImageBitmap(file).catch(() => null);
  if (!image) throw new Error(`This browser cannot read ${file.name} as a picture. Save it as PNG or JPEG.`);
  // What is transparent becomes white, or black if all the rest is white too.
  const under = flatten(image, PROBE, PROBE, "white").every((value) => value > PALE) ? "black" : "white";
  const rim = edges(flatten(image, PROBE, PROBE, under), [PROBE, PROBE, 3]);
  const background = rim.map(median);
  const strays = rim.flatMap((values, channel) =>
    values.filter((value) => Math.abs(value - background[channel]) > PLAIN),
  );
  const whole = strays.length <= 0.1 * rim.flat().length;
  const scale = (whole ? Math.min : Math.max)(width / image.width, height / image.height);
  const colours = flatten(
    image,
    width,
    height,
    whole ? `rgb(${background.map((value) => 255 * value)})` : under,
    scale,
  );
  if (channels) return colours;
  const grey = (/** @type {number} */ at) =>
    0.299 * colours[3 * at] + 0.587 * colours[3 * at + 1] + 0.114 * colours[3 * at + 2];
  return Float32Array.from(range(height * width), (at) => levelled(grey(at)));
}

/** @param {unknown} cell */
const number = (cell) =>
  /^\s*(nan|null|na|)\s*$/i.test(`${cell}`) ? NaN : Number.isFinite(Number(cell)) ? Number(cell) : Infinity;

/** @type {Record<string, (text: string, file: string) => [name: string, values: number[]][]>} */
const READERS = {
  pts(text, file) {
    const cells = (/\{([^}]*)\}/.exec(text)?.[1] ?? text).trim().split(/\s+/);
    return [[file, cells.map((cell) => number(cell) - 1)]];
  },
  ljson(text, file) {
    const document = JSON.parse(text);
    const groups = Object.values(document.groups ?? [document]).map(({ landmarks }) => landmarks.points);
    const faces = groups.filter((points) => points.length > 4); // four are a face's box
    return faces.map((points) => [
      file,
      points.flatMap((/** @type {any} */ point) => [point?.[1] ?? NaN, point?.[0] ?? NaN].map(number)),
    ]);
  },
  /** As Download writes it: a name, and then x0, y0, x1, ... */
  csv(text) {
    const [head, ...rows] = text.trim().split(/\r?\n/);
    if (!/^"?name"?,"?x0"?,"?y0\b/.test(head)) return [];
    return rows.map((row) => {
      const [, quoted, bare, rest] = /^(?:"((?:[^"]|"")*)"|([^,]*)),?(.*)$/.exec(row) ?? [];
      return [quoted?.replaceAll('""', '"') ?? bare, rest.replaceAll('"', "").split(",").map(number)];
    });
  },
};

/** @type {(file: File, kind: Kind) => Promise<[name: string, face: Float64Array][]>} */
export async function readFaces(file, { shape: [points] }) {
  const [text, suffix] = [await file.text(), `${file.name.split(".").at(-1)}`.toLowerCase()];
  /** @type {[string, number[]][]} */
  let faces;
  try {
    faces = Object.hasOwn(READERS, suffix) ? READERS[suffix](text, file.name) : [];
  } catch {
    throw new Error(`${file.name} is cut off, or no .${suffix} file. Copy it again.`);
  }
  if (!faces.length)
    throw new Error(
      `${file.name}: this page reads .pts, .ljson, and CSV with the columns name, x0, y0, … ${ELSEWHERE}`,
    );
  return faces.map(([name, values]) => {
    if (values.some((value) => Math.abs(value) > 1e9))
      throw new Error(`${file.name} has a coordinate that is no number. ${ELSEWHERE}`);
    if (values.length !== 2 * points)
      throw new Error(
        `${file.name}: the face has ${values.length / 2} points, but ${points} are expected. Use the page for its layout.`,
      );
    return [name, Float64Array.from(values, (value, at) => (Number.isNaN(values[at ^ 1]) ? NaN : value))];
  });
}
