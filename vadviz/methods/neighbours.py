"""Nearest neighbours: fill a gap from the training items that are most like what is observed."""

from collections.abc import Callable
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor

from vadviz import cancelling
from vadviz.gaussians.full import column_moments
from vadviz.kinds.kind import Kind
from vadviz.methods.base import Fill, Model
from vadviz.methods.inference import Options

# On the validation items of all three shipped data sets, these are within 3% of the best for every mask.
COUNT = 20
POWER = 3  # a neighbour's weight is its squared distance to the power of minus this
LEAST_STD = 0.01  # where all the neighbours agree
LEVELS = 255
ITEMS_AT_ONCE = 100
VALUES_AT_ONCE = 200_000  # of the memory, so that they stay in the processor's cache as floats
LONG_ROW = 20_000  # items, with which one value of them all is enough work for a call to torch


class Memory:
    """Complete items as the models see them. 8-bit images stay bytes, at a quarter of the size."""

    def __init__(self, values: Tensor) -> None:
        self.values = values  # [D, R], so that a search reads only the values that it needs
        self.scale = LEVELS if values.dtype == torch.uint8 else 1
        everything = torch.ones(1, len(values), dtype=torch.float32)
        self._norms = self._sums(everything, squared=True)

    @classmethod
    def of(cls, kind: Kind, items: np.ndarray, filler: Model | None) -> Self:
        """The items' own gaps are filled by `filler`, or else with each value's mean."""
        # Shuffled, or the first class of a sorted set would win every tie.
        order = np.random.default_rng(0).permutation(len(items))
        parts = []
        for rows in np.array_split(order, items.size // 1_000_000 + 1):
            batch = kind.encode(kind.read(items[rows]).values)
            usable = batch.observed.any(dim=1)
            x, observed = batch.x[usable], batch.observed[usable]
            if not observed.all():
                x = torch.where(observed, x, _guess(filler, x, observed))
            parts.append(x.T)
            if kind.bounded and torch.equal((levels := (x * LEVELS).round()) / LEVELS, x):
                parts[-1] = levels.T.byte()
        if any(part.is_floating_point() for part in parts):
            parts = [part if part.is_floating_point() else part.float() / LEVELS for part in parts]
        values = torch.cat(parts, dim=1).contiguous()
        if not values.numel():
            raise ValueError("data has no item with enough observed values. Pass some training items.")
        return cls(values)

    def nearest(self, x: Tensor, observed: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """The closest items [N, count, D] and their squared distances [N, count], over `observed` alone."""
        x = torch.where(observed, x, 0)
        if observed.float().mean() < 0.5:
            squares = self._sums(observed.float(), squared=True)
        else:
            squares = self._norms - self._sums((~observed).float(), squared=True)
        # Σ (t − x)² = Σ t² − 2 Σ x t + a constant. That loses digits, so it only draws up a shortlist.
        rough = squares - 2 * self._sums(x, squared=False)
        rows = rough.topk(min(2 * count, rough.shape[1]), largest=False).indices.sort().values
        items = self.values.T[rows].float() / self.scale
        distances = torch.where(observed[:, None], items - x[:, None], 0).square().sum(dim=2)
        best = distances.argsort(stable=True)[:, :count]
        return items.take_along_dim(best[..., None], dim=1), distances.gather(1, best)

    def _sums(self, weights: Tensor, squared: bool) -> Tensor:
        """[N, R]: each item's values or their squares, summed under each row of `weights` [N, D]."""
        needed, size = weights.any(dim=0).nonzero()[:, 0], self.values.shape[1]
        weights = weights[:, needed] / self.scale ** (1 + squared)
        sums = weights.new_zeros(len(weights), size)
        if len(weights) == 1 and size > LONG_ROW:  # a stroke's case, which is twice as quick this way
            row = weights.new_empty(size)
            for index, weight in zip(needed.tolist(), weights[0].tolist(), strict=True):
                row.copy_(self.values[index])
                sums[0].add_(row.square_() if squared else row, alpha=weight)
            return sums
        step = max(256, VALUES_AT_ONCE // max(1, len(needed)))
        for first in range(0, size, step):
            block = self.values[:, first : first + step].index_select(0, needed).float()
            sums[:, first : first + step] = weights @ (block.square_() if squared else block)
        return sums


def _guess(filler: Model | None, x: Tensor, observed: Tensor) -> Tensor:
    if filler is None:
        return column_moments(x, observed)[0]
    return filler.fill(x.to(filler.device), observed.to(filler.device), Options()).decoded.cpu()


class Neighbours(Model):
    """A weighted mean of the closest items. A draw is one of them. It has no weights, and runs on the CPU."""

    label, colour, cost = "Neighbours", "#8c7a3f", "1 search"
    summary = "A mean of the closest training items"
    unstorable = "It looks up the training items: call `with_neighbours` again after loading."

    def __init__(
        self, memory: Memory | Callable[[], Memory], count: int = COUNT, power: float = POWER
    ) -> None:
        """A function is called when the first answer is asked for."""
        super().__init__()
        self._source, self.count, self.power = memory, count, power

    @cached_property
    def memory(self) -> Memory:
        return self._source if isinstance(self._source, Memory) else self._source()

    def fill(self, x: Tensor, observed: Tensor, options: Options) -> Fill:
        means, spreads = [], []
        for part in zip(x.split(ITEMS_AT_ONCE), observed.split(ITEMS_AT_ONCE), strict=True):
            items, weights = self._weighted(*part)
            mean = weights[:, None] @ items  # [N, 1, D]
            means.append(mean[:, 0])
            spreads.append(((weights[:, None] @ (items - mean).square())[:, 0] + LEAST_STD**2).sqrt())
        return Fill(torch.cat(means), std=torch.cat(spreads))

    def draws(self, x: Tensor, observed: Tensor, count: int, options: Options) -> Tensor:
        generator, drawn = torch.Generator().manual_seed(int(options.seed)), []
        for part in zip(x.split(ITEMS_AT_ONCE), observed.split(ITEMS_AT_ONCE), strict=True):
            items, weights = self._weighted(*part)
            chosen = weights.multinomial(max(count, 1), True, generator=generator)[:, :count]
            drawn.append(items.take_along_dim(chosen[..., None], dim=1))
        return torch.cat(drawn).transpose(0, 1).flatten(0, 1)

    def _weighted(self, x: Tensor, observed: Tensor) -> tuple[Tensor, Tensor]:
        cancelling.check()
        items, distances = self.memory.nearest(x, observed, self.count)
        return items, (-self.power * distances.clamp(min=1e-9).log()).softmax(dim=1)
