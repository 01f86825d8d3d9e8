// The shapes of what Python sends (latent_playground.py, guide.py).

import type { GalleryPage, Kind, Packed } from "../../explorer/static/types";

export type Latent = [first: number, second: number];

export interface World {
  kind: Kind;
  reach: number; // each axis of the landscape runs from minus this to this
  colour: string;
  trained: string;
  noise: number;
  klWeight: number;
  layers: { weight: Packed; bias: Packed }[];
  classes: { name: string; latent: Latent }[];
}

export type End = GalleryPage["items"][number] & { latent: Latent };

export interface Descent {
  acknowledged: number;
  run: number;
  observed: Packed;
  undoable: boolean;
  grid: Packed;
  lowest: Latent;
  path: Latent[];
  losses: Packed;
  stuck: boolean; // whether the path ends above the lowest point
  ends: [own: End, destination: End];
  message: string;
}

export interface Page {
  title: string; // of the tour
  steps: { title: string; done: boolean }[];
  at: number | null; // null until the tour starts, and after it
  say: string;
  ask: string;
  control: string; // the name of the explorer's control that the action needs
  answer: string; // empty until the action is done
  problem: string;
}
