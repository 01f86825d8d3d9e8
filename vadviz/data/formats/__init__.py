"""Landmark files: finding them, choosing the reader, and writing the points out again."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from vadviz.checks import check_choice, check_count
from vadviz.data.formats import dlib, ljson, npy, pts, table
from vadviz.data.formats.face import MAX_FACES, Face
from vadviz.files import files_by_name, read_limited, replace_file

MAX_BYTES = 200_000_000  # of one file

Reader = Callable[[bytes, str, int | None], Iterable[Face]]
READERS: dict[str, Reader] = {
    ".pts": pts.read,
    ".ljson": ljson.read,
    ".xml": dlib.read,
    ".csv": table.read,
    ".tsv": table.read,
    ".npy": npy.read,
}


@dataclass(frozen=True)
class LandmarkSet:
    points: np.ndarray  # [N, P, 2]: x and y in 0-based pixels, NaN where missing
    names: tuple[str, ...]

    def with_points(self, points: np.ndarray) -> "LandmarkSet":
        """The same faces with other points, such as filled ones."""
        if np.shape(points) != self.points.shape:
            raise ValueError(f"points has shape {np.shape(points)}. Pass {self.points.shape}, as was read.")
        return LandmarkSet(np.asarray(points, float), self.names)

    def encode(self, suffix: str) -> bytes:
        """The content of a `.csv` file, or for one face of a `.pts` file."""
        if check_choice("file type", suffix.lower(), (".csv", ".pts")) == ".csv":
            return table.write(self.points, self.names)
        if len(self.points) != 1:
            raise ValueError(f"A .pts file holds one face, and there are {len(self.points)}. Use .csv.")
        return pts.write(self.points[0])

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        path = Path(path).expanduser()
        if path.exists() and not overwrite:
            raise FileExistsError(f"{path} exists. Choose another name, or pass overwrite=True.")
        replace_file(path, self.encode(path.suffix))


def read_landmarks(path: str | PathLike[str], points: int | None = None) -> LandmarkSet:
    """Read a `.pts`, `.ljson`, dlib `.xml`, OpenFace or plain `.csv`, or `.npy` file, or a folder of them.

    `points` is the number that each face must have. Without it, they must all agree.
    """
    path = Path(path).expanduser()
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist. Pass a landmark file, or a folder of them.")
    files = files_by_name(path, READERS, MAX_FACES) if path.is_dir() else {path.name: path}
    if not files:
        raise ValueError(f"{path} holds no landmark files. They end in {', '.join(READERS)}.")
    return parse_landmarks(((name, read_limited(file, MAX_BYTES)) for name, file in files.items()), points)


def parse_landmarks(files: Iterable[tuple[str, bytes]], points: int | None = None) -> LandmarkSet:
    """As `read_landmarks`, from the files' names and contents."""
    expected = "" if points is None else f"{check_count('points', points, 1)} are expected"
    count = points
    faces: list[Face] = []
    for name, content in files:
        reader = READERS.get(Path(name).suffix.lower())
        if reader is None:
            raise ValueError(f"{name} is not a landmark file. Those end in {', '.join(READERS)}.")
        before = len(faces)
        for face in reader(content, name, points):
            if count is None:
                count, expected = len(face.points), f"{face.place} has {len(face.points)}"
            if len(face.points) != count:
                raise ValueError(
                    f"{face.place}: the face has {len(face.points)} points, but {expected}. "
                    "Use faces of one layout, with the model for that layout."
                )
            if np.isinf(face.points).any():
                raise ValueError(f"{face.place}: a coordinate is infinite. Write NaN for a missing point.")
            faces.append(face)
            if len(faces) > MAX_FACES:
                raise ValueError(f"{face.place}: more than {MAX_FACES:,} faces, the limit. Split them up.")
        if len(faces) == before:
            raise ValueError(f"{name} holds no faces. Check that it is a landmark file, and whole.")
    stacked = np.stack([face.points for face in faces])
    stacked[np.isnan(stacked).any(axis=2)] = np.nan
    return LandmarkSet(stacked, tuple(face.name for face in faces))
