/** The stage's entry point: it joins the parts of the page to the widget's model. */

/** @import { Frame, GalleryPage, Model, Shown, Uncertainty } from "./types" */
import { Access } from "./access.js";
import { Channel, Refused } from "./channel.js";
import { Charts } from "./charts.js";
import { element, setText, unpack } from "./dom.js";
import { Draws } from "./draws.js";
import { Easel } from "./easel.js";
import { Exports, address } from "./exports.js";
import { Files } from "./files.js";
import { Gallery } from "./gallery.js";
import { drawings } from "./kinds.js";
import { Marker } from "./marker.js";
import { Panels, VIEWS } from "./panels.js";
import { Share } from "./share.js";
import { Surface } from "./surface.js";
import { Transport } from "./transport.js";

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  const channel = new Channel(model);
  /** @param {string} text */
  const complain = (text) => {
    complaint = text;
    redraw();
  };
  const exports = new Exports(model, channel, el, shown);
  const download = () =>
    exports.download("download").catch((error) => error instanceof Refused || complain(error.message));
  const limits = { bytes: model.get("upload_limit"), pictures: model.get("picture_limit") };
  const files = new Files(channel.send, download, limits, complain);
  const present = () => {
    model.set("presenter", !model.get("presenter"));
    model.save_changes();
  };
  const share = new Share(exports, present, complain);
  const gallery = new Gallery(channel.send);
  /** @type {import("./types").Send} */
  const edit = (...command) => {
    // plotly would hold up the first fill, with a run that is already out of date.
    if (model.get("charts").run !== null) charts.show([]);
    channel.send(...command);
    edited = true;
    schedule();
  };
  const tool = () => frame.kind.tools[model.get("tool")] ?? "Brush";
  /** @type {Surface} */
  const surface = new Surface(edit, () => ({ tool: tool(), size: model.get("brush"), ink: easel.ink }));
  const easel = new Easel(edit, surface.canvas, () => {
    model.set("tool", frame.kind.tools.indexOf("Pen"));
    model.save_changes();
  });
  const marker = new Marker(edit, surface);
  const panels = new Panels();
  const draws = new Draws();
  const transport = new Transport(channel.send);
  const charts = new Charts(model.get("plotly"));
  const access = new Access(el);
  const gap = element("span", { class: "vv-soft" });
  const caption = element("figcaption", {}, easel.title, easel.inks, gap);
  const message = element("div", { class: "vv-message", role: "alert" });
  const input = element(
    "figure",
    { class: "vv-input" },
    caption,
    element("div", {}, surface.canvas, marker.root),
  );
  const notices = element("div", { class: "vv-notices", "aria-live": "polite" }, message, easel.offer);
  files.root.append(easel.blank);
  gallery.root.append(files.root);
  el.append(gallery.root, share.root, input, panels.root, transport.root, notices, draws.root, charts.root);

  /** @type {Frame} */
  let frame = model.get("frame");
  let request = 0;
  let epoch = 0;
  let surfaceLook = "";
  let edited = false; // from an edit here until the frame that answers it
  let complaint = ""; // found in the browser; it lasts until the user does something else

  /** @returns {Shown} */
  function shown() {
    const { kind, window } = frame;
    const observed = unpack(frame.observed);
    /** @type {Uncertainty} */
    const latest = model.get("uncertainty");
    return {
      drawing: drawings[kind.name],
      subject: { kind, item: unpack(frame.item), observed, window, photo: files.photo(frame) },
      frame,
      view: VIEWS[model.get("view")],
      known: latest.run === frame.run && !edited ? latest : null,
    };
  }

  function draw() {
    request = 0;
    const settled = channel.settled && frame === model.get("frame");
    edited &&= !settled;
    const now = shown();
    const { drawing, subject } = now;
    const [{ decoded, colour }] = frame.panels;
    const guess = drawing.showsGuess && decoded ? { decoded: unpack(decoded), colour } : undefined;
    const look = `${frame.run} ${epoch} ${settled} ${guess && frame.position}`;
    if (look !== surfaceLook) surface.show(drawing, subject, settled, guess);
    surfaceLook = look;
    showAnswers({ ...now, subject: { ...subject, item: unpack(frame.truth) } });
    files.show(frame);
    transport.show(frame, settled);
    const { run, figures } = model.get("charts");
    if (run === null)
      charts.show(figures); // they belong to no run
    else charts.show(run === frame.run && !edited ? figures : [], frame.position);
    setText(gap, frame.gap);
    setText(message, complaint || frame.message);
    panels.root.dataset.run = String(frame.run);
  }

  /** @param {Shown} shown */
  function showAnswers({ drawing, subject, view, known }) {
    panels.show(drawing, subject, frame, view, known, epoch);
    draws.root.hidden = view !== "uncertainty";
    charts.root.hidden = !draws.root.hidden; // a laptop has room for one of the two
    if (!draws.root.hidden) draws.show(drawing, subject, frame.panels[0], known, epoch);
    if (draws.root.hidden || known?.spot === null) marker.hide();
    else if (known) marker.show(drawing, subject, known.spot);
    else marker.wait();
  }

  /** Frames that arrive faster than the display can show them replace each other. */
  function schedule() {
    request ||= requestAnimationFrame(draw);
  }

  function drawGallery() {
    const page = /** @type {GalleryPage} */ (model.get("gallery"));
    gallery.show(drawings[page.kind.name], page);
    el.toggleAttribute("data-vv-light", Boolean(page.backgrounds?.light || page.backgrounds?.clashes));
    showEasel();
    share.showImages(page.kind.tools.includes("Pen"));
  }

  function showEasel() {
    const page = /** @type {GalleryPage} */ (model.get("gallery"));
    easel.show(page, page.kind.tools[model.get("tool")] === "Pen");
  }

  function redraw() {
    epoch++;
    showPresenting(); // the first call after the stage has joined the page
    access.watch();
    drawGallery();
    schedule();
  }

  /** Not by `:has()`, which would restyle the whole page at every frame. */
  function showPresenting() {
    for (const around of [".vv-grid", ".vv-classroom", "#rendered_cells > div"])
      el.closest(around)?.toggleAttribute("data-vv-presenting", model.get("presenter"));
  }

  function showSharing() {
    const linked = model.get("linked") && "voila" in document.body.dataset;
    const [query, presenting] = [model.get("query"), model.get("presenter")];
    share.show({ linked, presenting });
    showPresenting();
    if (linked && query !== null) history.replaceState(history.state, "", address(query));
  }

  const listeners = Object.entries({
    "msg:custom": channel.hear,
    "change:frame": () => {
      const next = model.get("frame");
      if (!channel.accept(next)) return;
      if (next.run !== frame.run || next.acknowledged !== frame.acknowledged) complaint = "";
      frame = next;
      schedule();
    },
    "change:gallery": drawGallery,
    "change:charts": schedule,
    "change:uncertainty": schedule,
    "change:view": schedule,
    "change:tool": showEasel,
    "change:linked": showSharing,
    "change:query": showSharing,
    "change:presenter": showSharing,
  });
  for (const [event, listener] of listeners) model.on(event, listener);
  const resize = new ResizeObserver(redraw);
  resize.observe(panels.root);
  resize.observe(input);
  const theme = new MutationObserver(redraw);
  theme.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
  showSharing();
  redraw();
  channel.send("shown");

  return () => {
    for (const [event, listener] of listeners) model.off(event, listener);
    cancelAnimationFrame(request);
    resize.disconnect();
    theme.disconnect();
    channel.close();
    share.close();
    access.close();
    charts.close();
  };
}

export default { render };
