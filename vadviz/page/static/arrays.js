/** Arrays as they travel in the page: little-endian, in base64. */

/** @import { Stored } from "./types" */

const TYPES = { uint8: Uint8Array, float16: Uint16Array, float32: Float32Array, float64: Float64Array };
const POWERS = Array.from({ length: 32 }, (_, exponent) => 2 ** (Math.max(exponent, 1) - 25));

/** @param {number} bits Of a finite float16. Float16Array is too new for a classroom's browsers. */
function fromHalf(bits) {
  const exponent = (bits >> 10) & 31;
  return (bits >> 15 ? -1 : 1) * ((bits & 1023) + (exponent ? 1024 : 0)) * POWERS[exponent];
}

/** @param {Stored} stored */
export function read({ dtype, base64 }) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = text.charCodeAt(index);
  const stored = new TYPES[dtype](bytes.buffer);
  const values = new Float64Array(stored);
  if (dtype === "float16")
    for (let index = 0; index < values.length; index++) values[index] = fromHalf(stored[index]);
  return values;
}

/** @type {(a: Float64Array, b: Float64Array) => number} Over the length of `a`. */
export function dot(a, b) {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += a[index] * b[index];
  return sum;
}
