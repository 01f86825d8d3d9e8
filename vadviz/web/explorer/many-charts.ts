/** The charts of Many items: the errors by class, one method against another, and the sweep of the rate. */

import type { Figure } from "../types/common.d.ts";
import type { Estimate } from "../types/survey.d.ts";
import type { Survey } from "./state/survey.ts";
import { GAP, percent } from "../kit/dom.ts";
import { common, errorOf, estimate, wins } from "../scoring/comparison.ts";
import { plain } from "../ui/charts.ts";
import { NEUTRAL, layout, logAxis } from "./figures.ts";
import { spelled } from "./panels.ts";
import { amountsOf } from "./state/amounts.ts";

/** Each panel's, in plotly's words and as text, so that colour is not all that tells them apart. */
export const SYMBOLS = Object.entries({ circle: "●", square: "■", diamond: "◆", "triangle-up": "▲" });
const MAX_CLASSES = 12; // the commonest
const DECADES = 4; // that the scatter spans at most. A smaller error, such as zero, lies on its edge

export function withInterval({ mean, margin }: Estimate) {
  const short = margin && margin < 1e-4 ? margin.toExponential(1) : margin.toPrecision(2);
  return Number.isNaN(margin) ? spelled(mean) : `${spelled(mean)} ± ${short}`;
}

const titled = (text: string): object => ({ title: { text: plain(text), font: { size: 11 }, standoff: 4 } });

function trace({ panels }: Survey, panel: number, more?: object): any {
  const { label: name, colour: color } = panels[panel];
  return { name, marker: { color, symbol: SYMBOLS[panel][0], size: 7 }, hoverinfo: "text", ...more };
}

const told = (label: string, place: string, found: Estimate) =>
  `${plain(label)}, ${plain(place)}<br>${withInterval(found)}, over ${found.items}`;

/** Null if the items are all of one class, or of none. */
export function byClass(survey: Survey): Figure | null {
  const { labels, classes } = survey.state.info.gallery;
  const groups = classes
    .map((name, label) => ({ name, cases: survey.cases.filter((at) => labels[at] === label) }))
    .filter(({ cases }) => cases.length);
  if (groups.length < 2) return null;
  const commonest = groups.toSorted((a, b) => b.cases.length - a.cases.length).slice(0, MAX_CLASSES);
  const rows = groups.filter((group) => commonest.includes(group));
  const data = survey.tracks.map((track, panel) => {
    const found = rows.map(({ cases }) => estimate(track, cases));
    const text = found.map((each, row) => told(survey.panels[panel].label, rows[row].name, each));
    const x = found.map(({ mean }) => mean || null);
    return trace(survey, panel, { mode: "markers", x, y: [...rows.keys()], text });
  });
  const names = {
    tickvals: [...rows.keys()],
    ticktext: rows.map(({ name }) => plain(name.length > 14 ? `${name.slice(0, 13)}…` : name)),
    range: [rows.length - 0.5, -0.5],
    automargin: true,
  };
  const title = rows.length < groups.length ? `The ${MAX_CLASSES} commonest classes` : "Mean error by class";
  return { data, layout: layout(title, logAxis(data.flatMap(({ x }) => x)), names, { showlegend: false }) };
}

/** A point's `customdata` is its case. */
export function against(survey: Survey, pair: number[], chosen: number | undefined): Figure {
  const { labels, classes } = survey.state.info.gallery;
  const [tracks, [first, second]] = [
    pair.map((at) => survey.tracks[at]),
    pair.map((at) => survey.panels[at]),
  ];
  const cases = common(tracks, survey.cases);
  const errors = tracks.map((track) => cases.map((at) => errorOf(track, at)));
  const floor = Math.max(1e-12, ...errors.flat()) / 10 ** DECADES;
  const [y, x] = errors.map((each) => each.map((error) => Math.max(error, floor)));
  const text = cases.map((at, row) => {
    const scores = [first, second].map(({ label }, side) => `${label} ${spelled(errors[side][row])}`);
    return [labels.length ? `${classes[labels[at]]}, item ${at}` : `Item ${at}`, ...scores]
      .map(plain)
      .join("<br>");
  });
  const color = cases.map((_, row) => (errors[0][row] < errors[1][row] ? first : second).colour);
  const [axis, row] = [logAxis([...x, ...y]), cases.indexOf(chosen ?? -1)];
  // The chart is narrow, so over a wide range only the powers of ten are named.
  if (axis.range[1] - axis.range[0] > 2)
    axis.ticktext = axis.ticktext.map((tick) => (/^[0.]*1/.test(tick) ? tick : ""));
  const ends = axis.range.map((power) => 10 ** power);
  const quiet = { name: "", hoverinfo: "skip" };
  const points = { name: "", mode: "markers", hoverinfo: "text", marker: { color, size: 6, opacity: 0.7 } };
  const ring = { symbol: "circle-open", size: 14, color: GAP, line: { width: 2.5 } };
  const data = [
    { ...quiet, mode: "lines", x: ends, y: ends, line: { color: NEUTRAL, width: 1 } },
    { ...points, x, y, text, customdata: cases },
    { ...quiet, mode: "markers", x: [x[row]], y: [y[row]], marker: ring },
  ];
  const [across, up] = [second, first].map(({ label }) => ({ ...axis, ...titled(label), automargin: true }));
  const more = { showlegend: false, hovermode: "closest" };
  return { data, layout: layout("Each item’s error: click one", across, up, more) };
}

export function sweep(survey: Survey): Figure[] {
  const { plan, tracks, panels, cases } = survey;
  const groups = plan.rates.map((_, place) => cases.filter((at) => at % plan.rates.length === place));
  const [, swept] = amountsOf(survey.state.info.kind).find(([amount]) => amount === plan.damage) ?? [];
  const places = plan.rates.map((rate) => swept?.spell(rate) ?? `${percent(rate)} missing`);
  const shares = groups.map((group) => wins(tracks, group));
  const curve = (panel: number, more: object): any =>
    trace(survey, panel, {
      ...{ mode: "lines+markers", x: plan.rates, line: { color: panels[panel].colour, width: 2 } },
      ...more,
    });
  const errors = tracks.map((track, panel) => {
    const found = groups.map((group) => estimate(track, group));
    return curve(panel, {
      y: found.map(({ mean }) => mean || null),
      text: found.map((each, place) => told(panels[panel].label, places[place], each)),
      error_y: {
        array: found.map(({ margin }) => margin),
        width: 0,
        thickness: 1.5,
        color: panels[panel].colour,
      },
    });
  });
  const won = panels.map((_, panel) => curve(panel, { y: shares.map((all) => all[panel]), hoverinfo: "y" }));
  const rate = swept
    ? { ...titled(swept.name.toLowerCase()), tickvals: plan.rates, ticktext: places }
    : { ...titled("missing rate"), range: [0.05, 0.95] };
  return [
    {
      data: errors,
      layout: layout(
        `Mean error${swept || survey.saved.damage ? "" : " in the gap"}, with its 95% interval`,
        rate,
        logAxis(errors.flatMap(({ y }) => y)),
      ),
    },
    { data: won, layout: layout("How often each wins", rate, { range: [-0.05, 1.05], tickformat: ".0%" }) },
  ];
}
