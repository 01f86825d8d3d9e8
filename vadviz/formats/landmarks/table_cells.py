"""The cells of a CSV of landmarks: what they hold, and writing into their gaps."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from vadviz.formats.delimited import Grid, Row
from vadviz.formats.header import UNIT
from vadviz.formats.style import Style
from vadviz.formats.text import Edits, number, to_number

_NO_UNIT = re.compile(r"[\[(]?[-–—]?[\])]?")


def is_filler(row: Row) -> bool:
    """Whether it holds only dashes, units and empty cells."""
    return all(_NO_UNIT.fullmatch(cell) or UNIT.fullmatch(cell) for cell in row.cells)


def width_of(header: Sequence[str]) -> int:
    """Without the empty cells that a spreadsheet adds to each line."""
    return max(position for position, name in enumerate(header) if name) + 1


class Cells(NamedTuple):
    grid: Grid
    mark: str  # the decimal one

    def place(self, row: Row) -> str:
        return f"{self.grid.file}, line {row.line}"

    def check_width(self, row: Row, width: int) -> None:
        if len(row.cells) < width or any(row.cells[width:]):
            raise ValueError(
                f"{self.place(row)}: {len(row.cells)} cells where {width} are expected. "
                "The file is cut off there, or the row has another number of points."
            )

    def numbers(self, row: Row, columns: Iterable[int]) -> list[float]:
        place = self.place(row)
        return [number(row.cells[column], place, self.mark) for column in columns]

    def gaps(self, row: Row, names: dict[int, str]) -> list[str]:
        """Those of these columns, by their position, in which the row has a gap."""
        return [
            name
            for at, name in names.items()
            if not row.cells[at][-1:].isdigit() and np.isnan(to_number(row.cells[at], self.mark) or 0)
        ]

    def style(self, starts: Sequence[int], columns: Sequence[int], fills: np.ndarray) -> tuple[Style, bool]:
        """How the coordinates that stay are written, and whether in quotes."""
        typed = [row[column] for row in map(self.grid.typed, starts) for column in columns]
        kept = [cell for cell, fill in zip(typed, fills.flat, strict=True) if np.isnan(fill)]
        return Style((cell.strip().strip('"') for cell in kept), self.mark), self.grid.quotes(kept)

    def patch(self, starts: Sequence[int], columns: Sequence[int], fills: np.ndarray) -> Edits:
        """For a face whose coordinates stand, in order, in these columns of the rows that begin there."""
        style, quoted = self.style(starts, columns, fills)
        edits: Edits = {}
        for start, values in zip(starts, fills.reshape(len(starts), -1), strict=True):
            gaps = np.flatnonzero(~np.isnan(values)).tolist()
            edits |= self.grid.edits(start, {columns[at]: (style.write(values[at]), quoted) for at in gaps})
        return edits
