// Many items: what the view asks for, and what host/survey.py or web/host/survey.ts replies.

export interface Plan {
  count: number; // of the gallery's first items
  kind: string | null; // of each item's own mask. Null gives them all the scene's
  damage?: "blur" | "shrink" | "noise"; // whose amounts the rates are, under the scene's mask
  rates: number[]; // each item is a case under each of these in turn
  seed: number;
}

/** A case's mean squared error in its gap, and the number of values that it is the mean of. */
export type Score = [error: number | null, count: number];

export interface PanelScores {
  scores: Score[]; // one for each case
  message: string; // why its method has no more
}

export interface Scores {
  tracks: PanelScores[]; // one for each panel, from the first case that the view lacks
  rest: number; // ms to wait before asking again
}

export interface Estimate {
  mean: number; // NaN if no item has a gap
  margin: number; // half of the 95% interval; NaN for a single item
  items: number;
}
