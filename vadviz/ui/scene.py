"""What the user has set up: the item, its mask and their history, the methods and the optimiser."""

from collections import deque
from typing import Any

import numpy as np

from vadviz.bundle import Bundle
from vadviz.checks import changed, check_choice, check_count
from vadviz.data.datasets import Data
from vadviz.data.masks import random_mask
from vadviz.methods.base import LatentMethod
from vadviz.models.inference import Options
from vadviz.ui.gallery import Gallery

UNDO_DEPTH = 100


class Scene:
    """Arrays here are replaced, never changed in place. `revision` rises whenever the answer may change."""

    def __init__(self, bundle: Bundle, data: Data) -> None:
        self.bundle, self.kind = bundle, bundle.kind
        self.gallery = Gallery(self.kind, data)
        self.pairs = [
            name.removeprefix("vad") for name in ("vad", "vad-incomplete") if name in bundle.methods
        ]
        self.baselines = sorted(
            name for name, model in bundle.models.items() if not isinstance(model, LatentMethod)
        )
        self.pair, self.baseline = self.pairs[0], self.baselines[0]
        self.options = Options()
        self.revision = 0
        self.index: int | None = 0  # of the item in the gallery
        self.item = self.gallery.items[0]  # NaN where it has no truth
        self.mask = self.kind.opening_mask()
        self.undone: list[np.ndarray] = []
        self.history: deque[np.ndarray] = deque(maxlen=UNDO_DEPTH)
        self._gesture: object = None

    @property
    def methods(self) -> tuple[str, str, str]:
        return f"vad{self.pair}", f"vae{self.pair}", self.baseline

    @property
    def observed(self) -> np.ndarray:
        """What the methods may see: not masked, and known in the first place."""
        return self.mask & self.kind.observed(self.item[None])[0]

    def select(self, index: int) -> None:
        self.index = check_count("index", index, 0, len(self.gallery.items) - 1)
        self._show(self.gallery.items[self.index])

    def set_item(self, item: Any) -> None:
        values = self.kind.read(item).values
        if len(values) != 1:
            raise ValueError(
                f"item must be one item; got {len(values)}. Pass a batch as `explore(data=...)`."
            )
        self.index = None
        self._show(values[0])

    def filter(self, label: int | None) -> None:
        self.gallery.filter(label)
        self.select(int(self.gallery.visible[0]))

    def shuffle(self) -> None:
        self.gallery.shuffle()
        self.select(int(self.gallery.visible[0]))

    def set_mask(self, observed: Any, gesture: object = None) -> None:
        """Successive changes with the same `gesture`, such as the parts of one stroke, undo together."""
        mask = self.kind.read_mask(observed, 1)[0].copy()
        if np.array_equal(mask, self.mask):
            return
        if gesture is None or gesture != self._gesture:
            self.history.append(self.mask)
        self.undone.clear()
        self.mask, self._gesture = mask, gesture
        self.revision += 1

    def clear(self) -> None:
        self.set_mask(np.ones_like(self.mask))

    def invert(self) -> None:
        self.set_mask(~self.mask)

    def randomize(self, kind: str, rate: float, seed: int) -> None:
        self.set_mask(random_mask(kind, self.item.shape, rate, seed))

    def undo(self) -> None:
        self._travel(self.history, self.undone)

    def redo(self) -> None:
        self._travel(self.undone, self.history)

    def set_pair(self, pair: str) -> None:
        self.pair = check_choice("pair", pair, self.pairs)
        self.revision += 1

    def set_baseline(self, baseline: str) -> None:
        self.baseline = check_choice("baseline", baseline, self.baselines)
        self.revision += 1

    def set_options(self, **options: Any) -> None:
        self.options = changed(self.options, options)
        self.revision += 1

    def reseed(self) -> None:
        self.set_options(seed=self.options.seed + 1)

    def _show(self, item: np.ndarray) -> None:
        self.item = item
        self.revision += 1

    def _travel(self, source: list | deque, target: list | deque) -> None:
        if source:
            target.append(self.mask)
            self.mask, self._gesture = source.pop(), None
            self.revision += 1
