"""The data sets that vadviz knows by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from vadviz.checks import check_choice
from vadviz.datasets import faces, fashion
from vadviz.kinds.kind import Data
from vadviz.kinds.landmarks import Landmarks


@dataclass(frozen=True)
class NamedDataset:
    title: str
    terms: str
    load: Callable[[str, Path | None], Data]
    at_hand: Callable[[], bool]  # whether its training items seem to be on disk, without reading them
    home: str = ""  # where it is published, if its terms keep it out of vadviz

    @property
    def restricted(self) -> bool:
        """Whether its bundle has synthetic sample items."""
        return bool(self.home)


def _fashion(split: str, folder: Path | None) -> Data:
    return Data(*fashion.load(split, folder), fashion.CLASSES, f"FashionMNIST {split} images")


def _menpo(points: int, split: str, folder: Path | None) -> Data:
    return Landmarks(points).labelled(faces.load_menpo(points, split, folder), f"Menpo {split} faces")


DATASETS = {
    "fashion-mnist": NamedDataset("FashionMNIST", fashion.TERMS, _fashion, fashion.at_hand),
    "menpo": NamedDataset(
        "Menpo", faces.MENPO_TERMS, partial(_menpo, 39), faces.menpo_at_hand, faces.MENPO_HOME
    ),
    "faces-68": NamedDataset(
        "68-point faces", faces.TERMS_68, faces.load_68, faces.merl_at_hand, faces.MERL_HOME
    ),
    "menpo-68": NamedDataset(
        "Menpo semi-frontal", faces.MENPO_TERMS, partial(_menpo, 68), faces.menpo_at_hand, faces.MENPO_HOME
    ),
}


def load_data(name: str, split: str = "train", folder: str | Path | None = None) -> Data:
    """A data set's `train` or `test` items, from `folder` or from wherever vadviz finds them."""
    source = DATASETS[check_choice("data set", name, DATASETS)]
    check_choice("split", split, ("train", "test"))
    return source.load(split, Path(folder).expanduser() if folder else None)
