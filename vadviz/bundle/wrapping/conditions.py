"""What a conditional model takes beside its latent: a class label, or an array such as attributes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from vadviz.checks import check_count, listed
from vadviz.kinds.kind import Data, as_array

MAX_CLASSES = 1000


class Conditions:
    """Arrays with the shape and the type of `default`, which serves any item that comes without one."""

    classes: tuple[str, ...] = ()
    name = "condition"  # of the networks' last argument, in messages

    def __init__(self, default: Any) -> None:
        array = as_array("condition", default)
        self.shape, self.whole = array.shape, array.dtype.kind in "iu"
        if self.whole and not self.shape:
            raise ValueError(
                f"condition={array} looks like a class label. Also say how many there are, as in classes=10."
            )
        self.in_turn = self.read(array[None], 1)  # what draws from the prior go through
        self.default: Tensor | None = self.in_turn

    def read(self, condition: Any, count: int) -> Tensor:
        """One for each item, [count, *shape]."""
        array = as_array("condition", condition)
        if array.shape[:1] != (count,) or _sides(array.shape[1:]) != _sides(self.shape):
            each = "a class label" if self.classes else f"a condition of shape {self.shape}"
            raise ValueError(f"This model takes {each} for each item; got shape {array.shape} for {count}.")
        if (wrong := ~np.isfinite(array) | (self.whole & (array != np.round(array * 1.0)))).any():
            numbers = "whole numbers" if self.whole else "finite numbers"
            raise ValueError(f"condition must hold {numbers}; got {array[wrong][0]}.")
        return torch.from_numpy(array.astype(np.int64 if self.whole else np.float32).reshape(-1, *self.shape))

    def for_draws(self, condition: Any, count: int) -> Tensor:
        """From None, one condition for all the draws, or one for each."""
        if condition is None:
            return self.in_turn
        array = as_array("condition", condition)
        return self.read(array[None], 1) if array.shape == self.shape else self.read(array, count)

    def labelled(self, data: Data) -> Data:
        """`data` with labels that the model can be given, since the explorer gives it each item's."""
        return replace(data, labels=None, classes=())


class Labels(Conditions):
    """Integers from 0. With no `default`, a method finds the label that an item lacks."""

    name = "label"

    def __init__(self, classes: Any, default: Any) -> None:
        self.named = isinstance(classes, Sequence | np.ndarray) and not isinstance(classes, str)
        count = len(classes) if self.named else classes
        count = check_count("The number of classes", count, 2, MAX_CLASSES)
        self.classes = tuple(map(str, classes if self.named else range(count)))
        self.shape, self.whole = (), True
        self.default = None if default is None else self.read([default], 1)
        self.in_turn = torch.arange(count)

    def read(self, condition: Any, count: int) -> Tensor:
        labels = super().read(condition, count)
        if (wrong := (labels < 0) | (labels >= len(self.classes))).any():
            raise ValueError(
                f"condition must be a class label from 0 to {len(self.classes) - 1}; got {labels[wrong][0]}."
            )
        return labels

    def labelled(self, data: Data) -> Data:
        """Data numbers only the classes that it has, so they are matched by name where they can be."""
        if data.labels is None:
            return data
        labels, classes = np.asarray(data.labels), self.classes
        if data.classes and set(data.classes) <= set(classes):
            labels = np.array([classes.index(name) for name in data.classes])[labels]
        elif len(data.classes) == len(classes):
            classes = classes if self.named else data.classes
        elif data.classes:
            raise ValueError(
                f"data has {len(data.classes)} classes ({listed(data.classes)}), and the model has "
                f"{len(classes)}. Pass all their names as `classes`, in the model's order."
            )
        return replace(data, labels=self.read(labels, len(labels)).numpy(), classes=classes)


def conditions_of(classes: Any, default: Any) -> Conditions | None:
    if classes is not None:
        return Labels(classes, default)
    return None if default is None else Conditions(default)


def _sides(shape: tuple[int, ...]) -> list[int]:
    return [side for side in shape if side != 1]
