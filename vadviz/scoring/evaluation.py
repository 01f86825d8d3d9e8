"""Scoring methods against the truth."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from tqdm import tqdm

from vadviz.bundle import Bundle
from vadviz.bundle.choices import check_shared, entry_of, shared_options
from vadviz.kinds.damage import Damage, checked
from vadviz.kinds.kind import Kind, mean_of_known

Errors = dict[str, float]
SQUARED = ("incomplete", "missing", "full")  # any other error is one of the kind's `field_errors`


def errors(kind: Kind, decoded: np.ndarray, truth: np.ndarray, observed: np.ndarray) -> Errors:
    """Mean squared error per value over the observed values, the hidden ones, and both.

    Values with no truth (NaN) count nowhere, and an empty set has an error of NaN.
    """
    squares = np.square((decoded - truth) / kind.error_unit(truth))
    sets = {
        "incomplete": kind.hide(squares, observed),
        "missing": kind.hide(squares, ~observed),
        "full": squares,
    }
    squared = {name: mean_of_known(values) for name, values in sets.items()}
    return squared | kind.field_errors(decoded, truth, observed)


def gap_errors(
    kind: Kind, decoded: np.ndarray, truth: np.ndarray, observed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """[N] each: an item's mean squared error in its gap, and how many values that is the mean of.

    Weighted by those counts, the errors' mean is the `missing` error. An item with no gap has NaN and 0.
    """
    squares = np.square((decoded - truth) / kind.error_unit(truth))
    squares = kind.hide(squares, ~observed).reshape(len(truth), kind.size)
    counts = (~np.isnan(squares)).sum(axis=1)
    return np.where(counts, np.nansum(squares, axis=1, dtype=float) / np.maximum(counts, 1), np.nan), counts


def read_truth(
    kind: Kind, x: Any, observed: Any, damage: Damage, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The truth and where it is observed, as batches, and what a method may see: one item if `x` is one.

    Under damage no true value is observed, so that the `missing` error is over the whole item.
    """
    items = kind.read(x)
    whole = damage and observed is None
    observed = kind.read_mask(np.ones(kind.mask_shape, bool) if whole else observed, len(items.values))
    shown = kind.hide(damage.apply(items.values, seed) if damage else items.values, observed)
    return items.values, observed & (not damage), shown[0] if items.single else shown


def evaluate(
    bundle: Bundle,
    x: Any,
    observed: Any = None,
    methods: Iterable[str] | None = None,
    seed: int = 0,
    *,
    condition: Any = None,
    warn: bool = True,
    damage: Damage | None = None,
    **options: Any,
) -> dict[str, Errors]:
    """The `incomplete`, `missing` and `full` error of each method, which sees `x` only where `observed`.

    `x` is clean, and gets the `damage` here. All of it then counts as missing.
    """
    names = [methods] if isinstance(methods, str) else list(bundle.methods if methods is None else methods)
    shared, damage = shared_options(bundle, seed, options), checked(damage, bundle.kind)
    entries = [entry_of(bundle, name, shared) for name in names]
    check_shared(bundle, entries, shared)
    truth, observed, shown = read_truth(bundle.kind, x, observed, damage, seed)
    scores = {}
    for entry in entries:
        asked = {"std": False, "warn": warn, "condition": condition, "damage": damage, **vars(entry.options)}
        decoded = bundle.inpaint(shown, None, entry.method, **asked).decoded
        scores[entry.method] = errors(bundle.kind, decoded.reshape(truth.shape), truth, observed)
    return scores


def score(bundle: Bundle, items: np.ndarray, description: str, command: str) -> dict[str, Any]:
    """Every method under every one of the kind's test masks, in the form that a model card shows."""
    masks = {name: make(items) for name, make in bundle.kind.test_masks().items()}
    table: dict[str, dict[str, Any]] = {name: {} for name in masks}
    for mask, method in tqdm(
        [(m, name) for m in masks for name in bundle.methods], desc="Scoring", unit="run"
    ):
        measured = evaluate(bundle, items, masks[mask], [method])[method]
        table[mask][method] = {
            name: None if np.isnan(error) else float(f"{error:.5g}") for name, error in measured.items()
        }
    measures = {"missing": "Mean squared error of the hidden values" + bundle.kind.error_note}
    for size in (name for name in measured if name not in SQUARED):
        measures[size] = (
            f"Mean distance of the hidden points from their truth, as a share of face size ({size})"
        )
    return {"command": command, "items": description, "measures": measures, "masks": table}
