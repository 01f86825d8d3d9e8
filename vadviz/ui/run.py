"""One scene's answers: the VAD's steps as they are computed, and the other methods beside them."""

import time
from dataclasses import dataclass, replace

import numpy as np

from vadviz.bundle import Step, unroll
from vadviz.methods import VAD
from vadviz.training.evaluation import Errors, errors
from vadviz.ui.scene import Scene


@dataclass(frozen=True)
class Answer:
    decoded: np.ndarray
    errors: Errors
    seconds: float  # of computing, up to this answer


@dataclass(frozen=True)
class Trajectory:
    """The VAD's run, with one row per step."""

    latent: np.ndarray
    decoded: np.ndarray
    loss: np.ndarray
    observed_error: np.ndarray
    hidden_error: np.ndarray


class Unfillable(ValueError):
    """Too little is observed. That is a state which the user passes through, not a failure."""


class Run:
    def __init__(self, scene: Scene, start: np.ndarray | None = None) -> None:
        """`start` is a latent to begin from in place of the scene's own start."""
        self.bundle, self.methods = scene.bundle, scene.methods
        self.truth, self.observed = scene.truth, scene.observed
        self.options = scene.options if start is None else replace(scene.options, start=start)
        self.steps: list[Step] = []
        self.answers: list[Answer] = []  # the VAD's, one per step
        self.others: dict[str, Answer] = {}
        self.finished = False
        batch = scene.kind.encode(scene.kind.hide(self.truth, self.observed)[None])
        if batch.refused:
            raise Unfillable(f"{scene.name} {batch.refused[0]}. Reveal some, or undo.")
        self.doubt = f"{scene.name} {batch.doubts[0]}." if batch.doubts and scene.edit.moved is None else ""
        for name in self.methods[1:]:
            model, started = self.bundle.model(name), time.perf_counter()
            fill = model.fill(batch.x.to(model.device), batch.observed.to(model.device), self.options)
            self.others[name] = self._answer(batch.restore(fill.decoded)[0], time.perf_counter() - started)
        vad = self.bundle.model(self.methods[0])
        assert isinstance(vad, VAD)
        self._source = unroll(vad, batch, self.options)
        self.advance()

    def advance(self) -> None:
        """Compute one more step. A step that fails ends the run, and the steps before it stay."""
        started = time.perf_counter()
        self.finished = True
        step = next(self._source)
        earlier = self.answers[-1].seconds if self.answers else 0
        self.answers.append(self._answer(step.decoded, earlier + time.perf_counter() - started))
        self.steps.append(step)
        self.finished = step.converged or step.index == self.options.max_steps

    def finish(self) -> None:
        while not self.finished:
            self.advance()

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
