"""What a CSV's column holds: numbers and in which notation, or something that passes through."""

import math
import re
from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache
from itertools import compress, islice

import numpy as np

from vadviz.formats.style import commonest
from vadviz.formats.text import decimal_mark, is_number, to_number
from vadviz.impute.rows import Cells

STRAYS = 0.1  # the most different words, for each number, that a column of numbers may have
SAMPLE = 2000  # cells that show a column's decimal mark and style
REMEMBERED = 4096  # different cells whose reading is kept while a column is read
# What a cell can be, as bits. It is a word if it has none of the first three.
_POINT, _COMMA, _GAP, _AMBIGUOUS, _SYMBOLIC = 1, 2, 4, 8, 16
_SYMBOL = re.compile(r"\s?[%$€£¥₹]\s?")
_IDENTIFIER = re.compile(
    r"(?:^|[\W_])(?i:id|zip|zipcode|postcode|postal|phone|isbn)(?:$|[\W_])|[a-z](?:Id|ID)$|^Unnamed: 0$"
)
_WHOLE = re.compile(r"\+?\d[\d ]*(\.0)?")
_CODED = re.compile(r"0\d+|\d{16,}")
_DATE_NAME = re.compile(r"(?:^|[\W_])(?:date|datum|timestamp)$", re.IGNORECASE)
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_DATE = re.compile(r"\d{1,4}[-/. ](\d\d?|[a-z]{3,9})[-/. ]\d{1,4}|\d\d?:\d\d", re.IGNORECASE)


class CellReader:
    """Reads cells, with the user's own spellings of missing."""

    def __init__(self, missing: Collection[str]) -> None:
        self.words = {word.strip().casefold() for word in missing}
        self.numbers = {to_number(word) for word in missing} - {None}

    def number(self, cell: str, mark: str) -> float | None:
        """NaN for a gap, and None for a word."""
        if cell.casefold() in self.words:
            return math.nan
        value = to_number(cell, mark)
        if value is None and _SYMBOL.search(cell):
            value = to_number(_SYMBOL.sub("", cell, 1), mark)
            value = value if value == value else None
        if value is None or math.isinf(value):
            return None
        return math.nan if value in self.numbers else value

    def __call__(self, cell: str) -> float | None:
        """With either decimal mark."""
        value = self.number(cell, ".")
        return self.number(cell, ",") if value is None else value


class Column:
    def __init__(self, name: str, cells: Cells, reader: CellReader) -> None:
        self.name, self.cells, self.mark, self._reader = name, cells, ".", reader
        self._bits = np.fromiter(map(lru_cache(REMEMBERED)(self._classify), cells), np.uint8)
        self.gaps = self._having(_GAP)
        self.count = int(self._having(_POINT | _COMMA).sum())  # of numbers
        self.mostly_numbers = 2 * self.count > int(np.count_nonzero(~self.gaps))
        words = compress(cells, ~self._having(_POINT | _COMMA | _GAP))
        # The different ones. Of a column of text, only the first few.
        self.words = list(dict.fromkeys(words if self.mostly_numbers else islice(words, 20)))

    def _classify(self, cell: str) -> int:
        point = self._reader.number(cell, ".")
        comma = self._reader.number(cell, ",") if "." in cell or "," in cell else point
        if not is_number(either := comma if point is None else point):
            return 0 if either is None else _GAP
        bits = _POINT * (point is not None) | _COMMA * (comma is not None)
        bits |= _AMBIGUOUS * (bits == _POINT | _COMMA and point != comma)
        return bits | _SYMBOLIC * bool(_SYMBOL.search(cell))

    def _having(self, bits: int) -> np.ndarray:
        return self._bits & bits > 0

    def numbers(self) -> Iterator[str]:
        return compress(self.cells, self._having(_POINT | _COMMA))

    def sample(self, rows: np.ndarray) -> Iterator[str]:
        """The cells where `rows` is true, or some from all over a long column."""
        return islice(compress(self.cells, rows), 0, None, 1 + int(rows.sum()) // SAMPLE)

    @cached_property
    def proven_mark(self) -> str | None:
        """By the cells that are numbers under only one decimal mark, if there are any."""
        return decimal_mark(self.sample(self._having(_POINT) != self._having(_COMMA)), self._reader.number)

    def ambiguous(self) -> np.ndarray:
        """The rows that are another number under each mark, such as 1.234."""
        return np.flatnonzero(self._having(_AMBIGUOUS))

    def values(self) -> np.ndarray:
        """NaN for a gap, and also for a word or for a number with another symbol than the rest have."""
        usual = commonest(map(_symbol, self.numbers()), "") if self._having(_SYMBOLIC).any() else None

        @lru_cache(REMEMBERED)
        def value(cell: str) -> float:
            number = self._reader.number(cell, self.mark)
            return math.nan if number is None or (usual is not None and _symbol(cell) != usual) else number

        return np.fromiter(map(value, self.cells), float, len(self.gaps))

    def sort(self) -> str:
        """Why this column passes through, or "" if it is filled."""
        if not self.count and not self.words:
            return "empty"
        if not self.mostly_numbers or len(self.words) > max(1, STRAYS * self.count):
            return "dates" if self.words and all(map(_DATE.match, self.words[:20])) else "text"
        if _DATE_NAME.search(self.name) or all(map(_COMPACT_DATE.fullmatch, self.numbers())):
            return "dates"
        if not all(map(_WHOLE.fullmatch, self.numbers())):
            return ""
        coded = any(map(_CODED.fullmatch, self.numbers()))
        named = _IDENTIFIER.search(self.name) and len(set(self.numbers())) > 2  # not a flag such as has_phone
        return "identifiers" if coded or named or self._is_index() else ""

    def _is_index(self) -> bool:
        counts = all(cell == str(row) for row, cell in enumerate(self.cells, int(self.cells[0] == "1")))
        return counts and self.name.lower() in ("", "#", "index", "row", "no", "no.", "nr")


def _symbol(cell: str) -> str:
    return "".join(_SYMBOL.findall(cell)).strip()
