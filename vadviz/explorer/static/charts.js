/** plotly figures, cut at the play position and redrawn only as often as the page can afford. */

/** @import { Figure, Plotly } from "./types" */
import { element } from "./dom.js";

const NARROW = 420;
const REST = 4; // after drawing for a time, leave the page alone for this many times as long

/**
 * plotly.js, unpacked and run once per page however many charts there are.
 * @param {DataView<ArrayBuffer>} gzipped
 * @returns {Promise<Plotly>}
 */
function library(gzipped) {
  return (globalThis.vadvizPlotly ??= (async () => {
    const source = await new Response(
      new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip")),
    ).blob();
    // With a `module` in scope the bundle exports itself there, and ignores any AMD loader on the page.
    const parts = ["const module = { exports: {} };", source, "\nexport default module.exports;"];
    const address = URL.createObjectURL(new Blob(parts, { type: "text/javascript" }));
    try {
      return (await import(address)).default;
    } finally {
      URL.revokeObjectURL(address);
    }
  })());
}

export class Charts {
  root = element("div", { class: "vv-charts" });
  /** @type {Figure[]} */
  #figures = [];
  #position = 0;
  #dirty = false;
  #busy = false;
  #closed = false;
  #plotly;
  #resize = new ResizeObserver(() => this.#request());

  /** @param {DataView<ArrayBuffer>} gzipped */
  constructor(gzipped) {
    this.#plotly = library(gzipped);
    this.#resize.observe(this.root);
  }

  /**
   * @param {Figure[]} figures None while those of the current run are on their way: the old ones fade.
   * @param {number} position
   */
  show(figures, position = 0) {
    if (!figures.length) this.root.classList.add("vv-waiting");
    if (figures === this.#figures && position === this.#position) return;
    this.#figures = figures;
    this.#position = position;
    this.#request();
  }

  async close() {
    this.#closed = true;
    this.#resize.disconnect();
    const plotly = await this.#plotly;
    for (const chart of this.#elements) plotly.purge(chart);
  }

  get #elements() {
    return /** @type {HTMLElement[]} */ ([...this.root.children]);
  }

  async #request() {
    this.#dirty = true;
    if (this.#busy) return;
    this.#busy = true;
    try {
      const plotly = await this.#plotly;
      while (this.#dirty && !this.#closed) {
        this.#dirty = false;
        const [figures, position] = [this.#figures, this.#position];
        for (const chart of figures.length ? this.#elements.slice(figures.length) : []) {
          plotly.purge(chart);
          chart.remove();
        }
        while (this.root.children.length < figures.length)
          this.root.append(element("div", { class: "vv-chart" }));
        for (const [index, figure] of figures.entries()) {
          // One chart at a time, with a rest between, so that a stroke never waits for both.
          const started = performance.now();
          await draw(plotly, this.#elements[index], figure, position);
          if (index === figures.length - 1 && figures === this.#figures)
            this.root.classList.remove("vv-waiting");
          await new Promise((resolve) =>
            setTimeout(resolve, Math.min(REST * (performance.now() - started), 250)),
          );
          if (this.#closed || figures !== this.#figures) break;
        }
      }
    } finally {
      this.#busy = false;
    }
  }
}

/**
 * @param {Plotly} plotly
 * @param {HTMLElement} chart
 * @param {Figure} figure
 * @param {number} position
 */
async function draw(plotly, chart, { data, layout }, position) {
  const { clientWidth: width, clientHeight: height } = chart;
  if (!width || !height) return; // hidden: the resize observer calls again when it shows
  const traces = data.map((trace) => {
    if (!trace.meta) return trace;
    const first = trace.meta === "now" ? position : 0;
    return { ...trace, x: trace.x.slice(first, position + 1), y: trace.y.slice(first, position + 1) };
  });
  const sized = { ...structuredClone(layout), width, height };
  // A narrow chart's legend takes a second line, which would run into the axis.
  if (width < NARROW && sized.legend && sized.margin) sized.margin.b += 20;
  await plotly.react(chart, traces, sized, { displayModeBar: false });
}
