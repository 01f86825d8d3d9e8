"""What the user has set up in the playground, and the VAD's way down the landscape that follows from it."""

from typing import Any, NamedTuple

import numpy as np

from vadviz.checks import check_count, check_number
from vadviz.explorer.gallery import Gallery
from vadviz.explorer.history import History
from vadviz.explorer.scene import display_of
from vadviz.lessons.landscape import Landscape

MARGIN = 1.0  # of loss above the grid's lowest, beyond which the VAD has stopped somewhere else


class Path(NamedTuple):
    grid: np.ndarray  # the landscape's heights
    latents: np.ndarray  # [steps, 2]
    losses: np.ndarray  # the height under each

    @property
    def stuck(self) -> bool:
        return bool(self.losses[-1] > self.grid.min() + MARGIN)


class Descent:
    """`revision` rises whenever the path may change."""

    def __init__(self, landscape: Landscape) -> None:
        assert landscape.bundle.samples is not None
        self.landscape, self.kind = landscape, landscape.bundle.kind
        self.gallery = Gallery(self.kind, landscape.bundle.samples, own=False)
        self.index, self.destination = 9, 2
        self.display = display_of(landscape.bundle)
        self.history = History(self.display.opening_mask)
        self.start: np.ndarray | str = "zero"
        self.seed = self.revision = 0
        self._path: tuple[int, Path] | None = None
        self._homes: dict[int, np.ndarray] = {}

    @property
    def observed(self) -> np.ndarray:
        return self.history.now

    @property
    def item(self) -> np.ndarray:
        return self.gallery.items[self.index]

    @property
    def path(self) -> Path:
        if self._path is None or self._path[0] != self.revision:
            run = self.landscape.descend(self.item, self.observed, self.start, self.seed)
            self._path = (self.revision, Path(self.landscape.grid(self.item, self.observed), *run))
        return self._path[1]

    def home(self, index: int) -> np.ndarray:
        if index not in self._homes:
            self._homes[index] = self.landscape.home(self.gallery.items[index])
        return self._homes[index]

    def select(self, index: Any) -> None:
        index = self._check(index)
        if index == self.destination:  # a walk needs two ends
            self.destination = self.index
        self.index = index
        self.revision += 1

    def walk_to(self, index: Any) -> None:
        self.destination = self._check(index)

    def start_at(self, latent: Any) -> None:
        """None is the paper's start, near zero."""
        reach = self.landscape.reach
        if latent is None:
            self.start = "zero"
        elif isinstance(latent, list | tuple | np.ndarray) and len(latent) == 2:
            self.start = np.array(
                [check_number("Each part of start", part, -reach, reach) for part in latent]
            )
        else:
            raise ValueError(f"start must be two numbers, or None for near zero; got {latent!r:.80}.")
        self.revision += 1

    def reseed(self) -> None:
        """Start from another draw of the prior."""
        self.seed += 1
        self.start = "prior"
        self.revision += 1

    def set_mask(self, observed: Any, gesture: object = None) -> None:
        mask = self.kind.read_mask(observed, 1)[0].copy()
        if not np.array_equal(mask, self.observed):
            self.history.record(mask, gesture)
            self.revision += 1

    def undo(self) -> None:
        self.revision += self.history.undo()

    def redo(self) -> None:
        self.revision += self.history.redo()

    def _check(self, index: Any) -> int:
        return check_count("index", index, 0, len(self.gallery.items) - 1)
