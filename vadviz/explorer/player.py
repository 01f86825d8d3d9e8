"""The play position in a scene's run, moved by the one playback clock."""

import time

import numpy as np

from vadviz.checks import check_choice, check_count
from vadviz.explorer.catalog import Catalog
from vadviz.explorer.run import Run, Unfillable
from vadviz.explorer.scene import Scene

SPEEDS = {"¼×": 0.25, "½×": 0.5, "1×": 1.0, "2×": 2.0, "Full": None}
VIEWS = ("filled", "decoded", "error", "uncertainty")  # as in panels.js
FULL_PACE = 120  # steps per second
DRAG_STEPS = 20  # taken before a dragged face is shown
WORK_SLICE = 0.004  # seconds of optimising between two looks at the user's commands


class Player:
    """The optimiser runs ahead of the display, so that the whole run can be scrubbed early."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.run: Run | None = None
        self.obstacle: Exception | None = None  # why there is no run
        self.runs = 0  # how many have been started, which tells a run's frames from an older one's
        self.position = 0
        self.playing = True
        self.speed = "1×"
        self.paper = ""  # any data set whose reproduced results replace the run's charts
        self.view = VIEWS[0]
        self._seen: tuple[Scene, int] | None = None
        self._clock: float | None = None
        self._owed = 0.0  # a fraction of a step

    @property
    def scene(self) -> Scene:
        return self.catalog.scene

    @property
    def stale(self) -> bool:
        return self._seen != (self.scene, self.scene.revision)

    @property
    def warm_start(self) -> np.ndarray | None:
        """The latent that this scene's run begins from, if not from its options' start."""
        return self.run.steps[-1].latent if self.run and self._follows else self.scene.warm_start

    @property
    def _follows(self) -> bool:
        """A dragged face must follow the hand, not fall back to the mean face at every move."""
        scene, seen = self.scene, self._seen
        return self.stale and scene.dragged_at == scene.revision and seen is not None and seen[0] is scene

    @property
    def last(self) -> int:
        return len(self.run.steps) - 1 if self.run else 0

    @property
    def computing(self) -> bool:
        return self.run is not None and not self.run.finished

    @property
    def at_end(self) -> bool:
        return not self.computing and self.position == self.last

    @property
    def status(self) -> str:
        if self.run is None:
            return "step 0, stopped"
        if not self.at_end:
            state = "converging" if self.playing else "paused"
        elif not self.run.observed.any():
            state = "nothing observed: the prior's answer"
        elif self.run.steps[-1].converged:
            state = "converged"
        else:
            state = "at the step limit" if self.run.steps[-1].last else "stopped"
        return f"step {self.position}, {state}"

    def sync(self) -> None:
        """Drop the run and start another if the scene has changed."""
        if not self.stale:
            return
        scene, follows = self.scene, self._follows
        scene.start_from(self.warm_start)
        self._seen = (scene, scene.revision)
        self.run, self.position, self.playing = None, 0, False
        self.runs += 1
        try:
            self.run, self.obstacle = Run(scene), None
        except Exception as error:
            self.obstacle = error
            if isinstance(error, Unfillable):
                return
            raise
        if follows:
            self.seek(DRAG_STEPS)
        self.playing, self._clock, self._owed = True, None, 0.0

    def work(self) -> None:
        deadline = time.perf_counter() + WORK_SLICE
        while self.run and self.computing and time.perf_counter() < deadline:
            self.run.advance()

    def tick(self, now: float) -> None:
        """Move the position on by the time that has passed."""
        if self.playing and self._clock is not None:
            factor = SPEEDS[self.speed]
            # Most of the change is in the first steps, so they get most of the time.
            pace = FULL_PACE if factor is None else factor * min(5 + 0.7 * self.position, FULL_PACE / 2)
            whole, self._owed = divmod(self._owed + pace * min(now - self._clock, 0.25), 1)
            self.position = min(self.position + int(whole), self.last)
        self._clock = now
        self.playing = self.playing and not self.at_end

    def play(self) -> None:
        if self.at_end:
            self.position = 0
        self.playing, self._clock, self._owed = True, None, 0.0

    def seek(self, step: int) -> None:
        """Pause at a step, or at the end of a run that is shorter."""
        check_count("step", step, 0)
        self.sync()
        while self.run and self.computing and self.last < step:
            self.run.advance()
        self.position, self.playing = min(int(step), self.last), False

    def nudge(self, steps: int) -> None:
        self.seek(max(0, self.position + check_count("steps", steps, -1, 1)))

    def set_speed(self, speed: str) -> None:
        self.speed = check_choice("speed", speed, SPEEDS)
