"""Rows that sum up the others: totals, subtotals, averages and the like. They are not data.

A word alone does not show one, since Max is a name, Average a rating and Total Recall a film.
"""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from vadviz.formats.delimited import PREVIEW, Row
from vadviz.formats.header import Reader
from vadviz.impute.rows import Rows

_SUM = r"(?:grand |sub[- ]?)?totals?|sum|summe|gesamt|insgesamt|totale|totaal|somme|suma"
_STATISTIC = (
    r"average|avg|mean|median|mittelwert|durchschnitt|moyenne|promedio|minimum|maximum|variance|overall|"
    r"count|std|st(?:d|andard)?\.? ?dev(?:iation)?"
)
_ALSO_A_NAME = r"min|max|n|sd|se|sem|mode|range|25%|50%|75%"
_LABEL = re.compile(
    rf"(?:(?P<sum>{_SUM})|(?P<statistic>{_STATISTIC})|(?P<name>{_ALSO_A_NAME}))\.?(?: ?\(.*\))?:?"
    rf"|(?P<phrase>(?:{_SUM})\W.+|.+\W(?:{_SUM}):?)"
)
LABEL_CELLS = 3  # the first of a row, where a label is looked for, as it is in the last
LONGEST_LABEL = 60
ROUNDING = 0.01  # of a total


class Label(NamedTuple):
    text: str
    sort: str | None  # the group of _LABEL that it matches


@lru_cache(1024)
def _label(cell: str) -> Label | None:
    match = _LABEL.fullmatch(cell.lower())
    return Label(match[0], match.lastgroup) if match else None


def label_of(row: Row) -> Label | None:
    cells = (cell for cell in (*row.cells[:LABEL_CELLS], row.cells[-1]) if len(cell) <= LONGEST_LABEL)
    return next(filter(None, map(_label, cells)), None)


def find_totals(rows: Rows, labels: Mapping[int, Label], read: Reader) -> set[int]:
    """Their positions in `rows`, given the labels by position."""
    uses = Counter(labels.values())
    found = _sums(rows, labels, uses, read)
    found |= _statistics(len(rows), labels, uses, found)
    data = [at for at in (*range(len(rows))[:PREVIEW], *range(len(rows))[-PREVIEW:]) if at not in found]
    for at in data[:1] + data[-1:]:  # under any name, such as World, or under none
        cells = rows[at].cells
        has_room = not cells[0] or None in (read(cells[0]), read(cells[-1]))  # for a name
        if has_room and _adds_up(rows, at, range(len(rows)), found | {at}, read, labelled=False):
            found.add(at)
    return found if len(found) < len(rows) else set()


def _sums(rows: Rows, labels: Mapping[int, Label], uses: Counter[Label], read: Reader) -> set[int]:
    """A plain Total that stands once is one. Any other must add up the rows above it, or those below."""
    sums = [at for at, label in labels.items() if label.sort in ("sum", "phrase")]
    proven: Counter[Label] = Counter()
    for before, at, after in zip([-1, *sums], sums, [*sums[1:], len(rows)], strict=False):
        runs = range(before + 1, at), range(at + 1, after)
        plain = labels[at].sort == "sum" and (uses[labels[at]] == 1 or at == len(rows) - 1)
        proven[labels[at]] += plain or any(
            _adds_up(rows, at, run, labels, read, labelled=True) for run in runs
        )
    return {at for at in sums if 2 * proven[labels[at]] >= uses[labels[at]]}


def _statistics(count: int, labels: Mapping[int, Label], uses: Counter[Label], sums: set[int]) -> set[int]:
    """These stand beside a total, or once at an end of the table."""
    found: set[int] = set()
    ends = {0, count - 1}
    for run in _runs([at for at, label in labels.items() if at in sums or label.sort != "phrase"]):
        if not sums.intersection(run):
            run = [at for at in run if uses[labels[at]] == 1] if ends.intersection(run) else []
        names = [at for at in run if labels[at].sort == "name"]
        found.update(at for at in run if labels[at].sort == "statistic")
        if len(names) > 1 or (len(run) > 1 and ends.intersection(names)):
            found.update(names)
    return found


def _runs(positions: list[int]) -> Iterator[list[int]]:
    for _, run in groupby(enumerate(positions), lambda pair: pair[1] - pair[0]):
        yield [at for _, at in run]


def _adds_up(rows: Rows, at: int, run: range, skipped: Container[int], read: Reader, labelled: bool) -> bool:
    """Whether the row's numbers are the sums of that run, whose gaps count as typical values.

    With no label to speak for it, more rows and more columns must agree, and more closely.
    """
    claimed = np.array([read(cell) for cell in rows[at].cells[:PREVIEW]], float)
    tested = np.flatnonzero((claimed > 0) & (claimed < 1e100))
    claimed, count = claimed[tested], 0
    known, total, squares = np.zeros((3, len(tested)))
    for cells in (rows[other].cells for other in run if other not in skipped):
        values = np.array([read(cells[column]) if column < len(cells) else None for column in tested], float)
        count, known = count + 1, known + ~np.isnan(values)
        values = np.nan_to_num(values).clip(-1e100, 1e100)
        total, squares = total + values, squares + values**2
        if 2 * (squares <= claimed**2).sum() < max(len(tested), 1):
            return False  # a sum is larger than its parts, and an ordinary row soon is not
    gaps, known = count - known, np.maximum(known, 1)
    mean = total / known
    deviation = np.sqrt(np.maximum(squares / known - mean**2, mean**2 / 16))
    slack = np.minimum(ROUNDING * claimed + 3 * deviation * gaps**0.5, (0.5 if labelled else 0.05) * claimed)
    agreeing = int((abs(total + gaps * mean - claimed) <= slack).sum())
    if labelled:
        return count > 1 and 2 * agreeing >= len(tested)
    return count > 4 and 2 * agreeing > len(tested)
