"""Masks that depend on the values that they hide: missing not at random (MNAR).

Each scores the pixels or points of one item, with NaN for those that it lacks. The highest go missing.
"""

from collections.abc import Callable

import numpy as np

from vadviz.checks import check_number, check_seed

Score = Callable[[np.ndarray], np.ndarray]  # an item -> a number for each pixel or point


def hide_highest(score: Score, items: np.ndarray, rate: float, seed: int, spared: int = 0) -> np.ndarray:
    """`observed` [N, sites]. The rate is a share of what an item has, and the seed breaks ties."""
    rate, rng = check_number("rate", rate, 0, 1), np.random.default_rng(check_seed(seed))
    masks = []
    for item in items:
        scores = score(item.astype(np.float64)).ravel()
        known = int(np.count_nonzero(~np.isnan(scores)))
        rank = np.lexsort((rng.random(len(scores)), -scores)).argsort()  # NaN sorts last
        masks.append(rank >= min(round(rate * known), known - spared))
    return np.array(masks, bool)


def _brightness(image: np.ndarray) -> np.ndarray:
    # Rounded, so that colours whose levels have the same sum are a tie.
    return np.atleast_3d(image).sum(axis=2).round(5)


def _crowding(face: np.ndarray) -> np.ndarray:
    distances = np.linalg.norm(face[:, None] - face, axis=2)
    np.fill_diagonal(distances, np.nan)
    return -np.fmin.reduce(distances, axis=1)


def _distance_from_centre(face: np.ndarray) -> np.ndarray:
    centre = np.nansum(face, axis=0) / max(1, np.count_nonzero(~np.isnan(face[:, 0])))
    return np.linalg.norm(face - centre, axis=1)


PIXEL_SCORES: dict[str, Score] = {"brightest": _brightness, "darkest": lambda image: -_brightness(image)}
POINT_SCORES: dict[str, Score] = {"crowded": _crowding, "outermost": _distance_from_centre}
