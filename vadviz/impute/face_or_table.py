"""Two columns as long as a known layout of landmarks: one face, or a table that happens to be that long?"""

import numpy as np

NEAR = 0.6  # the usual step from a point to the next, over the usual distance between any two
SORTED = 0.9  # the share of steps that go one way, in a table that is sorted by a column
FEWEST_STEPS = 8  # to judge by


def traces_a_face(points: np.ndarray) -> bool:
    """A face's `[P, 2]` points follow its outlines, to and fro. A table's rows jump about, or are sorted."""
    points = points[~np.isnan(points).any(axis=1)]
    moved = np.diff(points, axis=0)
    moved = moved[moved.any(axis=1)]  # points that a tracker lost share one place
    if len(moved) < FEWEST_STEPS:
        return True
    if max((moved >= 0).mean(axis=0).max(), (moved <= 0).mean(axis=0).max()) >= SORTED and len(moved) > 20:
        return False
    places = np.unique(points, axis=0)
    scale = places.std(axis=0) + np.finfo(float).tiny
    apart = np.linalg.norm((places[:, None] - places) / scale, axis=2)
    return bool(np.median(np.linalg.norm(moved / scale, axis=1)) < NEAR * np.median(apart))
