"""A large CSV's rows and cells, kept small: as Python strings they take tens of times the file's size."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from vadviz.formats.delimited import Grid, Row

BLOCK = 20_000  # cells that are held as strings at once
_JOINT = "\r"  # which no cell holds, since decoding turns it into "\n"


class Rows:
    """Some of a grid's rows. Only their places are kept, and each is read again when it is asked for."""

    def __init__(self, grid: Grid, places: Iterable[tuple[int, int]] = ()) -> None:
        self.grid, self.lines, self.starts = grid, array("I"), array("I")
        for line, start in places:
            self.add(line, start)

    def add(self, line: int, start: int) -> None:
        self.lines.append(line)
        self.starts.append(start)

    def places(self) -> Iterator[tuple[int, int]]:
        return zip(self.lines, self.starts, strict=True)

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, at: int) -> Row:
        return self.grid.row(self.lines[at], self.starts[at])

    def __iter__(self) -> Iterator[Row]:
        return map(self.grid.row, self.lines, self.starts)


class LineNames(Sequence[str]):
    """What messages call the rows."""

    def __init__(self, rows: Rows) -> None:
        self.lines = rows.lines

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, at: Any) -> Any:
        found = self.lines[at]
        return [f"line {line}" for line in found] if isinstance(at, slice) else f"line {found}"


class Cells:
    """One column, as a long string for each block of rows."""

    def __init__(self) -> None:
        self.blocks: list[str] = []

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(block.split(_JOINT) for block in self.blocks)

    def __getitem__(self, row: int) -> str:
        """Slow, and meant for the one cell that a message quotes."""
        return next(islice(self, row, None))


def by_column(rows: Iterable[list[str]], width: int) -> list[Cells]:
    columns, unread = [Cells() for _ in range(width)], iter(rows)
    while block := list(islice(unread, max(16, BLOCK // width))):
        for column, cells in zip(columns, zip(*block, strict=False), strict=False):
            column.blocks.append(_JOINT.join(cells))
    return columns
