"""What the landmark readers share: text and numbers as people really save them."""

import codecs
import math
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

MAX_FACES = 100_000
MISSING = {"", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "?", "–", "—"}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?inf(inity)?", re.IGNORECASE)
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,' ’]\d{3})+(\.\d*)?"),  # noqa: RUF001 (Swiss thousands)
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.' ]\d{3})+(,\d*)?"),
}


class Face(NamedTuple):
    points: np.ndarray  # [P, 2]
    name: str
    place: str  # the file and line, for a message


def decode(content: bytes, file: str) -> str:
    """With "\\n" for every line end."""
    if content.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encodings = ["utf-32"]
    elif content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif b"\0" in content[:2]:
        encodings = ["utf-16-le" if content[0] else "utf-16-be"]
    else:
        encodings = ["utf-8", "cp1252", "latin-1"]
    for encoding in encodings:
        try:
            text = content.decode(encoding).lstrip("\ufeff").rstrip("\x1a")
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise ValueError(f"{file} is cut off, or is not text. Save it again as UTF-8 text.")


def decimal_mark(cells: Iterable[str]) -> str:
    """One mark for a whole file: the one that more of its numbers end on."""
    votes = {".": 0, ",": 0}
    for cell in cells:
        if mark := re.fullmatch(r"[^a-zA-Z]*([.,])\d+([eE][-+]?\d+)?", cell.strip()):
            votes[mark[1]] += 1
    return max(votes, key=votes.__getitem__)


def to_number(cell: str, mark: str = ".") -> float | None:
    """NaN for a missing value, None for anything else that is no number."""
    cell = " ".join(cell.split()).replace("−", "-").lstrip("'")
    if cell.lower() in MISSING:
        return math.nan
    if _GROUPED[mark].fullmatch(cell):
        cell = re.sub(rf"[^-\d{mark}]", "", cell)
    if mark == ",":
        cell = cell.replace(".", "?").replace(",", ".")
    return float(cell) if _NUMBER.fullmatch(cell) else None


def number(cell: str, place: str, mark: str = ".") -> float:
    value = to_number(cell, mark)
    if value is None:
        raise ValueError(
            f"{place}: {cell[:40]!r} is not a number like 12{mark}5. Correct it, or write NaN for a gap."
        )
    return value
