"""Text and numbers as people really save them, and changing a text without disturbing the rest."""

import codecs
import io
import math
import re
from array import array
from bisect import bisect_left
from collections.abc import Iterable

Span = tuple[int, int]  # a start and an end
Edits = dict[Span, str]  # new text, by what it replaces

MISSING = {
    *("", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "null", "\\n", "none", "nil", "missing"),
    *("-", "--", "–", "—", "?", ".", "..", "...", "#null!", "<missing>"),
}
# How C libraries print NaN, as in -nan(ind) and 1.#QNAN0, and the lettered gaps of Stata and SAS.
_MISSING_FORMS = re.compile(r"[-+]?(nan(\(\w*\))?|1[.,]#(ind|[qs]nan)0*(e\+0+)?)|\.[a-z_]", re.IGNORECASE)
_PLAIN = str.maketrans("−\uff0d\uff0e\uff0c", "--.,")  # typographic and full-width signs
_NEGATIVE = re.compile(r"\((\d[\d.,' ]*)\)|(\d[\d.,' ]*)-")  # as accountants write it
_SIMPLE = re.compile(r"-?\d+(?:([.,])(\d+))?")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?inf(inity)?", re.IGNORECASE)
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,' ’]\d{3})+(\.\d*)?"),  # noqa: RUF001 (Swiss thousands)
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.' ]\d{3})+(,\d*)?"),
}


def _decode_exactly(content: bytes, file: str) -> tuple[str, str]:
    """The text, with any byte-order mark, and the encoding that turns it back into `content`."""
    if content.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encodings = ["utf-32-le" if content[0] else "utf-32-be"]
    elif content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16-le" if content[0] == 0xFF else "utf-16-be"]
    elif b"\0" in content[:2]:
        encodings = ["utf-16-le" if content[0] else "utf-16-be"]
    else:
        encodings = ["utf-8", "cp1252", "latin-1"]
    for encoding in encodings:
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        if text.count("\0") * 20 <= len(text):  # a few are padding, from a fixed-width export
            return text, encoding
    raise ValueError(f"{file} is cut off, or is not text. Save it again as UTF-8 text.")


def decode(content: bytes, file: str) -> str:
    """With "\\n" for every line end."""
    text = _decode_exactly(content, file)[0].lstrip("\ufeff").rstrip("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def splice(content: bytes, file: str, edits: Edits) -> bytes:
    """`content` with edits whose places refer to `decode`'s text. Every other byte stays."""
    return splice_in_order(content, file, sorted(edits.items()))


def splice_in_order(content: bytes, file: str, edits: Iterable[tuple[Span, str]]) -> bytes:
    """As `splice`, for edits that come first to last, so that a large file's need not all be held."""
    text, encoding = _decode_exactly(content, file)
    marks = len(text) - len(text.lstrip("\ufeff"))
    pairs = array("q", (pair.start() - marks - count for count, pair in enumerate(re.finditer("\r\n", text))))
    line_end = "\r\n" if pairs else "\r" if "\r" in text else "\n"
    output, done = io.BytesIO(), 0
    for (start, end), new in edits:
        kept = text[done : marks + start + bisect_left(pairs, start)]
        output.write((kept + new.replace("\n", line_end)).encode(encoding))
        done = marks + end + bisect_left(pairs, end)
    output.write(text[done:].encode(encoding))
    return output.getvalue()


def decimal_mark(cells: Iterable[str]) -> str:
    """One mark for a whole file: the one that more of its numbers end on."""
    votes = {".": 0, ",": 0}
    for cell in cells:
        if mark := re.fullmatch(r"[^a-zA-Z]*([.,])\d+([eE][-+]?\d+)?", cell.strip()):
            votes[mark[1]] += 1
    return max(votes, key=votes.__getitem__)


def to_number(cell: str, mark: str = ".") -> float | None:
    """NaN for a missing value, None for anything else that is no number."""
    if simple := _SIMPLE.fullmatch(cell):  # nearly every cell, so it has a short way
        if simple[1] in (None, mark):
            return float(cell.replace(",", "."))
        if len(simple[2]) != 3:
            return None
    cell = " ".join(cell.split()).translate(_PLAIN).lstrip("'")
    if cell.lower() in MISSING or _MISSING_FORMS.fullmatch(cell):
        return math.nan
    if negative := _NEGATIVE.fullmatch(cell):
        cell = f"-{negative[1] or negative[2]}"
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
