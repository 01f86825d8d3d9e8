"""How far to trust a run's answers: each one's spread, other plausible fills, and the least certain spot."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from vadviz.explorer.run import Run
from vadviz.explorer.worker import Worker
from vadviz.kinds.kind import mean_of_known

DRAWS = 6
TOGETHER = {"pixel": 1, "point": 2}  # the values in one range: a pixel's colours each have their own
REACH = {1: 1.645, 2: 2.146}  # the standard deviations that hold 90% of a Gaussian of that many
QUIET = 0.15  # seconds that a run must last first, so that a moving hand has the processor to itself


@dataclass(frozen=True)
class Spread:
    """Of one method's final answer."""

    centre: np.ndarray
    std: np.ndarray  # 0 where observed
    held: float  # the share of the gap's known truth that lies within reach; NaN if it has none


def reach(run: Run) -> float:
    return REACH[TOGETHER[run.bundle.kind.unit]]


def measure(run: Run, panel: int) -> Spread:
    result = run.result(run.entries[panel])
    assert result.std is not None
    with np.errstate(divide="ignore", invalid="ignore"):
        squares = np.square((run.truth - result.filled) / result.std)
    distance = squares.reshape(run.observed.size, -1, TOGETHER[run.bundle.kind.unit]).sum(axis=2)
    inside = np.where(_revealable(run)[:, None], ~(distance > reach(run) ** 2), np.nan)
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
    variance = np.square(spread.std).reshape(run.observed.size, -1).sum(axis=1)
    return int(np.where(candidates, variance, -1).argmax())


def _revealable(run: Run) -> np.ndarray:
    return (~run.observed & run.bundle.kind.observed(run.truth[None])[0]).ravel()


@dataclass(frozen=True)
class Uncertainty:
    """It grows a piece at a time: each panel's spread, and then the draws."""

    run: Run
    spreads: tuple[Spread, ...] = ()
    draws: np.ndarray | None = None
    error: Exception | None = None  # that ended it early

    @property
    def finished(self) -> bool:
        return self.draws is not None or self.error is not None

    def extended(self) -> "Uncertainty":
        if len(self.spreads) < len(self.run.entries):
            return replace(self, spreads=(*self.spreads, measure(self.run, len(self.spreads))))
        return replace(self, draws=draws(self.run))


class UncertaintyWorker:
    """Has a thread of its own, so that no stroke waits for it. `on_news` is called there as results grow."""

    def __init__(self, on_news: Callable[[], object]) -> None:
        self._on_news = on_news
        self._worker = Worker(self._tick, self._fail)
        self._wanted: Run | None = None  # written by the explorer's thread alone
        self._since = 0.0
        self._latest: Uncertainty | None = None  # written by its own thread alone

    def want(self, run: Run | None) -> None:
        """Work on any other run stops after its current piece."""
        if run is not self._wanted:
            self._since = time.perf_counter()
            self._wanted = run
            if run is not None:
                self._worker.post(lambda: None)

    def of(self, run: Run | None) -> Uncertainty | None:
        """None until there is something to show."""
        latest = self._latest
        return latest if latest and latest.run is run and (latest.spreads or latest.error) else None

    def close(self) -> None:
        self._worker.close()

    def _tick(self) -> float | None:
        run = self._wanted
        if run is None:
            return None
        if (wait := self._since + QUIET - time.perf_counter()) > 0:
            return wait
        self._latest = self.of(run) or Uncertainty(run)
        if self._latest.finished:
            return None
        self._latest = self._latest.extended()
        self._on_news()
        return 0

    def _fail(self, error: Exception) -> None:
        assert self._latest is not None
        self._latest = replace(self._latest, error=error)
        self._on_news()
