/** Uploading images, or landmark files with a photo, and downloading the completed points. */

/** @import { Frame, Send } from "./types" */
import { checkSize, chooser, element, textButton } from "./dom.js";

const MAX_PHOTO_BYTES = 50_000_000;
const SMALL_BYTES = 1_000_000;
const SHRUNK_PIXELS = 100_000; // over 20 to each of the largest image's
const KERNEL_READS = /png|jpeg|gif|bmp|tiff|webp/;

/**
 * A small PNG of a picture, upright. One that the browser cannot read is left for the kernel to try.
 * @param {File} file
 */
async function shrunk(file) {
  const image = await createImageBitmap(file).catch(() => null);
  if (!image) return file;
  const scale = Math.min(1, Math.sqrt(SHRUNK_PIXELS / (image.width * image.height)));
  const canvas = new OffscreenCanvas(Math.ceil(scale * image.width), Math.ceil(scale * image.height));
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.imageSmoothingQuality = "high";
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  image.close();
  return new File([await canvas.convertToBlob()], file.name);
}

export class Files {
  /** @type {{name: string, image: ImageBitmap}[]} Faces' photos stay in this page. The kernel never gets them. */
  #photos = [];
  /** @type {boolean | undefined} */
  #faces;
  #send;
  #limits;
  #report;
  #input;
  #home;
  #upload;
  #download;

  /**
   * @param {Send} send
   * @param {() => void} download
   * @param {{bytes: number, pictures: number}} limits Of what the kernel is sent in one upload.
   * @param {(message: string) => void} report Shows a message, or none, and redraws.
   */
  constructor(send, download, limits, report) {
    this.#send = send;
    this.#limits = limits;
    this.#report = report;
    this.#input = chooser({ multiple: "", "aria-label": "Files to upload" }, (files) =>
      (this.#faces ? this.#openFaces(files) : this.#openImages(files)).catch((error) =>
        report(error.message),
      ),
    );
    this.#home = textButton("Samples", "Back to the samples", () => send("home"));
    this.#upload = textButton("Upload", "", () => this.#input.click());
    this.#download = textButton("Download", "The points, with their gaps filled", download);
    this.root = element("div", { class: "vv-files" }, this.#input, this.#home, this.#upload, this.#download);
  }

  /** @param {Frame} frame */
  show({ kind, uploaded }) {
    this.#home.hidden = !uploaded;
    if (this.#faces === kind.files) return;
    this.#faces = kind.files;
    this.#download.hidden = !kind.files;
    this.#input.accept = kind.files ? "" : "image/*";
    this.#upload.title = kind.files
      ? ".pts, .ljson, dlib .xml, .csv or .npy, and photos to draw them on"
      : "Pictures of your own, of any size";
  }

  /**
   * The photo whose name the face has, or else the only one.
   * @param {Frame} frame
   */
  photo({ name, uploaded }) {
    if (!uploaded) return undefined;
    /** @param {string} path */
    const stem = (path) =>
      path
        .split(/[\\/]/)
        .at(-1)
        ?.replace(/\.\w+(,.*)?$/, "");
    const photos = this.#photos;
    return (photos.length === 1 ? photos[0] : photos.find((photo) => stem(photo.name) === stem(name)))?.image;
  }

  /** @param {File[]} files */
  async #openImages(files) {
    const { bytes, pictures } = this.#limits;
    if (files.length > pictures)
      throw new Error(`${files.length} pictures, and the limit is ${pictures}. Choose fewer.`);
    for (const file of files) checkSize([file], MAX_PHOTO_BYTES, "Save a smaller copy.");
    const small = [];
    for (const file of files) {
      const fits = file.size <= Math.min(SMALL_BYTES, bytes / files.length) && KERNEL_READS.test(file.type);
      small.push(fits ? file : await shrunk(file));
    }
    checkSize(small, bytes, files.length > 1 ? "Choose fewer." : "Save it as JPEG or PNG.");
    await this.#sendAll(small);
  }

  /** @param {File[]} files */
  async #openFaces(files) {
    const pictures = files.filter((file) => file.type.startsWith("image/"));
    const marks = files.filter((file) => !pictures.includes(file));
    checkSize(marks, this.#limits.bytes, "Split them, or use vadviz.read_landmarks in Python.");
    checkSize(pictures, MAX_PHOTO_BYTES, "Choose fewer photos.");
    const photos = await Promise.all(
      pictures.map(async (file) => ({
        name: file.name,
        image: await createImageBitmap(file).catch(() => {
          throw new Error(`${file.name} cannot be read as a picture. Save it as JPEG or PNG.`);
        }),
      })),
    );
    for (const { image } of this.#photos) image.close();
    this.#photos = photos;
    if (marks.length) await this.#sendAll(marks);
    this.#report(
      marks.length || !this.#home.hidden ? "" : "A photo needs its landmarks. Choose both files together.",
    );
  }

  /** @param {File[]} files */
  async #sendAll(files) {
    const listing = files.map(({ name, size }) => [name, size]);
    this.#send("upload", listing, new Uint8Array(await new Blob(files).arrayBuffer()));
  }
}
