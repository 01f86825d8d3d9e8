/** Uploading images, or landmark files with their photos, and downloading the completed points. */

import type { Scene } from "../scene/scene.ts";
import type { Entry, Hello } from "../types/common.d.ts";
import type { Act, DatasetState, Session } from "./state/session.ts";
import shared from "../../shared.json";
import { button, chooser } from "../kit/controls.ts";
import { box, checkSize, counted, element, newId, setText } from "../kit/dom.ts";
import { decode } from "../scene/photos.ts";
import { downloadFaces } from "./completed.ts";

export const MAX_BYTES = shared.limits.upload_bytes;
const MAX_PICTURES = shared.limits.upload_pictures;
const MAX_PHOTO_BYTES = 50_000_000;
const SMALL_BYTES = 1_000_000;
const SHRUNK_PIXELS = 100_000; // over 20 to each of the largest image's
const HOST_READS = /png|jpeg|gif|bmp|tiff|webp/;
const PATIENCE = 15_000; // ms before files are sent again

const isPicture = ({ type, name }: File) => type.startsWith("image/") || /\.hei[cf]$/i.test(name);

export async function readPhoto(file: File) {
  checkSize([file], MAX_PHOTO_BYTES, "Save a smaller copy.");
  const image = await decode(file).catch(() => null);
  if (!image) throw new Error(`This browser cannot show ${file.name}. Save it as JPEG or PNG.`);
  return { id: newId(), file, image };
}

/** A small PNG of a picture. One that the browser cannot read is left for the host to try. */
async function shrunk(file: File) {
  const image = await decode(file).catch(() => null);
  if (!image) return file;
  const scale = Math.min(1, Math.sqrt(SHRUNK_PIXELS / (image.width * image.height)));
  const canvas = new OffscreenCanvas(Math.ceil(scale * image.width), Math.ceil(scale * image.height));
  const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.imageSmoothingQuality = "high";
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  image.close();
  return new File([await canvas.convertToBlob()], file.name);
}

/**
 * One bad file must not cost the others.
 * @param problems It adds why each file is left out.
 */
async function each<T>(files: File[], problems: string[], read: (file: File) => Promise<T>) {
  const good: T[] = [];
  for (const file of files)
    await read(file).then(
      (value) => good.push(value),
      (error) => problems.push(error.message),
    );
  return good;
}

export class Files {
  root;
  toggle;
  progress = element("label", { class: "vv-offer", hidden: "" });
  offer = element("div", { class: "vv-offer", role: "group", "aria-label": "Another data set", hidden: "" });
  #session;
  #act;
  #offered;
  #input;
  #upload;
  #download;

  /** @param screen Files can be dropped on it. */
  constructor(
    session: Session,
    act: Act,
    screen: HTMLElement,
    offered: NonNullable<Hello["parts"]["explorer"]>,
  ) {
    this.#session = session;
    this.#act = act;
    this.#offered = offered;
    const open = (files: File[]) => act((state) => this.#open(state, files));
    this.#input = chooser({ multiple: "", "aria-label": "Files to upload" }, open);
    for (const type of ["dragover", "drop"] as const)
      screen.addEventListener(type, (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        event.stopPropagation(); // a notebook would take them as attachments
        if (type === "drop" && event.dataTransfer.files.length) open([...event.dataTransfer.files]);
      });
    this.toggle = button("Samples", () => act(({ scene }) => scene.crossOver()));
    this.#upload = button("Upload", () => this.#input.click());
    this.#download = button(
      "Download",
      () => act(() => downloadFaces(session)),
      "The points, with their gaps filled. A hidden point keeps its place, unless you repair it",
    );
    this.root = box("row", this.#input, this.#upload, this.#download);
  }

  show({ kind, gallery }: Scene) {
    this.toggle.hidden = !gallery.uploads.length;
    setText(this.toggle, gallery.showsUploads ? "Samples" : "Uploads");
    this.#download.hidden = !kind.files;
    this.#upload.title = kind.files
      ? "Landmark files, and photos to draw them on"
      : "Pictures of your own, of any size";
  }

  async #open(state: DatasetState, files: File[]) {
    const [notes, before] = [[] as string[], state.scene.gallery.uploads];
    this.progress.replaceChildren(`Reading ${counted(files.length, "file")}…`, element("progress"));
    [this.progress.hidden, this.offer.hidden] = [false, true];
    const opened = state.scene.kind.files
      ? this.#openFaces(state, files, notes)
      : this.#openImages(state, files, notes);
    await opened.catch((error) => notes.push(error.message));
    const refused = notes.length && before === state.scene.gallery.uploads;
    const elsewhere = refused && (await this.#offerHome(state, files).catch(() => false));
    this.progress.hidden = true;
    this.#session.report(elsewhere ? "" : notes.join(" ").trim());
  }

  /** Whether these are landmarks that another data set on offer reads. */
  async #offerHome({ info }: DatasetState, files: File[]): Promise<boolean> {
    const [session, { can, datasets }] = [this.#session, this.#offered];
    const first = files.find((file) => !isPicture(file));
    if (!can.includes("datasets") || !first || first.size > MAX_BYTES) return false;
    const asking = { content: await first.arrayBuffer(), patience: PATIENCE };
    const { dataset, points } = await session.ask("dataset for", { name: first.name }, asking);
    if (!dataset || dataset === info.dataset) return false;
    const go = async () => {
      await session.switchTo(dataset);
      await this.#open(session.state, files);
    };
    this.offer.replaceChildren(
      element("span", {}, `${first.name} has faces of ${points} points.`),
      button(`Open it with ${Object.fromEntries(datasets)[dataset]}`, () => this.#act(go)),
      button("Not now", () => (this.offer.hidden = true)),
    );
    this.offer.hidden = false;
    return true;
  }

  async #openImages(state: DatasetState, files: File[], notes: string[]) {
    if (files.length > MAX_PICTURES)
      throw new Error(`${files.length} pictures, and the limit is ${MAX_PICTURES}. Choose fewer.`);
    const small = await each(files, notes, async (file) => {
      checkSize([file], MAX_PHOTO_BYTES, "Save a smaller copy.");
      const fits = file.size <= Math.min(SMALL_BYTES, MAX_BYTES / files.length) && HOST_READS.test(file.type);
      const sent = fits ? file : await shrunk(file);
      checkSize([sent], MAX_BYTES, "Save it as JPEG or PNG.");
      return sent;
    });
    if (small.length) await this.#read(state, small, notes, "Choose fewer.");
  }

  async #openFaces(state: DatasetState, files: File[], notes: string[]) {
    const { scene } = state;
    const { gallery } = scene;
    const pictures = files.filter(isPicture);
    const marks = files.filter((file) => !pictures.includes(file));
    checkSize(pictures, MAX_PHOTO_BYTES, "Choose fewer photos.");
    const fresh = await each(pictures, notes, readPhoto);
    const advice = "Split them, or use vadviz.read_landmarks in Python.";
    const faces = marks.length
      ? await this.#read(state, marks, notes, advice)
      : [...gallery.uploads, ...(gallery.about.own ? await gallery.all() : [])];
    const waiting = scene.photos.lay(fresh, faces, scene.entry).map(({ file }) => file.name);
    if (waiting.length)
      notes.push(
        `No face goes with ${waiting.slice(0, 3).join(", ")} yet. Upload landmarks of that name, or choose a face and press Add photo.`,
      );
  }

  async #read(
    { info, scene }: DatasetState,
    files: File[],
    notes: string[],
    advice: string,
  ): Promise<Entry[]> {
    checkSize(files, MAX_BYTES, advice);
    const { entries, first, notice } = await this.#session.ask(
      "read",
      { dataset: info.dataset, files: files.map(({ name, size }) => [name, size]) },
      { content: await new Blob(files).arrayBuffer(), patience: PATIENCE },
    );
    scene.gallery.add(entries, files.length === 1 ? files[0].name : `${files.length} files`);
    scene.select(await scene.gallery.find(entries[first]));
    notes.push(notice);
    return entries;
  }
}
