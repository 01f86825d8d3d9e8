"""What every chart shares. A figure is plotly's JSON, built as plain dicts."""

import math
from collections.abc import Iterable
from typing import Any

Figure = dict[str, Any]

GRID = "rgba(128,128,128,0.2)"
LEGEND = {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"}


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
    margin = 0.1 + 0.02 * (max(logs) - min(logs))
    low, high = min(logs) - margin, max(logs) + margin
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
