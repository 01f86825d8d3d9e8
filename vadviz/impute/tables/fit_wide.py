"""Completing a wide table by one factor analyser, whose ridge it chooses by hiding values."""

from typing import NamedTuple

import torch
from torch import Tensor

from vadviz.gaussians.factors import component
from vadviz.gaussians.full import column_moments
from vadviz.gaussians.mixture import Mixture, MixtureShape
from vadviz.methods.plus.recipe import Recipe

RIDGES = (3, 1, 0.3, 0.1, 0.03, 0.01, 1e-3, 1e-4)  # added to each standardised column's variance
PASSES = 3  # of expectation maximisation, at each
ASKED = 0.1  # the share of observed values that is hidden to choose among them
ENOUGH, TRIALS = 1000, 4  # a small table is tried several times, towards that many hidden values
TRIED_VALUES = 300_000


class Completion(NamedTuple):
    items: Tensor  # [N, D], with the expected value in each gap
    unknown: Tensor  # [D]: the variance that those fills lack
    basis: Tensor  # [R, D]


class WideRecipe(Recipe):
    def start(
        self, x: Tensor, observed: Tensor, generator: torch.Generator
    ) -> tuple[Tensor, Tensor, Tensor, Tensor | float, float]:
        """Expected values serve a wide table better than draws do."""
        rank = min(self.rank, x.shape[1])
        ridge = choose_ridge(x, observed, rank, generator)
        items, unknown, start = complete(x, observed, rank, ridge, generator)
        scale = (1 + ridge) ** -0.5  # leaves the fills as they are, and gives draws the columns' own variance
        return items, torch.ones_like(observed), start, unknown + ridge, scale


def choose_ridge(x: Tensor, observed: Tensor, rank: int, generator: torch.Generator) -> float:
    """The one that best fills values hidden from it. Few rows and loose columns call for a large one."""
    x, observed = (part[: max(200, TRIED_VALUES // x.shape[1])] for part in (x, observed))
    count = min(TRIALS, int(ENOUGH / (ASKED * observed.sum() + 1)) + 1)
    shown = observed & (torch.rand(count, *x.shape, generator=generator, dtype=torch.float32) > ASKED)
    trials = [_start(x, known, rank, generator) for known in shown]
    errors: dict[float, float] = {}
    for ridge in RIDGES:
        trials = [_improve(trial, known, ridge) for trial, known in zip(trials, shown, strict=True)]
        misses = (torch.stack([trial.items for trial in trials]) - x)[observed & ~shown]
        errors[ridge] = float(misses.square().sum())
        if errors[ridge] > 1.02 * min(errors.values()):
            break
    return min(errors, key=errors.__getitem__)


def complete(x: Tensor, observed: Tensor, rank: int, ridge: float, generator: torch.Generator) -> Completion:
    """Coming down from the largest ridge takes far fewer passes than starting at a small one."""
    found = _start(x, observed, rank, generator)
    for step in (*(larger for larger in RIDGES if larger >= ridge), ridge):
        found = _improve(found, observed, step)
    return found


def _start(x: Tensor, observed: Tensor, rank: int, generator: torch.Generator) -> Completion:
    mean, spread = column_moments(x, observed)
    basis = torch.randn(rank, x.shape[1], generator=generator, dtype=torch.float32)
    return Completion(
        torch.where(observed, x, mean), spread.square() * (~observed).float().mean(dim=0), basis
    )


def _improve(found: Completion, observed: Tensor, ridge: float) -> Completion:
    items, unknown, basis = found
    for _ in range(PASSES):
        mean, basis, variance = component(items, (items[0], basis, unknown), 0, unknown + ridge)
        model = Mixture(MixtureShape(1, len(basis), 1, 0), len(mean), bounded=False)
        model.means, model.factors, model.noise = mean[None], basis[None], variance.sqrt()[None]
        guess = model(items, observed)
        items = torch.where(observed, items, guess.mean)
        unknown = ((guess.std.square() - ridge) * ~observed).mean(dim=0).clamp(min=0)
    return Completion(items, unknown, basis)
