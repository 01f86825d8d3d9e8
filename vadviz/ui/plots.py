"""The explorer's charts, as plotly figures in JSON.

A figure holds the whole run. The browser cuts each trace whose `meta` is `path` at the play position,
and shows only that position of a trace whose `meta` is `now`.
"""

import html
from functools import cache
from typing import Any

import numpy as np

from vadviz.bundle import Bundle
from vadviz.data.kind import Data
from vadviz.experiments import figures as paper
from vadviz.experiments import results
from vadviz.plotting import CLASS_COLOURS, COLOURS, LEGEND, NEUTRAL, Figure, layout, log_axis, numbers
from vadviz.ui.projection import map_plane
from vadviz.ui.run import Run, Trajectory


def figures(run: Run) -> list[Figure]:
    trajectory = run.trajectory()
    return [_error_chart(run, trajectory), _path_chart(run.bundle, run.methods[0], trajectory.latent)]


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
    steps, colour = list(range(len(run.steps))), COLOURS["VAD"]
    span = [0, max(steps[-1], 1)]
    hidden = numbers(trajectory.hidden_error)
    traces: list[Figure] = [
        {
            "name": "VAD, gap",
            "meta": "path",
            "x": steps,
            "y": hidden,
            "line": {"color": colour, "width": 2.5},
        },
        {
            "name": "VAD, observed",
            "meta": "path",
            "x": steps,
            "y": numbers(trajectory.observed_error),
            "line": {"color": colour, "width": 1.5, "dash": "dot"},
        },
    ]
    for name, answer in run.others.items():
        label = run.bundle.model(name).label
        line = {"color": COLOURS[label], "width": 2, "dash": "dash" if label == "VAE" else "solid"}
        traces.append(
            {"name": f"{label}, gap", "x": span, "y": numbers([answer.errors["missing"]] * 2), "line": line}
        )
    traces = [trace | {"mode": "lines"} for trace in traces if any(trace["y"])]
    y_axis = log_axis(value for trace in traces for value in trace["y"])
    return {
        "data": [*traces, _now(steps, traces[0]["y"] if traces else hidden)],
        "layout": layout(
            "Mean squared error against step",
            {"range": [0, span[1] * 1.02]},
            y_axis,
            legend=LEGEND,
        ),
    }


def _path_chart(bundle: Bundle, method: str, path: np.ndarray) -> Figure:
    """Only this VAD's latents: another model's would not share the axes."""
    samples, points = bundle.samples or Data(np.empty(0)), np.empty((0, 2))
    if method in bundle.sample_latents:
        plane = map_plane(bundle, method)
        points, path = bundle.sample_latents[method].numpy() @ plane, path @ plane
    path = np.pad(path, ((0, 0), (0, 1)))  # a latent of one dimension still gets two axes
    xs, ys = numbers(path[:, 0]), numbers(path[:, 1])
    line = {"color": COLOURS["VAD"], "width": 2.5}
    trace = {
        "name": "VAD",
        "meta": "path",
        "x": xs,
        "y": ys,
        "mode": "lines",
        "line": line,
        "hoverinfo": "skip",
        "showlegend": False,
    }
    title = "The VAD's path among sample latents"
    return latent_map(title, points, samples.labels, samples.classes, [trace, _now(xs, ys)])


def latent_map(
    title: str, points: np.ndarray, labels: np.ndarray | None, classes: tuple[str, ...], above: list[Figure]
) -> Figure:
    traces: list[Figure] = []
    names: list[Figure] = []
    labels = np.zeros(len(points), int) if labels is None else labels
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


def _now(x: list, y: list) -> Figure:
    marker = {"color": COLOURS["VAD"], "size": 11, "line": {"color": "white", "width": 2}}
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
