"""A user's `.npy` and `.npz` files: reading them, never by unpickling, and writing them back."""

import io
import math
import re
import zipfile
import zlib
from copy import copy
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


def refill(array: np.ndarray, places: np.ndarray, filled: np.ndarray, gaps: np.ndarray) -> bytes:
    """An `.npy` file of the array's type and shape."""
    chosen = gaps.take(places) & ~np.isnan(filled)
    fills, array = filled[chosen], array.copy(order="K")
    if array.dtype.kind != "f":
        low, high = (0, 1) if array.dtype == bool else (np.iinfo(array.dtype).min, np.iinfo(array.dtype).max)
        fills = fills.round().clip(low, high)
    array.flat[places[chosen]] = fills
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def parse_npz(content: bytes, file: str) -> dict[str, np.ndarray]:
    """The arrays of plain numbers. Any other member is only ever copied."""
    arrays = {}
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if (size := sum(member.file_size for member in archive.infolist())) > MAX_BYTES:
                raise ValueError(
                    f"{file} unpacks to {size:,} bytes, and the limit is {MAX_BYTES:,}. Split it."
                )
            for name in archive.namelist():
                member = archive.read(name)
                if re.match(rb"(?s).{10,12}\{'descr': '.[biuf]\d+'.*?'shape': \(\d", member[:200]):
                    arrays[name] = parse_npy(member, f"{file}, {name}")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(
            f"{file} is cut off or not an .npz file ({error}). Save it with numpy.savez."
        ) from None
    return arrays


def repack_npz(content: bytes, new: dict[str, bytes]) -> bytes:
    """The archive, with the `new` content for some of its members."""
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(stream, "w") as archive:
        for member in old.infolist():
            archive.writestr(copy(member), new.get(member.filename) or old.read(member))
    return stream.getvalue()
