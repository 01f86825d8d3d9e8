"""Landmarks for a model that was trained elsewhere."""

from typing import Self

import numpy as np
from torch import Tensor

from vadviz.kinds.kind import Kind
from vadviz.kinds.landmarks import Landmarks
from vadviz.kinds.unscaled import Unscaled


class Points(Unscaled, Landmarks):
    """The decoder sees coordinates as they are: place, size and tilt are its own to explain."""

    typical: np.ndarray  # [P, 2]

    def fitted(self, items: np.ndarray) -> Self:
        kind = type(self)(self.item_shape[0])
        kind.typical = items.mean(axis=0)
        return kind

    def slack(self) -> Tensor:
        return Kind.slack(self)

    def window(self, item: np.ndarray) -> list[float]:
        return super().window(np.where(np.isnan(item), self.typical, item))
