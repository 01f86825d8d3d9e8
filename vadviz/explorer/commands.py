"""The commands that the browser can send. Any visitor can send one, so every value is checked."""

from collections.abc import Callable
from typing import Any

import numpy as np

from vadviz.checks import check_choice
from vadviz.explorer import exchange, exports, images, links, snapshot
from vadviz.explorer.player import Player
from vadviz.formats.pictures import interpret_mask, mask_png

Answer = tuple[dict[str, Any], list[bytes]]  # a message and its buffers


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

    def open_mask() -> str:
        images.check(scene)
        observed, part = interpret_mask(content, str(value), scene.kind.mask_shape, picture=scene.item)
        scene.set_mask(observed)
        if part != "white":
            return f"The {part} part of {value} is taken as the gap."
        return f"{value} has no white, so nothing is hidden. White is the gap." if scene.mask.all() else ""

    def save_mask() -> Answer:
        images.check(scene)
        return file("-mask.png", mask_png(scene.observed))

    def file(suffix: str, made: bytes) -> Answer:
        return {"name": player.catalog.stem + suffix}, [made]

    def download() -> Answer:
        name, made = exchange.download(scene, player.run)
        return {"name": name}, [made]

    questions: dict[str, Callable[[], Answer]] = {
        "download": download,
        "save": lambda: file("-scene.json", links.to_file(snapshot.capture(player))),
        "save mask": save_mask,
        "link": lambda: ({"text": links.to_query(snapshot.capture(player))}, []),
        "python": lambda: ({"text": exports.python(player)}, []),
        "curves": lambda: file("-curves.csv", exports.curves(exports.finished_run(player))),
        "film": lambda: exports.film(player),
        "gif": lambda: file("-run.gif", exports.gif(value, content)),
    }
    commands: dict[str, Callable[[], str | None]] = {
        "paint": paint,
        "drag": drag,
        "stroke": lambda: images.stroke(scene, content, str(value)),
        "blank": lambda: images.blank(scene),
        "negate": lambda: images.negate(scene),
        "open mask": open_mask,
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
        "open": lambda: snapshot.restore(player, links.from_file(str(value), content)),
        "home": lambda: scene.set_gallery(scene.home),
    }
    name = check_choice("command", message.get("type"), [*commands, *questions])
    if name in commands:
        return commands[name]()
    answer: Answer = ({"refused": True}, [])  # the browser waits for one either way
    try:
        player.sync()
        answer = questions[name]()
    finally:
        reply({"number": message["number"], **answer[0]}, answer[1])
    return None
