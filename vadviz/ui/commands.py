"""The commands that the browser can send. Any visitor can send one, so every value is checked."""

from collections.abc import Callable
from typing import Any

import numpy as np

from vadviz.checks import check_choice
from vadviz.ui import exchange
from vadviz.ui.player import Player


def obey(player: Player, message: dict[str, Any], content: bytes, reply: Callable[..., None]) -> str | None:
    """Returns what the user should be told, if anything. `reply` sends a message and its buffers."""
    scene = player.scene
    value: Any = message.get("value")

    def paint() -> None:
        if len(content) != scene.mask.size:
            raise ValueError(f"The mask has {len(content)} values, not {scene.mask.size}. Paint it again.")
        scene.paint(np.frombuffer(content, np.uint8).reshape(scene.mask.shape) > 0, str(value))

    def drag() -> None:
        site, *place = np.frombuffer(content, "<f8", 3)
        scene.drag(int(site), place, str(value))

    def download() -> None:
        player.sync()
        name, file = exchange.download(scene, player.run)
        reply({"number": message["number"], "name": name}, [file])

    commands: dict[str, Callable[[], str | None]] = {
        "paint": paint,
        "drag": drag,
        "reveal": lambda: scene.reveal(value),
        "undo": scene.undo,
        "redo": scene.redo,
        "select": lambda: scene.select(value),
        "turn": lambda: scene.gallery.turn(value),
        "play": player.play,
        "seek": lambda: player.seek(value),
        "nudge": lambda: player.nudge(value),
        "reseed": scene.reseed,
        "upload": lambda: exchange.upload(scene, value, content),
        "download": download,
        "home": lambda: scene.set_gallery(scene.home),
    }
    return commands[check_choice("command", message.get("type"), commands)]()
