"""From a name or a user's data to what each model is trained on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vadviz.checks import check_choice, check_count, check_number
from vadviz.datasets.named import DATASETS, kind_of, load_data
from vadviz.kinds.kind import Data, Kind
from vadviz.methods.trainer import Split

MAX_VALIDATION = 2000  # a tenth of the items is held out, up to this many
PAPER_RATE = 0.5


@dataclass(frozen=True)
class View:
    """The training data as one pair of models sees it."""

    training: Split
    validation_items: np.ndarray  # with the same sort of gaps as `training`
    missing_rate: float
    labels: np.ndarray | None  # of the training items


@dataclass(frozen=True)
class TrainingData:
    kind: Kind
    pairs: dict[str, View]  # by the suffix of the pair's names
    baselines: View
    held_out: Data  # the validation items, before any values were hidden from them


def kind_for(data: str | Data) -> Kind:
    if isinstance(data, str):
        return DATASETS[check_choice("data set", data, DATASETS)].kind
    return kind_of(data.items.shape, data.columns)


def prepare(
    data: str | Data,
    missing_rate: float | None,
    mask: str,
    seed: int,
    folder: str | Path | None,
    limit: int | None,
) -> TrainingData:
    named, kind = isinstance(data, str), kind_for(data)
    source = load_data(data, "train", folder) if isinstance(data, str) else data
    check_choice("mask kind", mask, kind.mask_kinds)
    order = np.random.default_rng(seed).permutation(len(source.items))
    order = order if limit is None else order[: check_count("items", limit, kind.fewest_items)]
    source = source.take(order)
    items = kind.read(source.items).values
    if len(items) < kind.fewest_items:
        raise ValueError(f"Training needs at least {kind.fewest_items} items; got {len(items)}.")
    gaps = np.count_nonzero(np.isnan(items).reshape(len(items), -1), axis=1)
    whole, filled = gaps == 0, gaps < kind.size
    filled |= not filled.any()
    held = filled & (filled.cumsum() <= np.clip(filled.sum() // 10, 1, MAX_VALIDATION))

    def hide(rate: float) -> np.ndarray:
        return kind.hide(
            items, kind.draw_mask(mask, items, check_number("missing_rate", rate, 0, 0.99), seed)
        )

    both_pairs = named and missing_rate is None
    rate = PAPER_RATE if both_pairs and whole.all() else missing_rate
    sparse = items if rate is None else hide(rate)
    # Every method shares the kind, so it may learn only from values that every method is allowed to see.
    kind = kind.fitted(sparse if kind.thrifty else sparse[~held])

    def view(values: np.ndarray, rows: np.ndarray | bool = True) -> View:
        training = kind.encode(values[rows & ~held])
        usable = training.observed.any(dim=1)
        validation = values[rows & held]
        if not usable.any() or not kind.encode(validation).observed.any():
            raise ValueError(
                "Too few values are observed to train and validate. Lower the rate, or add items."
            )
        split = Split(training.x, training.observed)
        split = split if usable.all() else Split(split.x[usable], split.observed[usable])
        labels = None if source.labels is None else source.labels[rows & ~held][usable.numpy()]
        return View(
            split, validation, round(1 - int(split.observed.count_nonzero()) / split.x.numel(), 3), labels
        )

    if not both_pairs:
        only = view(sparse)
        return TrainingData(kind, {"": only}, only, source.take(held))
    pairs = {"": view(items, whole), "-incomplete": view(sparse)}
    return TrainingData(kind, pairs, pairs["" if whole.all() else "-incomplete"], source.take(held))
