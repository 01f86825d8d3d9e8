"""Keeps the stage in step with the player: commands in, frames out. Runs on the worker's thread alone."""

import time
from collections.abc import Callable
from typing import Any

from vadviz.checks import check_count
from vadviz.explorer import frames, plots
from vadviz.explorer.commands import obey
from vadviz.explorer.player import Player
from vadviz.explorer.stage import Stage
from vadviz.explorer.uncertainty import Uncertainty, UncertaintyWorker

FRAME_SECONDS = 1 / 60
HEAD_START = 0.025  # seconds in which a run's first frame has the processor to itself, on its way out
MAX_MESSAGE = 600


class Presenter:
    def __init__(
        self,
        player: Player,
        stage: Stage,
        uncertainty: UncertaintyWorker,
        on_error: Callable[[Exception], None],
    ) -> None:
        self.player, self.stage, self._uncertainty, self._on_error = player, stage, uncertainty, on_error
        self._watched = False  # playback waits for a view, or a preheated page would open on its last step
        self._acknowledged = 0  # the number of the browser's latest command
        self._message = ""
        self._sent: tuple = ()
        self._next_frame = self._work_from = 0.0
        self._page: tuple = ()
        self._charted: int | str = 0
        self._uncertainty_sent: Uncertainty | None = None

    def receive(self, message: Any, buffers: list[Any]) -> None:
        if not isinstance(message, dict):
            raise ValueError(f"A command must be an object; got {type(message).__name__}.")
        self._watched = True
        self._acknowledged = max(self._acknowledged, check_count("number", message.get("number"), 0, 2**52))
        content = bytes(buffers[0]) if buffers else b""
        self._next_frame = 0
        if message.get("type") != "shown":  # a new view must still see why its link did not open
            self._message = obey(self.player, message, content, self.stage.send) or ""

    def apply(self, command: Callable[[Player], object]) -> None:
        """Do what the user asked. That dismisses any message, and is answered without waiting a frame."""
        self._next_frame, self._message = 0, ""
        command(self.player)

    def tell(self, message: str) -> None:
        self._message = message

    def report(self, error: Exception) -> None:
        self._message = explain(error)
        self._send_frame()

    def tick(self) -> float | None:
        """Send what has changed, then compute. Returns the seconds until there is more to do, if ever."""
        player = self.player
        if player.stale:
            self._next_frame = 0
            self._uncertainty.want(None)
            self._try(player.sync)
            self._work_from = time.perf_counter() + HEAD_START
        now = time.perf_counter()
        if now >= self._next_frame:
            self._next_frame = max(self._next_frame + FRAME_SECONDS, now + FRAME_SECONDS / 2)
            if self._watched:
                player.tick(now)
            self._send_frame()
            self._send_gallery()
        if player.computing:
            if now < self._work_from:
                return self._work_from - now
            self._try(player.work)
            return 0.0005  # a pause in which other threads get the interpreter
        self._send_charts()
        self._send_uncertainty()
        if (self._watched and player.playing) or self._sent != self._state():
            return max(0, self._next_frame - time.perf_counter())
        return None

    def _try(self, action: Callable[[], None]) -> None:
        try:
            action()
        except Exception as error:
            self._on_error(error)

    def _state(self) -> tuple:
        player = self.player
        # A growing run alone is worth a frame only now and then.
        length = player.last // 50 if player.computing else player.last
        return (
            player.runs,
            player.position,
            player.playing,
            length,
            player.status,
            self._acknowledged,
            self._message,
        )

    def _send_frame(self) -> None:
        if not self.player.stale and self._sent != self._state():
            self._sent = self._state()
            message = self._message or (explain(self.player.obstacle) if self.player.obstacle else "")
            self.stage.frame = frames.frame(self.player, self._acknowledged, message)

    def _send_charts(self) -> None:
        player = self.player
        if self._charted == (player.paper or player.runs):
            return
        self._charted = player.paper or player.runs
        if player.paper:
            self.stage.charts = {"run": None, "figures": plots.paper_figures()[player.paper]}
        else:
            self.stage.charts = {
                "run": player.runs,
                "figures": plots.figures(player.run) if player.run else [],
            }

    def _send_uncertainty(self) -> None:
        player = self.player
        self._uncertainty.want(player.run if player.view == "uncertainty" else None)
        known = self._uncertainty.of(player.run)
        if known and known is not self._uncertainty_sent:
            self._uncertainty_sent = known
            self.stage.uncertainty = frames.uncertainty(known, player.runs)
            if known.error:
                self._on_error(known.error)

    def _send_gallery(self) -> None:
        scene = self.player.scene
        page = (scene.gallery, scene.gallery.visible.tolist(), scene.index)
        if page != self._page:
            self._page = page
            self.stage.gallery = frames.gallery_page(scene)


def explain(error: Exception) -> str:
    expected = isinstance(error, ValueError | FloatingPointError | OSError)
    text = str(error) if expected else f"Something failed: {type(error).__name__}: {error}"
    half = MAX_MESSAGE // 2  # the cause is at the start and the remedy at the end
    return text if len(text) <= MAX_MESSAGE else f"{text[:half]} … {text[-half:]}"
