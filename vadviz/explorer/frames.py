"""What the browser is sent. A frame is whole: it alone is enough to draw every picture."""

import math
from typing import Any

import numpy as np

from vadviz.explorer import images
from vadviz.explorer.lineup import Entry
from vadviz.explorer.player import Player
from vadviz.explorer.run import Answer, Run
from vadviz.explorer.scene import Scene
from vadviz.explorer.uncertainty import Uncertainty, least_certain, reach
from vadviz.training.evaluation import SQUARED


def pack(array: np.ndarray) -> dict[str, Any]:
    """An array as a binary buffer with its type and shape."""
    array = array.astype(np.uint8 if array.dtype == bool else "<f4")
    return {"dtype": array.dtype.name, "shape": array.shape, "buffer": array.tobytes()}


def gallery_page(scene: Scene) -> dict[str, Any]:
    gallery = scene.gallery
    return {
        "kind": scene.description,
        "items": [
            {
                "index": index,
                "name": gallery.name(index),
                "item": pack(gallery.items[index]),
                "window": scene.display.window(gallery.items[index]),
            }
            for index in gallery.visible.tolist()
        ],
        "selected": scene.index,
        "note": gallery.note,
        "backgrounds": images.backgrounds(scene),
    }


def panels(scene: Scene, run: Run | None, step: int) -> list[dict[str, Any]]:
    answers: list[Answer | None] = [run.answers[step], *run.others] if run else [None] * 3
    shown = [_panel(scene, *pair) for pair in zip(scene.lineup.entries, answers, strict=True)]
    if run:
        shown[0]["cost"] = f"{step} steps · {_duration(run.answers[step].seconds)}"
    if scored := [panel for panel in shown if panel["error"] is not None]:
        lowest = min(panel["error"] for panel in scored)
        for panel in scored:
            panel["best"] = panel["error"] == lowest
    return shown


def frame(player: Player, acknowledged: int, message: str) -> dict[str, Any]:
    scene, run = player.scene, player.run
    hidden = int((~scene.observed).sum())
    return {
        "acknowledged": acknowledged,
        "run": player.runs,
        "kind": scene.description,
        "item": pack(scene.item),
        "observed": pack(scene.observed),
        "truth": pack(scene.truth),
        "window": scene.window,
        "uploaded": scene.gallery is not scene.home,
        "name": scene.name,
        "stem": player.catalog.stem,
        "gap": f"{hidden} of {scene.mask.size} {scene.kind.unit}s hidden",
        "unscored": "nothing hidden" if not hidden else "no truth to score on" if run else "no answer",
        "panels": panels(scene, run, player.position),
        "position": player.position,
        "last": player.last,
        "playing": player.playing,
        "status": player.status,
        "message": message or (run.doubt if run else ""),
    }


def uncertainty(known: Uncertainty, number: int) -> dict[str, Any]:
    """As much as is known so far. `number` is the run's, which tells the browser when this is out of date."""
    run, spreads = known.run, known.spreads
    return {
        "run": number,
        "spreads": [
            {
                "centre": pack(found.centre),
                "std": pack(found.std),
                "reach": reach(run),
                "held": found.held if math.isfinite(found.held) else None,
            }
            for found in spreads
        ],
        "spot": least_certain(run, spreads[0]) if spreads else None,
        "draws": [] if known.draws is None else list(map(pack, known.draws)),
        "finished": known.finished,
    }


def _panel(scene: Scene, entry: Entry, answer: Answer | None) -> dict[str, Any]:
    method = scene.bundle.model(entry.method)
    error = answer.errors["missing"] if answer else math.nan
    shares = answer.errors.items() if answer else ()
    return {
        "label": entry.label,
        "colour": entry.colour,
        "calibrated": method.calibrated,
        "trained": method.trained_on,
        "decoded": pack(answer.decoded) if answer else None,
        "error": error if math.isfinite(error) else None,
        "field": "\n".join(
            f"{share:.1%} of {size}" for size, share in shares if size not in SQUARED and math.isfinite(share)
        ),
        "cost": f"{method.cost} · {_duration(answer.seconds)}" if answer else "",
        "best": False,
    }


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.{1 if seconds < 0.01 else 0}f} ms"
