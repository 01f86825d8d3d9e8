"""menpo's `.ljson`, versions 2 and 3: 0-based `[y, x]`, with null for a missing point."""

import json
import math
import re
from functools import partial
from typing import Any

import numpy as np

from vadviz.data.formats.face import Face
from vadviz.data.formats.style import Style
from vadviz.data.formats.text import Edits, decode, number
from vadviz.data.layouts import LAYOUTS

_ENTRY = re.compile(r"\[[^][]*\]|null")
_VALUE = re.compile(r'"[^"]*"|[^][\s,]+')


def read(content: bytes, file: str, points: int | None = None) -> list[Face]:
    """Each group is a face. Where their sizes differ, as with a box beside a face, one size is kept."""
    text = decode(content, file)
    try:
        document = json.loads(text, parse_int=float)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"{file}, line {error.lineno}: cut off or not JSON ({error.msg}). Copy it again."
        ) from None
    except RecursionError:
        raise ValueError(f"{file} is nested too deeply to be an .ljson file. Check the file.") from None
    try:
        if str(version := document.get("version", 2)).removesuffix(".0") not in ("2", "3"):
            raise ValueError(
                f"{file} is .ljson version {version!r:.20}. Export it from menpo as version 2 or 3."
            )
        groups = document.get("groups", {"": document})
        lists = {name: list(group["landmarks"]["points"]) for name, group in groups.items()}
    except (KeyError, TypeError, AttributeError):
        raise ValueError(
            f"{file} has no `landmarks.points`. Export it from menpo as version 2 or 3."
        ) from None
    sizes = {len(entries) for entries in lists.values()}
    size = max(sizes, key=lambda size: (size == points, size in LAYOUTS, size), default=0)
    faces = []
    for name, entries in lists.items():
        if entries and len(entries) == size:
            place = f"{file}, group {name}" if name else file
            values = [_point(entry, f"{place}, point {index}") for index, entry in enumerate(entries)]
            patch = partial(_patch, text, entries)
            faces.append(Face(np.array(values), place if len(lists) > 1 else file, place, patch))
    return faces


def _patch(text: str, entries: list[Any], face: np.ndarray) -> Edits:
    edits = {}
    for key in re.finditer(r'"points"\s*:\s*\[', text):
        found, end = json.JSONDecoder(parse_int=float).raw_decode(text, key.end() - 1)
        if found != entries:  # another group's
            continue
        style = Style(_VALUE.findall(text, key.end(), end))
        depth = ", null" * (max(len(entry or ()) for entry in entries) - 2)
        for typed, entry, (x, y) in zip(_ENTRY.finditer(text, key.end(), end), entries, face, strict=True):
            if entry is None:
                edits[typed.span()] = f"[{style.write(y)}, {style.write(x)}{depth}]"
                continue
            for cell, old, new in zip(_VALUE.finditer(text, *typed.span()), entry, (y, x), strict=False):
                if math.isnan(number(str(old), "")):
                    edits[cell.span()] = style.write(new)
    return edits


def _point(entry: Any, place: str) -> tuple[float, float]:
    if entry is None:
        return math.nan, math.nan
    if not isinstance(entry, list) or len(entry) not in (2, 3):  # a third value is depth
        raise ValueError(
            f"{place}: {entry!r:.40} is not [y, x]. Correct it, or write null for a missing point."
        )
    return number(str(entry[1]), place), number(str(entry[0]), place)
