"""Which rows of a CSV are its header and its data, among titles, units, spare rows and totals."""

from dataclasses import dataclass
from itertools import pairwise

from vadviz.checks import counted
from vadviz.data.formats.delimited import PREVIEW, REMARK, Grid, Row
from vadviz.data.formats.style import commonest
from vadviz.impute.columns import Reader


@dataclass(frozen=True)
class Records:
    header: list[str] | None
    rows: list[Row]
    width: int
    others: list[int]  # the lines that hold something, but no data


def find_records(grid: Grid, read: Reader) -> Records:
    everything = list(grid.rows())
    written = [row for row in everything if any(row.cells)]
    if not written:
        raise ValueError(f"{grid.file} is empty. Export it again.")
    plain = [row for row in written if not REMARK.match(row.cells[0])] or written
    length = commonest((len(row.cells) for row in plain if len(row.cells) > 1), 1)
    if 2 * sum(len(row.cells) > 1 for row in plain) < len(plain):
        length = 1
    rows = [row for row in written if not _is_remark(row, length)]
    header, rows = _split(rows, length, read)
    rows = _without_footer([row for row in rows if not header or row.cells != header.cells], everything)
    if not rows:
        raise ValueError(f"{grid.file} has no rows of data. Export it again.")
    names = header and _names(header, rows, grid.separator, read)
    width = _check_width(rows, names, length, grid.file)
    kept = {row.line for row in rows}
    if all(_is_numeric(rows, column, read) for column in range(width)):
        # With nothing but numbers, this is how a row of gaps is written. Elsewhere it only makes space.
        inside = range(header.line + 1 if header else rows[0].line, rows[-1].line)
        kept |= {
            row.line
            for row in everything
            if row.line in inside and len(row.cells) >= width and not any(row.cells)
        }
    shown = (row for row in everything if row.cells != [""] and row.line not in kept)
    others = [row.line for row in shown if not header or row.line != header.line]
    return Records(names and names[:width], [row for row in everything if row.line in kept], width, others)


def _is_remark(row: Row, length: int) -> bool:
    """A `#` may also open a header or a name, and then the row is as long as the others."""
    start = row.cells[0]
    if start.startswith("#") and len(row.cells) - (start == "#") in (length - 1, length):
        return bool(REMARK.match(start)) and not any(row.cells[1:]) and (length > 1 or " " in start)
    return bool(REMARK.match(start))


def _is_number(value: float | None) -> bool:
    return value is not None and value == value


def _is_numeric(rows: list[Row], column: int, read: Reader) -> bool:
    values = [read(row.cells[column]) for row in rows[-20 * PREVIEW :] if column < len(row.cells)]
    return sum(map(_is_number, values)) >= values.count(None)


def _split(rows: list[Row], length: int, read: Reader) -> tuple[Row | None, list[Row]]:
    """The header is the fullest row with words where the rows below have numbers."""
    below = [row for row in rows[min(len(rows) // 2, PREVIEW) :] if len(row.cells) == length][: 20 * PREVIEW]
    numeric = [
        column
        for column in range(length)
        if _is_numeric(below, column, read) and any(_is_number(read(row.cells[column])) for row in below)
    ]

    def values(row: Row) -> list[float | None]:
        return [read(row.cells[column]) for column in numeric if column < len(row.cells)]

    def is_wordy(row: Row) -> bool:
        found = values(row)
        return found.count(None) > sum(map(_is_number, found))

    def is_solid(row: Row) -> bool:
        return len(row.cells) >= length - 1 and 2 * sum(map(bool, row.cells)) > length

    first = next((at for at, row in enumerate(rows[:PREVIEW]) if is_solid(row) and not is_wordy(row)), None)
    wordy = [row for row in rows[:PREVIEW][:first] if is_wordy(row)]
    wordy = [row for row in wordy if is_solid(row) or len(row.cells) == length > 2]
    if length < 4:  # export details such as "Rows,14" then look like data, and the header follows a blank
        wordy += [row for at, row in enumerate(rows[1:10]) if is_wordy(row) and row.line > rows[at].line + 1]
    best = max(wordy, key=lambda row: len(set(row.cells) - {""}), default=None)
    if best and (is_solid(best) or first is None):
        rest = rows[rows.index(best) + 1 :]
        while rest and is_wordy(rest[0]) and not any(map(_is_number, values(rest[0]))):  # units
            rest = rest[1:]
        if rest and set(rest[0].cells) <= {"-", ""} and not any("-" in row.cells for row in rest[1:]):
            rest = rest[1:]  # units too, unless that is how this file spells a gap
        return best, rest
    if not numeric:
        return (rows[0], rows[1:]) if rows else (None, [])

    def counts_up(row: Row) -> bool:  # as years, wavelengths and pandas' unnamed columns do
        numbers = [value for value in values(row) if value is not None and value == value]
        steps = [after - before for before, after in pairwise(numbers)]
        whole = len(numbers) >= len(numeric) - (not row.cells[0])
        if not (whole and steps and min(steps) > 0):
            return False
        years = all(value in range(1800, 2200) for value in numbers)
        return len(steps) > 3 or years or numbers == list(range(len(numbers)))

    if first is not None:
        top, later = rows[first], rows[first + 1 : first + PREVIEW]
        labelled = None in values(top) and all(top.cells[1:])
        if labelled or (counts_up(top) and later and 4 * sum(map(counts_up, later)) < len(later)):
            return top, rows[first + 1 :]
    titles = next((at for at, row in enumerate(rows) if read(row.cells[0]) is not None or is_solid(row)), 0)
    if (
        titles
        and sum(map(bool, (above := rows[titles - 1]).cells)) > 1
        and above.line + 1 == rows[titles].line
    ):
        return above, rows[titles:]  # a header of another length, which the caller reports
    return None, rows[titles:]


def _without_footer(rows: list[Row], everything: list[Row]) -> list[Row]:
    """Totals, and notes in the first cell that an empty row sets apart from the table."""
    empty = {row.line for row in everything if not any(row.cells)}
    end = len(rows)
    for at in range(len(rows) - 1, 0, -1):
        if any(rows[at].cells[1:]) or " " not in rows[at].cells[0] or len(rows[0].cells) == 1:
            break
        if rows[at].line - 1 in empty:
            end = at
    return rows[: end - (end > 1 and rows[end - 1].is_total)]


def _names(header: Row, rows: list[Row], separator: str, read: Reader) -> list[str]:
    names = list(header.cells)
    if names[0].startswith("# ") or (names[0] == "#" and separator == " "):  # numpy.savetxt
        names = [names[0][2:]] * (names[0] != "#") + names[1:]
    labels = [row.cells[0] for row in rows]
    unnamed = all(len(row.cells) == len(names) + 1 for row in rows) and any(row.cells[-1] for row in rows)
    counting = labels == [str(number + 1) for number in range(len(rows))]
    if unnamed and len(set(labels)) == len(rows) > 1 and (counting or read(labels[0]) is None):
        return ["", *names]  # R gives its row names no heading
    return names


def _check_width(rows: list[Row], names: list[str] | None, length: int, file: str) -> int:
    """The number of columns, without those that only a separator at the end of each line makes."""
    width = declared = len(names) if names else length
    while (
        width > 1
        and not (names and names[width - 1])
        and not any(any(row.cells[width - 1 :]) for row in rows)
    ):
        width -= 1
    for line, cells, _ in rows:
        if len(cells) < width or any(cells[width:]) or len(cells) not in (declared, length):
            raise ValueError(
                f"{file}, line {line}: {counted(len(cells), 'cell')} where {declared} are expected. The file "
                "is cut off there, or a separator is missing, or one in a text needs quotes."
            )
    return width
