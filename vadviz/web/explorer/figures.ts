/** A run's charts, as plotly figures: its error or its bound against step, and its path on the latent map. */

import type { Figure, LatentMap, Scatter, Step } from "../types/common.d.ts";
import type { ReceivedRun } from "./state/run.ts";
import { median, range } from "../kit/arrays.ts";
import { plain } from "../ui/charts.ts";
import { colourOf } from "./race.ts";

export const NEUTRAL = "#8a8f98";
const GRID = { gridcolor: "rgba(128,128,128,0.2)", zeroline: false };
// Classes are named on the map itself, so their colours only need to differ from their neighbours'.
const CLASS_COLOURS = "#cc6677 #999933 #8877cc #44aa99 #ddaa33 #aa4499 #88aa66 #bb8866 #889099 #ee8899".split(
  " ",
);
const FINE = [1, 1.1, 1.2, 1.3, 1.4, 1.6, 1.8, 2, 2.2, 2.5, 2.8, 3, 3.5, 4, 4.5, 5, 5.5, 6, 7, 8, 9];
const QUIET = { hoverinfo: "skip", showlegend: false };
const GROWTH = 400; // ms between two drawings of a run that is still arriving
const MAX_CLASSES = 16; // the names of more would cover the map

const figures: WeakMap<ReceivedRun, { state: string; sort: string; since: number; made: Figure[] }> =
  new WeakMap();
/** A chart is not drawn again for the same traces. */
const clouds: WeakMap<Scatter, { traces: any[]; names: any[] }> = new WeakMap();

/**
 * A run's chart as far as it has arrived, or with `mapped` its path too.
 * Null while there is only a first step, as under a hand that is painting.
 */
export function figuresOf(run: ReceivedRun, mapped: boolean) {
  const searching = run.going.some(({ user_defined }) => !user_defined);
  if (mapped ? run.map === undefined : searching && !run.last) return null;
  // A curve grows a few times a second, since drawing a chart takes longer than a frame.
  const [state, sort] = [run.ending ? "" : String(run.have), `${mapped} ${run.gap && true}`];
  const known = figures.get(run);
  const fresh = known && (known.state === state || (state && performance.now() < known.since + GROWTH));
  if (fresh && known.sort === sort) return known.made;
  const path = mapped && run.map ? [pathChart(run, run.map)] : [];
  const made = [
    run.saved.pair === "amortisation" && run.gap !== null ? boundChart(run) : errorChart(run, mapped),
    ...path,
  ];
  figures.set(run, { state, sort, made, since: performance.now() });
  return made;
}

/** A panel's steps, with the last kept up for as long as any other goes on. */
function held({ tracks, last }: ReceivedRun, panel: number): Step[] {
  const { steps, ending, message } = tracks[panel];
  return ending && !message ? range(last + 1).map((step) => steps[Math.min(step, steps.length - 1)]) : steps;
}

export const layout = (text: string, xaxis: object, yaxis: object, more?: object): object => ({
  ...{ title: { text }, font: { size: 11 }, paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)" },
  ...{ xaxis: { ...GRID, ...xaxis }, yaxis: { ...GRID, ...yaxis }, ...more },
});

const path = (name: string, y: (number | null)[], line: object): any => ({
  name,
  meta: "path",
  mode: "lines",
  x: range(y.length),
  y,
  line,
});

const level = (name: string, y: number | null, last: number, line: object): any => ({
  name,
  mode: "lines",
  x: [0, last],
  y: [y, y],
  line,
});

function span(values: (number | null)[], share = 0.05) {
  const known = values.filter((value) => value !== null).filter(Number.isFinite);
  const [low, high] = known.length ? [Math.min(...known), Math.max(...known)] : [0, 0];
  const margin = share * (high - low) || 1;
  return [low - margin, high + margin];
}

export function logAxis(values: (number | null)[]) {
  const [low, high] = span(values.map((value) => Math.log10(value ?? 0)));
  const digits =
    high - low > 2.5 ? [1] : high - low > 0.7 ? [1, 2, 5] : high - low > 0.35 ? range(10).slice(1) : FINE;
  const powers = range(Math.ceil(high) - Math.floor(low)).map((power) => power + Math.floor(low));
  const tickvals = powers.flatMap((power) => digits.map((digit) => Number(`${digit}e${power}`)));
  const ticktext = tickvals.map((tick) => (tick < 1e-3 ? tick.toExponential() : String(tick)));
  return { type: "log", range: [low, high], tickvals, ticktext };
}

/** @param fitted Whether it also has the error where observed, whose scale hides the methods' differences. */
function errorChart(run: ReceivedRun, fitted: boolean): Figure {
  const end = Math.max(run.last, run.ending ? 1 : 100);
  const playing = run.panels.filter(({ stepped }, panel) => stepped || run.have[panel] > 1);
  const gap = run.answers(0).some((step) => step?.hidden);
  const still = run.panels.filter((panel) => !playing.includes(panel));
  const data = [...playing, ...still]
    .flatMap((panel) => {
      const [{ label, colour: color }, place] = [panel, run.panels.indexOf(panel)];
      const dash = panel === still[0] ? "dash" : "solid";
      if (!run.have[place]) return [];
      const steps = held(run, place);
      if (still.includes(panel)) return [level(label, steps[0].hidden, end, { color, width: 2, dash })];
      const [hidden, observed] = [steps.map((step) => step.hidden), steps.map((step) => step.observed)];
      const fit = path(`${label}, observed`, observed, { color, width: 1.5, dash: "dot" });
      // With several curves, a second one for each would hide them.
      return [
        path(label, hidden, { color, width: 2.5 }),
        ...((fitted && playing.length === 1) || !gap ? [fit] : []),
      ];
    })
    .filter(({ y }) => y.some(Boolean));
  const title = `Mean squared error against step, ${run.damage ? "over the whole item" : gap ? "in the gap" : "where observed"}`;
  const axes = [{ range: [0, end * 1.02] }, logAxis(data.flatMap(({ y }) => y))] as const;
  return { data, layout: layout(title, ...axes), fixedLegend: !fitted };
}

function boundChart({
  tracks: [{ steps }],
  gap,
  panels: [lead, encoder],
  last,
  damage,
}: ReceivedRun): Figure {
  const [losses, end, [before, after, unshocked]] = [
    steps.map(({ loss }) => loss),
    Math.max(last, 1),
    gap?.bounds ?? [null, null, null], // which come after the steps
  ];
  const line = { color: encoder.colour, width: 2, dash: "dash" };
  const data = [
    path("Optimised", losses, { color: lead.colour, width: 2 }),
    level("Encoder", before, end, line),
    level(`After ${gap?.steps} steps`, after, end, { color: lead.colour, width: 1, dash: "dash" }),
  ].filter(({ y }) => y[0] !== null);
  const range = span([...losses, before, after]);
  const annotations = [];
  if (before !== null && after !== null) {
    // The first steps can overshoot by far more than the gap, which must stay readable.
    range[1] = Math.min(
      range[1],
      span([range[0], Math.max(before, after) + 0.5 * Math.abs(before - after)])[1],
    );
    const shocked = unshocked !== null && before - unshocked >= 1;
    if (shocked) {
      const [mended, cause] = damage ? ["item restored", "damage"] : ["gap filled", "zeros"];
      data.push(level(`Encoder, with the ${mended}`, unshocked, end, { ...line, dash: "dot" }));
      annotations.push(...distance(`shock of the ${cause}`, before, unshocked, end));
    }
    const [arrow, words] = distance("amortisation gap", shocked ? unshocked : before, after, end);
    // Beside a shock the gap is thin, and the curve runs through it, so its words go underneath.
    annotations.push(arrow, shocked ? { ...words, y: range[0], yanchor: "top" } : words);
    if (shocked) range[0] -= 0.16 * (range[1] - range[0]);
  }
  const title = "Negative bound against step: lower is better";
  return { data, layout: layout(title, { range: [0, end * 1.02] }, { range }, { annotations }) };
}

/** An arrow between two levels, and its length in words. */
function distance(name: string, high: number, low: number, x: number): object[] {
  const arrow = { x, ax: x, axref: "x", y: low, ay: high, ayref: "y", text: "", arrowhead: 2 };
  const text = `${name} ≈ ${Math.round(high - low).toLocaleString("en")} nats`;
  return [
    { ...arrow, arrowside: "end+start", arrowcolor: NEUTRAL, arrowwidth: 1.5 },
    { text, x, y: (high + low) / 2, xanchor: "right", xshift: -6, showarrow: false, font: { size: 13 } },
  ];
}

function track(latents: Float32Array[], { plane }: LatentMap, line: object): any {
  const [x, y] = [0, 1].map((axis) =>
    latents.map((latent) => latent.reduce((sum, value, row) => sum + value * plane[2 * row + axis], 0)),
  );
  return { ...path("path", y, line), x, ...QUIET };
}

function raceChart(steps: Step[], map: LatentMap): Figure {
  const [all, size] = [steps.flatMap(({ searches }) => searches ?? []), map.plane.length / 2];
  const tracks = range(all.at(0)?.weights.length ?? 0).map((search) => {
    const latents = all.map(({ latents }) => latents.subarray(search * size, (search + 1) * size));
    const head = { name: `${search + 1}`, radii: all.map(({ weights }) => 8 + 9 * weights[search]) };
    return { ...track(latents, map, { color: colourOf(search), width: 1.5 }), head };
  });
  return latentMap("The searches among the sample latents", map, tracks);
}

/** Only the lead's method: another model's latents would not share the axes. */
function pathChart(run: ReceivedRun, map: LatentMap): Figure {
  const [{ gap, panels }, lead] = [run, run.panels[run.lead]];
  if (run.racer >= 0) return raceChart(held(run, run.racer), map);
  const above = panels.flatMap(({ method, stepped, colour }, panel) => {
    if (!stepped || method !== lead.method) return [];
    return [
      track(
        held(run, panel).map(({ latent }) => latent),
        map,
        { color: colour, width: 2.5 },
      ),
    ];
  });
  const [[{ x, y }], encoder] = [above, panels.at(1)];
  const title = `The ${lead.family} ${above.length > 1 ? "paths" : "path"} among its own sample latents`;
  if (!gap) return latentMap(title, map, above);
  const marker = {
    color: encoder?.colour,
    symbol: "diamond",
    size: 14,
    line: { color: "white", width: 1.5 },
  };
  above.push({ name: "encoder", mode: "markers", x: [x[0]], y: [y[0]], marker, ...QUIET });
  return latentMap("The VAE's latents: from the encoder's ◆ to the optimised ●", map, above);
}

export function latentMap(title: string, scatter: Scatter, above: any[] = []): Figure {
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

function cloud({ points, labels, classes }: Scatter) {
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
