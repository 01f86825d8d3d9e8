"""menpo's `.ljson`, versions 2 and 3: 0-based `[y, x]`, with null for a missing point."""

import json
import math
from typing import Any

import numpy as np

from vadviz.data.formats.text import Face, decode, number
from vadviz.data.layouts import LAYOUTS


def read(content: bytes, file: str, points: int | None = None) -> list[Face]:
    """Each group is a face. Where their sizes differ, as with a box beside a face, one size is kept."""
    try:
        document = json.loads(decode(content, file), parse_int=float)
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
            faces.append(Face(np.array(values), place if len(lists) > 1 else file, place))
    return faces


def _point(entry: Any, place: str) -> tuple[float, float]:
    if entry is None:
        return math.nan, math.nan
    if not isinstance(entry, list) or len(entry) not in (2, 3):  # a third value is depth
        raise ValueError(
            f"{place}: {entry!r:.40} is not [y, x]. Correct it, or write null for a missing point."
        )
    return number(str(entry[1]), place), number(str(entry[0]), place)
