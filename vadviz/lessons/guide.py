"""The tour's widget: a slim line above an explorer, which opens into one step at a time."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from os import PathLike
from typing import Any

import anywidget
import traitlets

from vadviz.checks import check_count
from vadviz.explorer.explorer import Explorer
from vadviz.explorer.presenter import explain
from vadviz.explorer.worker import Worker
from vadviz.lessons import browser
from vadviz.lessons.lesson import Lesson
from vadviz.lessons.script import PLAYED, read_script

QUIET = 0.3  # seconds that a scene must last before it is explained, so that a stroke never waits for that


class Tour(anywidget.AnyWidget):
    """`file` is a tour's TOML file. One thread owns the lesson, and runs only while there is work."""

    _esm = browser.script("tour.js")
    _css = browser.styles("tour.css")

    page = traitlets.Dict().tag(sync=True)  # Python never reads it back

    def __init__(self, explorer: Explorer, file: str | PathLike[str] | None = None) -> None:
        self.failures: deque[Exception] = deque(maxlen=20)  # the latest that the widget has shown
        self._lesson = Lesson(read_script(file), explorer)
        self._worker = Worker(self._tick, self._fail)
        self._due: float | None = None  # when to look at the explorer again
        super().__init__(page=self._page())
        self.on_msg(lambda _, message, __: self._worker.post(lambda: self._receive(message)))
        explorer.observe(self._notice, ["scene", "step"])

    @property
    def step(self) -> int | None:
        """The open step, from 1, or None while the tour is closed. Assigning sets that step's scene."""
        return None if self._lesson.at is None else self._lesson.at + 1

    @step.setter
    def step(self, number: int | None) -> None:
        self._call(lambda: self._open(number))

    @property
    def explanation(self) -> str:
        """Of the scene as it is now. Empty until the open step's action is done."""
        self._call(self._review)
        return self._lesson.answer

    def close(self) -> None:
        if self.comm is not None:
            if self._lesson.explorer.comm is not None:
                self._lesson.explorer.unobserve(self._notice, ["scene", "step"])
            self._worker.close()
            self.layout.close()
        super().close()

    def __repr__(self) -> str:
        return "<vadviz tour: it shows in JupyterLab, Notebook or Voila>"

    def _call(self, command: Callable[[], None]) -> None:
        if threading.current_thread().name == "vadviz":  # the tour would wait for the explorer, and it for us
            raise RuntimeError("An observer cannot drive or read the tour. Do that from a cell.")
        self._worker.call(command)

    def _receive(self, message: Any) -> None:
        if not isinstance(message, dict):
            raise ValueError(f"A command must be an object; got {type(message).__name__}.")
        self._open(message.get("step"))

    def _open(self, number: Any) -> None:
        count = len(self._lesson.script.steps)
        self._lesson.open(None if number is None else check_count("step", number, 1, count) - 1)
        self._show()

    def _notice(self, change: Any) -> None:
        """On the explorer's thread, which must not wait."""
        step = self._lesson.step
        if step and (change.name == "scene" or (step.until == PLAYED and not self._lesson.answer)):
            self._worker.post(self._postpone)

    def _postpone(self) -> None:
        self._due = time.perf_counter() + QUIET

    def _tick(self) -> float | None:
        if self._due is not None and (wait := self._due - time.perf_counter()) > 0:
            return wait
        if self._due is not None:
            self._review()
        return None

    def _review(self) -> None:
        self._due = None
        self._lesson.review()
        self._show()

    def _fail(self, error: Exception) -> None:
        logging.getLogger("vadviz").debug("The tour showed a failure", exc_info=error)
        self.failures.append(error)
        self._lesson.answer, self._lesson.problem = "", explain(error)
        self._show()

    def _show(self) -> None:
        self.page = self._page()

    def _page(self) -> dict[str, Any]:
        lesson = self._lesson
        return {
            "title": lesson.script.title,
            "steps": [
                {"title": step.title, "done": at in lesson.done}
                for at, step in enumerate(lesson.script.steps)
            ],
            "at": lesson.at,
            **{key: getattr(lesson.step, key, "") for key in ("say", "ask", "control")},
            "answer": lesson.answer,
            "problem": lesson.problem,
        }
