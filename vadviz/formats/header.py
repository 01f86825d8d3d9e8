"""Finding a CSV's header among its first rows, and where the data begins."""

from collections.abc import Sequence

import numpy as np

from vadviz.formats.delimited import PREVIEW, Row
from vadviz.impute.columns import Reader, is_number
from vadviz.impute.rows import Rows

YEARS = range(1800, 2200)


def is_numeric(rows: Sequence[Row], column: int, read: Reader) -> bool:
    values = [read(row.cells[column]) for row in rows if column < len(row.cells)]
    return sum(map(is_number, values)) >= values.count(None)


def find_header(rows: list[Row], length: int, read: Reader) -> tuple[Row | None, list[Row]]:
    """The fullest row with words where the rows below have numbers, and the rows after it and its units."""
    below = [row for row in rows[min(len(rows) // 2, PREVIEW) :] if len(row.cells) == length]
    numeric = [
        column
        for column in range(length)
        if is_numeric(below, column, read) and any(is_number(read(row.cells[column])) for row in below)
    ]

    def values(row: Row) -> list[float | None]:
        return [read(row.cells[column]) for column in numeric if column < len(row.cells)]

    def is_wordy(row: Row) -> bool:
        found = values(row)
        return found.count(None) > sum(map(is_number, found))

    def is_solid(row: Row) -> bool:
        return len(row.cells) >= length - 1 and 2 * sum(map(bool, row.cells)) > length

    def table(rows: list[Row]) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the first row, and of those after it. A header may leave its corner empty."""
        full = [values(row) for row in rows[:PREVIEW] if len(row.cells) > numeric[-1] or row is rows[0]]
        full[0] += [None] * (len(numeric) - len(full[0]))
        numbers = np.array(full, float)[:, int(numeric[0] == 0 and not rows[0].cells[0]) :]
        return numbers[0], numbers[1:]

    def after_units(rest: list[Row]) -> list[Row]:
        while rest and is_wordy(rest[0]) and not any(map(is_number, values(rest[0]))):
            rest = rest[1:]
        if rest and set(rest[0].cells) <= {"-", ""} and not any("-" in row.cells for row in rest[1:]):
            rest = rest[1:]  # units too, unless that is how this file spells a gap
        return rest

    first = next((at for at, row in enumerate(rows[:PREVIEW]) if is_solid(row) and not is_wordy(row)), None)
    wordy = [row for row in rows[:PREVIEW][:first] if is_wordy(row)]
    wordy = [row for row in wordy if is_solid(row) or len(row.cells) == length > 2]
    if length < 4:  # export details such as "Rows,14" then look like data, and the header follows a blank
        wordy += [row for at, row in enumerate(rows[1:10]) if is_wordy(row) and row.line > rows[at].line + 1]
    if any(is_solid(row) and not row.cells[0].startswith("# ") for row in wordy):
        wordy = [row for row in wordy if not row.cells[0].startswith("# ")]  # remarks that have commas
    best = max(wordy, key=lambda row: len(set(row.cells) - {""}), default=None)
    if best and (is_solid(best) or first is None):
        rest = after_units(rows[rows.index(best) + 1 :])
        if len(rest) > 1 and len(numeric) > 1 and _are_years(*table(rest)):  # under names of groups
            rest = rest[1:]
        return best, rest
    if not numeric:
        return (rows[0], rows[1:]) if rows else (None, [])
    if first is not None:
        top = rows[first]
        labelled = None in values(top) and all(top.cells[1:])
        if labelled or (not top.is_total and _are_names(*table(rows[first:]))):
            return top, after_units(rows[first + 1 :])
    titles = next((at for at, row in enumerate(rows) if read(row.cells[0]) is not None or is_solid(row)), 0)
    if (
        titles
        and sum(map(bool, (above := rows[titles - 1]).cells)) > 1
        and above.line + 1 == rows[titles].line
    ):
        return above, rows[titles:]  # a header of another length, which the caller reports
    return None, rows[titles:]


def header_above(line: int, found: Row | None, rows: list[Row], length: int) -> Row | None:
    """For data that the user says begins at this line: the header that was found, or the nearest full row."""
    if found and found.line < line:
        return found
    above = [row for row in rows if row.line < line and len(row.cells) >= max(length - 1, min(length, 2))]
    return above[-1] if above else None


def names_in(header: Row, rows: Rows, separator: str, read: Reader) -> list[str]:
    names = list(header.cells)
    if names[0].startswith("# ") or (names[0] == "#" and separator == " "):  # numpy.savetxt
        names = [names[0][2:]] * (names[0] != "#") + names[1:]
    if all(len(row.cells) == len(names) + 1 for row in rows) and any(row.cells[-1] for row in rows):
        labels = [row.cells[0] for row in rows]
        counting = all(label == str(number) for number, label in enumerate(labels, 1))
        if len(set(labels)) == len(rows) > 1 and (counting or read(labels[0]) is None):
            return ["", *names]  # R gives its row names no heading
    return names


def _are_names(top: np.ndarray, later: np.ndarray) -> bool:
    """Whether the first row's numbers head their columns, as years, wavelengths and doses do."""
    if not len(top) or len(set(top)) < len(top) or np.isnan(top).any():
        return False
    in_order = _in_order(top) and 4 * sum(map(_in_order, later)) < len(later)
    return in_order or _are_years(top, later) or _are_apart(top, later)


def _in_order(numbers: np.ndarray) -> bool:
    """In a way that data seldom is by chance."""
    steps = np.diff(numbers)
    if not len(steps) or not ((steps > 0).all() or (steps < 0).all()):
        return False
    counting = np.array_equal(numbers, np.arange(len(numbers)))  # pandas' unnamed columns
    return len(steps) > (3 if steps[0] > 0 else 5) or counting or bool(np.isin(numbers, YEARS).all())


def _are_years(top: np.ndarray, later: np.ndarray) -> bool:
    near = (later > YEARS.start / 2) & (later < YEARS.stop * 2)
    return bool(np.isin(top, YEARS).all() and not near.any())


def _are_apart(top: np.ndarray, later: np.ndarray) -> bool:
    """Whole numbers, each further from its column than that column's values are from each other."""
    if len(top) < 2 or len(later) < 10:
        return False
    low, high = np.fmin.reduce(later), np.fmax.reduce(later)
    apart = np.maximum(low - top, top - high) > high - low
    return bool((apart & (top % 1 == 0)).all())
