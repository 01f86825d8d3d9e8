// The shapes of what Python sends (frames.py, plots.py), and of what a kind's drawing module offers.

export interface Packed {
  dtype: "uint8" | "float32";
  shape: number[];
  buffer: DataView;
}

export type Values = Float32Array | Float64Array | Uint8Array;
export type Point = [x: number, y: number]; // on a square picture, from 0 to 1
export type View = "filled" | "decoded" | "error" | "uncertainty";

export interface Kind {
  name: string;
  shape: number[];
  tools: string[];
  files: boolean;
  lines?: number[][];
}

export interface Panel {
  label: string;
  colour: string;
  trained: string;
  calibrated: boolean; // whether it was trained so that its spread matches its errors
  decoded: Packed | null;
  error: number | null;
  field: string; // the error in the field's own terms
  cost: string;
  best: boolean;
}

export interface Frame {
  acknowledged: number;
  run: number;
  kind: Kind;
  item: Packed;
  observed: Packed;
  window: number[];
  truth: Packed;
  uploaded: boolean;
  name: string;
  stem?: string; // of an exported file's name
  gap: string;
  unscored: string;
  panels: Panel[];
  position: number;
  last: number;
  playing: boolean;
  status: string;
  message: string;
}

export interface Spread<Array = Packed> {
  centre: Array; // the final answer
  std: Array;
  reach: number; // the standard deviations that hold 90% of a Gaussian
}

export interface Uncertainty {
  run: number;
  spreads: (Spread & { held: number | null })[]; // of the panels that are done so far
  spot: number | null;
  draws: Packed[];
  finished: boolean;
}

export interface Legend {
  text: string;
  scale?: { colours: number[][]; low: string; high: string };
}

export interface GalleryPage {
  kind: Kind;
  items: { index: number; name: string; item: Packed; window: number[] }[];
  selected: number | null;
  note: string;
  backgrounds?: { light?: boolean; clashes?: boolean }; // see images.py
}

export interface TrainingPictures {
  kind: Kind;
  examples: { item: Packed; observed: Packed; window: number[] }[];
  rows: { label: string; trained: string; colour: string; decoded: Packed[] }[];
}

export interface Figure {
  data: { meta?: "path" | "now"; x: unknown[]; y: unknown[] }[];
  layout: { legend?: object; margin?: { b: number } };
}

export interface Subject {
  kind: Kind;
  item: Values;
  observed: Values;
  window: number[]; // left, top and side of the square on show, for items that have a place
  photo?: ImageBitmap;
}

export interface Guess {
  decoded: Values;
  colour: string;
}

export interface Drawing {
  /** Whether `input` draws the first method's answer too, and so changes with every step. */
  showsGuess: boolean;
  /** Where each value of the mask lies on the picture. */
  sites(subject: Subject): Point[];
  /** The distance that a brush of size 1 spans, and that an arrow key moves. */
  cell(kind: Kind): number;
  /** What a picture that is not square leaves empty, at its left and at its top. */
  margins?(kind: Kind): Point;
  item(canvas: HTMLCanvasElement, subject: Omit<Subject, "observed">): void;
  input(canvas: HTMLCanvasElement, subject: Subject, guess?: Guess): void;
  answer(canvas: HTMLCanvasElement, subject: Subject, decoded: Values, view: View, colour: string): void;
  /** The answer at the step on show, and the spread of the final one. */
  spread(
    canvas: HTMLCanvasElement,
    subject: Subject,
    decoded: Values,
    spread: Spread<Values>,
    colour: string,
  ): void;
  /** One plausible fill, whole. */
  alternative(canvas: HTMLCanvasElement, subject: Subject, fill: Values, colour: string): void;
  /** What the colours of a view mean. */
  legend(view: View): Legend;
}

export type Send = (type: string, value?: unknown, buffer?: Values) => void;

export type Ask = (type: string, value?: unknown, buffer?: Values) => Promise<any>;

/** All that the pictures on show are drawn from. */
export interface Shown {
  drawing: Drawing;
  subject: Subject;
  frame: Frame;
  view: View;
  known: Uncertainty | null;
}

export interface Model {
  widget_manager?: { kernel?: { interrupt(): Promise<void> } };
  get(name: string): any;
  set(name: string, value: unknown): void;
  save_changes(): void;
  on(event: string, listener: (...details: any[]) => void): void;
  off(event: string, listener: (...details: any[]) => void): void;
  send(content: object, callbacks?: undefined, buffers?: ArrayBufferLike[]): void;
}

export interface Plotly {
  react(element: HTMLElement, data: object[], layout: object, config: object): Promise<unknown>;
  purge(element: HTMLElement): void;
}

declare global {
  var vadvizPlotly: Promise<Plotly> | undefined;
}
