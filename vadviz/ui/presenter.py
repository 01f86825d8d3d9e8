"""Keeps the stage in step with the player: commands in, frames out. Runs on the worker's thread alone."""

import time
from collections.abc import Callable
from typing import Any

from vadviz.checks import check_count
from vadviz.ui import frames, plots
from vadviz.ui.player import Player
from vadviz.ui.stage import Stage, obey

FRAME_SECONDS = 1 / 60


class Presenter:
    def __init__(self, player: Player, stage: Stage, on_error: Callable[[Exception], None]) -> None:
        self.player, self.stage, self._on_error = player, stage, on_error
        self._watched = False  # playback waits for a view, or a preheated page would open on its last step
        self._acknowledged = 0  # the number of the browser's latest command
        self._message = ""
        self._sent: tuple = ()
        self._next_frame = 0.0
        self._page: tuple = ()
        self._charted = 0

    def receive(self, message: Any, buffers: list[Any]) -> None:
        if not isinstance(message, dict):
            raise ValueError(f"A command must be an object; got {type(message).__name__}.")
        self._watched = True
        self._acknowledged = max(self._acknowledged, check_count("number", message.get("number"), 0, 2**52))
        self.apply(lambda player: obey(player, message, buffers))

    def apply(self, command: Callable[[Player], object]) -> None:
        """Do what the user asked. That dismisses any message, and is answered without waiting a frame."""
        self._next_frame = 0
        command(self.player)
        if self.player.run or self.player.stale:  # else the message says why there is no run
            self._message = ""

    def report(self, error: Exception) -> None:
        expected = isinstance(error, ValueError | FloatingPointError)
        self._message = str(error) if expected else f"Something failed: {type(error).__name__}: {error}"
        self._send_frame()

    def tick(self) -> float | None:
        """Send what has changed, then compute. Returns the seconds until there is more to do, if ever."""
        player = self.player
        if player.stale:
            self._next_frame = 0
            self._try(player.sync)
        now = time.perf_counter()
        if now >= self._next_frame:
            self._next_frame = max(self._next_frame + FRAME_SECONDS, now + FRAME_SECONDS / 2)
            if self._watched:
                player.tick(now)
            self._send_frame()
            self._send_gallery()
        if player.computing:
            self._try(player.work)
            return 0.0005  # a pause in which other threads get the interpreter
        if self._charted != player.runs:
            self._charted = player.runs
            self.stage.charts = {
                "run": player.runs,
                "figures": plots.figures(player.run) if player.run else [],
            }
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
            self.stage.frame = frames.frame(self.player, self._acknowledged, self._message)

    def _send_gallery(self) -> None:
        scene = self.player.scene
        page = (scene.gallery, scene.gallery.visible.tolist(), scene.index)
        if page != self._page:
            self._page = page
            self.stage.gallery = frames.gallery_page(scene)
