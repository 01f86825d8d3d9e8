/** The drawing module of each kind of item. */

import { images } from "./images.js";
import { landmarks } from "./landmarks.js";

/** @type {Record<string, import("../types").Drawing>} */
export const drawings = { images, landmarks };
