"""The paper's four data sets, each as flat rows in three splits."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from vadviz.datasets import mosei, synthetic
from vadviz.datasets.named import load_data

HELD_OUT = 1000  # rows for validation, and for testing, at most


@dataclass(frozen=True)
class Table:
    name: str
    train: np.ndarray  # [N, D], NaN where the data itself has a gap
    validation: np.ndarray
    test: np.ndarray
    group: int = 1  # neighbouring values that go missing together
    image_shape: tuple[int, int] | None = None  # for pixels, which lie in [0, 1]
    unit: np.ndarray | float = 1.0  # of each column's error; it scores, and reaches no model

    @cached_property
    def digest(self) -> str:
        parts = (np.ascontiguousarray(part).data for part in (self.train, self.validation, self.test))
        return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def _shuffled(rows: np.ndarray) -> np.ndarray:
    return np.random.default_rng(0).permutation(rows.reshape(len(rows), -1)).astype(np.float32)


def _hold_out(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    held = min(len(rows) // 10, HELD_OUT)
    return rows[held:], rows[:held]


def _synthetic(rows: int | None, folder: Path | None) -> Table:
    table = synthetic.generate(rows or 50_000)
    held = min(len(table) // 10, HELD_OUT)
    return Table("synthetic", table[2 * held :], table[held : 2 * held], table[:held])


def _menpo(rows: int | None, folder: Path | None) -> Table:
    """As in the paper, the data set is the faces in a unit box, drawn before anything is hidden."""

    def boxed(split: str) -> np.ndarray:
        faces = load_data("menpo", split, folder).items
        faces[faces[:, 19, 0] < faces[:, 0, 0], :, 0] *= -1  # the nose's tip goes to the right of the ear
        faces -= faces.min(axis=1, keepdims=True)
        return _shuffled(faces / faces.max(axis=(1, 2), keepdims=True))

    return Table("menpo", *_hold_out(boxed("train")[:rows]), boxed("test")[:HELD_OUT], group=2)


def _fashion(rows: int | None, folder: Path | None) -> Table:
    train, test = (_shuffled(load_data("fashion-mnist", split, folder).items) for split in ("train", "test"))
    return Table("fashion-mnist", *_hold_out(train[:rows] / 255), test[:HELD_OUT] / 255, image_shape=(28, 28))


def _mosei(rows: int | None, folder: Path | None) -> Table:
    """Split by video, so that no speaker's other sentences leak. Errors are in standard deviations."""
    values, videos = mosei.load(folder)
    if videos.max(initial=0) < 9:
        raise ValueError(
            f"CMU-MOSEI has {len(set(videos))} labelled videos here, and a split needs at least 10."
        )
    tenth = np.random.default_rng(0).permutation(videos.max() + 1)[videos] % 10
    train, validation, test = (_shuffled(values[part]) for part in (tenth > 1, tenth == 1, tenth == 0))
    spread = np.ma.masked_invalid(train).std(axis=0).filled(0)
    return Table(
        "mosei", train[:rows], validation[:HELD_OUT], test[:HELD_OUT], unit=np.where(spread > 0, spread, 1)
    )


TABLES = {"synthetic": _synthetic, "menpo": _menpo, "fashion-mnist": _fashion, "mosei": _mosei}
