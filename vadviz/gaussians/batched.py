"""Conditioning many small Gaussians, each with a full covariance, on many rows with gaps."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from vadviz.gaussians.mixture import TAILS

_BLOCK_VALUES = 250_000  # which stay in the processor's cache


class Conditioned(NamedTuple):
    """K components, each conditioned on B rows that hide H values each."""

    rows: Tensor  # [B]
    columns: Tensor  # [H, B]
    fills: Tensor  # [H, B, K]
    covariances: Tensor  # [H, H, B, K]
    evidence: Tensor  # [B, K]

    def cells(self, size: int) -> Tensor:
        return _cells(self.columns, size)


def _cells(columns: Tensor, size: int) -> Tensor:
    """Where the hidden values' block lies in a flattened matrix of all values."""
    return (columns[:, None] * size + columns).flatten()


def condition(
    means: Tensor, factors: Tensor, log_weights: Tensor, x: Tensor, observed: Tensor
) -> Iterator[Conditioned]:
    """`factors` [..., D, D] are the Cholesky factors of the components' covariances.

    The matrices are many and small, so their axes come first, and each operation serves all at once.
    """
    size = x.shape[1]
    means, factors = means.reshape(-1, size).T.contiguous(), factors.reshape(-1, size, size)
    count = len(factors)
    precisions = torch.cholesky_inverse(factors.double()).float()
    by_cell = precisions.flatten(1).T.contiguous()
    base = log_weights.flatten() - factors.diagonal(dim1=1, dim2=2).log().sum(dim=1)
    gaps = (~observed).sum(dim=1)
    for hidden in gaps.unique().tolist():
        step = _BLOCK_VALUES // (count * max(hidden**2, size)) + 1
        for rows in (gaps == hidden).nonzero()[:, 0].split(step):
            known = observed[rows]
            columns = (~known).nonzero()[:, 1].view(len(rows), hidden).T
            centred = (x[rows] - means.T[:, None]) * known  # [K, B, D]
            pull = centred @ precisions
            distance = torch.linalg.vecdot(pull, centred).T
            pull = pull.permute(2, 1, 0)[columns, torch.arange(len(rows))].contiguous()
            blocks = by_cell.index_select(0, _cells(columns, size)).view(hidden, hidden, len(rows), count)
            log_determinants = _invert(blocks)
            shifts = (blocks * pull).sum(dim=1)
            distance = (distance - (shifts * pull).sum(dim=0)).clamp(min=0)
            evidence = base - log_determinants / 2 - (size - hidden + TAILS) / 2 * (distance / TAILS).log1p()
            yield Conditioned(rows, columns, means[columns] - shifts, blocks, evidence)


def _invert(matrices: Tensor) -> Tensor:
    """Gauss-Jordan in place, on positive definite matrices [H, H, ...]. Returns their log determinants."""
    pivots = torch.empty_like(matrices.diagonal().movedim(-1, 0))
    for at, pivot in enumerate(pivots):
        pivot.copy_(matrices[at, at].clamp(min=1e-6))
        column, row = matrices[:, at].clone(), matrices[at]
        column[at] = matrices[:, at] = 0
        row[at] = 1
        row /= pivot
        matrices.addcmul_(column[:, None], row.clone(), value=-1)
    return pivots.log().sum(dim=0)
