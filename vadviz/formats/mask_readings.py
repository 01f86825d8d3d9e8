"""Which part of a mask picture is the gap. People paint it white or in colour, on black or on nothing, or
erase it from a copy of the picture.
"""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from vadviz.checks import check_choice

PARTS = ("white", "black", "clear", "opaque", "colour")
FAINT = 0.15  # a smaller difference of shade, hue or opacity is taken for noise
MINOR = 1 / 3  # a part with less of the area is a mark, and the rest is its background
EDGE = 9  # pixels across a soft edge, at most
STRAY = 0.02  # the share of a mask that may be grey away from any edge


class MaskReading(NamedTuple):
    observed: np.ndarray
    part: str  # of `PARTS`: the one that is the gap


class MaskLayers:
    """`colours` is `[H, W, 1 or 3]`. `light` and `alpha` are `[H, W]`."""

    def __init__(self, colours: np.ndarray, light: np.ndarray, alpha: np.ndarray) -> None:
        self.colours = colours
        self.clear = alpha <= (alpha.min() + alpha.max()) / 2 if np.ptp(alpha) > FAINT else alpha == 0
        self.shade = _full_contrast(np.where(self.clear, 0, light))
        chroma = np.where(self.clear, 0, np.ptp(colours, axis=2))
        self.coloured = chroma > max(FAINT, chroma.max() / 2)
        self.tinted = chroma > FAINT

    def read(self, name: str, part: str | None, picture: np.ndarray | None) -> MaskReading:
        """`picture` is the one that the mask is for, which tells an erased copy from a drawing."""
        if part is None and (part := self._evident_part(picture)) is None:
            raise ValueError(
                f"The mask {name} has no clear reading: it is not one mark on a plain or clear background, "
                "nor a picture with a hole erased. Save it white in the gap and black elsewhere, or give "
                f"`vadviz impute` the part that is the gap, as --mask-gap {'|'.join(PARTS)}"
            )
        white = self.shade >= 0.5
        gaps = (white, ~white & ~self.clear, self.clear, ~self.clear, self.coloured)
        return MaskReading(~gaps[PARTS.index(check_choice("mask gap", part, PARTS))], part)

    def _evident_part(self, picture: np.ndarray | None) -> str | None:
        if self.clear.all():
            return "white"
        if self.clear.any():
            return self._beside_clear(picture)
        if self.coloured.any() and not self.tinted.all():
            return self._beside_colour()
        return "white" if _two_tone(self.shade) else None

    def _beside_clear(self, picture: np.ndarray | None) -> str | None:
        paint = self.colours[~self.clear]
        if _plain(paint):
            if paint.mean() > 1 - FAINT:
                return "white"
            return _smaller(self.clear, "clear", "opaque")
        if picture is not None and np.abs(np.atleast_3d(picture)[~self.clear] - paint).mean() < STRAY:
            return "clear"
        if (np.minimum(paint.max(axis=1), 1 - paint.min(axis=1)) < FAINT).all():
            return "white"  # on black, with a clear margin
        return "clear" if self.clear.mean() < 1 - MINOR else None  # else it may be the piece that was cut out

    def _beside_colour(self) -> str | None:
        paint, rest = self.colours[self.coloured], self.colours[~self.tinted]
        hues = (paint - paint.min(axis=1, keepdims=True)) / np.ptp(paint, axis=1, keepdims=True)
        if not _plain(hues):
            return None
        if rest.min() > 0.5:
            return _smaller(self.coloured, "colour", "white")
        extreme = (np.abs(rest - 0.5) > 0.5 - FAINT).mean() > 1 - STRAY
        return None if extreme and rest.max() > 1 - FAINT else "colour"  # white may be a second mark


def _smaller(region: np.ndarray, inside: str, outside: str) -> str | None:
    return inside if region.mean() < MINOR else outside if region.mean() > 1 - MINOR else None


def _plain(pixels: np.ndarray) -> bool:
    """Whether `[pixels, channels]` are all of one colour, but for noise."""
    return bool((np.abs(pixels - np.median(pixels, axis=0)).max(axis=1) > FAINT).mean() < STRAY)


def _full_contrast(light: np.ndarray) -> np.ndarray:
    """A flat mark becomes white and its background black, as for labels of 0 and 1, which look all black."""
    low, span = light.min(), np.ptp(light)
    if not span:
        return np.ones_like(light) if 0 < low < 1.5 / 255 else light
    first, top, third = np.quantile(light[light > low + span / 2], [0.25, 0.5, 0.75])
    noise = span < FAINT and len(np.unique(light)) > 2
    return (light - low) / (top - low) if third - first < 0.05 * span and not noise else light


def _two_tone(shade: np.ndarray) -> bool:
    """Whether grey lies only along the edges between black and white."""
    image = Image.fromarray((255 * shade.clip(0, 1)).astype(np.uint8))
    darkest, lightest = (
        np.asarray(image.filter(rank(EDGE))) / 255 for rank in (ImageFilter.MinFilter, ImageFilter.MaxFilter)
    )
    grey = np.abs(shade - 0.5) < 0.3
    flat = np.abs(np.gradient(np.pad(shade, 1, "edge"))).sum(axis=0)[1:-1, 1:-1] < 0.03
    return bool((grey & (flat | (darkest > 0.2) | (lightest < 0.8))).mean() < STRAY)
