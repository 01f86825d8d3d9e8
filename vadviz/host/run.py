"""One scene's answers: for each panel, its method's steps as they are computed."""

import math
import threading
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self, cast

import numpy as np

from vadviz import cancelling
from vadviz.bundle import Result
from vadviz.bundle.choices import Entry
from vadviz.host.answers import Answer, Answers
from vadviz.host.job import LEASE
from vadviz.host.user_job import UserJob
from vadviz.methods import VAD, function
from vadviz.methods.base import Method
from vadviz.methods.inference import MAX_STEPS, Options
from vadviz.scene.panels import AMORTISATION
from vadviz.scene.scene import Scene
from vadviz.scoring.evaluation import errors

BRIEF_WAIT = 0.02  # seconds that a stroke waits for a user's method
CATCH_UP = 0.5  # seconds that a request may compute for the step that it names


@dataclass(frozen=True)
class Trajectory:
    """One method's run, with one row per step."""

    latent: np.ndarray
    decoded: np.ndarray
    loss: np.ndarray
    observed_error: np.ndarray
    hidden_error: np.ndarray
    latent_std: np.ndarray
    reconstruction: np.ndarray
    kl: np.ndarray


class Unfillable(ValueError):
    """Too little is observed. That is a state which the user passes through, not a failure."""


class Track:
    """One panel's answers, a step at a time. A step that fails ends it, and the steps before it stay."""

    def __init__(self, source: Generator[Answer, None, None], answers: Answers) -> None:
        self.answers = answers
        self.failure: BaseException | None = None
        self._source, self._lock = source, threading.Lock()  # the tour may finish a run on another thread

    @property
    def finished(self) -> bool:
        return bool(self.failure or (self.answers and self.answers[-1].step.last))

    @property
    def broken_off(self) -> bool:
        """Whether it ended through no fault of the method's, and so is worth running again."""
        return isinstance(self.failure, KeyboardInterrupt)

    def advance(self) -> None:
        cancelling.check()
        with self._lock, cancelling.only_while(lambda: True):  # within a step, it would end the search
            try:
                if not self.finished:
                    self.answers.append(next(self._source))
            except Exception as error:
                self.failure = error
            except KeyboardInterrupt as error:
                self.failure = error
                raise

    def close(self) -> None:
        """A job that still reads it is cancelled, and begins again if a view asks."""
        with self._lock:
            self.failure, self.answers = cancelling.Cancelled(), Answers(0, 0)
            self._source.close()


class UserTrack(UserJob[Answer]):
    """The same for a user's method, as a job that advances by itself."""

    def __init__(self, method: Method, source: Iterator[Answer], answers: Answers) -> None:
        self.answers = answers
        super().__init__(method, lambda: source, answers)

    @property
    def broken_off(self) -> bool:
        return self.stopped

    def close(self) -> None:
        self.stop()
        self.failure = cancelling.Cancelled()
        self.answers = self.values = Answers(0, 0)


class Run:
    def __init__(self, scene: Scene, opening: int = 0) -> None:
        """`opening` is the step that a view will show first."""
        self.bundle, self.entries, self.lead = scene.bundle, scene.panels.entries, scene.panels.lead
        lead = self.entries[self.lead]
        # Only the paper's search has a bound that compares with the encoder's.
        self.from_encoder = scene.panels.pair == AMORTISATION and lead.options.plain
        if scene.warm_start is not None and "zero" in scene.panels.starts(lead):
            self.entries[self.lead] = lead._replace(options=replace(lead.options, start=scene.warm_start))
        self.truth, self.label, self.damage = scene.truth, scene.label, scene.damage
        self.racer = scene.panels.racer
        # Each item has its own noise, and under damage none of its true values is observed.
        self.damaged = self.damage.apply(scene.item[None], scene.index or 0)[0] if self.damage else scene.item
        self.shown = scene.kind.hide(self.damaged, scene.observed)
        self.observed = scene.observed & (not self.damage)
        condition = None if self.label is None else np.array([self.label])
        kinds = [self.bundle.kind_of(entry.method) for entry in self.entries]
        encoded = {
            kind: replace(self.damage.encode(kind, self.shown[None]), condition=condition)
            for kind in {*kinds}
        }
        self.batches = [encoded[kind] for kind in kinds]
        batch = self.batches[0]
        if batch.refused:
            raise Unfillable(f"{scene.name} {batch.refused[0]}. Reveal some, or undo.")
        self.doubt = f"{scene.name} {batch.doubts[0]}." if batch.doubts and scene.moved is None else ""
        self._opening = opening
        self._given: dict[int, VAD] = {}

        # One-pass methods go first, since they may leave work in the batch for those that search.
        def order(panel: int) -> tuple[bool, bool]:
            return self._method(panel).user_defined, bool(scene.panels.starts(self.entries[panel]))

        tracks, shared = {}, 0.0  # the seconds of that work, which count for both
        for panel in sorted(range(len(self.entries)), key=order):
            cached = len(batch.cache)
            track = tracks[panel] = self._begin(panel, shared * self._method(panel).borrows)
            if len(batch.cache) > cached and track.answers:
                shared = track.answers[0].seconds
        self.tracks = [tracks[panel] for panel in sorted(tracks)]
        self._panels = {entry.name: panel for panel, entry in enumerate(self.entries)}
        self._began = time.perf_counter()
        self.wait(BRIEF_WAIT)

    @property
    def model(self) -> VAD:
        """The lead's, where a pair is on show."""
        return cast(VAD, self._method(self.lead))

    @property
    def options(self) -> Options:
        return self.entries[self.lead].options

    @property
    def nbytes(self) -> int:
        return sum(track.answers.nbytes for track in self.tracks)

    def given(self, panel: int) -> VAD:
        """A panel's VAD or VAE with the item's condition, which may take a search to find."""
        if panel not in self._given:
            self._given[panel] = cast(VAD, self._method(panel)).given(self.batches[panel])
        return self._given[panel]

    def restart(self, due: Callable[[Track | UserTrack], bool]) -> None:
        """Only those panels, since a user's method may answer differently each time."""
        for panel in [panel for panel, track in enumerate(self.tracks) if due(track)]:
            self.tracks[panel], self._began = self._begin(panel), time.perf_counter()
        self.wait(BRIEF_WAIT)

    def compute(self, step: int = MAX_STEPS, seconds: float = math.inf) -> None:
        """vadviz's own methods, side by side: as far as that step, unless the time runs out first."""
        deadline = time.perf_counter() + seconds
        own = [track for track in self.tracks if isinstance(track, Track)]
        while time.perf_counter() < deadline:
            behind = [track for track in own if not track.finished and len(track.answers) <= step]
            if not behind:
                return
            min(behind, key=lambda track: len(track.answers)).advance()

    def wait(self, seconds: float) -> None:
        """For the user's methods, until the run is that old."""
        while going := [job for job in self._jobs if not job.wait(0)]:
            if (left := self._began + seconds - time.perf_counter()) <= 0:
                return
            going[0].wait(min(left, LEASE / 2))  # or the others would rest

    def stop(self) -> None:
        for job in self._jobs:
            job.stop()

    def close(self) -> None:
        """It lets go of its steps itself, since a job or a failure's traceback may keep the run."""
        for track in self.tracks:
            track.close()

    def reach(self, step: int) -> int:
        """That step, or the last of a run that is known to be shorter."""
        self.compute(step)
        if not all(track.finished for track in self.tracks):
            return step
        return min(step, max(1, *(len(track.answers) for track in self.tracks)) - 1)

    def finish(self, seconds: float = math.inf) -> Self:
        self.compute(seconds=seconds)
        self.wait(seconds)
        return self

    def answers(self, panel: int) -> list[Answer]:
        """Those so far. It raises what ended them early."""
        if failure := self.tracks[panel].failure:
            raise failure
        return self.tracks[panel].answers

    def result(self, entry: Entry) -> Result:
        """The library's own final answer, with its spread. That of a user's method is its panel's."""
        bundle = self.bundle
        if bundle.model(entry.method).user_defined and entry.name in self._panels:
            drawn = self.drawn(self._panels[entry.name])
            bundle = bundle.with_method(entry.method, lambda x, observed: drawn[0])
            if self.bundle.model(entry.method).has_draws:
                count = len(drawn)
                bundle = bundle.with_method(entry.method, lambda x, observed, count=count: drawn, draws=True)
            entry = entry._replace(options=Options())
        return bundle.inpaint(self.shown, None, entry.method, **self.arguments(entry))

    def drawn(self, panel: int) -> np.ndarray:
        """What a user's method gave last: its draws, or else its one answer."""
        self.wait(math.inf)
        self.answers(panel)  # or it raises
        return self.batches[panel].cache[self._method(panel), self.entries[panel].options]

    def arguments(self, entry: Entry) -> dict[str, Any]:
        return vars(entry.options) | {"warn": False, "condition": self.label, "damage": self.damage}

    def trajectory(self, panel: int) -> Trajectory:
        answers = self.answers(panel)
        if not all(answer.step.decoded.size for answer in answers):  # it was too long to keep whole
            answers = self._again(panel)
        return Trajectory(
            np.stack([answer.step.latent for answer in answers]),
            np.stack([answer.step.decoded for answer in answers]),
            np.array([answer.step.loss for answer in answers]),
            np.array([answer.errors["incomplete"] for answer in answers]),
            np.array([answer.errors["missing"] for answer in answers]),
            np.stack([answer.step.latent_std for answer in answers]),
            np.array([answer.step.reconstruction for answer in answers]),
            np.array([answer.step.kl for answer in answers]),
        )

    @property
    def _jobs(self) -> list[UserTrack]:
        return [track for track in self.tracks if isinstance(track, UserTrack)]

    def _method(self, panel: int) -> Method:
        return self.bundle.model(self.entries[panel].method)

    def _begin(self, panel: int, seconds: float = 0) -> Track | UserTrack:
        method, source = self._method(panel), self._source(panel, seconds, raced=panel == self.racer)
        answers = Answers(self.entries[panel].options.max_steps or function.MAX_STEPS, self._opening)
        if method.user_defined:
            return UserTrack(method, source, answers)
        (track := Track(source, answers)).advance()
        return track

    def _again(self, panel: int) -> list[Answer]:
        method, source = self._method(panel), self._source(panel, 0, raced=False)
        return UserJob(method, lambda: source).result() if method.user_defined else list(source)

    def _source(self, panel: int, seconds: float, raced: bool) -> Generator[Answer, None, None]:
        """It holds no reference to the run, which would make a cycle."""
        method, batch, options = self._method(panel), self.batches[panel], self.entries[panel].options
        kind, truth, observed = self.bundle.kind, self.truth[None], self.observed[None]

        def answers(seconds: float) -> Generator[Answer, None, None]:
            started = time.perf_counter()
            for step in method.progress(batch, options):
                seconds += time.perf_counter() - started
                scored = errors(kind, step.decoded[None], truth, observed)
                yield Answer.of(step, scored, seconds, raced, kind.bounded)
                started = time.perf_counter()

        return answers(seconds)
