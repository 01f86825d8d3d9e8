/** @type {import("../tour/types").Verdict} Of a tour's step whose action has not been done. */
export const UNDONE = { answer: "", problem: "", outcome: "" };
