"""The widget that draws the gallery, the painting surface, the pictures, the play bar and the charts."""

from typing import Any

import anywidget
import numpy as np
import traitlets

from vadviz.checks import check_choice
from vadviz.ui import assets
from vadviz.ui.player import Player


class Stage(anywidget.AnyWidget):
    """Everything is a trait, so a view that appears late can draw itself. Python never reads them back."""

    _esm = assets.module("stage.js")
    _css = assets.text("explorer.css")

    frame = traitlets.Dict().tag(sync=True)
    gallery = traitlets.Dict().tag(sync=True)
    charts = traitlets.Dict().tag(sync=True)
    plotly = traitlets.Bytes().tag(sync=True)
    # Linked to their controls inside the browser, so they respond even while the kernel is busy.
    tool = traitlets.Int(0).tag(sync=True)
    brush = traitlets.Int(4).tag(sync=True)
    view = traitlets.Int(0).tag(sync=True)


def obey(player: Player, message: dict[str, Any], buffers: list[Any]) -> None:
    """Carry out a command from the browser. Any visitor can send one, so each value is checked."""
    scene = player.scene
    value: Any = message.get("value")

    def paint() -> None:
        mask = np.frombuffer(buffers[0] if buffers else b"", np.uint8)
        if mask.size != scene.mask.size:
            raise ValueError(f"The mask has {mask.size} values, not {scene.mask.size}. Paint it again.")
        scene.set_mask(mask.reshape(scene.mask.shape) > 0, gesture=str(value))

    commands = {
        "shown": lambda: None,
        "paint": paint,
        "undo": scene.undo,
        "redo": scene.redo,
        "select": lambda: scene.select(value),
        "turn": lambda: scene.gallery.turn(value),
        "play": player.play,
        "seek": lambda: player.seek(value),
        "nudge": lambda: player.nudge(value),
        "reseed": scene.reseed,
    }
    commands[check_choice("command", message.get("type"), commands)]()
