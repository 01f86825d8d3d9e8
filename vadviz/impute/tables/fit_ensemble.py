"""Fitting a table's ensemble, to rows that may all have gaps."""

import math
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from vadviz.gaussians.batched import condition
from vadviz.gaussians.factors import k_means
from vadviz.impute.tables.ensemble import ColumnCorrector, EnsembleShape, TableEnsemble
from vadviz.impute.tables.fit_wide import choose_ridge
from vadviz.impute.tables.neighbours import Memory, Neighbours, rank
from vadviz.kinds.kind import Kind
from vadviz.methods.plus.recipe import FOLDS, Recipe

SIZES = (1, 4, 16, 48)
SINGLE_PASSES, PASSES = 20, 5  # of expectation maximisation, for one component and for more
LEAST_PRIOR = 0.3  # in rows: the weight that unrelated columns have in the single Gaussian
MIXTURE_ROWS = 10_000  # that the mixtures learn from, at most
SMALL = 10_000  # values; a table with fewer can afford twice the mixtures
REMEMBERED_VALUES = 200_000
KEYS, QUERIES = 1500, 24  # rows in one step of learning the neighbours' likeness
EPOCHS, STEPS = 6, 100  # of that, at most

Mixtures = tuple[Tensor, Tensor, Tensor]  # means [M, K, D], Cholesky factors and log weights


class EnsembleRecipe(Recipe):
    """Its `components` are for a table of one column."""

    def first_guess(self, kind: Kind, shape: dict[str, Any]) -> TableEnsemble:
        return TableEnsemble(EnsembleShape(**shape), kind.size)

    def network(self, kind: Kind, first_guess: Any, inputs: int, outputs: int, width: int) -> nn.Module:
        votes = len(first_guess.shape.sizes) + 1
        return ColumnCorrector(kind.size, inputs + 3 * votes, outputs + votes, width)

    def fit(
        self, x: Tensor, observed: Tensor, kind: Kind, seed: int, apart: Tensor | None = None
    ) -> tuple[Any, list[Any]]:
        return _fit(x, observed, self, seed)


def _fit(x: Tensor, observed: Tensor, recipe: Recipe, seed: int) -> tuple[TableEnsemble, list[TableEnsemble]]:
    """The ensemble, and for each f in range(FOLDS) a part of it that has not seen rows f, f + FOLDS, ..."""
    generator = torch.Generator().manual_seed(int(seed))
    (count, size), fold = x.shape, torch.arange(len(x)) % FOLDS
    most = min(count / recipe.items_per_component, recipe.components / size)
    sizes = tuple(components for components in SIZES if components <= max(1, most))
    members = FOLDS * (2 if count * size < SMALL else 1)
    shape = EnsembleShape(sizes, members, min(count, REMEMBERED_VALUES // size))
    whole, rows = TableEnsemble(shape, size), slice(MIXTURE_ROWS)
    seen = fold[rows, None] != torch.arange(members) % FOLDS
    ladder = _mixtures(x[rows], observed[rows], seen, sizes, recipe, generator)
    whole.means, whole.factors, whole.log_weights = (torch.cat(part, 1) for part in zip(*ladder, strict=True))

    neighbours, fold = whole.neighbours, fold[: shape.rows]
    neighbours.rows, neighbours.known = x[: shape.rows].clone(), observed[: shape.rows].clone()
    halves = [_likeness(neighbours, (fold % 2 != half).nonzero()[:, 0], generator) for half in range(2)]
    for name, value in neighbours.named_parameters():
        value.copy_((halves[0][name] + halves[1][name]) / 2)

    def without(held: int) -> TableEnsemble:
        part = TableEnsemble(replace(shape, members=members // FOLDS, rows=int((fold != held).sum())), size)
        part.means, part.factors, part.log_weights = (
            own[held::FOLDS] for own in whole.buffers(recurse=False)
        )
        remembered = {name: value[fold != held] for name, value in neighbours.named_buffers()}
        part.neighbours.load_state_dict(remembered | halves[held % 2])
        return part

    return whole, [without(held) for held in range(FOLDS)]


def _mixtures(
    x: Tensor,
    observed: Tensor,
    seen: Tensor,
    sizes: tuple[int, ...],
    recipe: Recipe,
    generator: torch.Generator,
) -> list[Mixtures]:
    """For each size, M mixtures. `seen` [N, M] says which rows each may learn from."""
    size, members = x.shape[1], seen.shape[1]
    identity = torch.eye(size, dtype=x.dtype)
    single = x.new_zeros(members, 1, size), identity.repeat(members, 1, 1, 1), x.new_zeros(members, 1)
    # Half the ridge is enough, because the prior also enters through each gap's variance.
    weight = max(LEAST_PRIOR, choose_ridge(x, observed, size, generator) / 2 * int(observed.sum()) / size)
    for _ in range(SINGLE_PASSES):
        single = _improve(single, x, observed, seen, identity, weight, recipe.floor)
    filled, factors = x.repeat(members, 1, 1), single[1]
    for part in condition(*single, x, observed):
        filled[:, part.rows, part.columns] = part.fills.permute(2, 0, 1)

    def mixtures(components: int) -> Mixtures:
        # Weighing the columns at random makes the mixtures differ, which is what pooling them gains from.
        points = filled * torch.rand(members, 1, size, generator=generator, dtype=x.dtype) ** 2
        first = torch.multinomial(seen.T.float(), components, generator=generator)
        shares = x.new_zeros(members, components, len(x))  # [M, K, N]
        for member, rows in enumerate(own.nonzero()[:, 0] for own in seen.T):
            shares[member, k_means(points[member, rows], points[member, first[member]], 3), rows] = 1
        counts = shares.sum(dim=2, keepdim=True) + 1e-6
        found = shares @ filled / counts, factors.expand(-1, components, -1, -1) / 2, counts[..., 0].log()
        for _ in range(PASSES):
            prior = factors @ factors.mT / 2
            found = _improve(found, x, observed, seen, prior, recipe.shrinkage * size, recipe.floor)
        return found

    return [single, *map(mixtures, sizes[1:])]


def _improve(
    mixtures: Mixtures, x: Tensor, observed: Tensor, seen: Tensor, prior: Tensor, weight: float, floor: float
) -> Mixtures:
    """One pass of expectation maximisation. The covariance `prior` counts as `weight` more rows."""
    *shape, size = mixtures[0].shape
    count = math.prod(shape)
    # With a 1 after each row, the products also hold the sums and the counts.
    products = torch.zeros(count, size + 1, size + 1, dtype=torch.float64)
    unknown = x.new_zeros(size * size, count)
    for part in condition(*mixtures, x, observed):
        shares = part.evidence.unflatten(1, shape).softmax(dim=2) * seen[part.rows, :, None]
        shares = functional.threshold(shares.flatten(1), 1e-9, 0)  # smaller numbers would be slow
        filled = functional.pad(x[part.rows], (0, 1), value=1).repeat(count, 1, 1)
        filled[:, torch.arange(len(part.rows)), part.columns] = part.fills.permute(2, 0, 1)
        products += (shares.T[..., None] * filled).mT @ filled
        unknown.index_add_(0, part.cells(size), part.covariances.mul_(shares).flatten(0, 2))
    products = products.unflatten(0, shape)
    counts, sums = products[..., -1:, -1:] + 1e-6, products[..., -1:, :-1]
    scatter = products[..., :-1, :-1] + unknown.T.reshape(*shape, size, size) - sums.mT @ sums / counts
    covariances = (scatter + weight * prior) / (counts + weight)
    # The floor follows each variance up, to stay above its rounding.
    floors = torch.diag_embed(floor * covariances.diagonal(dim1=2, dim2=3).clamp(min=1))
    factors, weights = torch.linalg.cholesky(covariances + floors), counts / counts.sum(dim=1, keepdim=True)
    return (sums / counts)[:, :, 0].float(), factors.float(), weights[..., 0, 0].log().float()


@torch.enable_grad()
def _likeness(model: Neighbours, taught: Tensor, generator: torch.Generator) -> dict[str, Tensor]:
    """Parameters under which each known value of the rows `taught` is best told from the other rows."""
    count, size = model.rows.shape
    ranks = rank(model.rows, model.known, model.ordered())
    for value in model.parameters():
        value.zero_()
    model.nearness.add_((ranks.new_tensor([0.2, 0.2, 0.2, 0.8]) * min(1, 12 / size)).log()[:, None])
    model.requires_grad_()
    rates = [(model.nearness, 0.2), (model.overlap, 0.04), (model.fallback, 0.6)]
    optimiser = torch.optim.Adam([{"params": value, "lr": rate} for value, rate in rates], betas=(0.8, 0.95))
    steps = min(STEPS, EPOCHS * len(taught) // QUERIES + 1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    for _ in range(steps):
        rows = taught[torch.randperm(len(taught), generator=generator)[:QUERIES]]
        keys = torch.randperm(count, generator=generator)[:KEYS]
        memory = Memory(model, ranks, keys)
        weights, _ = memory.weights(ranks[rows], rows[:, None] == keys)
        misses = torch.linalg.vecdot(weights, memory.rows) - model.rows[rows]
        optimiser.zero_grad()
        (misses * model.known[rows]).square().mean().backward()
        optimiser.step()
        schedule.step()
    model.zero_grad()
    return {name: value.clone() for name, value in model.requires_grad_(False).named_parameters()}
