"""Faces as rows of numbers: the CSV of OpenFace or DeepLabCut, and plain CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

import numpy as np

from vadviz.formats.delimited import PREVIEW, REMARK, Grid, Row
from vadviz.formats.landmarks import long_table
from vadviz.formats.landmarks.face import Face, told_apart
from vadviz.formats.landmarks.npy import pair_up
from vadviz.formats.landmarks.table_cells import Cells, has_units, is_filler, width_of
from vadviz.formats.landmarks.table_header import (
    FACE_IDS,
    LABELS,
    Columns,
    find_columns,
    keys_of,
    point_counts,
)
from vadviz.formats.text import decimal_mark, number, to_number
from vadviz.kinds.layouts import LAYOUTS, MIN_POINTS

_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def read(content: bytes, file: str, points: int | None = None) -> Iterator[Face]:
    grid = Grid(content, file)
    rows = _rows(grid)
    preview = list(islice(rows, PREVIEW))
    cells = Cells(grid, decimal_mark(cell for row in preview for cell in row.cells) or ".")
    start = _first_numbers(preview, cells.mark)
    for position, row in enumerate(preview):  # skips any title above the table
        body, header = chain(preview[position + 1 :], rows), row.cells
        above = [row.cells for row in preview[:position]]
        if columns := find_columns(header, above, cells.place(row), points):
            return _named_columns(cells, [*above, header], body, columns)
        numbered = header[not header[0] :]  # pandas numbers unnamed columns, after a blank over its index
        if len(numbered) > 1 and not position and numbered == [str(index) for index in range(len(numbered))]:
            return _headless(cells, list(body), len(header) - len(numbered), points)
        if {"x", "y"} <= set(keys_of(header)):
            return long_table.read(cells, header, body, points)
        if position == start:
            return _headless(cells, [row, *body], 0, points)
    return iter(())


def names_landmarks(grid: Grid) -> bool:
    """Whether a header shows that this is a known layout of points, and not just any table."""
    rest = _rows(grid)
    rows = list(islice(rest, 2 * PREVIEW + max(LAYOUTS)))
    for position, row in enumerate(rows[:PREVIEW]):
        keys, body = keys_of(row.cells), rows[position + 1 :]
        if point_counts(row.cells, [row.cells for row in rows[:position]]) & set(LAYOUTS):
            return True
        if keys.count("x") == keys.count("y") == 1:
            return long_table.holds_layout(row.cells, chain(body, rest)) or (
                len(keys) < 4 and long_table.is_one_face(row.cells, body)
            )
    return False


def _first_numbers(rows: list[Row], mark: str) -> int | None:
    """Where the data begin, if no header comes first. DeepLabCut's header may name things by numbers."""
    for position, row in enumerate(rows):
        digits = [cell for cell in row.cells if re.search(r"\d", cell)]
        numbers = {each: sum(to_number(cell, each) is not None for cell in digits) for each in ".,"}
        heading = any(keys_of(below.cells).count("x") > 1 for below in rows[position + 1 : position + 4])
        # A row with the wrong decimal mark gets an error, and is not skipped as a title.
        if not heading and (numbers[mark] >= 2 or max(numbers.values()) >= 2 * MIN_POINTS):
            return position
    return None


def _headless(cells: Cells, rows: list[Row], skipped: int, points: int | None) -> Iterator[Face]:
    filled = [row for row in rows if any(row.cells[skipped:])]
    if filled and len(filled[0].cells) == skipped + 2:
        return long_table.read(cells, [""] * skipped + ["x", "y"], rows, points)
    return _bare(cells, filled, skipped) if filled else iter(())


def _rows(grid: Grid) -> Iterator[Row]:
    """Without remarks. A `#` may also open NumPy's header or a name, and those lines are kept."""
    for row in grid.rows():
        if REMARK.match(row.cells[0]):
            line = grid.separator.join(row.cells)
            if re.match(r"#\s*x_?[01]\b", line):
                row = row._replace(cells=line.lstrip("# ").split(grid.separator))
            elif len(re.findall(r"[,;\t|]-?\d", line)) < 4:
                continue
        if row.cells != [""]:  # a row of empty cells may be a missing point
            yield row


def _named_columns(
    cells: Cells, heading: list[list[str]], body: Iterable[Row], columns: Columns
) -> Iterator[Face]:
    header, coordinates = heading[-1], set(chain(*columns.faces.values()))
    keys = keys_of(header)
    stacked = keys.count("x") > 1
    width = len(header) if stacked else width_of(header)  # a row further up may name the last columns
    # Left out: a spreadsheet's empty rows, its units and totals, and the header of a file that was joined on.
    rows = [
        row
        for row in body
        if not (row.cells in heading or is_filler(row) or row.is_total or has_units(row, coordinates))
    ]
    if stacked and rows and re.fullmatch(r"[a-zA-Z_ ]+", rows[0].cells[0]) and not any(rows[0].cells[1:]):
        del rows[0]  # pandas gives the name of its index a row
    for row in rows:
        cells.check_width(row, width)
    others = {at: repr(name) for at, name in enumerate(header) if at not in coordinates and name}
    names = _index_names(cells, rows, min(coordinates)) if stacked else _names(cells, rows, keys)
    for row, name in zip(rows, told_apart(names), strict=True):
        place, unfilled = cells.place(row), cells.gaps(row, others)
        success = row.cells[keys.index("success")].lower() if "success" in keys else "1"
        failed = number(success.replace("false", "0").replace("true", "1"), place, cells.mark) == 0
        for owner, own in columns.faces.items():
            values = np.array(cells.numbers(row, own)).reshape(-1, 2) * (np.nan if failed else 1)
            patch = partial(cells.patch, [row.start], own)
            title = f"{name}, {owner}" if len(columns.faces) > 1 else name
            yield Face(values, title, place, patch, columns.notes, unfilled)
            unfilled = []


def _names(cells: Cells, rows: list[Row], keys: list[str]) -> list[str]:
    label, face = (next((key for key in known if key in keys), None) for known in (LABELS, FACE_IDS))
    names = []
    for row in rows:
        name = row.cells[keys.index(label)] if label else ""
        name = name[1:] if name.startswith("'") and name[1:].startswith(_FORMULA) else name
        counted = label and label.startswith(("frame", "id"))
        names.append(f"{label} {name}" if counted else name or cells.place(row))
    if face and len(set(names)) < len(names):
        return [f"{name}, face {row.cells[keys.index(face)]}" for name, row in zip(names, rows, strict=True)]
    return names


def _index_names(cells: Cells, rows: list[Row], count: int) -> Iterator[str]:
    """DeepLabCut begins a row with the frame's number, or with its picture's path in one cell or three."""
    for row in rows:
        name = "/".join(filter(None, row.cells[:count]))
        yield f"frame {name}" if name.isdecimal() else name or cells.place(row)


def _bare(cells: Cells, rows: list[Row], skipped: int) -> Iterator[Face]:
    first = rows[0].cells
    odd = (len(first) - skipped) % 2 == 1
    named = to_number(first[skipped], cells.mark) is None and (odd or not first[-1])
    left = skipped + named
    width = len(first) - ((len(first) - left) % 2 and not first[-1])  # a separator may end each line
    if (width - left) % 2:
        raise ValueError(
            f"{cells.place(rows[0])}: {width - left} numbers cannot be x and y pairs. "
            "Is the file cut off? If it has other columns, add a header: x0,y0,x1,y1,..."
        )
    for row in rows:
        cells.check_width(row, width)
    values = np.array([cells.numbers(row, range(left, width)) for row in rows])
    order = pair_up(values, cells.grid.file)
    columns = (left + order).ravel().tolist()
    names = told_apart(row.cells[skipped] if named else cells.place(row) for row in rows)
    for row, name, face in zip(rows, names, values[:, order], strict=True):
        yield Face(face, name, cells.place(row), partial(cells.patch, [row.start], columns))


def write(points: np.ndarray, names: Sequence[str]) -> bytes:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["name", *(f"{axis}{index}" for index in range(points.shape[1]) for axis in "xy")])
    for name, face in zip(names, points, strict=True):
        text = f"'{name}" if name.startswith(_FORMULA) else name  # a spreadsheet would run it
        writer.writerow([text, *("" if np.isnan(value) else float(value) for value in face.flat)])
    return output.getvalue().encode()
