"""The model card: a bundle's manifest, written for people."""

from collections.abc import Iterable, Mapping
from typing import Any

from vadviz.bundle.storage import Contents
from vadviz.methods import Method


def model_card(bundle: Contents) -> str:
    about = bundle.about
    parts = [
        f"# {about.get('title', 'Your data')}",
        f"A vadviz bundle for {bundle.kind.name} of shape {bundle.kind.item_shape}.",
    ]
    if training := about.get("training"):
        settings = ", ".join(f"`{name}={value}`" for name, value in training["settings"].items())
        parts += [
            "## Training",
            f"    {training['command']}",
            f"{training['items']:,} items, and {training['validation_items']:,} more for validation. "
            f"VAD and VAE share one decoder shape and budget: {settings}.",
        ]
        if training["stopped"]:
            parts += [f"Stopped before these were fully trained, or begun: {', '.join(training['stopped'])}."]
    if scores := about.get("scores"):
        parts += ["## Held-out errors", f"    {scores['command']}", score_tables(bundle, scores)]
    if bundle.samples:
        parts += [
            "## Sample items",
            f"{len(bundle.samples.items)} items for the explorer: {bundle.samples.note}.",
        ]
    parts += ["## Data and terms", about.get("terms", "Trained on its author's own data, whose terms apply.")]
    return "\n\n".join(parts) + "\n"


def score_tables(bundle: Contents, scores: Mapping[str, Any]) -> str:
    """A Markdown table for each measure: methods down, masks across, the lowest error in bold."""
    parts = []
    for measure, caption in scores["measures"].items():
        columns = [{name: row[measure] for name, row in rows.items()} for rows in scores["masks"].values()]
        lines = [
            _row(["method", "training values missing", *scores["masks"]]),
            _row(["---"] * (len(columns) + 2)),
        ]
        for name in columns[0]:
            cells = [_cell(column[name], column.values()) for column in columns]
            lines.append(_row([f"`{name}`", training_gaps(bundle.models[name]), *cells]))
        parts += [f"{caption}, on {scores['items']}, under one draw of the masks:", "\n".join(lines)]
    return "\n\n".join(parts)


def training_gaps(method: Method) -> str:
    return f"{method.missing_rate:.0%}" + (method.training_masks and f", then {method.training_masks}")


def _cell(error: float | None, rivals: Iterable[float | None]) -> str:
    if error is None:
        return "none"
    return (
        f"**{error:.3g}**" if error == min(rival for rival in rivals if rival is not None) else f"{error:.3g}"
    )


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
