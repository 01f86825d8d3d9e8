"""Fitting a table's committee, to rows that may all have gaps."""

import math
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional

from vadviz.models.committee import Committee, CommitteeShape, condition
from vadviz.models.neighbours import WIDTHS, Memory, Neighbours, rank
from vadviz.training.clusters import FOLDS
from vadviz.training.settings import Recipe

SIZES = (1, 4, 16, 48)
SINGLE_PASSES, PASSES = 20, 5  # of expectation maximisation, for one component and for more
MEMBER_ROWS = 6000  # that one mixture learns from, at most
REMEMBERED_VALUES = 200_000
KEYS, QUERIES, STEPS = 1500, 32, 150  # of one step of learning the neighbours' likeness, and the most steps

Components = tuple[Tensor, Tensor, Tensor]  # as `condition` takes them


def fit(x: Tensor, observed: Tensor, recipe: Recipe, seed: int) -> tuple[Committee, list[Committee]]:
    """The committee, and for each f in range(FOLDS) the part of it that has not seen rows f, f + FOLDS, ..."""
    generator = torch.Generator().manual_seed(int(seed))
    (count, size), fold = x.shape, torch.arange(len(x)) % FOLDS
    most = min(count / recipe.items_per_component, recipe.components / size)
    sizes = tuple(components for components in SIZES if components <= max(1, most))
    each = 2 if 200 <= count * size <= 20_000 else 1
    shape = CommitteeShape(sizes, FOLDS * each, min(count, REMEMBERED_VALUES // size))
    whole, members = Committee(shape, size), []
    for held in range(FOLDS):
        rows = (fold != held).nonzero()[:, 0]
        rows = rows[torch.randperm(len(rows), generator=generator)[:MEMBER_ROWS]]
        members += _members(x[rows], observed[rows], sizes, each, recipe, generator)
    whole.means, whole.factors, whole.log_weights = (
        torch.stack(part).float() for part in zip(*members, strict=True)
    )
    whole.neighbours.rows, whole.neighbours.known = x[: shape.rows].clone(), observed[: shape.rows].clone()
    _learn_likeness(whole.neighbours, generator)

    def without(held: int) -> Committee:
        state, keys = whole.state_dict(), fold[: shape.rows] != held
        state |= {name: state[name][held * each :][:each] for name in ("means", "factors", "log_weights")}
        state |= {name: state[name][keys] for name in ("neighbours.rows", "neighbours.known")}
        part = Committee(replace(shape, members=each, rows=int(keys.sum())), size)
        part.load_state_dict(state)
        return part

    return whole, [without(held) for held in range(FOLDS)]


def _members(
    x: Tensor,
    observed: Tensor,
    sizes: tuple[int, ...],
    count: int,
    recipe: Recipe,
    generator: torch.Generator,
) -> list[Components]:
    """`count` sets of mixtures, one of each size. Each starts from a clustering of its own."""
    size = x.shape[1]
    identity = torch.eye(size, dtype=torch.float64)
    single: Components = (identity[:1] * 0, identity[None], identity[0, :1] * 0)
    for _ in range(SINGLE_PASSES):
        single = _improve(single, x, observed, identity, 1, recipe.floor)
    filled, prior = x.double(), single[1][0] @ single[1][0].T / 2
    for part in condition(*single, x, observed):
        filled[part.rows[:, None], part.columns] = part.fills[0]

    def mixture(components: int) -> Components:
        # Weighing the columns at random makes the members differ, which is what pooling gains from.
        points = filled * torch.rand(size, generator=generator, dtype=torch.float64) ** 2
        centres = points[torch.randperm(len(x), generator=generator)[:components]]
        for _ in range(3):
            shares = functional.one_hot(torch.cdist(points, centres).argmin(dim=1), components).T.double()
            centres = shares @ points / (shares.sum(dim=1, keepdim=True) + 1e-6)
        counts = shares.sum(dim=1) + 1e-6
        found = shares @ filled / counts[:, None], single[1].expand(components, -1, -1) * START, counts.log()
        for _ in range(PASSES):
            found = _improve(found, x, observed, prior, recipe.shrinkage * size, recipe.floor)
        return found

    ladders = [[single, *map(mixture, sizes[1:])] for _ in range(count)]
    return [
        (torch.cat(a), torch.cat(b), torch.cat(c))
        for a, b, c in (zip(*ladder, strict=True) for ladder in ladders)
    ]


START = 0.5


def _improve(
    components: Components, x: Tensor, observed: Tensor, prior: Tensor, weight: float, floor: float
) -> Components:
    """One pass of expectation maximisation. The covariance `prior` counts as `weight` more rows."""
    means, size = components[0], x.shape[1]
    counts, sums = means.new_full((len(means), 1), 1e-6), torch.zeros_like(means)
    products = means.new_zeros(len(means), size, size)
    for part in condition(*components, x, observed):
        shares = part.evidence.softmax(dim=0)[..., None]
        filled = x[part.rows].double().expand(len(means), -1, -1)
        filled = filled.scatter(2, part.columns.expand_as(part.fills), part.fills)
        weighted = shares * filled
        counts += shares.sum(dim=1)
        sums += weighted.sum(dim=1)
        products += weighted.mT @ filled
        cells = (part.columns[:, :, None] * size + part.columns[:, None]).flatten()
        unknown = (shares[..., None] * part.roots).mT @ part.roots
        products.flatten(1).index_add_(1, cells, unknown.flatten(1))
    means = sums / counts
    covariances = (products - sums[:, :, None] * means[:, None] + weight * prior) / (
        counts[..., None] + weight
    )
    factors = torch.linalg.cholesky(covariances + floor * torch.eye(size))
    return means, factors, (counts[:, 0] / counts.sum()).log()


@torch.enable_grad()
def _learn_likeness(model: Neighbours, generator: torch.Generator) -> None:
    """Each known value is predicted from the rest of its row, and from the other rows."""
    count, size = model.rows.shape
    ranks = rank(model.rows, model.known, model.ordered())
    model.nearness.copy_(torch.tensor([0.2, 0.2, 0.2, 0.8])[:, None].log() + math.log(min(1, 12 / size)))
    model.requires_grad_()
    rates = [(model.nearness, 0.2), (model.overlap, 0.04), (model.fallback, 0.6)]
    optimiser = torch.optim.Adam([{"params": value, "lr": rate} for value, rate in rates], betas=(0.8, 0.95))
    steps = min(STEPS, EPOCHS * count // QUERIES + 1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    for _ in range(steps):
        rows, keys = (torch.randperm(count, generator=generator)[:most] for most in (QUERIES, KEYS))
        memory = Memory(model, ranks, keys)
        weights, _ = memory.weights(ranks[rows], rows[:, None] == keys)
        misses = torch.linalg.vecdot(weights, memory.rows) - model.rows[rows]
        optimiser.zero_grad()
        (misses * model.known[rows]).square().mean().backward()
        optimiser.step()
        schedule.step()
    model.zero_grad()
    model.requires_grad_(False)


EPOCHS = 6
