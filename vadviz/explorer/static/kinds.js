/** The drawing module of each kind of item. */

import { images } from "./draw-images.js";
import { landmarks } from "./draw-landmarks.js";

/** @type {Record<string, import("./types").Drawing>} */
export const drawings = { images, landmarks };
