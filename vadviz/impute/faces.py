"""Landmark files. Each is written back in its own format, with only its missing coordinates changed."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from vadviz.data.arrays import parse_npy, refill
from vadviz.data.formats import MAX_BYTES, READERS, parse_landmarks
from vadviz.data.formats.npy import point_places
from vadviz.data.formats.text import Edits, splice
from vadviz.files import read_limited
from vadviz.impute.source import LANDMARKS, Request, Source, Wanted


def read(files: Mapping[str, Path], request: Request, wanted: Wanted | None) -> Source:
    request.refuse("to landmark files, where NaN or an absent point is a gap", "mask", "missing", "decimal")
    count = wanted.shape[0] if wanted else None
    contents = {name: read_limited(file, MAX_BYTES) for name, file in files.items()}
    found = parse_landmarks(contents.items(), count)

    def write(filled: np.ndarray) -> dict[str, bytes]:
        written, done = {}, 0
        for name, content in contents.items():
            faces = list(READERS[Path(name).suffix.lower()](content, name, count))
            own, done = filled[done : done + len(faces)], done + len(faces)
            edits: Edits = {}
            for face, points in zip(faces, own, strict=True):
                if face.patch and np.isnan(face.points).any() and not np.isnan(points).any():
                    edits |= face.patch(points)
            written[name] = splice(content, name, edits) if edits else content
            if not faces[0].patch and np.isnan(array := parse_npy(content, name)).any():
                written[name] = refill(array, point_places(array, name), own, np.isnan(array))
        return written

    return Source(LANDMARKS, found.points, write, files, names=found.names)
