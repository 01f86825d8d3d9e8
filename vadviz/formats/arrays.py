"""A user's `.npy` files, which are never unpickled."""

import io
import math
from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy

from vadviz.files import read_limited

MAX_BYTES = 2_000_000_000


def read_npy(file: Path) -> np.ndarray:
    return parse_npy(read_limited(file, MAX_BYTES), str(file))


def parse_npy(content: bytes, name: str) -> np.ndarray:
    stream = io.BytesIO(content)
    try:
        first_version = npy.read_magic(stream) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(stream)
    except (ValueError, TokenError) as error:
        raise ValueError(
            f"{name} is cut off or not an .npy file ({error}). Save it with numpy.save."
        ) from error
    if dtype.kind not in "biuf" or not shape:
        raise ValueError(f"{name} holds {dtype} of shape {shape}. Save an array of plain numbers.")
    # Checked before loading, because NumPy would first allocate whatever the header claims.
    if math.prod(shape) * dtype.itemsize > len(content) - stream.tell():
        raise ValueError(f"{name} is cut off: it is too short for its shape {shape}. Copy it again.")
    return np.load(io.BytesIO(content), allow_pickle=False)
