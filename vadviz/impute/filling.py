"""Finding or training the bundle for a source, and filling with it."""

import warnings

import numpy as np
import torch
from tqdm import tqdm

from vadviz.bundle import CHUNK, Bundle, load, shipped_names
from vadviz.checks import counted, listed
from vadviz.data.gather import MAX_VALUES
from vadviz.data.kind import Data, Kind
from vadviz.impute.estimate import Trial, hold_out, report
from vadviz.impute.source import IMAGES, LANDMARKS, TABLE, TRAINED, Request, Source
from vadviz.storage import check_target
from vadviz.training.build import train
from vadviz.training.material import kind_for

# With fewer items than this, a shipped bundle that fits is used.
ENOUGH = {TABLE: 0, IMAGES: Kind.fewest_items, LANDMARKS: 200}
RETRAINED_ROWS = 5000  # a table of more loses under 2% of its values to the test


def fill(source: Source, request: Request, bundle: Bundle | None) -> tuple[np.ndarray, Bundle]:
    values, seed = source.values, request.seed
    if request.save_bundle:
        check_target(request.save_bundle, request.overwrite)
    elif not bundle and len(values) < ENOUGH[source.kind]:
        bundle = _shipped(source, request.device)
    trains = bundle is None
    if bundle:
        trial = hold_out(bundle.kind, values, seed, trained=True)
    else:
        bundle, trial = _train_for_trial(source, request)
    method = request.method or next((name for name in TRAINED if name in bundle.methods), bundle.methods[0])
    report(bundle, method, trial, source, seed)
    if trains and source.kind == TABLE and len(values) <= RETRAINED_ROWS and not trial.observed.all():
        bundle = _train(source, request, values)
    return _inpaint(bundle, method, source, seed), bundle


def _inpaint(bundle: Bundle, method: str, source: Source, seed: int) -> np.ndarray:
    filled, kind = source.values.copy(), bundle.kind
    rows = np.flatnonzero(np.isnan(filled).reshape(len(filled), -1).any(axis=1))
    problems: dict[str, list[str]] = {"Left unfilled": [], "Filled, but in doubt": []}
    for first in tqdm(range(0, len(rows), CHUNK), "Filling", delay=2, unit="batch", leave=False):
        batch = rows[first : first + CHUNK]
        encoded = kind.encode(kind.read(filled[batch]).values)
        answer = bundle.inpaint(filled[batch], None, method, seed, std=False, warn=False).filled
        # A column that was empty in training has no spread, and its fill would mean nothing.
        unknown = np.isnan(encoded.restore_std(torch.ones_like(encoded.x)))
        filled[batch] = np.where(unknown, filled[batch], answer)
        for named, reasons in zip(problems.values(), (encoded.refused, encoded.doubts), strict=True):
            for row, why in zip(batch[list(reasons)], reasons.values(), strict=True):
                named.append(f"{source.names[row] if source.names else f'item {row}'} ({why})")
    if filled.ndim == 2:
        for at in np.flatnonzero(np.isnan(filled).any(axis=0)):
            name = repr(source.columns[at]) if source.columns else f"column {at}"
            problems["Left unfilled"].append(f"{name} (had no value to learn from)")
    for outcome, named in problems.items():
        if named:
            warnings.warn(f"{outcome}: {listed(named)}.", stacklevel=2)
    return filled


def _shipped(source: Source, device: str) -> Bundle | None:
    for name in shipped_names():
        bundle = load(name, device=device)
        if (bundle.kind.name, bundle.kind.item_shape) == (source.kind, source.values.shape[1:]):
            print(
                f"That is too little to train on, so the shipped bundle {name} ({bundle.title}) fills it. "
                "Its model card says what it learned from, and its terms."
            )
            return bundle
    return None


def _train_for_trial(source: Source, request: Request) -> tuple[Bundle, Trial]:
    """On all but the values that the trial hides."""
    kind = kind_for(Data(source.values, columns=source.columns))
    if (count := len(source.values)) < kind.fewest_items:
        raise ValueError(
            f"{request.input} has {counted(count, 'item')} of shape {kind.item_shape}, too few to train on. "
            f"Give it {kind.fewest_items} or more, or pass --bundle with one that knows such items."
        )
    trial, shown = hold_out(kind, source.values, request.seed, trained=False), source.values.copy()
    shown[trial.rows] = kind.hide(trial.truth, trial.observed)
    return _train(source, request, shown), trial


def _train(source: Source, request: Request, values: np.ndarray) -> Bundle:
    data = Data(values, columns=source.columns)
    preset, most = request.preset or "full", MAX_VALUES // values[0].size
    too_many = source.kind == IMAGES and preset == "full" and len(values) > most
    items = most if too_many else None
    return train(data, preset=preset, items=items, seed=request.seed, device=request.device)
