"""iBUG's `.pts`: one face, a 1-based `x y` on each line, with or without the header and braces."""

import re
from functools import partial

import numpy as np

from vadviz.data.formats.face import Face
from vadviz.data.formats.style import Style
from vadviz.data.formats.text import Edits, decimal_mark, decode, number

_HEADER = re.compile(r"(version|n_points)\s*[:=]?\s*([\d.,]+)", re.IGNORECASE)


def read(content: bytes, file: str, points: int | None = None) -> list[Face]:
    rows: list[tuple[str, list[str]]] = []
    declared, declared_at, place = None, "", f"{file}, line 1"
    opened = closed = False
    starts: list[int] = []  # of each row, in the text
    text = decode(content, file)
    for count, whole in enumerate(re.finditer("^.*", text, re.MULTILINE), 1):
        line = re.split("#|//", whole[0])[0].strip()
        if not line:
            continue
        place = f"{file}, line {count}"
        if closed:
            raise ValueError(f"{place}: there is more after the closing brace. A .pts file holds one face.")
        for key, value in _HEADER.findall(line):
            if key.lower() == "n_points":
                declared, declared_at = number(value, place), place
        opened, closed = opened or "{" in line, "}" in line
        if line := _HEADER.sub("", line).strip("{} \t"):
            cells = re.split(r"\s*[;,]\s+|\s*;\s*|\s+", line)
            rows.append((place, cells if len(cells) > 1 else line.split(",")))
            starts.append(text.find(line, whole.start()))
    if opened and not closed:
        raise ValueError(f"{place}: the file is cut off before its closing brace. Copy it again.")
    if declared is not None and declared != len(rows):
        raise ValueError(
            f"{place}: the points end after {len(rows)}, but the header promises {declared:g}. "
            "The file is cut off, or its n_points is wrong."
        )
    mark = decimal_mark(cell for _, cells in rows for cell in cells)
    for where, cells in rows:
        if len(cells) != 2:
            raise ValueError(
                f"{where}: {' '.join(cells)[:40]!r} is not one x and one y. Is the file cut off?"
            )
    values = [[number(cell, where, mark) for cell in cells] for where, cells in rows]
    patch = partial(_patch, text, starts, [cells for _, cells in rows], mark)
    return [Face(np.array(values) - 1, file, declared_at or place, patch)] if rows else []


def _patch(text: str, starts: list[int], rows: list[list[str]], mark: str, face: np.ndarray) -> Edits:
    style, edits = Style((cell for cells in rows for cell in cells), mark), {}
    for start, (x, y), point in zip(starts, rows, face + 1, strict=True):
        second = text.index(y, start + len(x) + 1)
        for cell, first, value in ((x, start, point[0]), (y, second, point[1])):
            if np.isnan(number(cell, "", mark)):
                edits[first, first + len(cell)] = style.write(value)
    return edits


def write(points: np.ndarray) -> bytes:
    rows = "".join(f"{x:.12g} {y:.12g}\n" for x, y in points + 1)
    return f"version: 1\nn_points: {len(points)}\n{{\n{rows}}}\n".encode()
