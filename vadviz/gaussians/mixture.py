"""A mixture of factor analysers: many local linear models, each conditioned exactly on what is observed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor, nn

TAILS = 10  # degrees of freedom of the Student density that weighs the components
_BLOCK_VALUES = 3_000_000  # bounds the memory of one product or solve


@dataclass(frozen=True)
class MixtureShape:
    components: int
    rank: int
    shortlist: int  # components that are solved for one item
    tempering: float  # per observed value: values are not independent, so raw likelihoods are too sure


class Guess(NamedTuple):
    mean: Tensor  # [N, D], the mixture's own also where observed
    std: Tensor

    def votes(self) -> Sequence[Tensor]:
        """The separate opinions behind it, where there are any."""
        return ()


class Mixture(nn.Module):
    means: Tensor  # [K, D]
    factors: Tensor  # [K, R, D]
    noise: Tensor  # [K, D], standard deviations
    log_weights: Tensor  # [K]

    def __init__(self, shape: MixtureShape, size: int, bounded: bool) -> None:
        super().__init__()
        self.shape, self.bounded = shape, bounded
        count = shape.components
        self.register_buffer("means", torch.zeros(count, size, dtype=torch.float32))
        self.register_buffer("factors", torch.zeros(count, shape.rank, size, dtype=torch.float32))
        self.register_buffer("noise", torch.ones(count, size, dtype=torch.float32))
        self.register_buffer("log_weights", torch.zeros(count, dtype=torch.float32))

    def forward(self, x: Tensor, observed: Tensor) -> Guess:
        step = _BLOCK_VALUES // (self.shape.shortlist * self.shape.rank**2) + 1
        parts = map(self._guess, x.split(step), observed.split(step))
        return Guess(*map(torch.cat, zip(*parts, strict=True)))

    def _guess(self, x: Tensor, observed: Tensor) -> Guess:
        chosen, weights, latents, roots = self.posterior(x, observed)
        mean, square = torch.zeros_like(x), torch.zeros_like(x)
        for component, rows, places in self._groups(chosen):
            fill = torch.addmm(self.means[component], latents[rows, places], self.factors[component])
            fill = fill.clamp_(0, 1) if self.bounded else fill
            share = weights[rows, places, None] * fill
            mean.index_add_(0, rows, share)
            square.index_add_(0, rows, share * fill)
        variance = (square - mean.square()).clamp_(min=0)
        # The spread within a component comes from the likeliest one alone, which halves the work.
        best = weights.argmax(dim=1, keepdim=True)
        for component, rows, _ in self._groups(chosen.gather(1, best)):
            spread = torch.linalg.solve_triangular(
                roots[rows, best[rows, 0]], self.factors[component], upper=False
            )
            variance.index_add_(0, rows, spread.square_().sum(dim=1) + self.noise[component].square())
        return Guess(mean, variance.sqrt())

    def draw(self, x: Tensor, observed: Tensor, generator: torch.Generator, grain: bool = True) -> Tensor:
        """Each item with its gaps drawn. `grain` includes each value's own noise."""
        chosen, weights, latents, roots = self.posterior(x, observed)
        best, filled = (
            torch.multinomial(weights.cpu(), 1, generator=generator).to(x.device),
            torch.empty_like(x),
        )
        for component, rows, _ in self._groups(chosen.gather(1, best)):
            pair = rows, best[rows, 0]
            noise = torch.randn(len(rows), sum(self.factors.shape[1:]), generator=generator, dtype=x.dtype)
            common, own = noise.to(x).split(list(self.factors.shape[1:]), dim=1)
            shift = torch.linalg.solve_triangular(roots[pair], common[:, None], upper=False, left=False)
            fill = self.means[component] + (latents[pair] + shift[:, 0]) @ self.factors[component]
            filled[rows] = fill + grain * self.noise[component] * own
        return torch.where(observed, x, filled.clamp(0, 1) if self.bounded else filled)

    def posterior(self, x: Tensor, observed: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """For each item's shortlist [N, S]: its components, their weights, and each one's latent
        [N, S, R] with the Cholesky factor of that latent's precision."""
        x, known = torch.where(observed, x, 0), observed.to(x.dtype)
        chosen, rank = self._shortlist(x, known), self.factors.shape[1]
        precisions, pulls = x.new_empty(*chosen.shape, rank, rank), x.new_empty(*chosen.shape, rank)
        distances = x.new_empty(chosen.shape)
        for component, rows, places in self._groups(chosen):
            factors, trust = self.factors[component], known[rows] / self.noise[component].square()
            residual = x[rows] - self.means[component]
            weighted = residual * trust
            precisions[rows, places] = (trust[:, None] * factors) @ factors.T
            pulls[rows, places] = weighted @ factors.T
            distances[rows, places] = (weighted * residual).sum(dim=1)
        # Double precision: faces are so nearly free of noise that these systems are badly conditioned.
        roots = torch.linalg.cholesky(precisions.double() + torch.eye(rank, device=x.device))
        latents = torch.cholesky_solve(pulls.double()[..., None], roots)[..., 0].float()
        roots, count = roots.float(), known.sum(dim=1, keepdim=True)
        distances = (distances - (latents * pulls).sum(dim=2)).clamp(min=0)
        volumes = roots.diagonal(dim1=2, dim2=3).log().sum(dim=2)
        volumes += (known @ self.noise.log().T).gather(1, chosen)
        evidence = -(count + TAILS) / 2 * (distances / TAILS).log1p() - volumes
        weights = (self.log_weights[chosen] + evidence / (1 + self.shape.tempering * count)).softmax(dim=1)
        return chosen, weights, latents, roots

    def _shortlist(self, x: Tensor, known: Tensor) -> Tensor:
        cost = torch.cat([x.square(), x, known], dim=1) @ self._screen.to(x.device).T
        return cost.topk(min(self.shape.shortlist, len(self.means)), largest=False).indices

    @cached_property
    def _screen(self) -> Tensor:
        """[K, 3D]: a cheap stand-in for each component, the terms of a diagonal Gaussian's log density."""
        variance = self.noise.square() + torch.linalg.vecdot(self.factors, self.factors, dim=1)
        variance += variance.mean() / 2
        fixed = self.means.square() / variance + variance.log()
        return torch.cat([1 / variance, -2 * self.means / variance, fixed], dim=1)

    def _groups(self, chosen: Tensor) -> Iterator[tuple[int, Tensor, Tensor]]:
        """Each component in `chosen`, with the rows and columns where it stands."""
        for component in chosen.unique().tolist():
            for part in (chosen == component).nonzero().split(_BLOCK_VALUES // self.factors[0].numel() + 1):
                yield component, part[:, 0], part[:, 1]
