"""dlib's XML: `image/box/part`, with a face in each box."""

from xml.parsers import expat

import numpy as np

from vadviz.data.formats.text import MAX_FACES, Face, decimal_mark, decode, number
from vadviz.data.layouts import LAYOUTS

MAX_PARTS = 1000


def read(content: bytes, file: str, points: int | None = None) -> list[Face]:
    boxes = _boxes(content, file)
    size = 1 + max((index for _, _, parts in boxes for index in parts), default=-1)
    if not size:
        return []
    # A part that no box has still counts. Only a box with every part up to the last proves a smaller layout.
    proven = any(len(parts) == size for _, _, parts in boxes) and (size in LAYOUTS or size < 20)
    if not proven:
        size = min((known for known in ([points] if points else LAYOUTS) if known >= size), default=size)
    faces = []
    for name, place, parts in boxes:
        values = np.full((size, 2), np.nan)
        for index, point in parts.items():
            values[index] = point
        faces.append(Face(values, name, place))
    return faces


def _boxes(content: bytes, file: str) -> list[tuple[str, str, dict[int, list[float]]]]:
    boxes: list[tuple[str, str, dict[int, list[float]]]] = []
    parser = expat.ParserCreate("utf-8")
    image, in_image, in_box = file, 0, False

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal image, in_image, in_box
        place, tag = f"{file}, line {parser.CurrentLineNumber}", tag.rpartition(":")[2].lower()
        attributes = {key.lower(): value for key, value in attributes.items()}
        if tag == "image":
            image, in_image = attributes.get("file", file), 0
        elif tag == "box":
            in_image, in_box = in_image + 1, True
            boxes.append((image if in_image == 1 else f"{image}, face {in_image}", place, {}))
            if len(boxes) > MAX_FACES:
                raise ValueError(f"{place}: more than {MAX_FACES:,} faces, the limit. Split the file.")
        elif tag == "part":
            name = attributes.get("name", "").strip()
            if not (
                in_box
                and name.isdecimal()
                and len(name) < 9
                and int(name) < MAX_PARTS
                and {"x", "y"} <= set(attributes)
            ):
                raise ValueError(
                    f"{place}: the part {name[:40]!r} needs to be in a box, with x, y and a number below "
                    f"{MAX_PARTS} for its name. Correct it."
                )
            if int(name) in boxes[-1][2]:
                raise ValueError(f"{place}: this box already has a part {name}. Remove one of them.")
            cells = [attributes["x"], attributes["y"]]
            boxes[-1][2][int(name)] = [number(cell, place, decimal_mark(cells)) for cell in cells]

    def end(tag: str) -> None:
        nonlocal in_box
        in_box = in_box and tag.rpartition(":")[2].lower() != "box"

    def refuse_entity(*_: object) -> None:
        raise ValueError(
            f"{file}, line {parser.CurrentLineNumber}: XML entities are not expanded. Remove them."
        )

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = refuse_entity
    text = decode(content, file)
    body = text.lstrip()
    if (
        body.startswith("<?xml") and body != text
    ):  # blank lines move behind the declaration, which must be first
        text = body.replace("?>", "?>" + text[: -len(body)], 1)
    try:
        parser.Parse(text.encode(), True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise ValueError(
            f"{file}, line {error.lineno}: cut off or not XML ({cause}). Copy it again."
        ) from None
    return boxes
