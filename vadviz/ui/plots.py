"""The explorer's charts, as plotly figures in JSON.

A figure holds the whole run. The browser cuts each trace whose `meta` is `path` at the play position,
and shows only that position of a trace whose `meta` is `now`.
"""

import html
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from vadviz.bundle import Bundle
from vadviz.ui import palette
from vadviz.ui.projection import map_plane
from vadviz.ui.run import Run, Trajectory

Figure = dict[str, Any]
GRID = "rgba(128,128,128,0.2)"


def numbers(values: Iterable[float]) -> list[float | None]:
    """Four digits, and null for what JSON cannot hold."""
    return [float(f"{value:.4g}") if math.isfinite(value) else None for value in values]


def layout(title: str, xaxis: Figure, yaxis: Figure, **more: Any) -> Figure:
    axis = {"gridcolor": GRID, "linecolor": GRID, "zeroline": False}
    return {
        "title": {
            "text": title,
            "x": 0,
            "xref": "paper",
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 8},
            "font": {"size": 13},
        },
        "margin": {"l": 48, "r": 8, "t": 30, "b": 36},
        "font": {"size": 11},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "xaxis": axis | xaxis,
        "yaxis": axis | yaxis,
        **more,
    }


def log_axis(values: Iterable[float | None]) -> Figure:
    """A range that holds all `values`, so that the axis stands still while a curve is revealed."""
    logs = [math.log10(value) for value in values if value] or [-2, -1]
    low, high = min(logs) - 0.1, max(logs) + 0.1
    digits = (1,) if high - low > 2.5 else (1, 2, 5) if high - low > 0.7 else range(1, 10)
    ticks = [
        float(f"{digit}e{power}") for power in range(math.floor(low), math.ceil(high)) for digit in digits
    ]
    return {
        "type": "log",
        "range": [low, high],
        "tickvals": ticks,
        "ticktext": [f"{tick:g}" for tick in ticks],
    }


def figures(run: Run) -> list[Figure]:
    trajectory = run.trajectory()
    return [_error_chart(run, trajectory), _latent_map(run.bundle, run.methods[0], trajectory.latent)]


def _error_chart(run: Run, trajectory: Trajectory) -> Figure:
    steps, colour = list(range(len(run.steps))), palette.METHODS["VAD"]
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
        line = {"color": palette.METHODS[label], "width": 2, "dash": "dash" if label == "VAE" else "solid"}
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
            legend={"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"},
        ),
    }


def _latent_map(bundle: Bundle, method: str, path: np.ndarray) -> Figure:
    """Only this VAD's latents: another model's would not share the axes."""
    traces: list[Figure] = []
    names = []
    if bundle.samples and method in bundle.sample_latents:
        samples, latents = bundle.samples, bundle.sample_latents[method].numpy()
        plane = map_plane(bundle, method)
        points, path = latents @ plane, path @ plane
        labels = np.zeros(len(points), int) if samples.labels is None else samples.labels
        for label in np.unique(labels):
            x, y = points[labels == label].T
            name = html.escape(samples.classes[label], quote=False) if samples.classes else "Sample item"
            colour = palette.CLASSES[label % len(palette.CLASSES)] if samples.classes else palette.NEUTRAL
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
            if samples.classes:
                names.append(
                    {"text": name, "x": float(np.median(x)), "y": float(np.median(y)), "showarrow": False}
                )
    path = np.pad(path, ((0, 0), (0, 1)))  # a latent of one dimension still gets two axes
    xs, ys = numbers(path[:, 0]), numbers(path[:, 1])
    line = {"color": palette.METHODS["VAD"], "width": 2.5}
    traces += [
        {"name": "VAD", "meta": "path", "x": xs, "y": ys, "mode": "lines", "line": line, "hoverinfo": "skip"},
        _now(xs, ys),
    ]
    axes = [{"visible": False, "range": _span([v for trace in traces for v in trace[axis]])} for axis in "xy"]
    margin = {"l": 8, "r": 8, "t": 30, "b": 8}
    title = "The VAD's path through its latent space"
    return {
        "data": traces,
        "layout": layout(title, *axes, showlegend=False, annotations=names, margin=margin),
    }


def _now(x: list, y: list) -> Figure:
    marker = {"color": palette.METHODS["VAD"], "size": 11, "line": {"color": "white", "width": 2}}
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
