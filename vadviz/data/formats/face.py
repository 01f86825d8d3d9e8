"""What a landmark reader returns."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vadviz.data.formats.text import Edits

MAX_FACES = 100_000


class Face(NamedTuple):
    points: np.ndarray  # [P, 2]
    name: str
    place: str  # the file and line, for a message
    patch: Callable[[np.ndarray], Edits] | None = None  # a filled face -> what to write in a text's gaps
