"""Faces as rows of numbers: OpenFace's CSV, plain CSV and `.npy`."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np

from vadviz.data.arrays import parse_npy
from vadviz.data.formats.text import Face, decimal_mark, decode, number, to_number
from vadviz.data.layouts import LAYOUTS

Row = tuple[int, list[str]]  # its line, and its cells
PREVIEW = 50  # rows from which the separator, the header and the decimal mark are found
_PREFIX = r"(?:(?:p|pt|point|lm|landmark|part)[ _.-]?)?"
_COLUMN = re.compile(rf"{_PREFIX}(?:([xy])[ _.-]?(\d{{1,4}})|(\d{{1,4}})[ _.-]?([xy]))", re.IGNORECASE)
_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def read(content: bytes, file: str, points: int | None = None) -> Iterator[Face]:
    rows = _rows(decode(content, file), file)
    preview = list(islice(rows, PREVIEW))
    mark = decimal_mark(cell for _, cells in preview for cell in cells)
    for position, (line, cells) in enumerate(preview):  # skips any title above the table
        body, place = chain(preview[position + 1 :], rows), f"{file}, line {line}"
        if columns := _coordinate_columns(cells, place):
            return _named_columns(body, cells, columns, file, mark)
        numbered = cells[not cells[0] :]  # pandas numbers unnamed columns, after a blank over its index
        if len(numbered) > 1 and not position and numbered == [str(index) for index in range(len(numbered))]:
            return _headless(((line, row[len(cells) - len(numbered) :]) for line, row in body), file, mark)
        if {"x", "y"} <= {cell.lower() for cell in cells}:
            return _point_per_row(body, [cell.lower() for cell in cells], file, mark)
        numeric = [
            cell for cell in cells if any(map(str.isdigit, cell)) and to_number(cell, mark) is not None
        ]
        if len(numeric) >= 2:
            return _headless(chain(preview[position:], rows), file, mark)
    return iter(())


def _headless(rows: Iterator[Row], file: str, mark: str) -> Iterator[Face]:
    listed = list(rows)
    filled = [row for row in listed if any(row[1])]
    if filled and len(filled[0][1]) == 2:
        return _point_per_row(iter(listed), ["x", "y"], file, mark)
    return _bare(filled, file, mark) if filled else iter(())


def _uncommented(line: str) -> str:
    """A `#` may also open NumPy's header, a name or a spreadsheet's error, and those lines are kept."""
    if re.match(r"#\s*x_?[01]\b", line):
        return line.lstrip("# ")
    remark = (
        re.match(r'\s*"?(#(?![A-Z/0]+[!?,;\t])|sep=|```)', line)
        and len(re.findall(r"[,;\t|] ?-?\d", line)) < 4
    )
    return "\n" if remark else line


def _rows(text: str, file: str) -> Iterator[Row]:
    lines = [_uncommented(line) for line in io.StringIO(text)]
    sample = list(islice(filter(str.strip, lines), PREVIEW))
    # A comma may be a decimal mark, so another separator wins if it stands in most lines.
    separator = next(
        (mark for mark in "\t;|," if sum(mark in line for line in sample) * 2 > len(sample)), " "
    )
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            cells = [cell.strip().strip("\u200b") for cell in cells]
            if any(cells) or len(cells) > 1:  # a row of empty cells may be a missing point
                yield reader.line_num, cells
    except csv.Error as error:
        raise ValueError(
            f"{file}, line {reader.line_num}: cut off or not CSV ({error}). Copy it again."
        ) from None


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
    line, cells = row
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
        if row[1] != header and any(cell.lower().strip("[]()") not in filler for cell in row[1])
    ]
    return (
        kept[:-1]
        if len(kept) > 1 and kept[-1][1][0].lower().rstrip(":") in ("total", "totals", "sum")
        else kept
    )


def _named_columns(
    rows: Iterator[Row], header: list[str], columns: list[int], file: str, mark: str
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
        place, cells = _fitting(row, width, file)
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
        yield Face(values, f"{label} {name}" if label in ("frame", "id") else name or place, place)


def _point_per_row(rows: Iterator[Row], header: list[str], file: str, mark: str) -> Iterator[Face]:
    values, place = [], file
    for row in rows:
        place, cells = _fitting(row, len(header), file)
        values.append([number(cells[header.index(axis)], place, mark) for axis in "xy"])
    while values and len(values) not in LAYOUTS and np.isnan(values[-1]).all():  # a spreadsheet's spare rows
        values.pop()
    if values:
        yield Face(np.array(values), file, place)


def _bare(rows: list[Row], file: str, mark: str) -> Iterator[Face]:
    first = rows[0][1]
    named = to_number(first[0], mark) is None and (len(first) % 2 == 1 or not first[-1])
    width = len(first) - ((len(first) - named) % 2 and not first[-1])  # a separator may end each line
    if (width - named) % 2:
        raise ValueError(
            f"{file}, line {rows[0][0]}: {width - named} numbers cannot be x and y pairs. "
            "Is the file cut off? If it has other columns, add a header: x0,y0,x1,y1,..."
        )
    fitting = [_fitting(row, width, file) for row in rows]
    values = np.array(
        [[number(cell, place, mark) for cell in cells[named:width]] for place, cells in fitting]
    )
    for (place, cells), face in zip(fitting, _pair_up(values, file), strict=True):
        yield Face(face, cells[0] if named else place, place)


def _pair_up(rows: np.ndarray, file: str) -> np.ndarray:
    """[N, 2P] -> [N, P, 2]. Successive landmarks lie close together, which shows the columns' order."""
    with np.errstate(invalid="ignore"):
        next_to, one_apart = (np.abs(rows[:, lag:] - rows[:, :-lag]) for lag in (1, 2))
    near, far = (
        np.median(gaps[np.isfinite(gaps)]) if np.isfinite(gaps).any() else np.nan
        for gaps in (next_to, one_apart)
    )
    if near > 1.2 * far:
        return rows.reshape(len(rows), -1, 2)
    if near < 0.85 * far:
        return rows.reshape(len(rows), 2, -1).transpose(0, 2, 1)
    raise ValueError(
        f"{file}: cannot tell whether a row is x0,y0,x1,y1,... or every x and then every y. "
        "Give a CSV a header such as x0,y0,x1,y1, or an array the shape (faces, points, 2)."
    )


def read_npy(content: bytes, file: str, points: int | None = None) -> Iterator[Face]:
    array = parse_npy(content, file).astype(float)
    if array.ndim == 1 or (array.ndim == 2 and array.shape[1] == 2):
        array = array[None]
    if array.ndim == 2 and array.shape[1] % 2 == 0 and array.size:
        array = _pair_up(array, file)
    if array.ndim != 3 or array.shape[2] != 2:
        raise ValueError(f"{file} has shape {array.shape}. Save landmarks as (faces, points, 2).")
    for index, face in enumerate(array):
        name = f"{file}, face {index}" if len(array) > 1 else file
        yield Face(face, name, name)


def write(points: np.ndarray, names: Sequence[str]) -> bytes:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["name", *(f"{axis}{index}" for index in range(points.shape[1]) for axis in "xy")])
    for name, face in zip(names, points, strict=True):
        text = f"'{name}" if name.startswith(_FORMULA) else name  # a spreadsheet would run it
        writer.writerow([text, *("" if np.isnan(value) else float(value) for value in face.flat)])
    return output.getvalue().encode()
