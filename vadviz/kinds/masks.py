"""Seeded random masks."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from vadviz.checks import check_choice, check_count, check_number, check_seed
from vadviz.kinds.channels import channel_axis, channels_last
from vadviz.kinds.kind import as_array
from vadviz.kinds.layouts import LAYOUTS, MIN_POINTS, Layout
from vadviz.kinds.value_masks import PIXEL_SCORES, POINT_SCORES, hide_highest


def random_mask(
    kind: str, shape: Sequence[int], rate: float = 0.5, seed: int = 0, *, items: Any = None
) -> np.ndarray:
    """A boolean `observed` array that hides the share `rate` of each item.

    `shape` is the shape of the items. For images, grey or colour, one or a batch, the mask has one value
    per pixel, `(H, W)` or `(N, H, W)`, and `kind` is one of:

    - `random`: scattered pixels, an exact count
    - `block`: a rectangle in the image's proportions, anywhere
    - `half`: everything from one of the four edges inwards
    - `stripes`: rows or columns
    - `strokes`: free-form brush strokes
    - `brightest`, `darkest`: those pixels, by the mean of their channels

    For landmarks, `(P, 2)` or `(N, P, 2)`, the mask has one value per point. `kind` is a part such as
    `mouth`, or one of these, which hide an exact count and leave at least three:

    - `random`: scattered points
    - `crowded`, `outermost`: the points nearest to another, or furthest from the face's centre

    The last two of each list depend on the values, so they need the `items` themselves. With `items`, the
    mask also hides their own gaps.
    """
    sides = list(shape) if isinstance(shape, Sequence) else []
    sides = [check_count("Each side of shape", side, 0) for side in sides]
    values = _values(kind, tuple(sides), items)
    axis = channel_axis(sides)
    if axis == -1 or (axis and len(sides) == 4):  # (3, H, W) is a batch of three
        del sides[axis]
        values = channels_last(values)
    if len(sides) not in (2, 3):
        raise ValueError(
            "shape must be the items' shape, such as (N, 28, 28), (N, 64, 64, 3) or (N, 68, 2); "
            f"got {shape!r:.80}."
        )
    batch = values if len(sides) == 3 else values[None]
    faces = sides[-1] == 2
    observed = (point_mask if faces else image_mask)(kind, batch, rate, seed)
    if items is not None:
        observed &= ~np.isnan(batch).any(axis=tuple(range(observed.ndim, batch.ndim)))
    return observed if len(sides) == 3 else observed[0]


def _values(kind: str, shape: tuple[int, ...], items: Any) -> np.ndarray:
    """The items, or zeros in their place for a mask that does not read them."""
    if items is None:
        if kind in (*PIXEL_SCORES, *POINT_SCORES):
            raise ValueError(
                f"The mask {kind!r} depends on the values, and only a shape arrived. "
                f"Pass the items too: random_mask({kind!r}, x.shape, items=x)."
            )
        return np.broadcast_to(0.0, shape)
    values = as_array("items", items)
    if values.shape != shape:
        raise ValueError(f"items has shape {values.shape}, but shape is {shape}. Pass `items.shape`.")
    return values


def image_mask(kind: str, images: np.ndarray, rate: float, seed: int) -> np.ndarray:
    """`observed` [N, H, W] for a batch of images."""
    if check_choice("mask kind", kind, [*IMAGE_MASKS, *PIXEL_SCORES]) in PIXEL_SCORES:
        return hide_highest(PIXEL_SCORES[kind], images, rate, seed).reshape(images.shape[:3])
    rate, rng = check_number("rate", rate, 0, 1), np.random.default_rng(check_seed(seed))
    hidden = np.zeros(images.shape[:3], bool)
    if hidden.size:
        for image in hidden:
            IMAGE_MASKS[kind](image, rate, rng)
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


def point_mask(kind: str, faces: np.ndarray, rate: float, seed: int) -> np.ndarray:
    """`observed` [N, P] for a batch of faces. The rate is a share of the points that each has."""
    known = ~np.isnan(faces).any(axis=2)
    parts = LAYOUTS.get(known.shape[1], Layout()).parts
    rate, rng = check_number("rate", rate, 0, 1), np.random.default_rng(check_seed(seed))
    if check_choice("mask kind for these landmarks", kind, ["random", *POINT_SCORES, *parts]) in parts:
        return np.tile(~np.isin(np.arange(known.shape[1]), parts[kind]), (len(known), 1))
    if kind in POINT_SCORES:
        whole = np.where(known[..., None], faces, np.nan)
        return hide_highest(POINT_SCORES[kind], whole, rate, seed, MIN_POINTS).reshape(known.shape)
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
