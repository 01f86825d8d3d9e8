"""Which rows of a CSV are its data, among titles, units, remarks, spare rows and totals."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

import numpy as np

from vadviz.checks import counted, listed
from vadviz.formats.delimited import PREVIEW, REMARK, Grid, Row
from vadviz.formats.style import commonest
from vadviz.impute.columns import Reader, is_number
from vadviz.impute.header import find_header, header_above, is_numeric, names_in
from vadviz.impute.rows import Cells, Rows, by_column
from vadviz.impute.totals import Label, find_totals, label_of

HEAD = 10_000  # cells from which the layout is found, if they hold enough rows


@dataclass(frozen=True)
class Records:
    header: list[str] | None
    rows: Rows
    columns: list[Cells]
    notes: list[str]  # which reading was taken, where there is another


def find_records(grid: Grid, read: Reader, data_lines: Sequence[range] = ()) -> Records:
    """`data_lines` is the user's own answer, which leaves only the header to find."""
    head, length = _head(grid, read)
    unremarked = [row for row in head if not _is_remark(row, length)]
    preamble = sum(1 for _ in takewhile(lambda row: _is_prose(row, read), unremarked))
    unremarked = unremarked[max(preamble - 1, 0) :]  # the last may be numpy.savetxt's header
    header, below = find_header(unremarked, length, read)
    spans = data_lines or [range(below[0].line if below else head[-1].line + 1, len(grid.text) + 2)]
    if data_lines:
        header = header_above(min(span.start for span in spans), header, unremarked, length)
    is_remark = _remarks_among(below, length, read)

    rows, empty, shown = Rows(grid), Rows(grid), Rows(grid)
    labels: dict[int, Label] = {}
    for row in grid.rows():
        if row.cells != [""] and not (header and row.line == header.line):
            shown.add(row.line, row.start)
        if not any(row.cells):
            empty.add(row.line, row.start)
        elif any(row.line in span for span in spans) and not (header and row.cells == header.cells):
            if is_remark(row) and not (data_lines and len(row.cells) >= length):
                continue
            if not data_lines and (label := label_of(row)):
                labels[len(rows)] = label
            rows.add(row.line, row.start)
    if not rows:
        advice = "in those lines. Check --data-lines." if data_lines else "of data. Export it again."
        raise ValueError(f"{grid.file} has no rows {advice}")
    doubtful: list[int] = []
    if not data_lines:
        rows = Rows(grid, islice(rows.places(), _footer(rows, empty)))
        labels = {at: label for at, label in labels.items() if at < len(rows)}
        totals = find_totals(rows, labels, read)
        doubtful = [rows.lines[at] for at in labels if at not in totals and labels[at].sort != "name"]
        rows = Rows(grid, (place for at, place in enumerate(rows.places()) if at not in totals))

    names = header and names_in(header, rows, grid.separator, read)
    width = _width(rows, names, length)
    sample = list(islice(rows, len(head)))
    if all(is_numeric(sample, column, read) for column in range(width)):
        # With nothing but numbers, this is how a row of gaps is written. Elsewhere it only makes space.
        inside = range(header.line + 1 if header else rows.lines[0], rows.lines[-1])
        gaps = (row for row in empty if row.line in inside and len(row.cells) >= width)
        places = (
            (line, start) for line, _, start in gaps if any(line in span for span in data_lines or [inside])
        )
        rows = Rows(grid, heapq.merge(rows.places(), places))
    columns = by_column(_checked(rows, width, len(names) if names else length, length), width)
    others = np.setdiff1d(shown.lines, rows.lines, assume_unique=True).tolist()
    notes = _notes(names, rows, others, doubtful, read)
    if notes and not data_lines:
        notes.append(
            f"If that is wrong, list the lines of data, as in --data-lines {rows.lines[0]}-{rows.lines[-1]}"
        )
    return Records(names and names[:width], rows, columns, notes)


def _head(grid: Grid, read: Reader) -> tuple[list[Row], int]:
    """The first rows that hold anything, and their usual number of cells."""
    head: list[Row] = []
    count = size = 0  # without remarks, which may run for pages
    for row in (row for row in grid.rows() if any(row.cells)):
        head.append(row)
        if not REMARK.match(row.cells[0]) or is_number(read(row.cells[-1])):
            count, size = count + 1, size + len(row.cells)
        if count > 20 * PREVIEW or (count > 2 * PREVIEW and size > HEAD):
            break
    if not head:
        raise ValueError(f"{grid.file} is empty. Export it again.")
    plain = [row for row in head if not REMARK.match(row.cells[0])] or head
    if 2 * sum(len(row.cells) > 1 for row in plain) < len(plain):
        return head, 1
    return head, commonest((len(row.cells) for row in plain if len(row.cells) > 1), 1)


def _is_remark(row: Row, length: int) -> bool:
    """A `#` may also open a header or a name, and then the row is as long as the others."""
    start = row.cells[0]
    if start.startswith("#") and len(row.cells) - (start == "#") in (length - 1, length):
        return bool(REMARK.match(start)) and not any(row.cells[1:]) and (length > 1 or " " in start)
    return bool(REMARK.match(start))


def _is_prose(row: Row, read: Reader) -> bool:
    return row.cells[0].startswith("# ") and not any(is_number(read(cell)) for cell in row.cells)


def _remarks_among(rows: list[Row], length: int, read: Reader) -> Callable[[Row], bool]:
    """A test for rows below the header. A `#` opens data where it looks like the other rows' names."""

    def has_numbers(row: Row) -> bool:
        return any(is_number(read(cell)) for cell in row.cells[1:])

    names = [row.cells[0] for row in rows if has_numbers(row)]
    hashed = [name for name in names if name.startswith("#") and read(name) is None]
    numbered = 2 * sum(is_number(read(name)) for name in names) > len(names)
    spaced = 2 * sum(name.startswith("# ") for name in hashed) > len(names)
    wordy = {" " in name for name in hashed}

    def is_remark(row: Row) -> bool:
        name = row.cells[0]
        if not REMARK.match(name) or read(name) is not None:
            return False
        if not name.startswith("#") or (name.startswith("# ") and not spaced):
            return True
        if has_numbers(row):
            return len(row.cells) < length - 1 or (numbered and read(name[1:]) is not None)
        return len(row.cells) < length or (" " in name) not in wordy

    return is_remark


def _footer(rows: Rows, empty: Rows) -> int:
    """Where the notes begin, in the first cell, that an empty row sets apart from the table."""
    end = len(rows)
    for at in range(len(rows) - 1, 0, -1):
        line, cells, _ = rows[at]
        if any(cells[1:]) or " " not in cells[0] or len(rows[0].cells) == 1:
            break
        if line - 1 in empty.lines:
            end = at
    return end


def _width(rows: Rows, names: list[str] | None, length: int) -> int:
    """The number of columns, without those that only a separator at the end of each line makes."""
    declared = len(names) if names else length
    width = max((at + 1 for at, name in enumerate(names or []) if name), default=1)
    for row in rows:
        if width >= declared:
            break
        width = max((at + 1 for at, cell in enumerate(row.cells) if cell and at >= width), default=width)
    return min(width, declared)


def _checked(rows: Rows, width: int, declared: int, length: int) -> Iterator[list[str]]:
    for line, cells, _ in rows:
        if len(cells) < width or any(cells[width:]) or (any(cells) and len(cells) not in (declared, length)):
            raise ValueError(
                f"{rows.grid.file}, line {line}: {counted(len(cells), 'cell')} where {declared} are "
                "expected. The file is cut off there, or a separator is missing, or one in a text needs "
                "quotes."
            )
        yield cells


def _notes(
    names: list[str] | None, rows: Rows, others: list[int], doubtful: list[int], read: Reader
) -> list[str]:
    notes = [] if names else [f"Found no header, so line {rows.lines[0]} is data."]
    if numbered := [name for name in names or [] if any(map(str.isdigit, name)) and read(name) is not None]:
        notes.append(f"Taken for names of columns, not for data: {listed(numbered)}.")
    for what, lines in (
        ("Not data, and left as typed", others),
        ("Data, though named like a total", doubtful),
    ):
        if lines:
            notes.append(f"{what}: line{'s' * (len(lines) > 1)} {listed(lines)}.")
    return notes
