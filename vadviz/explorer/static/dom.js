/** Small pieces that every part of the page uses. */

/**
 * Strings among the children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/**
 * Leaves an unchanged node alone, which spares the browser a layout and a screen reader a repeat.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @type {(label: string, title: string, action: () => void) => HTMLButtonElement} */
export function textButton(label, title, action) {
  const button = element("button", { type: "button", class: "jupyter-button", title }, label);
  button.addEventListener("click", action);
  return button;
}

/**
 * A hidden file input, for a button to click.
 * @param {Record<string, string>} attributes
 * @param {(files: File[]) => Promise<unknown>} open
 */
export function chooser(attributes, open) {
  const input = element("input", { type: "file", hidden: "", ...attributes });
  input.addEventListener("change", async () => {
    if (input.files?.length) await open([...input.files]);
    input.value = ""; // so that the same file, once mended, can be chosen again
  });
  return input;
}

/**
 * @param {string} label
 * @param {string} path The icon, on a 16 by 16 grid.
 * @param {() => void} action
 */
export function iconButton(label, path, action) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(svg.namespaceURI, "path")).setAttribute("d", path);
  const button = element(
    "button",
    { type: "button", class: "vv-icon", "aria-label": label, title: label },
    svg,
  );
  button.addEventListener("click", action);
  return button;
}

/**
 * A cleared square canvas as sharp as the screen, with coordinates from 0 to 1.
 * @param {HTMLCanvasElement} canvas
 */
export function blank(canvas) {
  const side = Math.round((canvas.clientWidth || 64) * devicePixelRatio);
  if (canvas.width !== side || canvas.height !== side) canvas.width = canvas.height = side;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(side, 0, 0, side, 0, 0);
  context.clearRect(0, 0, 1, 1);
  return context;
}

/**
 * A copy, because a buffer inside a message need not be aligned.
 * @param {import("./types").Packed} packed
 */
export function unpack({ dtype, buffer }) {
  const bytes = new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength).slice();
  return dtype === "uint8" ? bytes : new Float32Array(bytes.buffer);
}

/** @type {(files: File[], limit: number, advice: string) => void} */
export function checkSize(files, limit, advice) {
  const size = files.reduce((total, file) => total + file.size, 0);
  if (size <= limit) return;
  const name = files.length > 1 ? `${files.length} files` : files[0].name;
  throw new Error(`${name}: ${(size / 1e6).toFixed(1)} MB, and the limit is ${limit / 1e6} MB. ${advice}`);
}

/**
 * @param {string} name
 * @param {BlobPart} content
 */
export function save(name, content) {
  const address = URL.createObjectURL(new Blob([content]));
  element("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 10_000);
}
