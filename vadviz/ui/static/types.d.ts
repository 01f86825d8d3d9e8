// The shapes of what Python sends (frames.py, plots.py), and of what a kind's drawing module offers.

export interface Packed {
  dtype: "uint8" | "float32";
  shape: number[];
  buffer: DataView;
}

export type Values = Float32Array | Uint8Array;
export type Point = [x: number, y: number]; // on a square picture, from 0 to 1
export type View = "filled" | "decoded" | "error";

export interface Kind {
  name: string;
  shape: number[];
}

export interface Panel {
  label: string;
  colour: string;
  trained: string;
  decoded: Packed | null;
  error: number | null;
  cost: string;
  best: boolean;
}

export interface Frame {
  acknowledged: number;
  run: number;
  kind: Kind;
  item: Packed;
  observed: Packed;
  name: string;
  gap: string;
  unscored: string;
  panels: Panel[];
  position: number;
  last: number;
  playing: boolean;
  status: string;
  message: string;
}

export interface GalleryPage {
  kind: Kind;
  items: { index: number; name: string; item: Packed }[];
  selected: number | null;
  note: string;
}

export interface Figure {
  data: { meta?: "path" | "now"; x: unknown[]; y: unknown[] }[];
  layout: object;
}

export interface Subject {
  kind: Kind;
  item: Values;
  observed: Values;
}

export interface Drawing {
  /** Where each value of the mask lies on the picture. */
  sites(subject: Subject): Point[];
  /** The distance that a brush of size 1 spans, and that an arrow key moves. */
  cell(kind: Kind): number;
  item(canvas: HTMLCanvasElement, kind: Kind, item: Values): void;
  input(canvas: HTMLCanvasElement, subject: Subject): void;
  answer(canvas: HTMLCanvasElement, subject: Subject, decoded: Values, view: View, colour: string): void;
  /** What the colours of a view mean. */
  legend(view: View): string;
}

export type Send = (type: string, value?: unknown, buffer?: Values) => void;

export interface Model {
  get(name: string): any;
  on(event: string, listener: () => void): void;
  off(event: string, listener: () => void): void;
  send(content: object, callbacks?: undefined, buffers?: ArrayBufferLike[]): void;
}

export interface Plotly {
  react(element: HTMLElement, data: object[], layout: object, config: object): Promise<unknown>;
  purge(element: HTMLElement): void;
}

declare global {
  var vadvizPlotly: Promise<Plotly> | undefined;
}
