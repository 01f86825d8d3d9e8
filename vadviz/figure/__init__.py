"""A grid of items by methods, for a notebook or a paper."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vadviz.checks import check_choice, counted
from vadviz.figure.canvas import Canvas, Png, Svg, text_width
from vadviz.figure.items import DRAWINGS, INK, Square, Subject
from vadviz.kinds.kind import Kind
from vadviz.writing import replace_file

MAX_ITEMS = 40
LONE_SIDE = 168  # of the squares, in a figure of one item
MARGIN, LINE, FRAME = 12, 15, 3
MUTED = "#59616b"
SCREEN_ZOOM, PRINT_ZOOM = 2, 3


class Column(NamedTuple):
    title: str
    colour: str
    items: np.ndarray  # [N, *item_shape]
    errors: np.ndarray | None = None  # [N]
    summary: Sequence[str] = ()  # a line for each of the figure's `measures`


@dataclass(frozen=True, repr=False, eq=False)
class Figure:
    """A row for each item: the input, each method's answer with its error, and the truth if it is known."""

    kind: Kind
    shown: np.ndarray  # [N, *item_shape], NaN where hidden
    answers: Sequence[Column]
    truth: np.ndarray | None = None
    numbers: Sequence[int] = ()  # of the items, to set beside their rows
    measures: Sequence[str] = ()  # the names of the lines below the grid
    note: str = ""

    def __post_init__(self) -> None:
        if not can_draw(self.kind):
            raise ValueError(f"Only images and faces have a picture, and this is a {self.kind.name}.")

    def __repr__(self) -> str:
        return f"<Figure of {counted(len(self.shown), 'item')} by {counted(len(self.answers), 'method')}>"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        size = {"width": _Layout(self).width}  # half its pixels, which keeps it sharp on a fine screen
        return {"image/png": self.png(SCREEN_ZOOM), "text/plain": repr(self)}, {"image/png": size}

    def png(self, zoom: int = PRINT_ZOOM) -> bytes:
        layout = _Layout(self)
        return layout.drawn_on(Png(layout.width, layout.height, zoom))

    def svg(self) -> bytes:
        layout = _Layout(self)
        return layout.drawn_on(Svg(layout.width, layout.height))

    def save(self, file: str | PathLike[str]) -> None:
        """As a `.png` of 300 dots an inch, or as an `.svg`."""
        path, formats = Path(file).expanduser(), {".png": self.png, ".svg": self.svg}
        replace_file(path, formats[check_choice("file type", path.suffix.lower(), formats)]())


def can_draw(kind: Kind) -> bool:
    return kind.name in DRAWINGS


def error_note(kind: Kind, methods: int, damaged: bool = False) -> str:
    frame = " A frame marks each item's lowest." if methods > 1 else ""
    return f"Mean squared error of {'all' if damaged else 'the hidden'} values{kind.error_note}.{frame}"


def written(error: float) -> str:
    return f"{error:#.3g}".rstrip(".") if math.isfinite(error) else "none"


class _Layout:
    def __init__(self, figure: Figure) -> None:
        self.figure, self.drawing = figure, DRAWINGS[figure.kind.name]
        truth = [] if figure.truth is None else [Column("Truth", INK, figure.truth)]
        self.columns = [Column("Input", "", figure.shown), *figure.answers, *truth]
        self.side = LONE_SIDE if len(figure.shown) == 1 else self.drawing.side
        self.titles = [_wrapped(column.title, self.side, 4, bold=True) for column in self.columns]
        self.left = MARGIN + max((math.ceil(text_width(str(each))) + 8 for each in figure.numbers), default=0)
        self.top = MARGIN + LINE * max(map(len, self.titles)) + 2 * FRAME
        self.width = self.left + len(self.columns) * (self.side + MARGIN)
        self.row_height = self.side + LINE + 10
        self.bottom = self.top + len(figure.shown) * self.row_height
        note = f"{figure.note} {self.drawing.legend if truth else ''}"
        self.note = _wrapped(note, self.width - self.left - MARGIN, 8)
        self.below = self.bottom + (LINE * len(figure.measures) + 10 if figure.measures else 0)
        self.height = self.below + LINE * len(self.note) + MARGIN // 2

    def drawn_on(self, canvas: Canvas) -> bytes:
        for place, (column, title) in enumerate(zip(self.columns, self.titles, strict=True)):
            middle = self._left(place) + self.side / 2
            for line, text in enumerate(title, -len(title)):
                canvas.text(middle, self.top + LINE * line + 5, text, INK, "middle", bold=True)
            for line, text in enumerate(column.summary if place else self.figure.measures, 1):
                canvas.text(middle, self.bottom + LINE * line + 1, text, INK if place else MUTED, "middle")
        if self.figure.measures:
            canvas.box((self.left, self.bottom, self.width - self.left - MARGIN, 1), "#d0d4d9")
        for row in range(len(self.figure.shown)):
            self._row(canvas, row)
        for line, text in enumerate(self.note, 1):
            canvas.text(self.left, self.below + LINE * line - 4, text, MUTED, "start")
        return canvas.content()

    def _left(self, place: int) -> int:
        return self.left + place * (self.side + MARGIN)

    def _row(self, canvas: Canvas, row: int) -> None:
        figure, side, top = self.figure, self.side, self.top + row * self.row_height
        subject = self._subject(row)
        plain = subject._replace(hidden=np.zeros_like(subject.hidden))  # for the truth
        errors = [math.nan if column.errors is None else column.errors[row] for column in self.columns]
        known = [error for error in errors if math.isfinite(error)]
        captions = ["" if column.errors is None else written(column.errors[row]) for column in self.columns]
        captions[0] = f"{subject.hidden.mean():.0%} hidden"
        if figure.numbers:
            canvas.text(self.left - 8, top + side / 2 + 4, str(figure.numbers[row]), MUTED, "end")
        for place, (column, error, caption) in enumerate(zip(self.columns, errors, captions, strict=True)):
            left, lowest = self._left(place), len(known) > 1 and error == min(known)
            if lowest:
                canvas.box((left - FRAME, top - FRAME, side + 2 * FRAME, side + 2 * FRAME), column.colour)
                canvas.box((left - 1, top - 1, side + 2, side + 2), "white")
            own = subject if place <= len(figure.answers) else plain
            self.drawing.draw(canvas, Square(left, top, side), own, column.items[row], column.colour)
            if caption:
                canvas.text(
                    left + side / 2, top + side + LINE, caption, INK if lowest else MUTED, "middle", lowest
                )

    def _subject(self, row: int) -> Subject:
        figure, display = self.figure, self.figure.kind.display
        assert display is not None
        truth = None if figure.truth is None else figure.truth[row]
        window = display.window(self.columns[-1].items[row])
        hidden = ~figure.kind.observed(figure.shown[row][None])[0]
        return Subject(hidden, truth, window, display.description.get("lines", ()))


def _wrapped(text: str, width: float, most: int, bold: bool = False) -> list[str]:
    """At most so many lines, broken between words where that is possible."""
    rest, lines = " ".join("".join(c if c.isprintable() else " " for c in text).split()), list[str]()
    while rest and len(lines) < most:
        end = next((n for n in range(1, len(rest)) if text_width(rest[: n + 1], bold) > width), len(rest))
        if end < len(rest):
            end = (
                max(rest.rfind(" ", 0, end + 1), rest.rfind("-", 0, end), rest.rfind("_", 0, end)) + 1 or end
            )
        lines.append(rest[:end].strip())
        rest = rest[end:].strip()
    return [*lines[:-1], f"{lines[-1][:-1]}…"] if rest else lines
