"""Seeded random masks."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from vadviz.checks import check_choice, check_count, check_number, check_seed


def random_mask(kind: str, shape: Sequence[int], rate: float = 0.5, seed: int = 0) -> np.ndarray:
    """A boolean `observed` array that hides the share `rate` of each item.

    `shape` is the shape of the items, `(H, W)` or `(N, H, W)`. `kind` is one of:

    - `random`: scattered pixels, an exact count
    - `block`: a rectangle in the image's proportions, anywhere
    - `half`: everything from one of the four edges inwards
    - `stripes`: rows or columns
    - `strokes`: free-form brush strokes
    """
    draw = IMAGE_MASKS[check_choice("mask kind", kind, IMAGE_MASKS)]
    rate = check_number("rate", rate, 0, 1)
    rng = np.random.default_rng(check_seed(seed))
    if not isinstance(shape, Sequence) or len(shape) not in (2, 3):
        raise ValueError(f"shape must be the items' shape, (H, W) or (N, H, W); got {shape!r:.80}.")
    *batch, height, width = (check_count("Each side of shape", side, 0) for side in shape)
    hidden = np.zeros((*batch, height, width), bool)
    if hidden.size:
        for image in hidden.reshape(-1, height, width):
            draw(image, rate, rng)
    return ~hidden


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
