"""Faces as rows of numbers: OpenFace's CSV and plain CSV."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice

import numpy as np

from vadviz.data.formats.delimited import PREVIEW, REMARK, Grid, Row
from vadviz.data.formats.face import Face
from vadviz.data.formats.npy import pair_up
from vadviz.data.formats.style import Style
from vadviz.data.formats.text import Edits, decimal_mark, number, to_number
from vadviz.data.layouts import LAYOUTS

_PREFIX = r"(?:(?:p|pt|point|lm|landmark|part)[ _.-]?)?"
_COLUMN = re.compile(rf"{_PREFIX}(?:([xy])[ _.-]?(\d{{1,4}})|(\d{{1,4}})[ _.-]?([xy]))", re.IGNORECASE)
_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def read(content: bytes, file: str, points: int | None = None) -> Iterator[Face]:
    grid = Grid(content, file)
    rows = _rows(grid)
    preview = list(islice(rows, PREVIEW))
    mark = decimal_mark(cell for row in preview for cell in row.cells)
    for position, (line, cells, _) in enumerate(preview):  # skips any title above the table
        body, place = chain(preview[position + 1 :], rows), f"{file}, line {line}"
        if columns := _coordinate_columns(cells, place):
            return _named_columns(body, cells, columns, grid, mark)
        numbered = cells[not cells[0] :]  # pandas numbers unnamed columns, after a blank over its index
        if len(numbered) > 1 and not position and numbered == [str(index) for index in range(len(numbered))]:
            return _headless(list(body), len(cells) - len(numbered), grid, mark)
        if {"x", "y"} <= {cell.lower() for cell in cells}:
            return _point_per_row(list(body), [cell.lower() for cell in cells], grid, mark)
        numeric = [
            cell for cell in cells if any(map(str.isdigit, cell)) and to_number(cell, mark) is not None
        ]
        if len(numeric) >= 2:
            return _headless([*preview[position:], *rows], 0, grid, mark)
    return iter(())


def names_landmarks(grid: Grid) -> bool:
    """Whether a header shows that this is a known layout of points, and not just any table."""
    rows = list(islice(_rows(grid), PREVIEW + max(LAYOUTS)))
    return any(
        len({cell.lower() for cell in cells if _COLUMN.fullmatch(cell)}) / 2 in LAYOUTS
        or (len(cells) < 4 and {"x", "y"} <= set(map(str.lower, cells)) and len(rows) - after in LAYOUTS)
        for after, (_, cells, _) in enumerate(rows[:PREVIEW], 1)
    )


def _headless(rows: list[Row], skipped: int, grid: Grid, mark: str) -> Iterator[Face]:
    filled = [row for row in rows if any(row.cells[skipped:])]
    if filled and len(filled[0].cells) == skipped + 2:
        return _point_per_row(rows, [""] * skipped + ["x", "y"], grid, mark)
    return _bare(filled, skipped, grid, mark) if filled else iter(())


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


def _patch(grid: Grid, mark: str, starts: list[int], columns: Sequence[int], face: np.ndarray) -> Edits:
    """For a face whose coordinates stand, in order, in these columns of the rows that begin at `starts`."""
    typed = [[row[column] for column in columns] for row in map(grid.typed, starts)]
    cells = [[cell.strip().strip('"') for cell in row] for row in typed]
    style, quoted = Style(chain(*cells), mark), grid.quotes([*chain(*typed)])
    edits: Edits = {}
    for start, row, values in zip(starts, cells, face.reshape(len(starts), -1), strict=True):
        gaps = [index for index, cell in enumerate(row) if not np.isfinite(to_number(cell, mark) or 0)]
        edits |= grid.edits(start, {columns[index]: (style.write(values[index]), quoted) for index in gaps})
    return edits


def _coordinate_columns(header: list[str], place: str) -> list[int]:
    """Positions of x0, y0, x1, ..., or none if this row is no such header."""
    # After OpenFace's x_0 in pixels come X_0, Y_0 and Z_0 in millimetres.
    has_depth = any(re.fullmatch("z[ _]?0", cell, re.IGNORECASE) for cell in header)
    found: dict[tuple[int, str], int] = {}
    repeated = False
    for position, cell in enumerate(header):
        if match := _COLUMN.fullmatch(cell):
            key = int(match[2] or match[3]), (match[1] or match[4]).lower()
            if key in found and not has_depth:
                raise ValueError(f"{place}: the column {cell!r} appears twice. Remove one of them.")
            repeated |= key in found
            found.setdefault(key, position)
    if len(found) < 4:
        return []
    if "Z_0" in header and not repeated:
        raise ValueError(
            f"{place}: X_0, Y_0 and Z_0 are 3-D millimetres. Run OpenFace with -2Dfp for pixels."
        )
    wanted = [(index, axis) for index in range(min(min(found)[0], 1), max(found)[0] + 1) for axis in "xy"]
    for index, axis in wanted:
        if (index, axis) not in found:
            raise ValueError(f"{place}: no column holds the {axis} of point {index}. Add it, even if empty.")
    return [found[key] for key in wanted]


def _fitting(row: Row, width: int, file: str) -> tuple[str, list[str]]:
    line, cells, _ = row
    if len(cells) < width or any(cells[width:]):
        raise ValueError(
            f"{file}, line {line}: {len(cells)} cells where {width} are expected. "
            "The file is cut off there, or the row has another number of points."
        )
    return f"{file}, line {line}", cells


def _face_rows(rows: Iterator[Row], header: list[str]) -> list[Row]:
    """Without a spreadsheet's empty rows, its units and its closing totals, or a joined file's header."""
    filler = ("", "-", "px", "pixel", "pixels", "s")
    kept = [
        row
        for row in rows
        if row.cells != header and any(cell.lower().strip("[]()") not in filler for cell in row.cells)
    ]
    return kept[:-1] if len(kept) > 1 and kept[-1].is_total else kept


def _named_columns(
    rows: Iterator[Row], header: list[str], columns: list[int], grid: Grid, mark: str
) -> Iterator[Face]:
    keys = [cell.lower() for cell in header]
    width = max(position for position, key in enumerate(keys) if key) + 1
    label = next(
        (
            key
            for key in ("name", "file", "filename", "image", "image_name", "path", "frame", "id")
            if key in keys
        ),
        None,
    )
    for row in _face_rows(rows, header):
        place, cells = _fitting(row, width, grid.file)
        values = np.array([number(cells[column], place, mark) for column in columns]).reshape(-1, 2)
        if (
            "success" in keys
            and number(
                cells[keys.index("success")].lower().replace("false", "0").replace("true", "1"), place, mark
            )
            == 0
        ):
            values[:] = np.nan
        name = cells[keys.index(label)] if label else ""
        name = name[1:] if name.startswith("'") and name[1:].startswith(_FORMULA) else name
        name = f"{label} {name}" if label in ("frame", "id") else name or place
        yield Face(values, name, place, partial(_patch, grid, mark, [row.start], columns))


def _point_per_row(rows: list[Row], header: list[str], grid: Grid, mark: str) -> Iterator[Face]:
    values, place, columns = [], grid.file, [header.index(axis) for axis in "xy"]
    for row in rows:
        place, cells = _fitting(row, len(header), grid.file)
        values.append([number(cells[column], place, mark) for column in columns])
    while values and len(values) not in LAYOUTS and np.isnan(values[-1]).all():  # a spreadsheet's spare rows
        values.pop()
    if values:
        starts = [row.start for row in rows[: len(values)]]
        yield Face(np.array(values), grid.file, place, partial(_patch, grid, mark, starts, columns))


def _bare(rows: list[Row], skipped: int, grid: Grid, mark: str) -> Iterator[Face]:
    first = rows[0].cells
    named = to_number(first[skipped], mark) is None and ((len(first) - skipped) % 2 == 1 or not first[-1])
    left = skipped + named
    width = len(first) - ((len(first) - left) % 2 and not first[-1])  # a separator may end each line
    if (width - left) % 2:
        raise ValueError(
            f"{grid.file}, line {rows[0].line}: {width - left} numbers cannot be x and y pairs. "
            "Is the file cut off? If it has other columns, add a header: x0,y0,x1,y1,..."
        )
    fitting = [_fitting(row, width, grid.file) for row in rows]
    values = np.array([[number(cell, place, mark) for cell in cells[left:width]] for place, cells in fitting])
    order = pair_up(values, grid.file)
    columns = (left + order).ravel().tolist()
    for row, (place, cells), face in zip(rows, fitting, values[:, order], strict=True):
        patch = partial(_patch, grid, mark, [row.start], columns)
        yield Face(face, cells[skipped] if named else place, place, patch)


def write(points: np.ndarray, names: Sequence[str]) -> bytes:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["name", *(f"{axis}{index}" for index in range(points.shape[1]) for axis in "xy")])
    for name, face in zip(names, points, strict=True):
        text = f"'{name}" if name.startswith(_FORMULA) else name  # a spreadsheet would run it
        writer.writerow([text, *("" if np.isnan(value) else float(value) for value in face.flat)])
    return output.getvalue().encode()
