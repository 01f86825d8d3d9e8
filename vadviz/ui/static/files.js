/** Uploading landmark files with a photo, and downloading the completed points. */

/** @import { Frame, Send } from "./types" */
import { checkSize, element } from "./dom.js";

const MAX_PHOTO_BYTES = 50_000_000;

export class Files {
  /** @type {{name: string, image: ImageBitmap}[]} Photos stay in this page. The kernel never gets them. */
  #photos = [];
  #send;
  #limit;
  #report;

  /**
   * @param {Send} send
   * @param {() => void} download
   * @param {number} limit Bytes of landmark files in one upload.
   * @param {(message: string) => void} report Shows a message, or none, and redraws.
   */
  constructor(send, download, limit, report) {
    this.#send = send;
    this.#limit = limit;
    this.#report = report;
    const input = element("input", {
      type: "file",
      multiple: "",
      hidden: "",
      "aria-label": "Landmark files and photos",
    });
    input.addEventListener("change", async () => {
      const files = [...(input.files ?? [])];
      await this.#open(files).catch((error) => report(error.message));
      input.value = ""; // so that the same file, once mended, can be chosen again
    });
    /** @type {(label: string, title: string, action: () => void) => HTMLButtonElement} */
    const button = (label, title, action) => {
      const node = element("button", { type: "button", class: "jupyter-button", title }, label);
      node.addEventListener("click", action);
      return node;
    };
    this.home = button("Samples", "Back to the sample faces", () => send("home"));
    this.root = element(
      "div",
      { class: "vv-files" },
      input,
      this.home,
      button("Upload", ".pts, .ljson, dlib .xml, .csv or .npy, and photos to draw them on", () =>
        input.click(),
      ),
      button("Download", "The points as the VAD completes them", download),
    );
  }

  /** @param {Frame} frame */
  show({ kind, uploaded }) {
    this.root.hidden = !kind.files;
    this.home.hidden = !uploaded;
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
  async #open(files) {
    const pictures = files.filter((file) => file.type.startsWith("image/"));
    const marks = files.filter((file) => !pictures.includes(file));
    checkSize(marks, this.#limit, "Split them, or use vadviz.read_landmarks in Python.");
    checkSize(pictures, MAX_PHOTO_BYTES, "Choose fewer photos.");
    const photos = await Promise.all(
      pictures.map(async (file) => ({
        name: file.name,
        image: await createImageBitmap(file).catch(() => {
          throw new Error(`${file.name} cannot be read as a picture. Save it as JPEG or PNG.`);
        }),
      })),
    );
    const content = new Uint8Array(await new Blob(marks).arrayBuffer());
    for (const { image } of this.#photos) image.close();
    this.#photos = photos;
    if (marks.length)
      this.#send(
        "upload",
        marks.map(({ name, size }) => [name, size]),
        content,
      );
    this.#report(
      marks.length || !this.home.hidden ? "" : "A photo needs its landmarks. Choose both files together.",
    );
  }
}
