"""How far to trust a run's answers: each one's spread, other plausible fills, and the least certain spot."""

from dataclasses import dataclass

import numpy as np

from vadviz.data.kind import mean_of_known
from vadviz.ui.run import Run

DRAWS = 6
# The standard deviations that hold 90% of a Gaussian, by the number of values in a pixel or point.
REACH = {1: 1.645, 2: 2.146}


@dataclass(frozen=True)
class Spread:
    """Of one method's final answer."""

    centre: np.ndarray
    std: np.ndarray  # 0 where observed
    held: float  # the share of the gap's known truth that lies within reach; NaN if it has none


def reach(run: Run) -> float:
    return REACH[run.truth.size // run.observed.size]


def measure(run: Run, panel: int) -> Spread:
    result = run.result(run.entries[panel])
    assert result.std is not None
    with np.errstate(divide="ignore", invalid="ignore"):
        distance = _by_site(run, np.square((run.truth - result.filled) / result.std))
    inside = np.where(_revealable(run), ~(distance > reach(run) ** 2), np.nan)
    return Spread(result.filled, result.std, mean_of_known(inside))


def draws(run: Run) -> np.ndarray:
    """[DRAWS, *item_shape]: whole fills by the first method."""
    lead = run.entries[0]
    return run.bundle.sample(DRAWS, method=lead.method, x=run.shown, warn=False, **vars(lead.options))


def least_certain(run: Run, spread: Spread) -> int | None:
    """The pixel or point with the most variance, among the hidden ones that have a truth to reveal."""
    candidates = _revealable(run)
    if not candidates.any():
        return None
    return int(np.where(candidates, _by_site(run, np.square(spread.std)), -1).argmax())


def _by_site(run: Run, values: np.ndarray) -> np.ndarray:
    return values.reshape(run.observed.size, -1).sum(axis=1)


def _revealable(run: Run) -> np.ndarray:
    return (~run.observed & run.bundle.kind.observed(run.truth[None])[0]).ravel()
