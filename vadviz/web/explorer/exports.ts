/** The files that the Share menu makes and opens. */

import type { Kind, Values } from "../types/common.d.ts";
import type { Moment } from "../types/inside.d.ts";
import type { Session } from "./state/session.ts";
import { GIFEncoder, applyPalette, quantize } from "gifenc";
import { filled, fromLevels, range } from "../kit/arrays.ts";
import { cell, checkSize, save } from "../kit/dom.ts";
import { sleep } from "../kit/requests.ts";
import { MAX_FILE_BYTES, toFile } from "../scene/links.ts";
import { shortest } from "../scene/saved.ts";
import { MAX_BYTES } from "./files.ts";
import { Sheet } from "./sheet.ts";
import { allMoments } from "./state/inside.ts";

const GIF_FRAMES = 36;
const DELAYS = { first: 700, between: 120, last: 2000 }; // ms

/** From 0 to 1, for one channel or three. */
function png(values: Values, { shape: [height, width] }: Kind): Promise<Blob> {
  const [canvas, image] = [new OffscreenCanvas(width, height), new ImageData(width, height)];
  const channels = values.length / (height * width);
  for (const pixel of range(height * width))
    image.data.set(
      [...range(3).map((channel) => 255 * values[pixel * channels + (channel % channels)]), 255],
      4 * pixel,
    );
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas.convertToBlob();
}

export type Column = [head: string, values: (number | null)[]];

/** The bound's terms, and each latent's width. */
function posteriorColumns(name: string, moments: Moment[]): Column[] {
  if (!moments.length) return [];
  const column = (head: string, read: (moment: Moment) => number | null): Column => [
    `${name}_${head}`,
    moments.map(read),
  ];
  return [
    column("reconstruction", ({ reconstruction }) => reconstruction),
    column("kl", ({ kl }) => kl),
    ...range(moments[0].std.length).map((index) => column(`std_${index}`, ({ std }) => shortest(std[index]))),
  ];
}

export class Exports {
  #session;
  #parent;

  constructor(session: Session, parent: HTMLElement) {
    this.#session = session;
    this.#parent = parent;
  }

  scene = () => this.#save("scene.json", toFile(this.#session.save()));

  async openScene(file: File) {
    checkSize([file], MAX_FILE_BYTES, "Choose a saved scene.");
    await this.#session.open({ name: file.name }, await file.arrayBuffer());
  }

  mask = async () => {
    const { observed, kind } = this.#session.run.given;
    const gap = observed.map((known) => 1 - known);
    this.#save("mask.png", await png(gap, kind));
  };

  async openMask(file: File) {
    const session = this.#session;
    checkSize([file], MAX_BYTES, "Save the mask at the image’s size.");
    const content = await file.arrayBuffer();
    const asked = session.ask("read mask", { saved: session.run.saved, name: file.name }, { content });
    await session.mask(asked.then(({ mask }) => mask));
    session.report((await asked).notice);
  }

  image = async () => {
    const { subject, tracks } = await this.#finished();
    const answer = tracks[0].steps.at(-1);
    if (!answer) throw new Error(`The first panel has no answer to save. ${tracks[0].message}`);
    const image = filled(subject.item, subject.observed, fromLevels(answer.decoded));
    save("filled.png", await png(image, subject.kind));
  };

  /** A row for each step. A method that has ended keeps its last answer. */
  curves = async () => {
    const run = await this.#finished();
    const moments = await Promise.all(
      run.panels.map(({ stepped }, panel) => (stepped ? allMoments(this.#session.ask, run, panel) : [])),
    );
    const scores = (title: string, field: "loss" | "observed" | "hidden"): Column[] =>
      run.panels.flatMap(({ name, stepped }, panel) =>
        stepped || field === "hidden"
          ? [[`${name}_${title}`, run.tracks[panel].steps.map((step) => step[field])]]
          : [],
      );
    const columns: Column[] = [
      ...scores("loss", "loss"),
      ...scores("observed_error", "observed"),
      ...scores("hidden_error", "hidden"),
      ...run.panels.flatMap(({ name }, panel) => posteriorColumns(name, moments[panel])),
    ];
    const heads = columns.map(([head]) => (/^\w[\w-]*$/.test(head) ? head : cell(head)));
    const rows = range(run.last + 1).map((step) => [
      step,
      ...columns.map(([, values]) => values[Math.min(step, values.length - 1)]),
    ]);
    this.#save("curves.csv", `${[["step", ...heads], ...rows].join("\n")}\n`);
  };

  comparison = async () => {
    const { shown, player, view } = this.#session;
    if (!shown) return;
    const [sheet, { position }] = [new Sheet(this.#parent, 2), player];
    const canvas = sheet.draw(shown, position, view, shown.entry.photo);
    sheet.close();
    this.#save(`step-${position}.png`, await canvas.convertToBlob());
  };

  /** It has all of the first steps, where most changes, and fewer later on. A spread has no steps. */
  gif = async () => {
    const run = await this.#finished();
    const view = this.#session.view === "uncertainty" ? "filled" : this.#session.view;
    const count = Math.min(GIF_FRAMES, run.last + 1);
    const steps = range(count).map(
      (at) => at + Math.round((run.last + 1 - count) * (at / (count - 1 || 1)) ** 3),
    );
    const [sheet, gif] = [new Sheet(this.#parent, 1), GIFEncoder()];
    const pixels = (step: number) => {
      const canvas = sheet.draw(run, step, view);
      return canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height) as ImageData;
    };
    try {
      // One palette for all, so that what stands still neither flickers nor is stored again.
      const ends = await new Blob([pixels(0).data, pixels(run.last).data]).arrayBuffer();
      const palette = quantize(new Uint8Array(ends), 255);
      let earlier = new Uint8Array();
      for (const step of steps) {
        const { data, width, height } = pixels(step);
        const colours: Uint8Array<ArrayBuffer> = applyPalette(data, palette);
        const changes = colours.map((colour, pixel) => (colour === earlier[pixel] ? palette.length : colour));
        const delay = step === run.last ? DELAYS.last : step ? DELAYS.between : DELAYS.first;
        const kept = { transparent: true, transparentIndex: palette.length, dispose: 1 };
        gif.writeFrame(changes, width, height, {
          delay,
          ...(step ? kept : { palette: [...palette, [0, 0, 0]] }),
        });
        earlier = colours;
        await sleep(0);
      }
    } finally {
      sheet.close();
    }
    gif.finish();
    this.#save("run.gif", gif.bytes());
  };

  async #finished() {
    const run = await this.#session.finished();
    if (!run.have.some(Boolean)) throw new Error(`There is no run to export. ${run.message}`);
    return run;
  }

  #save(name: string, content: BlobPart) {
    save(`vadviz-${this.#session.state.info.dataset.replace(/[^\p{L}\p{N}_-]+/gu, "_")}-${name}`, content);
  }
}
