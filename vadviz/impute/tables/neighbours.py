"""Filling a value from remembered rows, by a likeness that is learned for each column.

Rows are compared by their values' ranks, at several widths. The narrowest matches only equal values, which
finds the rows of one person, place or product: what a smooth model cannot.
"""

import torch
from torch import Tensor, nn

WIDTHS = (0.001, 0.03, 0.17, 0.67)  # in ranks from 0 to 1
_GAP = 9.0  # the rank of a gap, and minus that in the other row, so that it is near nothing
_BLOCK_VALUES = 1_500_000


class Neighbours(nn.Module):
    rows: Tensor  # [R, D], standardised
    known: Tensor  # [R, D]

    def __init__(self, count: int, size: int) -> None:
        super().__init__()
        self.register_buffer("rows", torch.zeros(count, size, dtype=torch.float32))
        self.register_buffer("known", torch.zeros(count, size, dtype=torch.bool))
        # For each column to fill, the worth of being near in each other column, and of both rows having it.
        self.nearness = nn.Parameter(torch.zeros(size, len(WIDTHS), size, dtype=torch.float32))
        self.overlap = nn.Parameter(torch.zeros(size, size, dtype=torch.float32))
        self.fallback = nn.Parameter(torch.zeros(size, dtype=torch.float32))  # weight of the column's mean

    def forward(self, x: Tensor, observed: Tensor) -> Tensor:
        """[N, D, 3]: each value's mean, its spread and the log count of rows behind it.

        A value's own column is never looked at.
        """
        ordered = self.ordered()
        ranks, memory = rank(x, observed, ordered), Memory(self, rank(self.rows, self.known, ordered))
        votes = x.new_empty(*x.shape, 3)
        step = _BLOCK_VALUES // (len(WIDTHS) * memory.rows.numel() + 1) + 1
        for first in range(0, len(x), step):
            weights, rest = memory.weights(ranks[first : first + step])
            weighted = weights * memory.rows
            mean = weighted.sum(dim=2)
            variance = (torch.linalg.vecdot(weighted, memory.rows) + rest - mean.square()).clamp(min=1e-6)
            support = -(torch.linalg.vecdot(weights, weights) + 1e-4).log()
            votes[first : first + step] = torch.stack([mean, variance.sqrt(), support], dim=2)
        return votes

    def ordered(self) -> Tensor:
        """[D, R]: each column's values in order, and then its gaps."""
        return torch.where(self.known, self.rows, torch.inf).T.contiguous().sort().values


def rank(x: Tensor, observed: Tensor, ordered: Tensor) -> Tensor:
    """[N, D], with a gap far from every rank."""
    places = sum(torch.searchsorted(ordered, x.T.contiguous(), right=side) for side in (False, True))
    counts = ordered.isfinite().sum(dim=1, keepdim=True).float()
    return torch.where(observed, (places / (2 * counts + 1e-6)).T, _GAP)


class Memory:
    """Some of the remembered rows, laid out for comparing."""

    def __init__(self, model: Neighbours, ranks: Tensor, keys: Tensor | slice = slice(None)) -> None:
        self.model = model
        self.rows, known = model.rows[keys].T.contiguous(), model.known[keys].T.contiguous()  # [D, K]
        self.ranks = torch.where(known, ranks[keys].T, -_GAP).contiguous()
        self.known = known.to(self.rows.dtype)
        # A mean over rows rather than a sum, so that a sample of them stands for all.
        self.offset = torch.where(known, -self.known.sum(dim=1, keepdim=True).clamp(min=1).log(), -1e4)

    def weights(self, ranks: Tensor, barred: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The rows' weights [N, D, K], and what they leave [N, D]. `barred` [N, K] rules rows out."""
        model, widths = self.model, ranks.new_tensor(WIDTHS)[:, None]
        others = 1 - torch.eye(ranks.shape[1]).to(ranks)
        apart = (ranks[:, None, :, None] - self.ranks).abs_().clamp(max=widths[..., None])  # [N, W, D, K]
        worth = model.nearness.exp() * others[:, None]  # [D, W, D]
        # Two rows at random are this near on average, which should count for nothing.
        overlap = model.overlap * others - (worth * widths * (1 - widths / 3)).sum(dim=1)
        logits = (-worth / widths).flatten(1) @ apart.flatten(1, 2)
        logits += (overlap * (ranks != _GAP)[:, None]) @ self.known
        logits += worth.sum(dim=(1, 2))[:, None] + self.offset
        if barred is not None:
            logits += -1e4 * barred[:, None].float()
        top = torch.maximum(logits.detach().amax(dim=2), model.fallback.detach())
        weights = (logits - top[..., None]).clamp(min=-30).exp()  # smaller numbers would be slow
        rest = (model.fallback - top).exp()
        total = weights.sum(dim=2) + rest
        return weights / total[..., None], rest / total
