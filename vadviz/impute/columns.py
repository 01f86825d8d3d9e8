"""What a CSV's column holds: numbers and in which notation, or something that passes through."""

import math
import re
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from vadviz.data.formats.style import commonest
from vadviz.data.formats.text import to_number

MARKS = (".", ",")
STRAYS = 0.1  # the most different words, for each number, that a column of numbers may have
_SYMBOL = re.compile(r"\s?[%$€£¥₹]\s?")
_IDENTIFIER = re.compile(
    r"(?:^|[\W_])(?i:id|zip|zipcode|postcode|postal|phone|isbn)(?:$|[\W_])|[a-z](?:Id|ID)$|^Unnamed: 0$"
)
_DATE_NAME = re.compile(r"(?:^|[\W_])(?:date|datum|timestamp)$", re.IGNORECASE)
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_DATE = re.compile(r"\d{1,4}[-/. ](\d\d?|[a-z]{3,9})[-/. ]\d{1,4}|\d\d?:\d\d", re.IGNORECASE)


class Reader:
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
    def __init__(self, name: str, cells: Sequence[str], reader: Reader) -> None:
        self.name, self.cells, self.mark = name, cells, "."
        self._readings: dict[str, dict[str, float | None]] = {mark: {} for mark in MARKS}
        for cell in dict.fromkeys(cells):
            value = self._readings["."][cell] = reader.number(cell, ".")
            marked = "." in cell or "," in cell
            self._readings[","][cell] = reader.number(cell, ",") if marked else value
        either = {
            cell: self._readings[","][cell] if value is None else value
            for cell, value in self.reading.items()
        }
        self.gaps = np.array([either[cell] != either[cell] for cell in cells])
        numbers = {cell for cell, value in either.items() if value is not None and value == value}
        self.numbers = [cell for cell in cells if cell in numbers]
        self.words = [cell for cell, value in either.items() if value is None]

    @property
    def reading(self) -> dict[str, float | None]:
        return self._readings[self.mark]

    @cached_property
    def proven_mark(self) -> str | None:
        """The decimal mark under which more of the cells are numbers, if there is one."""
        points, commas = (sum(value is not None for value in self._readings[mark].values()) for mark in MARKS)
        return None if points == commas else MARKS[commas > points]

    def ambiguous(self) -> list[int]:
        """The rows that are another number under each mark, such as 1.234."""
        points, commas = (self._readings[mark] for mark in MARKS)
        cells = {cell for cell in self.numbers if None is not points[cell] != commas[cell] is not None}
        return [row for row, cell in enumerate(self.cells) if cell in cells]

    def values(self) -> np.ndarray:
        """NaN for a gap, and also for a word or for a number with another symbol than the rest have."""
        reading = self.reading
        if _SYMBOL.search("".join(reading)):
            symbols = {cell: "".join(_SYMBOL.findall(cell)).strip() for cell in reading}
            usual = commonest((symbols[cell] for cell in self.numbers), "")
            reading = {cell: value if symbols[cell] == usual else None for cell, value in reading.items()}
        return np.array([reading[cell] for cell in self.cells], float)

    @property
    def mostly_numbers(self) -> bool:
        return 2 * len(self.numbers) > int(np.count_nonzero(~self.gaps))

    def sort(self) -> str:
        """Why this column passes through, or "" if it is filled."""
        if not self.numbers and not self.words:
            return "empty"
        if not self.mostly_numbers or len(self.words) > max(1, STRAYS * len(self.numbers)):
            return "dates" if self.words and all(map(_DATE.match, self.words[:20])) else "text"
        if _DATE_NAME.search(self.name) or all(map(_COMPACT_DATE.fullmatch, self.numbers)):
            return "dates"
        if not all(re.fullmatch(r"\+?\d[\d ]*(\.0)?", cell) for cell in self.numbers):
            return ""
        coded = any(re.fullmatch(r"0\d+|\d{16,}", cell) for cell in self.numbers)
        named = _IDENTIFIER.search(self.name) and len(set(self.numbers)) > 2  # not a flag such as has_phone
        return "identifiers" if coded or named or self._is_index() else ""

    def _is_index(self) -> bool:
        counts = all(cell == str(int(self.cells[0] == "1") + row) for row, cell in enumerate(self.cells))
        return counts and self.name.lower() in ("", "#", "index", "row", "no", "no.", "nr")
