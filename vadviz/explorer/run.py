"""One scene's answers: the first method's steps as they are computed, and the other methods beside them."""

import math
import threading
import time
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from vadviz.bundle import Result
from vadviz.explorer.lineup import AMORTISATION, Entry
from vadviz.explorer.scene import Scene
from vadviz.methods.base import Step
from vadviz.methods.inference import Options
from vadviz.training.evaluation import Errors, errors


@dataclass(frozen=True)
class Answer:
    decoded: np.ndarray
    errors: Errors
    seconds: float  # of computing, up to this answer


@dataclass(frozen=True)
class Trajectory:
    """The first method's run, with one row per step."""

    latent: np.ndarray
    decoded: np.ndarray
    loss: np.ndarray
    observed_error: np.ndarray
    hidden_error: np.ndarray


class Unfillable(ValueError):
    """Too little is observed. That is a state which the user passes through, not a failure."""


class Run:
    def __init__(self, scene: Scene) -> None:
        self.bundle, self.model, self.entries = scene.bundle, scene.lineup.model, scene.lineup.entries
        self.from_encoder = scene.lineup.pair == AMORTISATION
        if (start := scene.warm_start) is not None and not self.from_encoder:
            self.entries[0] = self.entries[0]._replace(options=replace(self.options, start=start))
        self.truth, self.observed = scene.truth, scene.observed
        self.shown = scene.kind.hide(self.truth, self.observed)
        self.steps: list[Step] = []
        self.answers: list[Answer] = []  # the first entry's, one per step
        self.others: list[Answer] = []  # one for each later entry
        self.finished = False
        self.failure: BaseException | None = None  # of a step, which ended the run early
        self._lock = threading.Lock()  # the tour may finish a run on another thread
        self.batch = batch = scene.kind.encode(self.shown[None])
        if batch.refused:
            raise Unfillable(f"{scene.name} {batch.refused[0]}. Reveal some, or undo.")
        self.doubt = f"{scene.name} {batch.doubts[0]}." if batch.doubts and scene.moved is None else ""
        self._borrowed = 0.0  # seconds of work that another method leaves for the first
        for entry in self.entries[1:]:
            started, cached = time.perf_counter(), len(batch.cache)
            decoded, _ = self.bundle.model(entry.method).answer(batch, entry.options, std=False)
            self.others.append(self._answer(decoded[0], time.perf_counter() - started))
            if len(batch.cache) > cached:
                self._borrowed = self.others[-1].seconds
        self._source = self.model.steps(batch, self.options) or iter(())
        self.advance()

    @property
    def options(self) -> Options:
        """The optimiser's."""
        return self.entries[0].options

    @property
    def converged(self) -> bool:
        return self.steps[-1].converged

    def advance(self) -> None:
        """Compute one more step. A step that fails ends the run, and the steps before it stay."""
        with self._lock:
            if self.finished:
                return
            started = time.perf_counter()
            try:
                step = next(self._source)
            except (Exception, KeyboardInterrupt) as error:
                self.finished, self.failure = True, error
                raise
            earlier = self.answers[-1].seconds if self.answers else self._borrowed
            self.answers.append(self._answer(step.decoded, earlier + time.perf_counter() - started))
            self.steps.append(step)
            self.finished = step.last

    def reach(self, step: int) -> int:
        """That step, or the last of a run that is shorter."""
        while not self.finished and len(self.steps) <= step:
            self.advance()
        return min(step, len(self.steps) - 1)

    def finish(self, seconds: float = math.inf) -> Self:
        deadline = time.perf_counter() + seconds
        while not self.finished and time.perf_counter() < deadline:
            self.advance()
        if self.failure:
            raise self.failure
        return self

    def result(self, entry: Entry) -> Result:
        """The library's own final answer, with its spread."""
        return self.bundle.inpaint(self.shown, None, entry.method, warn=False, **vars(entry.options))

    def trajectory(self) -> Trajectory:
        """The steps so far."""
        return Trajectory(
            np.stack([step.latent for step in self.steps]),
            np.stack([step.decoded for step in self.steps]),
            np.array([step.loss for step in self.steps]),
            np.array([answer.errors["incomplete"] for answer in self.answers]),
            np.array([answer.errors["missing"] for answer in self.answers]),
        )

    def _answer(self, decoded: np.ndarray, seconds: float) -> Answer:
        return Answer(
            decoded, errors(self.bundle.kind, decoded[None], self.truth[None], self.observed[None]), seconds
        )
