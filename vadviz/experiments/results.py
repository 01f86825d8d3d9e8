"""The table of results: one row per run and test rate."""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from vadviz.writing import replace_file

SHIPPED = Path(__file__).parent / "results.csv"


class Row(NamedTuple):
    dataset: str
    experiment: int  # 1: one rate for both. 2: complete data in training, or in the test
    method: str
    train_rate: float
    test_rate: float
    seed: int
    incomplete: float
    missing: float  # NaN, and an empty cell, where nothing is missing
    full: float

    @property
    def condition(self) -> str:
        return "same-rate" if self.experiment == 1 else "train-only" if self.train_rate else "test-only"

    @property
    def rate(self) -> float:
        return max(self.train_rate, self.test_rate)


def write(rows: Iterable[Row], file: Path) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(Row._fields)
    for row in sorted(rows):
        writer.writerow([*row[:6], *("" if math.isnan(error) else f"{error:.4g}" for error in row[6:])])
    replace_file(file, text.getvalue().encode())


def read(file: Path = SHIPPED) -> list[Row]:
    """A table as `write` wrote it."""
    _, *lines = csv.reader(file.read_text(encoding="utf-8").splitlines())
    types = Row.__annotations__.values()
    return [Row(*(parse(cell or "nan") for parse, cell in zip(types, line, strict=True))) for line in lines]


def curve(
    rows: Iterable[Row], dataset: str, condition: str, method: str, error: str
) -> dict[float, list[float]]:
    """For each rate, the error under each seed."""
    seeds = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.rate):
        if (row.dataset, row.condition, row.method) == (dataset, condition, method):
            seeds[row.rate].append(getattr(row, error))
    return dict(seeds)
