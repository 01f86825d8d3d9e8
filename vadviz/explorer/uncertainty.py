"""Works out a run's uncertainty on a thread of its own, so that no stroke and no frame waits for it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from vadviz.explorer import spread
from vadviz.explorer.run import Run
from vadviz.explorer.worker import Worker

QUIET = 0.15  # seconds that a run must last first, so that a moving hand has the processor to itself


@dataclass(frozen=True)
class Uncertainty:
    """It grows a piece at a time: each panel's spread, and then the draws."""

    run: Run
    spreads: tuple[spread.Spread, ...] = ()
    draws: np.ndarray | None = None
    error: Exception | None = None  # that ended it early

    @property
    def finished(self) -> bool:
        return self.draws is not None or self.error is not None

    def extended(self) -> "Uncertainty":
        if len(self.spreads) < len(self.run.entries):
            return replace(self, spreads=(*self.spreads, spread.measure(self.run, len(self.spreads))))
        return replace(self, draws=spread.draws(self.run))


class UncertaintyWorker:
    """`on_news` is called on the uncertainty's thread whenever an assessment has grown."""

    def __init__(self, on_news: Callable[[], object]) -> None:
        self._on_news = on_news
        self._worker = Worker(self._tick, self._fail)
        self._wanted: Run | None = None  # written by the explorer's thread alone
        self._since = 0.0
        self._latest: Uncertainty | None = None  # written by the uncertainty's thread alone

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
