/** Arrays as they travel in JSON (see host/wire.py), and a little arithmetic on them. */

import type { Values } from "../types/common.d.ts";
import shared from "../../shared.json";

const BATCH = shared.limits.reply_items;
const TYPES = { uint8: Uint8Array, float16: Uint16Array, float32: Float32Array, float64: Float64Array };
const POWERS = Array.from({ length: 32 }, (_, exponent) => 2 ** (Math.max(exponent, 1) - 25));

/** The value of a finite float16's bits. Float16Array is too new for a classroom's browsers. */
function fromHalf(bits: number) {
  const exponent = (bits >> 10) & 31;
  return (bits >> 15 ? -1 : 1) * ((bits & 1023) + (exponent ? 1024 : 0)) * POWERS[exponent];
}

export function fromBase64(base64: string) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

export const toBase64 = (bytes: Uint8Array) =>
  btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

/** A copy in which each packed array is a typed one. */
export function revive(value: any): any {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(revive);
  if (typeof value.base64 !== "string")
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, revive(inner)]));
  if (value.dtype === "int8")
    return Float32Array.from(new Int8Array(fromBase64(value.base64).buffer), (level) => level * value.step);
  const stored = new TYPES[value.dtype as keyof typeof TYPES](fromBase64(value.base64).buffer);
  return stored instanceof Uint16Array ? new Float32Array(stored).map(fromHalf) : stored;
}

export const pack = (values: ArrayLike<number>) => ({
  dtype: "float64",
  base64: toBase64(new Uint8Array(Float64Array.from(values).buffer)),
});

/** Scales an image's bytes to [0, 1]. Floats stay as they are. */
export const fromLevels = (values: Values) =>
  values instanceof Uint8Array ? new Float32Array(values).map((level) => level / 255) : values;

/** Rounds a brightness to one of 256 levels, which keeps a link short. */
export const levelled = (value: number) => Math.round(255 * clamp(value, 0, 1)) / 255;

export const range = (count: number) => [...Array(count).keys()];

/** As many items as a host takes in one request. */
export const batches = <T>(values: T[]): T[][] =>
  range(Math.ceil(values.length / BATCH)).map((at) => values.slice(at * BATCH, (at + 1) * BATCH));

export const same = (a: Values, b: Values) =>
  a.length === b.length && a.every((value, index) => value === b[index] || Object.is(value, b[index]));

export const clamp = (value: number, low: number, high: number) => Math.min(high, Math.max(low, value));

/** In a plane. */
export const distance = (a: number[], b: number[]) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** Over the length of `a`. */
export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let total = 0;
  for (let index = 0; index < a.length; index++) total += a[index] * b[index];
  return total;
}

/** Where the mask leaves a pixel or point that is known. */
export const known = (item: Values, mask: Values): Uint8Array =>
  Uint8Array.from(mask, (left, site) =>
    Number(left && !Number.isNaN(item[(site * item.length) / mask.length])),
  );

/** The item with `fill`, or NaN, in its gap. */
export const filled = (item: Values, observed: Values, fill?: Values): Values =>
  item.map((value, index) =>
    observed[Math.floor((index * observed.length) / item.length)] ? value : (fill?.[index] ?? NaN),
  );

/** The known values round the edges, for each channel. */
export function edges(image: Values, [height, width, channels = 1]: number[]): number[][] {
  const rim = range(height * width).filter(
    (site) => site < width || site >= (height - 1) * width || (site + 1) % width < 2,
  );
  return range(channels).map((channel) =>
    rim.map((site) => image[site * channels + channel]).filter(Number.isFinite),
  );
}

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export const mean = (values: number[]) => sum(values) / values.length;

/** Of the values that are hidden and known. */
export function meanInGap(observed: Values, values: Values): number {
  const hidden = (at: number) => !observed[Math.floor((at * observed.length) / values.length)];
  return mean([...values].filter((value, at) => hidden(at) && Number.isFinite(value)));
}
