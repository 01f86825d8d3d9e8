"""How far to trust a run's answers: each one's spread, other plausible fills, and the least certain spot."""

from dataclasses import dataclass

import numpy as np

from vadviz.checks import check_count
from vadviz.host.run import Run
from vadviz.kinds.kind import mean_of_known
from vadviz.shared import COUNTS

DRAWS = COUNTS["fills"]
TOGETHER = {"pixel": 1, "point": 2}  # the values in one range: a pixel's colours each have their own
REACH = {1: 1.645, 2: 2.146}  # the standard deviations that hold 90% of a Gaussian of that many


@dataclass(frozen=True)
class Spread:
    """Of one method's final answer."""

    centre: np.ndarray
    std: np.ndarray  # 0 where observed
    held: float  # the share of the gap's known truth that lies within reach; NaN if it has none
    posterior_std: np.ndarray  # the same two for the method's own spread
    posterior_held: float


def reach(run: Run) -> float:
    return REACH[TOGETHER[run.bundle.kind.unit]]


def check(run: Run, panel: int) -> None:
    entry = run.entries[check_count("panel", panel, 0, len(run.entries) - 1)]
    if not run.bundle.model(entry.method).has_draws:
        raise ValueError(f"{entry.label!r} gives one answer, and no spread. Choose another panel.")


def measure(run: Run, panel: int) -> Spread:
    result = run.result(run.entries[panel])
    filled, std, own = result.filled, result.std, result.posterior_std
    assert std is not None and own is not None
    return Spread(filled, std, held(run, filled, std), own, held(run, filled, own))


def held(run: Run, filled: np.ndarray, std: np.ndarray) -> float:
    with np.errstate(divide="ignore", invalid="ignore"):
        squares = np.square((run.truth - filled) / std)
    distance = squares.reshape(run.observed.size, -1, TOGETHER[run.bundle.kind.unit]).sum(axis=2)
    inside = np.where(_revealable(run)[:, None], ~(distance > reach(run) ** 2), np.nan)
    return mean_of_known(inside)


def draws(run: Run, panel: int) -> np.ndarray:
    """[DRAWS, *item_shape]: whole fills."""
    entry = run.entries[panel]
    if run.bundle.model(entry.method).user_defined:
        return np.where(np.isnan(run.shown) | bool(run.damage), run.drawn(panel)[:DRAWS], run.shown)
    return run.bundle.sample(DRAWS, method=entry.method, x=run.shown, **run.arguments(entry))


def least_certain(run: Run, spread: Spread) -> int | None:
    """The pixel or point with the most variance, among the hidden ones that have a truth to reveal."""
    candidates = _revealable(run)
    if run.damage or not candidates.any():
        return None
    variance = np.square(spread.std).reshape(run.observed.size, -1).sum(axis=1)
    return int(np.where(candidates, variance, -1).argmax())


def _revealable(run: Run) -> np.ndarray:
    return (~run.observed & run.bundle.kind.observed(run.truth[None])[0]).ravel()
