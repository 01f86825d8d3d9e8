"""Seeded random masks."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from vadviz.checks import check_choice, check_count, check_number, check_seed
from vadviz.kinds.channels import channel_axis
from vadviz.kinds.layouts import LAYOUTS, MIN_POINTS, Layout


def random_mask(kind: str, shape: Sequence[int], rate: float = 0.5, seed: int = 0) -> np.ndarray:
    """A boolean `observed` array that hides the share `rate` of each item.

    `shape` is the shape of the items. For images, grey or colour, one or a batch, the mask has one value
    per pixel, `(H, W)` or `(N, H, W)`, and `kind` is one of:

    - `random`: scattered pixels, an exact count
    - `block`: a rectangle in the image's proportions, anywhere
    - `half`: everything from one of the four edges inwards
    - `stripes`: rows or columns
    - `strokes`: free-form brush strokes

    For landmarks, `(P, 2)` or `(N, P, 2)`, the mask has one value per point. `kind` is `random`, which
    hides an exact count and leaves at least three, or a part such as `mouth`.
    """
    sides = list(shape) if isinstance(shape, Sequence) else []
    sides = [check_count("Each side of shape", side, 0) for side in sides]
    axis = channel_axis(sides)
    if axis == -1 or (axis and len(sides) == 4):  # (3, H, W) is a batch of three
        del sides[axis]
    if len(sides) not in (2, 3):
        raise ValueError(
            "shape must be the items' shape, such as (N, 28, 28), (N, 64, 64, 3) or (N, 68, 2); "
            f"got {shape!r:.80}."
        )
    *batch, height, width = sides
    if width == 2:
        return point_mask(kind, np.ones((math.prod(batch), height), bool), rate, seed).reshape(*batch, height)
    draw = IMAGE_MASKS[check_choice("mask kind", kind, IMAGE_MASKS)]
    rate, rng = check_number("rate", rate, 0, 1), np.random.default_rng(check_seed(seed))
    hidden = np.zeros((*batch, height, width), bool)
    if hidden.size:
        for image in hidden.reshape(-1, height, width):
            draw(image, rate, rng)
    return ~hidden


def mixed_masks(count: int, shape: tuple[int, ...], rng: Generator) -> np.ndarray:
    """`observed` for images: scattered pixels and shapes at all rates, some joined or turned inside out."""
    # Strokes are slow to draw, so each serves several times.
    shapes = np.zeros((count // 8 + 8, *shape), bool)
    for hidden in shapes:
        kind = rng.choice(["block", "half", "stripes", "strokes"], p=[0.33, 0.33, 0.07, 0.27])
        IMAGE_MASKS[kind](hidden, rng.uniform(0.05, 0.75), rng)
    shapes = np.concatenate([shapes, shapes[:, ::-1], shapes[:, :, ::-1], shapes[:, ::-1, ::-1]])
    first, second = shapes[rng.integers(len(shapes), size=(2, count))]
    sort, rate = rng.random((2, count, 1, 1))
    scattered = rng.random((count, *shape), np.float32) < 0.97 * rate
    choices = [scattered, first, ~first, first | second]
    return ~np.select([sort < 0.38, sort < 0.87, sort < 0.91, sort < 0.97], choices, first | scattered)


def point_mask(kind: str, known: np.ndarray, rate: float, seed: int) -> np.ndarray:
    """`observed` [N, P] for faces that have the points `known`. The rate is a share of those."""
    parts = LAYOUTS.get(known.shape[1], Layout()).parts
    rate, rng = check_number("rate", rate, 0, 1), np.random.default_rng(check_seed(seed))
    if check_choice("mask kind for these landmarks", kind, ["random", *parts]) in parts:
        return np.tile(~np.isin(np.arange(known.shape[1]), parts[kind]), (len(known), 1))
    available = known.sum(axis=1, keepdims=True)
    count = np.minimum((rate * available).round(), available - MIN_POINTS)
    rank = np.where(known, rng.random(known.shape), np.inf).argsort(axis=1).argsort(axis=1)
    return rank >= count


def _scatter(hidden: np.ndarray, rate: float, rng: Generator) -> None:
    hidden.flat[rng.permutation(hidden.size)[: round(rate * hidden.size)]] = True


def _block(hidden: np.ndarray, rate: float, rng: Generator) -> None:
    height, width = (round(side * math.sqrt(rate)) for side in hidden.shape)
    top, left = rng.integers(np.array(hidden.shape) - (height, width) + 1)
    hidden[top : top + height, left : left + width] = True


def _half(hidden: np.ndarray, rate: float, rng: Generator) -> None:
    turned = np.rot90(hidden, int(rng.integers(4)))
    turned[: round(rate * len(turned))] = True


def _stripes(hidden: np.ndarray, rate: float, rng: Generator) -> None:
    lines = hidden.T if rng.integers(2) else hidden
    period = rng.uniform(0.15, 0.35) * len(lines)
    phase = (np.arange(len(lines)) / period + rng.random()) % 1
    lines[np.argsort(phase)[: round(rate * len(lines))]] = True


def _strokes(hidden: np.ndarray, rate: float, rng: Generator) -> None:
    grid = np.indices(hidden.shape).transpose(1, 2, 0)  # [H, W, 2]
    wanted = round(rate * hidden.size)
    while hidden.sum() < wanted:
        # Starting on an unpainted pixel means that every stroke makes progress.
        place = rng.choice(grid[~hidden]).astype(float)
        radius = max(0.75, rng.uniform(0.04, 0.09) * min(hidden.shape))
        turns = rng.normal(0, 0.3, rng.integers(min(hidden.shape) // 2, max(hidden.shape)) + 1)
        for heading in rng.uniform(0, 2 * math.pi) + turns.cumsum():
            hidden |= np.square(grid - place).sum(axis=2) <= radius**2
            if hidden.sum() >= wanted:
                return
            place += (math.sin(heading), math.cos(heading))


IMAGE_MASKS: dict[str, Callable[[np.ndarray, float, Generator], None]] = {
    "random": _scatter,
    "block": _block,
    "half": _half,
    "stripes": _stripes,
    "strokes": _strokes,
}
