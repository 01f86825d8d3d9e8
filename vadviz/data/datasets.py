"""The data sets that vadviz knows by name."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vadviz.checks import check_choice
from vadviz.data import fashion
from vadviz.data.images import Images
from vadviz.data.kind import Kind


@dataclass(frozen=True)
class Data:
    """Items, each with a class if the set has classes."""

    items: np.ndarray
    labels: np.ndarray | None = None  # [N], indices into `classes`
    classes: tuple[str, ...] = ()
    note: str = ""  # where the items come from, as the explorer shows it

    def take(self, rows: np.ndarray | slice) -> "Data":
        labels = None if self.labels is None else self.labels[rows]
        return Data(self.items[rows], labels, self.classes, self.note)


@dataclass(frozen=True)
class Source:
    title: str
    kind: Kind
    terms: str
    load: Callable[[str, Path | None], Data]


def _fashion(split: str, folder: Path | None) -> Data:
    return Data(*fashion.load(split, folder), fashion.CLASSES, f"FashionMNIST {split} images")


SOURCES = {"fashion-mnist": Source("FashionMNIST", Images((28, 28)), fashion.TERMS, _fashion)}
KINDS: dict[str, Callable[..., Kind]] = {Images.name: Images}


def load_data(name: str, split: str = "train", folder: str | Path | None = None) -> Data:
    """A data set's `train` or `test` items, from `folder` or from wherever vadviz finds them."""
    source = SOURCES[check_choice("data set", name, SOURCES)]
    return source.load(check_choice("split", split, ("train", "test")), Path(folder) if folder else None)


def kind_of(shape: tuple[int, ...]) -> Kind:
    """The kind of a user's own batch of items."""
    if len(shape) != 3:
        raise ValueError(f"The data has shape {shape}. Pass grey images as (N, height, width).")
    return Images(shape[1:])
