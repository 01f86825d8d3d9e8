"""The explorer's charts, as plotly figures in JSON.

A figure holds the whole run. The browser cuts each trace whose `meta` is `path` at the play position,
and shows only that position of a trace whose `meta` is `now`.
"""

import html
from functools import cache
from typing import Any

import numpy as np

from vadviz.experiments import figures as paper
from vadviz.experiments import results
from vadviz.explorer import amortisation
from vadviz.explorer.projection import latent_map_of
from vadviz.explorer.run import Run, Trajectory
from vadviz.plotting import CLASS_COLOURS, LEGEND, NEUTRAL, Figure, layout, log_axis, numbers

MAX_CLASSES = 16  # the names of more would cover the map


def figures(run: Run) -> list[Figure]:
    trajectory = run.trajectory()
    against_step = _bound_chart if run.from_encoder else _error_chart
    return [against_step(run, trajectory), _path_chart(run, trajectory.latent)]


@cache
def paper_figures() -> dict[str, list[Figure]]:
    """For each data set with shipped results, error against missing rate in both experiments."""
    rows = results.read()
    shown = [("same-rate", "missing"), *paper.EXPERIMENTS["experiment-2"]]
    return {
        title: [paper.chart(rows, dataset, *chart) for chart in shown]
        for dataset, title in paper.TITLES.items()
        if any(row.dataset == dataset for row in rows)
    }


def _error_chart(run: Run, trajectory: Trajectory) -> Figure:
    steps, lead = list(range(len(run.steps))), run.entries[0].label
    colour = run.entries[0].colour
    span = [0, max(steps[-1], 1)]
    hidden = numbers(trajectory.hidden_error)
    traces: list[Figure] = [
        {
            "name": lead,
            "meta": "path",
            "x": steps,
            "y": hidden,
            "line": {"color": colour, "width": 2.5},
        },
        {
            "name": f"{lead}, observed",
            "meta": "path",
            "x": steps,
            "y": numbers(trajectory.observed_error),
            "line": {"color": colour, "width": 1.5, "dash": "dot"},
        },
    ]
    for entry, answer, dash in zip(run.entries[1:], run.others, ("dash", "solid"), strict=True):
        label, line = entry.label, {"color": entry.colour, "width": 2, "dash": dash}
        traces.append({"name": label, "x": span, "y": numbers([answer.errors["missing"]] * 2), "line": line})
    traces = [trace | {"mode": "lines"} for trace in traces if any(trace["y"])]
    y_axis = log_axis(value for trace in traces for value in trace["y"])
    return {
        "data": [*traces, _now(steps, traces[0]["y"] if traces else hidden, colour)],
        "layout": layout(
            "Mean squared error against step, in the gap",
            {"range": [0, span[1] * 1.02]},
            y_axis,
            legend=LEGEND,
        ),
    }


def _bound_chart(run: Run, trajectory: Trajectory) -> Figure:
    steps, losses = list(range(len(run.steps))), numbers(trajectory.loss)
    lead, encoder = (entry.colour for entry in run.entries[:2])
    end, (before, after) = max(steps[-1], 1), amortisation.bounds(run)
    traces: list[Figure] = [
        {
            "name": "Optimised, one draw a step",
            "meta": "path",
            "x": steps,
            "y": losses,
            "mode": "lines",
            "line": {"color": lead, "width": 2},
        },
        {
            "name": "The encoder's one pass",
            "x": [0, end],
            "y": numbers([before] * 2),
            "mode": "lines",
            "line": {"color": encoder, "width": 2, "dash": "dash"},
        },
        _now(steps, losses, lead),
    ]
    low, high = _span([*losses, *numbers([before])])
    marks = []
    if np.isfinite([before, after]).all():
        # The first steps can overshoot by far more than the gap, which must stay readable.
        high = min(high, _span([low, max(before, after) + 0.5 * abs(before - after)])[1])
        arrow = {"x": end, "ax": end, "axref": "x", "y": after, "ay": before, "ayref": "y", "arrowhead": 2}
        label = {"x": end, "y": (before + after) / 2, "xanchor": "right", "xshift": -6, "showarrow": False}
        marks = [
            arrow | {"text": "", "arrowside": "end+start", "arrowcolor": NEUTRAL, "arrowwidth": 1.5},
            label | {"text": f"amortisation gap ≈ {before - after:,.0f} nats", "font": {"size": 13}},
        ]
    title = "Negative bound against step: lower is better"
    axes = {"range": [0, end * 1.02]}, {"range": [low, high]}
    return {"data": traces, "layout": layout(title, *axes, legend=LEGEND, annotations=marks)}


def _path_chart(run: Run, path: np.ndarray) -> Figure:
    """Only the first method's latents: another model's would not share the axes."""
    lead, samples = run.entries[0], run.bundle.samples
    plane, points = latent_map_of(run.bundle, lead.method)
    xs, ys = map(numbers, (path @ plane).T)
    colour, quiet = lead.colour, {"hoverinfo": "skip", "showlegend": False}
    line = {"color": colour, "width": 2.5}
    above = [{"name": lead.label, "meta": "path", "x": xs, "y": ys, "mode": "lines", "line": line, **quiet}]
    title = f"The {lead.label} path among its own sample latents"
    if run.from_encoder:
        outline = {"color": "white", "width": 1.5}
        marker = {"color": run.entries[1].colour, "symbol": "diamond", "size": 14, "line": outline}
        above.append(
            {"name": "encoder", "x": xs[:1], "y": ys[:1], "mode": "markers", "marker": marker, **quiet}
        )
        title = "The VAE's latents: from the encoder's ◆ to the optimised ●"
    labels, classes = (samples.labels, samples.classes) if samples and len(points) else (None, ())
    return latent_map(title, points, labels, classes, [*above, _now(xs, ys, colour)])


def latent_map(
    title: str, points: np.ndarray, labels: np.ndarray | None, classes: tuple[str, ...], above: list[Figure]
) -> Figure:
    traces: list[Figure] = []
    names: list[Figure] = []
    if labels is None or len(np.unique(labels)) > MAX_CLASSES:
        labels, classes = np.zeros(len(points), int), ()
    for label in np.unique(labels):
        x, y = points[labels == label].T
        name = html.escape(classes[label], quote=False) if classes else "Item"
        colour = CLASS_COLOURS[label % len(CLASS_COLOURS)] if classes else NEUTRAL
        marker = {"color": colour, "size": 5, "opacity": 0.5}
        traces.append(
            {
                "name": name,
                "x": numbers(x),
                "y": numbers(y),
                "mode": "markers",
                "marker": marker,
                "hoverinfo": "name",
            }
        )
        if classes:
            names.append(
                {"text": name, "x": float(np.median(x)), "y": float(np.median(y)), "showarrow": False}
            )
    traces += above
    x_axis, y_axis = (
        {"visible": False, "range": _span([v for trace in traces for v in trace[axis]])} for axis in "xy"
    )
    if len(names) > 4:
        _spread_out(names, x_axis["range"], y_axis["range"])
        legend = {"showlegend": False, "annotations": names}
    else:  # a few classes overlap too much for names on the map
        legend = {"showlegend": bool(classes), "legend": LEGEND}
    margin = {"l": 8, "r": 8, "t": 30, "b": 8}
    return {"data": traces, "layout": layout(title, x_axis, y_axis, margin=margin, **legend)}


def _spread_out(names: list[Figure], x_range: Any, y_range: Any) -> None:
    """Lift each name until it clears those below it."""
    width, height = 0.16 * (x_range[1] - x_range[0]), 0.06 * (y_range[1] - y_range[0])
    names.sort(key=lambda name: name["y"])
    for index, name in enumerate(names):
        for lower in sorted(names[:index], key=lambda name: name["y"]):
            if abs(name["x"] - lower["x"]) < width and abs(name["y"] - lower["y"]) < height:
                name["y"] = lower["y"] + height


def _now(x: list, y: list, colour: str) -> Figure:
    marker = {"color": colour, "size": 11, "line": {"color": "white", "width": 2}}
    return {
        "name": "now",
        "meta": "now",
        "x": x,
        "y": y,
        "mode": "markers",
        "marker": marker,
        "showlegend": False,
        "cliponaxis": False,
    }


def _span(values: list[float | None]) -> list[float]:
    known = [value for value in values if value is not None] or [0.0]
    margin = 0.05 * (max(known) - min(known)) or 1
    return [min(known) - margin, max(known) + margin]
