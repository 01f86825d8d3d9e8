"""Items with known values hidden from a method, and calibrating a method on them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vadviz.gaussians.mixture import Guess, Mixture
from vadviz.kinds.kind import Kind
from vadviz.methods.plus.corrected import Corrected, nearness, take

COVERED, HALF_WIDTH = 0.9, 1.645  # mean ± HALF_WIDTH std should hold this share of the hidden values
BACKGROUND = 0.1  # darker pixels are too easy to count


class MaskedBatch(NamedTuple):
    truth: Tensor  # [N, D], zero where it is not known
    observed: Tensor
    weight: Tensor  # of each value's error: zero unless it is known and hidden
    guess: Guess

    @property
    def x(self) -> Tensor:
        return torch.where(self.observed, self.truth, 0)


def mask_items(
    kind: Kind,
    items: np.ndarray,
    rng: np.random.Generator,
    mixtures: Sequence[Mixture],
    which: np.ndarray,
) -> MaskedBatch:
    """`which` picks each item's mixture, which must not have been fitted to it."""
    # Values are hidden before they are encoded, so that a face is placed from what is left of it.
    shown = kind.encode(kind.hide(items, kind.training_masks(items, rng)))
    truth = shown.project(items)
    asked = ~truth.isnan() & ~shown.observed
    # An error counts as it will be scored, and a small gap nearly as much as a large one.
    units = shown.restore_std(torch.ones_like(truth)) / kind.error_unit(items)
    unit = np.fmax.reduce(units.reshape(len(items), -1), axis=1) + 1e-30
    scale = torch.from_numpy(
        np.nan_to_num(unit / np.ma.median(np.ma.masked_invalid(unit))).clip(0, 2)
    ).float()
    weight = asked * (scale.square() / (asked.sum(dim=1).float() + kind.size / 16))[:, None]
    device = mixtures[0].means.device
    x, observed = shown.x.to(device), shown.observed.to(device)
    groups = [torch.from_numpy(np.flatnonzero(which == index)) for index in range(len(mixtures))]
    guesses = [mixture(x[rows], observed[rows]) for mixture, rows in zip(mixtures, groups, strict=True)]
    guess = type(guesses[0])(*map(torch.cat, zip(*guesses, strict=True)))
    guess = take(guess, torch.cat(groups).argsort())
    return MaskedBatch(truth.nan_to_num(0).to(device), observed, weight.to(device), guess)


@torch.no_grad()
def calibrate(model: Corrected, masked: MaskedBatch, decoded: Tensor | None) -> None:
    guess, near = masked.guess, nearness(masked.observed)
    unit = guess.std if model.recipe.relative else torch.ones(())
    work = model.first_pass(masked.x, masked.observed, guess)
    model.calibration.fill_(1)
    correction = (model.answer(masked.x, masked.observed, work, decoded).mean - guess.mean) / unit
    wanted = ((masked.truth - guess.mean) / unit).clamp(-5, 5)
    agreement, size = ((masked.weight * correction * part).sum(dim=1) for part in (wanted, correction))
    model.calibration[:, 0] = (agreement @ near / (size @ near + 1e-9)).clamp(0, 1)

    mean, std = model.answer(masked.x, masked.observed, work, decoded)
    counted = (masked.weight > 0) & ((mean > BACKGROUND) | (not model.recipe.pixels))
    ratios, order = ((masked.truth - mean).abs() / (HALF_WIDTH * std))[counted].sort()
    for index, weights in enumerate(near.T):
        below = (masked.weight * weights[:, None])[counted][order].double().cumsum(dim=0)
        if len(below) and below[-1] > 0:
            model.calibration[index, 1] = ratios[torch.searchsorted(below, COVERED * below[-1])].clamp(0.3, 3)
