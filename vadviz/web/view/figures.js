/** A run's charts, as plotly figures: its error or its bound against step, and its path on the latent map. */

/** @import { Figure, LatentMap, Scatter } from "../types" */
/** @import { Run } from "../state/run.js" */
import { median, range } from "../kit/arrays.js";
import { plain } from "./charts.js";

const NEUTRAL = "#8a8f98";
const GRID = { gridcolor: "rgba(128,128,128,0.2)", zeroline: false };
// Classes are named on the map itself, so their colours only need to differ from their neighbours'.
const CLASS_COLOURS = "#cc6677 #999933 #8877cc #44aa99 #ddaa33 #aa4499 #88aa66 #bb8866 #889099 #ee8899".split(
  " ",
);
const MAX_CLASSES = 16; // the names of more would cover the map

/** @type {WeakMap<Run, Figure[]>} */
const figures = new WeakMap();
/** @type {WeakMap<Scatter, {traces: any[], names: any[]}>} A chart is not drawn again for the same traces. */
const clouds = new WeakMap();

/** @param {Run} run Null until all that they need has arrived. */
export function figuresOf(run) {
  if (run.map === undefined) return null;
  if (!figures.has(run))
    figures.set(run, [
      run.bounds ? boundChart(run) : errorChart(run),
      ...(run.map ? [pathChart(run, run.map)] : []),
    ]);
  return figures.get(run) ?? null;
}

/** @type {(text: string, xaxis: object, yaxis: object, more?: object) => object} */
const layout = (text, xaxis, yaxis, more) => ({
  ...{ title: { text }, font: { size: 11 }, paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)" },
  ...{ xaxis: { ...GRID, ...xaxis }, yaxis: { ...GRID, ...yaxis }, ...more },
});

/** @type {(name: string, y: (number | null)[], line: object) => any} */
const path = (name, y, line) => ({ name, meta: "path", mode: "lines", x: range(y.length), y, line });

/** @type {(name: string, y: number | null, last: number, line: object) => any} */
const level = (name, y, last, line) => ({ name, mode: "lines", x: [0, last], y: [y, y], line });

/** @param {(number | null)[]} values */
function span(values, share = 0.05) {
  const known = values.filter((value) => value !== null).filter(Number.isFinite);
  const [low, high] = known.length ? [Math.min(...known), Math.max(...known)] : [0, 0];
  const margin = share * (high - low) || 1;
  return [low - margin, high + margin];
}

/** @param {(number | null)[]} values */
function logAxis(values) {
  const [low, high] = span(values.map((value) => Math.log10(value ?? 0)));
  const digits = high - low > 2.5 ? [1] : high - low > 0.7 ? [1, 2, 5] : range(10).slice(1);
  const powers = range(Math.ceil(high) - Math.floor(low)).map((power) => power + Math.floor(low));
  const tickvals = powers.flatMap((power) => digits.map((digit) => Number(`${digit}e${power}`)));
  const ticktext = tickvals.map((tick) => (tick < 1e-3 ? tick.toExponential() : String(tick)));
  return { type: "log", range: [low, high], tickvals, ticktext };
}

/** @type {(run: Run) => Figure} */
function errorChart({ steps, others, panels: [{ label, colour }, ...rest], last }) {
  const [hidden, observed] = [steps.map((step) => step.hidden), steps.map((step) => step.observed)];
  const end = Math.max(last, 1);
  const data = [
    path(label, hidden, { color: colour, width: 2.5 }),
    path(`${label}, observed`, observed, { color: colour, width: 1.5, dash: "dot" }),
    ...rest.map(({ label, colour }, index) =>
      level(label, others[index].hidden, end, { color: colour, width: 2, dash: index ? "solid" : "dash" }),
    ),
  ].filter(({ y }) => y.some(Boolean));
  const title = `Mean squared error against step, ${hidden.some(Boolean) ? "in the gap" : "where observed"}`;
  return { data, layout: layout(title, { range: [0, end * 1.02] }, logAxis(data.flatMap(({ y }) => y))) };
}

/** @type {(run: Run) => Figure} */
function boundChart({ steps, bounds, panels: [lead, encoder], last }) {
  const [losses, end, [before, after]] = [steps.map(({ loss }) => loss), Math.max(last, 1), bounds ?? []];
  const data = [
    path("Optimised, one draw a step", losses, { color: lead.colour, width: 2 }),
    level("The encoder's one pass", before, end, { color: encoder.colour, width: 2, dash: "dash" }),
  ];
  const range = span([...losses, before]);
  const annotations = [];
  if (before !== null && after !== null) {
    // The first steps can overshoot by far more than the gap, which must stay readable.
    range[1] = Math.min(
      range[1],
      span([range[0], Math.max(before, after) + 0.5 * Math.abs(before - after)])[1],
    );
    const arrow = { x: end, ax: end, axref: "x", y: after, ay: before, ayref: "y", text: "", arrowhead: 2 };
    const text = `amortisation gap ≈ ${Math.round(before - after).toLocaleString("en")} nats`;
    annotations.push(
      { ...arrow, arrowside: "end+start", arrowcolor: NEUTRAL, arrowwidth: 1.5 },
      {
        text,
        x: end,
        y: (before + after) / 2,
        xanchor: "right",
        xshift: -6,
        showarrow: false,
        font: { size: 13 },
      },
    );
  }
  const title = "Negative bound against step: lower is better";
  return { data, layout: layout(title, { range: [0, end * 1.02] }, { range }, { annotations }) };
}

/** Only the first method's latents: another model's would not share the axes. @type {(run: Run, map: LatentMap) => Figure} */
function pathChart({ steps, bounds, panels: [lead, encoder] }, map) {
  const [x, y] = [0, 1].map((axis) =>
    steps.map(({ latent }) => latent.reduce((sum, value, row) => sum + value * map.plane[2 * row + axis], 0)),
  );
  const quiet = { hoverinfo: "skip", showlegend: false };
  const above = [{ ...path("path", y, { color: lead.colour, width: 2.5 }), x, ...quiet }];
  if (!bounds) return latentMap(`The ${lead.label} path among its own sample latents`, map, above);
  const marker = {
    color: encoder?.colour,
    symbol: "diamond",
    size: 14,
    line: { color: "white", width: 1.5 },
  };
  above.push({ name: "encoder", mode: "markers", x: [x[0]], y: [y[0]], marker, ...quiet });
  return latentMap("The VAE's latents: from the encoder's ◆ to the optimised ●", map, above);
}

/** @type {(title: string, scatter: Scatter, above?: any[]) => Figure} */
export function latentMap(title, scatter, above = []) {
  const { traces, names } = clouds.get(scatter) ?? cloud(scatter);
  clouds.set(scatter, { traces, names });
  const data = [...traces, ...above];
  const [x, y] = ["x", "y"].map((axis) => ({
    visible: false,
    range: span(data.flatMap((trace) => trace[axis])),
  }));
  // A few classes overlap too much for names on the map.
  const more =
    names.length > 4 ? { showlegend: false, annotations: names } : { showlegend: names.length > 0 };
  return { data, layout: layout(title, x, y, more) };
}

/** @param {Scatter} scatter */
function cloud({ points, labels, classes }) {
  const present = [...new Set(labels)].sort((one, other) => one - other);
  const named = present.length > 0 && present.length <= MAX_CLASSES;
  const traces = (named ? present : [0]).map((label) => {
    const rows = range(points.length / 2).filter((row) => !named || labels[row] === label);
    const [x, y] = [0, 1].map((axis) => rows.map((row) => points[2 * row + axis]));
    const marker = {
      color: named ? CLASS_COLOURS[label % CLASS_COLOURS.length] : NEUTRAL,
      size: 5,
      opacity: 0.5,
    };
    return { name: named ? classes[label] : "Item", x, y, mode: "markers", marker, hoverinfo: "name" };
  });
  const names = traces.map(({ name, x, y }) => ({
    text: plain(name),
    x: median(x),
    y: median(y),
    showarrow: false,
  }));
  const [[left, right], [bottom, top]] = [
    span(traces.flatMap(({ x }) => x)),
    span(traces.flatMap(({ y }) => y)),
  ];
  const [width, height] = [0.16 * (right - left), 0.07 * (top - bottom)];
  // Lift each name until it clears those below it.
  names.sort((one, other) => one.y - other.y);
  names.forEach((name, index) => {
    for (const lower of names.slice(0, index).sort((one, other) => one.y - other.y))
      if (Math.abs(name.x - lower.x) < width && Math.abs(name.y - lower.y) < height)
        name.y = lower.y + height;
  });
  return { traces, names: named ? names : [] };
}
