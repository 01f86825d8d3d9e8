"""Landmarks for a model that was trained elsewhere."""

from typing import Self

import numpy as np
import torch
from torch import Tensor

from vadviz.data.kind import Encoded, Kind
from vadviz.data.landmarks import Landmarks


class Points(Landmarks):
    """The decoder sees coordinates as they are: place, size and tilt are its own to explain."""

    typical: np.ndarray  # [P, 2]

    def fitted(self, items: np.ndarray) -> Self:
        kind = type(self)(self.item_shape[0])
        kind.typical = items.mean(axis=0)
        return kind

    def encode(self, items: np.ndarray) -> Encoded:
        x = self._flat(items)
        return Encoded(x.nan_to_num(0), ~x.isnan(), self.generated, self.generated, self._flat)

    def generated(self, decoded: Tensor) -> np.ndarray:
        return decoded.cpu().numpy().reshape(-1, *self.item_shape)

    def slack(self) -> Tensor:
        return Kind.slack(self)

    def window(self, item: np.ndarray) -> list[float]:
        return super().window(np.where(np.isnan(item), self.typical, item))

    def _flat(self, items: np.ndarray) -> Tensor:
        return torch.tensor(items.reshape(len(items), self.size), dtype=torch.float32)
