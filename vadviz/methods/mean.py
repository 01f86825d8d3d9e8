"""The floor to beat: each value's training mean."""

from typing import Any, Self

import torch
from torch import Tensor

from vadviz.gaussians.full import column_moments
from vadviz.methods.base import Fill, Method, normal
from vadviz.methods.inference import Options


class Mean(Method):
    label = "Mean"
    cost = "1 look-up"
    mean: Tensor
    spread: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size, dtype=torch.float32))
        self.register_buffer("spread", torch.zeros(size, dtype=torch.float32))

    @classmethod
    def fit(cls, x: Tensor, observed: Tensor) -> Self:
        method = cls(x.shape[1])
        method.mean, method.spread = column_moments(x, observed)
        return method

    def config(self) -> dict[str, Any]:
        return {"size": len(self.mean)}

    def fill(self, x: Tensor, observed: Tensor, options: Options) -> Fill:
        return Fill(self.mean.repeat(len(x), 1))

    def std(self, x: Tensor, observed: Tensor, fill: Fill, options: Options) -> Tensor:
        return self.spread.repeat(len(x), 1)

    def draws(self, x: Tensor, observed: Tensor, count: int, options: Options) -> Tensor:
        noise = normal((count * len(x), len(self.mean)), options.seed, self.device)
        return self.mean + self.spread * noise
