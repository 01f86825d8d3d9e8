"""The Gaussian of items too large for a full covariance: principal components, and noise for the rest."""

from collections.abc import Sequence
from typing import Any, Self

import torch
from torch import Tensor

from vadviz.gaussians import full as gaussian
from vadviz.gaussians.mixture import Mixture, MixtureShape
from vadviz.methods.base import Fill, Method, normal
from vadviz.methods.gaussian import Gaussian, Puzzle, best_on
from vadviz.methods.inference import Options

FULL_SIZE = 1024  # the most values in an item whose Gaussian has a full covariance
RANK = 256
RIDGES = (1e-3, 1e-2, 0.1, 1.0)  # as shares of the mean variance
CHUNK = 50  # items solved at once


class LowRankGaussian(Method):
    label = Gaussian.label
    cost = Gaussian.cost

    def __init__(self, size: int, bounded: bool, rank: int) -> None:
        super().__init__()
        self.model = Mixture(MixtureShape(components=1, rank=rank, shortlist=1, tempering=0), size, bounded)

    @classmethod
    def fit(cls, x: Tensor, observed: Tensor, bounded: bool, puzzles: Sequence[Puzzle]) -> Self:
        """Fit, and choose the ridge on validation `puzzles`."""
        mean, factors, rest = gaussian.principal_components(x, observed, RANK)
        variance = (factors.square().sum(dim=0) + rest).mean().clamp(min=1e-4)
        factors = factors.half().float()  # so that its file is half the size and exact
        candidates = [cls(x.shape[1], bounded, len(factors)) for _ in RIDGES]
        for method, ridge in zip(candidates, RIDGES, strict=True):
            method.model.means, method.model.factors = mean[None], factors[None]
            method.model.noise = (rest + ridge * variance).sqrt()[None]
        return best_on(puzzles, candidates)

    def config(self) -> dict[str, Any]:
        _, rank, size = self.model.factors.shape
        return {"size": size, "bounded": self.model.bounded, "rank": rank}

    def fill(self, x: Tensor, observed: Tensor, options: Options) -> Fill:
        parts = map(self.model.posterior, x.split(CHUNK), observed.split(CHUNK))
        mean = (
            self.model.means
            + torch.cat([latents[:, 0] for _, _, latents, _ in parts]) @ self.model.factors[0]
        )
        return Fill(torch.where(observed, x, mean.clamp(0, 1) if self.model.bounded else mean))

    def std(self, x: Tensor, observed: Tensor, fill: Fill, options: Options) -> Tensor:
        return self.model(x, observed).std

    def draws(self, x: Tensor, observed: Tensor, count: int, options: Options) -> Tensor:
        (factors,), (mean,), (noise,) = self.model.factors, self.model.means, self.model.noise
        normals = normal((len(x), count, sum(factors.shape)), options.seed, self.device)
        common, own = normals.split(list(factors.shape), dim=2)
        drawn = []
        for values, known, part in zip(
            x.split(CHUNK), observed.split(CHUNK), common.split(CHUNK), strict=True
        ):
            _, _, latents, roots = self.model.posterior(values, known)
            drawn.append(latents + torch.linalg.solve_triangular(roots[:, 0], part, upper=False, left=False))
        return (mean + torch.cat(drawn) @ factors + noise * own).transpose(0, 1).flatten(0, 1)
