"""The scales that pixel values come in, and what to tell a user whose scale cannot be known."""

import math

import numpy as np

OVERSHOOT = 0.3  # how far beyond [0, 1] a bicubic or Lanczos resize can take an edge
FAR = 10  # beyond [0, 1], a pixel is neither overshoot nor noise, but in other units
WHITES = (1, 16, 255, 1023, 4095, 65535)  # the usual ones
DIM = 16  # whole numbers that use only this part of their type's range have some other white


def value_range(pixels: np.ndarray) -> tuple[float, float]:
    """Of the known values."""
    if not pixels.size:
        return math.nan, math.nan
    return float(np.fmin.reduce(pixels, axis=None)), float(np.fmax.reduce(pixels, axis=None))


def white_of(dtype: np.dtype, low: float, high: float, name: str, slack: float = OVERSHOOT) -> int:
    """For pixels of this type and range, which are refused if they do not fit it."""
    binary = dtype != np.uint8 and high == 1
    white = 1 if dtype.kind in "fb" or binary else 65535 if dtype == np.uint16 else 255
    slack = slack if dtype.kind == "f" else 0
    if low < -slack or high > white + slack:
        raise ValueError(_off_scale(name, low, high, white))
    return white


def check_not_dim(name: str, low: float, high: float, white: int) -> None:
    """Digits from 0 to 16 would otherwise pass for black pictures."""
    if white > 1 and 0 < high <= (white + 1) / DIM:
        raise ValueError(f"{_off_scale(name, low, high, white)} If it is as dark as that, use `x / {white}`.")


def rescaling(low: float, high: float) -> str:
    """Advice whose formula brings this range into [0, 1]."""
    if math.isinf(high - low):
        return "Correct it, or write NaN for a gap."
    if (low, high) == (0, 1):
        return "If 1 is white, use `x > 0`."
    if low >= -high / 10:
        slack = OVERSHOOT if high % 1 else 0  # whole numbers have not been resized
        white = next((white for white in WHITES if white / 2 < high <= white * (1 + slack)), high)
        return f"If {white:g} is white, divide by {white:g}: use `x / {white:g}`."
    if low >= -1 - OVERSHOOT and high <= 1 + OVERSHOOT:
        return "Leave any Normalize out, or if -1 is black and 1 is white, use `(x + 1) / 2`."
    return f"Leave any Normalize out, or use `(x + {-low:.4g}) / {high - low or 1:.4g}`."


def _off_scale(name: str, low: float, high: float, white: int) -> str:
    return (
        f"{name} runs from {low:g} to {high:g}, but pixels of its type are read on a scale of [0, {white}]. "
        f"{rescaling(low, high)}"
    )
