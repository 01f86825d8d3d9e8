/**
 * plotly figures. Drawing one takes longer than a frame, so it is done once. A trace whose `meta` is "path"
 * is drawn on a canvas above it, as far as the play position. Its `head` gives its end a name, and a radius at each step.
 */

import type { Figure, Plotly } from "../types/common.d.ts";
import { box, cleared, element, setText, watcher } from "../kit/dom.ts";
import { coalesced, sleep } from "../kit/requests.ts";

const REST = 30; // ms between two charts, so that a stroke never waits for both
const DASHES: Record<string, number[]> = { dot: [1, 4] };

/** Escapes text, in which plotly would read tags. */
export const plain = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

async function unpack(gzipped: Uint8Array<ArrayBuffer>): Promise<Plotly> {
  const source = await new Response(
    new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).blob();
  const address = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  return (await import(address).finally(() => URL.revokeObjectURL(address))).default;
}

class Chart {
  #title = element("span");
  #legend = box("legend");
  #caption = element("p", { class: "vv-soft" });
  #overlay = element("canvas");
  #differs = { legend: watcher(), plot: watcher(), overlay: watcher() };
  /** The names that the user has switched off. */
  #off: Set<string> = new Set();
  /** As it is drawn. plotly changes its ranges when the user zooms. */
  #drawn: Figure = { data: [], layout: {} };
  #position = 0;
  #redraw;
  #pick;
  plot = element("div");
  root = element(
    "figure",
    { class: "vv-chart" },
    element("figcaption", {}, this.#title),
    box("plot", this.plot, this.#overlay),
    this.#legend,
    this.#caption,
  );

  constructor(redraw: () => void, pick: (datum: number) => void) {
    this.#redraw = redraw;
    this.#pick = pick;
  }

  async draw(plotly: Plotly, { data, layout: { title, ...layout }, caption = "", fixedLegend }: Figure) {
    setText(this.#title, title.text);
    setText(this.#caption, caption);
    if (fixedLegend) this.#off.clear();
    const keys = layout.showlegend === false ? [] : data.filter(({ showlegend }) => showlegend !== false);
    if (this.#differs.legend(JSON.stringify(keys.map(({ name, line }) => [name, line])), fixedLegend))
      this.#legend.replaceChildren(...keys.map((trace) => this.#key(trace, fixedLegend)));
    const { clientWidth: width, clientHeight: height } = this.plot;
    if (!width || !height) return; // hidden: it is asked again when it shows
    const on = data.filter(({ name, legendgroup }) => !this.#off.has(legendgroup ?? name));
    const fixed = on.filter(({ meta, hoverinfo }) => meta !== "path" || hoverinfo !== "skip");
    this.#drawn.data = on;
    if (this.#differs.plot(JSON.stringify(layout), width, height, ...fixed)) {
      const axes = layout.xaxis.visible !== false;
      const margin = { l: axes ? 44 : 4, r: 10, t: 4, b: !axes ? 4 : layout.xaxis.title ? 36 : 18 };
      const dragmode = matchMedia("(pointer: coarse)").matches ? false : "zoom"; // a finger must scroll
      const sized = { ...structuredClone(layout), width, height, margin, dragmode, showlegend: false };
      const traces = fixed.map((trace) => ({
        ...trace,
        name: plain(trace.name),
        ...(trace.meta && { opacity: 0 }),
      }));
      const fresh = !this.plot.hasChildNodes();
      const plot = await plotly.react(this.plot, traces, sized, { displayModeBar: false, showTips: false });
      if (fresh) {
        plot.on("plotly_relayout", this.#redraw);
        plot.on("plotly_click", ({ points: [{ customdata }] }: any) => {
          if (customdata !== undefined) this.#pick(customdata);
        });
      }
      this.#drawn.layout = sized;
    }
    this.trace(this.#position);
  }

  trace(position: number) {
    const { data, layout } = this.#drawn;
    const { width, height, margin, xaxis, yaxis } = layout;
    this.#position = position;
    if (!width || !this.#differs.overlay(position, data, xaxis.range, yaxis.range)) return;
    const context = cleared(this.#overlay, width, height);
    const place = ({ type, range: [low, high] }: any, value: number, from: number, to: number) =>
      from + ((to - from) * ((type === "log" ? Math.log10(value) : value) - low)) / (high - low);

    data
      .filter(({ meta }) => meta === "path")
      .forEach(({ x, y, line, head }, index) => {
        /** A canvas skips what is not finite. */
        const at = (step: number): [number, number] => [
          place(xaxis, x[step], margin.l, width - margin.r),
          place(yaxis, y[step] ?? NaN, height - margin.b, margin.t),
        ];
        context.beginPath();
        for (let step = 0; step <= position; step++) context.lineTo(...at(step));
        context.setLineDash(DASHES[line.dash] ?? []);
        Object.assign(context, {
          strokeStyle: line.color,
          lineWidth: line.width,
          lineJoin: "round",
          lineCap: "round",
        });
        context.stroke();
        if (index && !head) return;
        const [left, top] = at(position);
        context.beginPath();
        context.setLineDash([]);
        context.arc(left, top, head?.radii[position] ?? 5.5, 0, 2 * Math.PI);
        Object.assign(context, { fillStyle: line.color, strokeStyle: "white", lineWidth: 2 }).fill();
        context.stroke();
        Object.assign(context, { fillStyle: "white", font: "bold 11px sans-serif", textAlign: "center" });
        if (head) context.fillText(head.name, left, top + 4);
      });
    this.root.dataset.step = String(position);
  }

  #key({ name, legendgroup: group = name, line, marker }: any, fixed?: boolean) {
    const sample = element("i", { class: line ? `vv-${line.dash ?? "solid"}` : "vv-point" });
    sample.style.color = (line ?? marker).color;
    if (fixed) return element("span", {}, sample, name);
    const key = element(
      "button",
      { type: "button", "aria-pressed": String(!this.#off.has(group)) },
      sample,
      name,
    );
    key.addEventListener("click", () => {
      if (!this.#off.delete(group)) this.#off.add(group);
      key.ariaPressed = String(!this.#off.has(group));
      this.#redraw();
    });
    return key;
  }
}

export class Charts {
  root = element("div", { class: "vv-charts", "aria-busy": "true" });
  #charts: Chart[] = [];
  #figures: Figure[] | null = null;
  #position = 0;
  #differs = watcher();
  #draw;
  #pick;

  /**
   * @param fetch Of plotly, gzipped. A page runs it once.
   * @param pick Given the `customdata` of a point that is clicked.
   */
  constructor(
    fetch: () => Promise<Uint8Array<ArrayBuffer>>,
    signal: AbortSignal,
    pick: (datum: number) => void = () => {},
  ) {
    this.#pick = pick;
    this.#draw = coalesced(async () => {
      if (!this.#figures || signal.aborted) return;
      if (!globalThis.vadvizCharts)
        await fetch().then((gzipped) => (globalThis.vadvizCharts ??= unpack(gzipped)));
      await this.#drawAll((await globalThis.vadvizCharts) as Plotly);
    }, console.error);
    const resize = new ResizeObserver(this.#draw);
    resize.observe(this.root);
    signal.addEventListener("abort", async () => {
      resize.disconnect();
      for (const { plot } of this.#charts) (await globalThis.vadvizCharts)?.purge(plot);
    });
  }

  /** @param figures Null while those of the current run are on their way: the old ones fade. */
  show(figures: Figure[] | null, position = 0) {
    [this.#figures, this.#position] = [figures, position];
    if (this.#differs(figures)) {
      this.root.ariaBusy = "true";
      this.#draw();
    } else if (this.root.ariaBusy === "false") for (const chart of this.#charts) chart.trace(position);
  }

  async #drawAll(plotly: Plotly) {
    const figures = this.#figures;
    if (!figures) return;
    for (const { root, plot } of this.#charts.splice(figures.length)) {
      plotly.purge(plot);
      root.remove();
    }
    while (this.#charts.length < figures.length) this.#charts.push(new Chart(this.#draw, this.#pick));
    this.root.append(...this.#charts.map(({ root }) => root).filter((root) => !root.parentNode));
    for (const [index, figure] of figures.entries()) {
      await this.#charts[index].draw(plotly, figure);
      if (index < figures.length - 1) await sleep(REST);
      if (figures !== this.#figures) return;
    }
    for (const chart of this.#charts) chart.trace(this.#position);
    this.root.ariaBusy = "false";
  }
}
