"""Columns of a few repeated values, such as -1 and 1, whose gaps must get one of those."""

import numpy as np

from vadviz.checks import listed
from vadviz.impute.source import Input

MOST = 10  # levels in a column
REPEATS = 4  # values for each level, on average, before a column is taken to have no others
FEWEST_VALUES = 10


def levels_of(column: np.ndarray) -> np.ndarray | None:
    """In order, or None for a column of ordinary numbers."""
    levels, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    if not 2 <= len(levels) <= MOST or counts.sum() < max(FEWEST_VALUES, REPEATS * len(levels)):
        return None
    # Where many stand only once, as amounts do among zeros, more values are still to be seen.
    return levels if 3 * (counts == 1).sum() <= len(levels) else None


def find_levels(source: Input, gaps: np.ndarray) -> dict[int, np.ndarray]:
    """By position, for the columns that have gaps."""
    found = {int(at): levels_of(source.values[:, at]) for at in np.flatnonzero(gaps.any(axis=0))}
    return {at: levels for at, levels in found.items() if levels is not None}


def describe_levels(source: Input, levels: dict[int, np.ndarray]) -> str:
    names = [
        f"{repr(source.columns[at]) if source.columns else f'column {at}'} "
        f"({listed([f'{level:g}' for level in own])})"
        for at, own in levels.items()
    ]
    return f"Filled with the nearest of their own levels: {listed(names)}. --no-levels allows any number."


def snap_to_levels(filled: np.ndarray, levels: dict[int, np.ndarray]) -> None:
    for at, own in levels.items():
        column = filled[:, at]
        nearest = own[np.searchsorted(own[:-1] / 2 + own[1:] / 2, column)]
        filled[:, at] = np.where(np.isnan(column), np.nan, nearest)
