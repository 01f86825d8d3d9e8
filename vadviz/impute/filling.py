"""Finding or training the bundle for a source, and filling with it."""

import warnings

import numpy as np
import torch
from tqdm import tqdm

from vadviz.bundle import CHUNK, Bundle, load, shipped_names
from vadviz.checks import check_choice, counted, listed
from vadviz.data.kind import Data
from vadviz.impute.estimate import Trial, hold_out, report
from vadviz.impute.source import IMAGES, LANDMARKS, TABLE, Request, Source
from vadviz.storage import check_target
from vadviz.training.build import train
from vadviz.training.material import kind_for

TRAINED = ("vad-plus", "vad", "vae-robust", "vae", "gaussian", "mean")  # the first that a bundle has is used
ENOUGH = {TABLE: 0, IMAGES: 10, LANDMARKS: 200}  # items; with fewer, a shipped bundle that fits is used


def fill(source: Source, request: Request, bundle: Bundle | None) -> tuple[np.ndarray, Bundle]:
    values, seed = source.values, request.seed
    if request.method:
        check_choice("method", request.method, bundle.methods if bundle else TRAINED)
    if request.save_bundle:
        check_target(request.save_bundle, request.overwrite)
    elif not bundle and len(values) < ENOUGH[source.kind]:
        bundle = _shipped(source)
    if bundle:
        trial = hold_out(bundle.kind, values, seed, trained=True)
    else:
        bundle, trial = _train(source, request)
    method = request.method or next((name for name in TRAINED if name in bundle.methods), bundle.methods[0])
    report(bundle, method, trial, source, seed)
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


def _shipped(source: Source) -> Bundle | None:
    for name in shipped_names():
        bundle = load(name)
        if (bundle.kind.name, bundle.kind.item_shape) == (source.kind, source.values.shape[1:]):
            print(
                f"That is too little to train on, so the shipped bundle {name} ({bundle.title}) fills it. "
                "Its model card says what it learned from, and its terms."
            )
            return bundle
    return None


def _train(source: Source, request: Request) -> tuple[Bundle, Trial]:
    """On all but the values that the trial hides."""
    data = Data(source.values.copy(), columns=source.columns)
    kind = kind_for(data)
    if len(data.items) < kind.fewest_items:
        raise ValueError(
            f"{request.input} has {counted(len(data.items), 'item')} of shape {kind.item_shape}, too few to "
            f"train on. Give it {kind.fewest_items} or more, or pass --bundle with one that knows such items."
        )
    trial = hold_out(kind, source.values, request.seed, trained=False)
    data.items[trial.rows] = kind.hide(trial.truth, trial.observed)
    return train(data, preset=request.preset or "full", seed=request.seed), trial
