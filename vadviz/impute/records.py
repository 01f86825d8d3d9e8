"""Which rows of a table's CSV are its data, among spare rows, footnotes and totals."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from vadviz.checks import counted, listed
from vadviz.formats.delimited import Grid
from vadviz.formats.header import Outline, Reader, find_header, is_numeric
from vadviz.impute.rows import Cells, Rows, by_column
from vadviz.impute.totals import Label, find_totals, label_of


class Records(NamedTuple):
    header: list[str]  # empty if the file has none
    rows: Rows
    columns: list[Cells]
    notes: list[str]  # which reading was taken, where there is another


def find_records(grid: Grid, read: Reader, data_lines: Sequence[range] = ()) -> Records:
    """`data_lines` is the user's own answer, which leaves only the header to find."""
    outline = find_header(grid, read)
    if data_lines:
        outline = _with_data_from(min(span.start for span in data_lines), outline)
    header, length = outline.header, outline.length
    spans = data_lines or [range(outline.start, len(grid.text) + 2)]

    rows, empty, shown = Rows(grid), Rows(grid), Rows(grid)
    labels: dict[int, Label] = {}
    for row in grid.rows():
        if row.cells != [""] and not (header and row.line == header.line):
            shown.add(row.line, row.start)
        if not any(row.cells):
            empty.add(row.line, row.start)
        elif any(row.line in span for span in spans) and not (header and row.cells == header.cells):
            if outline.is_remark(row) and not (data_lines and len(row.cells) >= length):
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

    names = _with_row_names(outline.names, rows, read)
    width = _width(rows, names, length)
    sample = list(islice(rows, len(outline.head)))
    if all(is_numeric(sample, column, read) for column in range(width)):
        # With nothing but numbers, this is how a row of gaps is written. Elsewhere it only makes space.
        inside = range(header.line + 1 if header else rows.lines[0], rows.lines[-1])
        gaps = (row for row in empty if row.line in inside and len(row.cells) >= width)
        places = (
            (line, start) for line, _, start in gaps if any(line in span for span in data_lines or [inside])
        )
        rows = Rows(grid, heapq.merge(rows.places(), places))
    columns = by_column(_checked(rows, width, len(names) or length, length), width)
    others = np.setdiff1d(shown.lines, rows.lines, assume_unique=True).tolist()
    notes = _notes(names, rows, others, doubtful, read)
    if notes and not data_lines:
        notes.append(
            f"If that is wrong, list the lines of data, as in --data-lines {rows.lines[0]}-{rows.lines[-1]}"
        )
    return Records(names[:width], rows, columns, notes)


def _with_data_from(line: int, outline: Outline) -> Outline:
    """The header is the one that was found if that is above the line, or else the nearest full row."""
    if outline.header and outline.header.line < line:
        return outline
    full = max(outline.length - 1, min(outline.length, 2))
    above = [row for row in outline.head if row.line < line and len(row.cells) >= full]
    return outline._replace(header=above[-1] if above else None)


def _with_row_names(names: list[str], rows: Rows, read: Reader) -> list[str]:
    """R gives its row names no heading."""
    if names and all(len(row.cells) == len(names) + 1 for row in rows) and any(row.cells[-1] for row in rows):
        labels = [row.cells[0] for row in rows]
        counting = all(label == str(number) for number, label in enumerate(labels, 1))
        if len(set(labels)) == len(rows) > 1 and (counting or read(labels[0]) is None):
            return ["", *names]
    return names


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


def _width(rows: Rows, names: list[str], length: int) -> int:
    """The number of columns, without those that only a separator at the end of each line makes."""
    declared = len(names) or length
    width = max((at + 1 for at, name in enumerate(names) if name), default=1)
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


def _notes(names: list[str], rows: Rows, others: list[int], doubtful: list[int], read: Reader) -> list[str]:
    notes = [] if names else [f"Found no header, so line {rows.lines[0]} is data."]
    if numbered := [name for name in names if any(map(str.isdigit, name)) and read(name) is not None]:
        notes.append(f"Taken for names of columns, not for data: {listed(numbered)}.")
    for what, lines in (
        ("Not data, and left as typed", others),
        ("Data, though named like a total", doubtful),
    ):
        if lines:
            notes.append(f"{what}: line{'s' * (len(lines) > 1)} {listed(lines)}.")
    return notes
