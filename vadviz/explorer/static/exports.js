/** What each entry of the Share menu does. */

/** @import { Channel } from "./channel.js" */
/** @import { Frame, Model, Shown } from "./types" */
import { checkSize, save } from "./dom.js";
import { Sheet } from "./sheet.js";

/**
 * Keeps the other parameters, such as the theme and a token.
 * @param {string} query Empty for an address with no scene.
 */
export function address(query) {
  const url = new URL(location.href);
  const kept = url.search
    .slice(1)
    .split("&")
    .filter((part) => !/^(scene|dataset)(=|$)/.test(part));
  url.search = [...kept, query].filter(Boolean).join("&");
  return url.href;
}

export class Exports {
  #model;
  #channel;
  #parent;
  #shown;

  /**
   * @param {Model} model
   * @param {Channel} channel
   * @param {HTMLElement} parent
   * @param {() => Shown} shown
   */
  constructor(model, channel, parent, shown) {
    this.#model = model;
    this.#channel = channel;
    this.#parent = parent;
    this.#shown = shown;
  }

  /** @param {"link" | "python"} what */
  async text(what) {
    const { text } = await this.#channel.ask(what);
    return what === "link" ? address(text) : text;
  }

  /** @type {(...command: Parameters<Channel["ask"]>) => Promise<void>} For a file that the kernel makes. */
  download = async (...command) => {
    const { name, buffers } = await this.#channel.ask(...command);
    save(name, buffers[0]);
  };

  /** @param {File} file */
  async open(file) {
    checkSize([file], this.#model.get("scene_limit"), "Choose a saved scene.");
    this.#channel.send("open", file.name, new Uint8Array(await file.arrayBuffer()));
  }

  /** @param {File} file */
  async openMask(file) {
    checkSize([file], this.#model.get("upload_limit"), "Save the mask at the image’s size.");
    this.#channel.send("open mask", file.name, new Uint8Array(await file.arrayBuffer()));
  }

  async png() {
    const { drawing, subject, frame, view, known } = this.#shown();
    const sheet = new Sheet(this.#parent, 2);
    const picture = sheet.draw(drawing, subject, frame, view, known);
    sheet.close();
    save(`${frame.stem}-step-${frame.position}.png`, await picture);
  }

  async gif() {
    const { run, shots, buffers } = await this.#channel.ask("film");
    const { drawing, subject, frame, view } = this.#shown();
    if (run !== frame.run) throw new Error("The scene changed while the GIF was made. Export it again.");
    const sheet = new Sheet(this.#parent, 1);
    const pictures = [];
    try {
      for (const [index, { position, panels }] of /** @type {Frame[]} */ (shots).entries()) {
        const whole = frame.panels.map((panel, place) => ({ ...panel, ...panels[place] }));
        whole[0].decoded = { dtype: "float32", shape: frame.kind.shape, buffer: buffers[index] };
        const shot = { ...frame, position, last: shots.at(-1).position, panels: whole };
        // The kernel joins the frames, and it never gets a photo. A spread has no steps.
        const plain = { ...subject, photo: undefined };
        pictures.push(await sheet.draw(drawing, plain, shot, view === "uncertainty" ? "filled" : view, null));
      }
    } finally {
      sheet.close();
    }
    const content = new File(pictures, "The GIF's frames");
    checkSize([content], this.#model.get("upload_limit"), "Lower the step limit.");
    const sizes = pictures.map(({ size }) => size);
    await this.download("gif", sizes, new Uint8Array(await content.arrayBuffer()));
  }
}
