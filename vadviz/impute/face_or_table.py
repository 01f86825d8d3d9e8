"""An input with columns x and y: landmarks, or a table that happens to look like them?"""

from dataclasses import replace
from itertools import islice

import numpy as np

from vadviz.formats.delimited import Grid
from vadviz.formats.landmarks import long_table, parse_landmarks
from vadviz.formats.landmarks.table import outline_of
from vadviz.formats.landmarks.table_header import keys_of, point_counts
from vadviz.impute import faces, sheet
from vadviz.impute.source import Input, Request
from vadviz.kinds.layouts import LAYOUTS

NEAR = 0.6  # the usual step from a point to the next, over the usual distance between any two
SORTED = 0.9  # the share of steps that go one way, in a table that is sorted by a column
FEWEST_STEPS = 8  # to judge by


def read_either(content: bytes, grid: Grid, request: Request) -> Input:
    """A header of little but x and y fits both, so the points themselves decide."""
    if not names_landmarks(grid):
        source = sheet.read(content, grid, request, None)
        if source.values.shape[1] != 2 or len(source.values) not in LAYOUTS:
            return source
        return _noted(source, "Read as a table. If the rows are one face's points, pass --kind landmarks")
    keys = keys_of(outline_of(grid).names)
    if len(keys) > 4 or not {"x", "y"} <= set(keys):
        return faces.read({grid.file: request.input}, request, None)
    try:
        points = parse_landmarks([(grid.file, content)]).points
    except ValueError as error:
        raise ValueError(f"{error} If the file is a table and not landmarks, pass --kind table") from error
    if len(points) == 1 and not traces_a_face(points[0]):
        note = "Read as a table, since the rows do not trace a face. If they are one, pass --kind landmarks"
        return _noted(sheet.read(content, grid, request, None), note)
    source = faces.read({grid.file: request.input}, request, None)
    return _noted(source, "Read as landmarks. If it is a table, pass --kind table")


def _noted(source: Input, note: str) -> Input:
    return replace(source, notes=[note, *source.notes])


def names_landmarks(grid: Grid) -> bool:
    """Whether a header shows that this is a known layout of points, and not just any table."""
    outline = outline_of(grid)
    keys, sizes = keys_of(outline.names), set(LAYOUTS)
    if point_counts(outline.names, outline.above) & sizes:
        return True
    if not keys.count("x") == keys.count("y") == 1:
        return False
    xy = [keys.index(axis) for axis in "xy"]
    rows, _ = long_table.without_dashes(list(islice(outline.rows(xy), 2 * max(sizes))), sizes)
    return long_table.holds_layout(outline.names, outline.rows(xy)) or (len(keys) < 4 and len(rows) in sizes)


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
