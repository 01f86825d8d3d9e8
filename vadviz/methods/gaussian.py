"""A full-covariance Gaussian, conditioned on what is observed."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self, TypeVar

import torch
from torch import Tensor

from vadviz.gaussians import full as gaussian
from vadviz.methods.base import Fill, Method, normal
from vadviz.methods.inference import Options

RIDGES = (1e-5, 1e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3, 1.0)  # as shares of the mean variance

Puzzle = tuple[Tensor, Tensor, Tensor]  # x, the values to show, and the values to predict
M = TypeVar("M", bound=Method)


def best_on(puzzles: Sequence[Puzzle], candidates: Sequence[M]) -> M:
    def error(method: M) -> float:
        # A sum of logarithms gives easy and hard masks the same say.
        misses = [(method.fill(x, shown, Options()).decoded - x)[asked] for x, shown, asked in puzzles]
        return sum(float((miss.square().sum() + 1e-12).log()) for miss in misses)

    return min(candidates, key=error)


class Gaussian(Method):
    label = "Gaussian"
    cost = "1 solve"
    mean: Tensor
    covariance: Tensor

    def __init__(self, size: int, bounded: bool, ridge: float) -> None:
        super().__init__()
        self.bounded = bounded
        self.ridge = ridge
        self.register_buffer("mean", torch.zeros(size, dtype=torch.float32))
        self.register_buffer("covariance", torch.zeros(size, size, dtype=torch.float32))

    @classmethod
    def fit(
        cls,
        x: Tensor,
        observed: Tensor,
        bounded: bool,
        puzzles: Sequence[Puzzle],
        slack: Tensor | None = None,
    ) -> Self:
        """Fit, and choose the ridge on validation `puzzles`.

        `slack` is the kind's. Without it, a face's hidden points must make up for any error in its pose.
        """
        moments = gaussian.fit(x, observed)
        covariance = moments.covariance if slack is None else moments.covariance + slack.T @ slack
        candidates = [cls(x.shape[1], bounded, ridge) for ridge in RIDGES]
        for method in candidates:
            method.mean, method.covariance = moments.mean.float(), covariance.float()
        return best_on(puzzles, candidates)

    def config(self) -> dict[str, Any]:
        return {"size": len(self.mean), "bounded": self.bounded, "ridge": self.ridge}

    @cached_property
    def precision(self) -> Tensor:
        return gaussian.Moments(self.mean.double(), self.covariance.double()).precision(self.ridge)

    def fill(self, x: Tensor, observed: Tensor, options: Options) -> Fill:
        filled = gaussian.conditional_mean(self.mean.double(), self.precision.to(x.device), x, observed)
        return Fill(filled.clamp(0, 1) if self.bounded else filled)

    def std(self, x: Tensor, observed: Tensor, fill: Fill, options: Options) -> Tensor:
        return gaussian.conditional_std(self.mean.double(), self.precision.to(x.device), x, observed)

    def draws(self, x: Tensor, observed: Tensor, count: int, options: Options) -> Tensor:
        noise = normal((count, *x.shape), options.seed, self.device)
        precision = self.precision.to(x.device)
        return gaussian.conditional_draws(self.mean.double(), precision, x, observed, noise).flatten(0, 1)
