"""The classical answers that the networks must beat: the mean, and a Gaussian."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, Self, TypeVar

import numpy as np
import torch
from torch import Tensor

from vadviz.gaussians import full
from vadviz.gaussians.factors import low_rank_fit
from vadviz.gaussians.mixture import Mixture, MixtureShape
from vadviz.kinds.kind import Encoded, Kind
from vadviz.methods.base import Fill, Method, Model, as_float16
from vadviz.methods.damaged import measurement_of
from vadviz.methods.inference import Options
from vadviz.methods.restoration import LowRankRestoration, Restoration
from vadviz.methods.trainer import View
from vadviz.shared import COLOURS

RIDGES = (1e-5, 1e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3, 1.0)  # as shares of the mean variance
LOW_RANK_RIDGES = (1e-3, 1e-2, 0.1, 1.0)
FULL_SIZE = 1024  # the most values in an item whose Gaussian has a full covariance
RANK = 256
CHUNK = 50  # large items that are solved at once

Test = tuple[Tensor, Tensor, Tensor]  # x, the values to show, and the values to predict
M = TypeVar("M", bound=Model)
_restoration = lru_cache(2)(Restoration)  # it outlasts many strokes


def fit_baselines(kind: Kind, view: View) -> dict[str, Method]:
    items = view.validation_items[: max(10, 39_000_000 // kind.size**2)]  # a solve gets slow as items grow
    known, tests = kind.encode(items), []
    for make_mask in kind.test_masks().values():
        shown = torch.from_numpy(~np.isnan(kind.hide(items, make_mask(items)))).flatten(1)
        tests.append((known.x, known.observed & shown, known.observed & ~shown))
    methods: dict[str, Method] = {"mean": Mean.fit(*view.training)}
    if kind.size <= FULL_SIZE:
        methods["gaussian"] = Gaussian.fit(*view.training, kind.bounded, tests, kind.pose_errors())
    else:
        methods["gaussian"] = LowRankGaussian.fit(*view.training, kind.bounded, tests)
    for method in methods.values():
        method.missing_rate = view.missing_rate
    return methods


def _best_on(tests: Sequence[Test], candidates: Sequence[M]) -> M:
    def error(method: M) -> float:
        # A sum of logarithms gives easy and hard masks the same say.
        misses = [(method.fill(x, shown, Options()).decoded - x)[asked] for x, shown, asked in tests]
        return sum(float((miss.square().sum() + 1e-12).log()) for miss in misses)

    return min(candidates, key=error)


class Mean(Model):
    """The floor to beat: each value's training mean."""

    label, colour, cost = "Mean", "#cc79a7", "1 look-up"
    summary = "The training items' mean, whatever it sees"
    mean: Tensor
    spread: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size, dtype=torch.float32))
        self.register_buffer("spread", torch.zeros(size, dtype=torch.float32))

    @classmethod
    def fit(cls, x: Tensor, observed: Tensor) -> Self:
        method = cls(x.shape[1])
        method.mean, method.spread = full.column_moments(x, observed)
        return method

    def config(self) -> dict[str, Any]:
        return {"size": len(self.mean)}

    def fill(self, x: Tensor, observed: Tensor, options: Options) -> Fill:
        return Fill(self.mean.repeat(len(x), 1))

    def std(self, x: Tensor, observed: Tensor, fill: Fill, options: Options) -> Tensor:
        return self.spread.repeat(len(x), 1)

    def draws(self, x: Tensor, observed: Tensor, count: int, options: Options) -> Tensor:
        noise = self.normal((count * len(x), len(self.mean)), options.seed)
        return self.mean + self.spread * noise


class Gaussian(Model):
    """One with a full covariance, conditioned on what is observed."""

    label, colour, cost = "Gaussian", COLOURS["gaussian"], "1 solve"
    summary = "No network: one linear solve"
    reference = True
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
        tests: Sequence[Test],
        pose_errors: Tensor | None = None,
    ) -> Self:
        """Fit, and choose the ridge on validation `tests`.

        Without the kind's `pose_errors`, a face's hidden points must make up for any error in its pose.
        """
        moments = full.fit(x, observed)
        covariance = (
            moments.covariance if pose_errors is None else moments.covariance + pose_errors.T @ pose_errors
        )
        candidates = [cls(x.shape[1], bounded, ridge) for ridge in RIDGES]
        for method in candidates:
            method.mean, method.covariance = moments.mean.float(), covariance.float()
        return _best_on(tests, candidates)

    def config(self) -> dict[str, Any]:
        return {"size": len(self.mean), "bounded": self.bounded, "ridge": self.ridge}

    @cached_property
    def precision(self) -> Tensor:
        return full.Moments(self.mean.double(), self.covariance.double()).precision(self.ridge)

    def knows_damage(self, options: Options) -> bool:
        return True

    def given(self, batch: Encoded) -> Model:
        if not batch.damage:
            return self
        return _restoration(self.mean, self.precision, measurement_of(batch), self.bounded)

    def fill(self, x: Tensor, observed: Tensor, options: Options) -> Fill:
        filled = full.conditional_mean(self.mean.double(), self.precision.to(x.device), x, observed)
        return Fill(filled.clamp(0, 1) if self.bounded else filled)

    def std(self, x: Tensor, observed: Tensor, fill: Fill, options: Options) -> Tensor:
        return full.conditional_std(self.mean.double(), self.precision.to(x.device), x, observed)

    def draws(self, x: Tensor, observed: Tensor, count: int, options: Options) -> Tensor:
        noise = self.normal((count, *x.shape), options.seed)
        precision = self.precision.to(x.device)
        return full.conditional_draws(self.mean.double(), precision, x, observed, noise).flatten(0, 1)


class LowRankGaussian(Model):
    """For items too large for a full covariance: principal components, and noise for the rest."""

    label, colour, cost = Gaussian.label, Gaussian.colour, Gaussian.cost
    summary = Gaussian.summary
    reference = True

    def __init__(self, size: int, bounded: bool, rank: int) -> None:
        super().__init__()
        self.model = Mixture(MixtureShape(components=1, rank=rank, shortlist=1, tempering=0), size, bounded)

    @classmethod
    def fit(cls, x: Tensor, observed: Tensor, bounded: bool, tests: Sequence[Test]) -> Self:
        """Fit, and choose the ridge on validation `tests`."""
        mean, factors, rest = low_rank_fit(x, observed, RANK)
        variance = (factors.square().sum(dim=0) + rest).mean().clamp(min=1e-4)
        factors = as_float16(factors)
        candidates = [cls(x.shape[1], bounded, len(factors)) for _ in LOW_RANK_RIDGES]
        for method, ridge in zip(candidates, LOW_RANK_RIDGES, strict=True):
            method.model.means, method.model.factors = mean[None], factors[None]
            method.model.noise = (rest + ridge * variance).sqrt()[None]
        return _best_on(tests, candidates)

    def config(self) -> dict[str, Any]:
        _, rank, size = self.model.factors.shape
        return {"size": size, "bounded": self.model.bounded, "rank": rank}

    def knows_damage(self, options: Options) -> bool:
        return True

    def given(self, batch: Encoded) -> Model:
        return LowRankRestoration(self.model, measurement_of(batch)) if batch.damage else self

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
        normals = self.normal((len(x), count, sum(factors.shape)), options.seed)
        common, own = normals.split(list(factors.shape), dim=2)
        drawn = []
        for values, known, part in zip(
            x.split(CHUNK), observed.split(CHUNK), common.split(CHUNK), strict=True
        ):
            _, _, latents, roots = self.model.posterior(values, known)
            drawn.append(latents + torch.linalg.solve_triangular(roots[:, 0], part, upper=False, left=False))
        return (mean + torch.cat(drawn) @ factors + noise * own).transpose(0, 1).flatten(0, 1)
