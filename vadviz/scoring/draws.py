"""Scores of a method's draws. Squared error judges only their mean, and punishes any one for its variety."""

import math

import numpy as np
import torch

from vadviz.kinds.kind import Kind

COVERED = 0.9


def draw_scores(
    kind: Kind, draws: np.ndarray, truth: np.ndarray, observed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """[N] each, over an item's gap, for `draws` [count, N, *item_shape]. A lone answer has no coverage.

    The energy score is E‖X − truth‖ − E‖X₁ − X₂‖ / 2, which is lowest for draws from the true posterior.
    The coverage is the share of the true values that lie within the 90% range of a further draw.
    """
    count = len(draws)
    misses = np.stack([kind.hide((each - truth) / kind.error_unit(truth), ~observed) for each in draws])
    misses = misses.reshape(count, len(truth), kind.size).swapaxes(0, 1)  # [N, count, D]
    scored = ~np.isnan(misses).any(axis=1)
    gaps = np.where(scored.any(axis=1), scored.sum(axis=1), np.nan)
    misses = np.where(scored[:, None], misses, 0)
    energy = np.linalg.norm(misses, axis=2).mean(axis=1) + 0 * gaps
    if count == 1:
        return energy, np.full_like(energy, np.nan)
    energy -= np.array([torch.pdist(torch.from_numpy(own)).mean().item() for own in misses]) / 2
    # Student's range allows for how little a few draws tell of their mean and spread.
    reach = _student(count - 1) * math.sqrt(1 + 1 / count) * misses.std(axis=1, ddof=1)
    return energy, (scored & (np.abs(misses.mean(axis=1)) <= reach)).sum(axis=1) / gaps


def _student(freedom: int) -> float:
    """The t that holds COVERED. With t = √freedom tan θ, the density of θ is a power of its cosine."""
    edges = np.linspace(0, math.pi / 2, 100_001)
    mass = (np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1)).cumsum()
    return math.sqrt(freedom) * math.tan(np.interp(COVERED * mass[-1], mass, edges[1:]))
