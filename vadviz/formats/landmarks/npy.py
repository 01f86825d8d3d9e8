"""Faces in a bare array, where nothing names the coordinates."""

from collections.abc import Iterator

import numpy as np

from vadviz.formats.arrays import parse_npy
from vadviz.formats.landmarks.face import Face


def pair_up(rows: np.ndarray, file: str) -> np.ndarray:
    """[N, 2P] -> each point's columns, [P, 2]. Successive landmarks lie close together, which shows them."""
    with np.errstate(invalid="ignore"):
        next_to, one_apart = (np.abs(rows[:, lag:] - rows[:, :-lag]) for lag in (1, 2))
    near, far = (
        np.median(gaps[np.isfinite(gaps)]) if np.isfinite(gaps).any() else np.nan
        for gaps in (next_to, one_apart)
    )
    if near > 1.2 * far:
        return np.arange(rows.shape[1]).reshape(-1, 2)
    if near < 0.85 * far:
        return np.arange(rows.shape[1]).reshape(2, -1).T
    raise ValueError(
        f"{file}: cannot tell whether a row is x0,y0,x1,y1,... or every x and then every y. "
        "Give a CSV a header such as x0,y0,x1,y1, or an array the shape (faces, points, 2)."
    )


def point_places(array: np.ndarray, file: str) -> np.ndarray:
    """[N, P, 2]: where each coordinate stands in the flattened array."""
    places: np.ndarray = np.arange(array.size).reshape(array.shape)
    if array.ndim == 1 or (array.ndim == 2 and array.shape[1] == 2):
        places = places[None]
    if places.ndim == 2 and places.shape[1] % 2 == 0 and array.size:
        places = places[:, pair_up(array.reshape(places.shape).astype(float), file)]
    if places.ndim != 3 or places.shape[2] != 2:
        raise ValueError(f"{file} has shape {array.shape}. Save landmarks as (faces, points, 2).")
    return places


def read(content: bytes, file: str, points: int | None = None) -> Iterator[Face]:
    array = parse_npy(content, file).astype(float)
    faces = array.take(point_places(array, file))
    for index, face in enumerate(faces):
        name = f"{file}, face {index}" if len(faces) > 1 else file
        yield Face(face, name, name)
