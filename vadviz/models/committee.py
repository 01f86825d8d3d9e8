"""The first guess for a table: Gaussian mixtures of several sizes, and nearest rows, each with a vote."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from vadviz.models.mixture import TAILS, Guess
from vadviz.models.neighbours import Neighbours

NEIGHBOURS_SHARE = 0.25
_BLOCK_VALUES = 1_000_000


@dataclass(frozen=True)
class CommitteeShape:
    sizes: tuple[int, ...]  # components of each size of mixture
    members: int  # mixtures of each size, which are pooled
    rows: int  # that the neighbours remember


class Poll(NamedTuple):
    mean: Tensor  # [N, D]
    std: Tensor
    votes: Tensor  # [N, D, V, 3]: each vote's mean, its spread, and the log count of what stands behind it


Draft = Guess | Poll  # a first guess


def take(draft: Draft, rows: Tensor | slice) -> Draft:
    return type(draft)(*(part[rows] for part in draft))


class Conditioned(NamedTuple):
    """K components, each conditioned on B rows that hide H values each."""

    rows: Tensor  # [B]
    columns: Tensor  # [B, H]
    fills: Tensor  # [K, B, H]
    roots: Tensor  # [K, B, H, H]: the hidden values' covariance is roots.mT @ roots
    evidence: Tensor  # [K, B]


def condition(
    means: Tensor, factors: Tensor, log_weights: Tensor, x: Tensor, observed: Tensor
) -> Iterator[Conditioned]:
    """`factors` [K, D, D] are the Cholesky factors of the components' covariances."""
    size, means, factors = x.shape[1], means.double(), factors.double()
    precisions = torch.cholesky_inverse(factors)
    base = log_weights - factors.diagonal(dim1=1, dim2=2).log().sum(dim=1)
    counts = (~observed).sum(dim=1)
    for count in counts.unique().tolist():
        step = _BLOCK_VALUES // (len(means) * max(count**2, size)) + 1
        for rows in (counts == count).nonzero()[:, 0].split(step):
            known = observed[rows]
            columns = (~known).nonzero()[:, 1].view(len(rows), count)
            centred = torch.where(known, x[rows] - means[:, None], 0)
            pull = centred @ precisions
            distance, pull = (
                torch.linalg.vecdot(pull, centred),
                pull.gather(2, columns.expand(len(means), -1, -1)),
            )
            lower = torch.linalg.cholesky(precisions[:, columns[:, :, None], columns[:, None]])
            roots = torch.linalg.solve_triangular(lower, torch.eye(count).to(lower), upper=False)
            white = (roots * pull[:, :, None]).sum(dim=3)
            distance = (distance - white.square().sum(dim=2)).clamp(min=0)
            evidence = base[:, None] + roots.diagonal(dim1=2, dim2=3).log().sum(dim=2)
            evidence -= (size - count + TAILS) / 2 * (distance / TAILS).log1p()
            fills = means[:, columns] - (roots * white[..., None]).sum(dim=2)
            yield Conditioned(rows, columns, fills, roots, evidence)


class Committee(nn.Module):
    """Stands where a `Mixture` does. Its mean and spread have no meaning where observed."""

    means: Tensor  # [M, K, D], where K counts the components of every size
    factors: Tensor  # [M, K, D, D]
    log_weights: Tensor  # [M, K]

    def __init__(self, shape: CommitteeShape, size: int) -> None:
        super().__init__()
        self.shape, count = shape, (shape.members, sum(shape.sizes))
        self.register_buffer("means", torch.zeros(*count, size, dtype=torch.float32))
        self.register_buffer("factors", torch.zeros(*count, size, size, dtype=torch.float32))
        self.register_buffer("log_weights", torch.zeros(count, dtype=torch.float32))
        self.neighbours = Neighbours(shape.rows, size).requires_grad_(False)

    def forward(self, x: Tensor, observed: Tensor) -> Poll:
        votes = x.new_ones(*x.shape, len(self.shape.sizes) + 1, 3)
        votes[..., 0] = torch.where(observed, x, 0)[..., None]
        for vote in range(len(self.shape.sizes)):
            for part in self._condition(vote, x, observed):
                weights = part.evidence.softmax(dim=0)[..., None]
                mean = (weights * part.fills).sum(dim=0)
                variance = (weights * ((part.fills - mean).square() + part.roots.square().sum(dim=2))).sum(0)
                support = -weights.square().sum(dim=0).log().expand_as(mean)
                votes[part.rows[:, None], part.columns, vote] = torch.stack(
                    [mean, variance.sqrt(), support], 2
                ).to(x)
        rows = ~observed.all(dim=1)
        votes[rows, :, -1] = self.neighbours(x[rows], observed[rows])
        mean, std = votes[:, :, :-1, :2].mean(dim=2).unbind(2)
        return Poll(mean.lerp(votes[..., -1, 0], NEIGHBOURS_SHARE), std, votes)

    def draw(self, x: Tensor, observed: Tensor, generator: torch.Generator, grain: bool = True) -> Tensor:
        """Each row with its gaps drawn from the finest mixtures."""
        filled = x.clone()
        for part in self._condition(-1, x, observed):
            chosen = torch.multinomial(part.evidence.softmax(dim=0).T.cpu(), 1, generator=generator)[:, 0]
            pair = chosen, torch.arange(len(chosen))
            noise = torch.randn(part.columns.shape, generator=generator, dtype=torch.float64).to(x.device)
            shifts = (noise[..., None] * part.roots[pair]).sum(dim=1)
            filled[part.rows[:, None], part.columns] = (part.fills[pair] + shifts).to(x)
        return filled

    def _condition(self, vote: int, x: Tensor, observed: Tensor) -> Iterator[Conditioned]:
        parts = (self.means, self.factors, self.log_weights)
        means, factors, weights = (
            part.split(list(self.shape.sizes), 1)[vote].flatten(0, 1) for part in parts
        )
        return condition(means, factors, weights, x, observed)
