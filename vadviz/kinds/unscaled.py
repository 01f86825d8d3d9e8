"""Items that the models see as they are."""

import numpy as np
import torch
from torch import Tensor

from vadviz.kinds.kind import Encoded, Kind


class Unscaled(Kind):
    def encode(self, items: np.ndarray) -> Encoded:
        x = self._flat(items)
        observed = ~x.isnan()
        return Encoded(x.nan_to_num_(0), observed, self.generated, self.generated, self._flat)

    def generated(self, decoded: Tensor) -> np.ndarray:
        return decoded.cpu().numpy().reshape(-1, *self.item_shape)

    def _flat(self, items: np.ndarray) -> Tensor:
        return torch.tensor(items.reshape(len(items), self.size), dtype=torch.float32)
