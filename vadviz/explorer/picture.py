"""A run's answers side by side as a PNG, drawn with no browser."""

import io
import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from vadviz.checks import counted
from vadviz.explorer.run import Run
from vadviz.explorer.scene import Scene
from vadviz.formats.pictures import to_8_bits

SIDE, MARGIN, LINE = 168, 12, 24  # pixels
GAP, INK = (139, 108, 240), "#1f2328"
FINER = 3  # faces are drawn this much larger, and shrunk to smooth their lines


def comparison(scene: Scene, run: Run) -> bytes:
    shown = [
        (entry, track.answers[-1])
        for entry, track in zip(run.entries, run.tracks, strict=True)
        if track.answers
    ]
    errors = [answer.errors["missing"] for _, answer in shown]
    panels = [("Input", f"{counted((~run.observed).sum(), scene.kind.unit)} hidden", run.shown, INK)]
    for (entry, answer), error in zip(shown, errors, strict=True):
        score = f"gap error {error:#.3g}{', the lowest' * (error == min(errors))}" * math.isfinite(error)
        filled = np.where(np.isnan(run.shown), answer.step.decoded, run.shown)
        panels.append((entry.label, score, filled, entry.colour))
    panels.append(("Truth", "", run.truth, INK))

    sheet = Image.new("RGB", (len(panels) * (SIDE + MARGIN) + MARGIN, SIDE + 2 * LINE + MARGIN), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(12)
    for place, (title, score, item, colour) in enumerate(panels):
        left = MARGIN + place * (SIDE + MARGIN)
        sheet.paste(DRAWINGS[scene.display.description["name"]](scene, item, colour), (left, LINE + 4))
        pen.text((left, 8), title, INK, font)
        pen.text((left, LINE + SIDE + 10), score, INK, font)
    sheet.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _image(scene: Scene, item: np.ndarray, colour: str) -> Image.Image:
    levels = np.atleast_3d(to_8_bits(item))
    pixels = Image.fromarray(np.where(np.isnan(levels), GAP, levels).astype(np.uint8))
    return ImageOps.pad(pixels, (SIDE, SIDE), Image.Resampling.NEAREST, "white")


def _face(scene: Scene, item: np.ndarray, colour: str) -> Image.Image:
    *corner, side = scene.display.window(scene.original)
    points = np.clip((item - corner) / side, -1, 2) * SIDE * FINER
    known, observed = ~np.isnan(points[:, 0]), scene.observed
    pen = ImageDraw.Draw(picture := Image.new("RGB", (SIDE * FINER,) * 2, "#f0f0f1"))
    for line in scene.display.description["lines"]:
        for link in map(list, pairwise(line)):
            if known[link].all():
                pen.line(points[link].ravel().tolist(), "gray" if observed[link].all() else colour, FINER)
    for point, given in zip(points[known], observed[known], strict=True):
        pen.ellipse([*(point - 4).tolist(), *(point + 4).tolist()], INK if given else colour)
    return picture.reduce(FINER)


DRAWINGS: dict[str, Callable[[Scene, np.ndarray, str], Image.Image]] = {"images": _image, "landmarks": _face}
