"""The face data sets. Their terms keep them out of the project, so they are read from the user's copy."""

import hashlib
import io
import lzma
import re
import tarfile
import warnings
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path, PurePath

import numpy as np

from vadviz.data import formats
from vadviz.data.formats import pts
from vadviz.data.formats.text import decode, number
from vadviz.data.kind import Data
from vadviz.files import read_limited, replace_file
from vadviz.paths import cache_folder, data_folder, searched

_RESTRICTION = (
    "Use these weights for non-commercial research only. The bundle holds no coordinates and no latents of "
    "real faces, only weights and summary statistics. Its scores are on real faces alone."
)
MENPO_TERMS = (
    "The Menpo benchmark (Zafeiriou et al., CVPR Workshops 2017), labelled by the Menpo team and released "
    f"for non-commercial research. {_RESTRICTION}"
)
MERL_TERMS = (
    "MERL-RAV (Kumar et al., CVPR 2020), labelled by MERL's professional labellers on AFLW images. It has no "
    f"licence file, so it is treated as for non-commercial research. {_RESTRICTION}"
)
_SPLIT = re.compile(r"(?<![a-zA-Z])(?i:train|test)|Train|Test|(?i:train|test)(?=(?i:set))")  # not "latest"
MERL_POSES = ("frontal", "lefthalf", "left", "righthalf", "right")


def _roots(folder: Path | None, prefix: str) -> list[Path]:
    if folder:
        return [folder]
    data = data_folder()
    return (
        sorted(path for path in data.iterdir() if path.name.lower().startswith(prefix))
        if data and data.is_dir()
        else []
    )


def _in_split(file: PurePath, split: str) -> bool:
    """By the last `train` or `test` in its path. A file with neither serves for either."""
    marks = _SPLIT.findall(str(file))
    return not marks or marks[-1].lower() == split


def _files(root: Path, pattern: str, split: str) -> list[Path]:
    return [
        file
        for file in ([root] if root.is_file() else sorted(root.rglob("*")))
        if fnmatch(file.name.lower(), f"[!.]{pattern}") and _in_split(file.relative_to(root.parent), split)
    ]


def load_menpo(points: int, split: str, folder: Path | None) -> np.ndarray:
    """Faces of one layout, from list files or else from `.pts` files. The download mixes both layouts."""
    for root in _roots(folder, "menpo"):
        faces = [face for file in _files(root, "*.txt", split) for face in _list_file(file, points)]
        if not faces:
            read = (
                pts.read(read_limited(file, formats.MAX_BYTES), str(file))
                for file in _files(root, "*.pts", split)
            )
            faces = [face.points for file in read for face in file if len(face.points) == points]
        if faces:
            if split == "test" and not any(
                _SPLIT.search(str(file.relative_to(root.parent))) for file in (root, *root.rglob("*"))
            ):
                warnings.warn(
                    f"Nothing in {root} is named train or test, so these may be training faces.", stacklevel=2
                )
            return np.stack(faces)
    raise FileNotFoundError(
        f"Found no {points}-point Menpo faces for {split} in {searched(folder)}. "
        "Get the Menpo benchmark from its authors, unpack it into a folder named menpo, and set VADVIZ_DATA "
        "to the folder above that (or pass --folder)."
    )


def _list_file(file: Path, points: int) -> Iterator[np.ndarray]:
    """A row is an image, a box, in the official files five detector points, and then the landmarks."""
    width = None
    for line, row in enumerate(decode(read_limited(file, formats.MAX_BYTES), str(file)).split("\n"), 1):
        if not row.strip():
            continue
        cells = re.split(r"\.(?:jpe?g|png|bmp)\s", row, maxsplit=1, flags=re.IGNORECASE)[-1].split()
        width = width or len(cells)
        if width not in (4 + 2 * points, 14 + 2 * points):
            return  # the other layout, or a README
        place = f"{file}, line {line}"
        if len(cells) != width:
            raise ValueError(
                f"{place}: {len(cells)} numbers where {width} are expected. Is the file cut off?"
            )
        yield np.array([number(cell, place) for cell in cells[-2 * points :]]).reshape(points, 2)


def load_merl(split: str, folder: Path | None) -> Data:
    for root in _roots(folder, "merl"):
        archives = _files(root, "*.tar*", split)
        loose = [(str(file), file.read_bytes()) for file in _files(root, "*.pts", split)]
        if loose or archives:
            points, labels = _merl_faces(loose) if loose else _merl_archive(archives[0], split)
            order = np.random.default_rng(0).permutation(len(points))  # the files come sorted by pose
            classes = ("Frontal", "Half left", "Left", "Half right", "Right")
            return Data(points[order], labels[order], classes, f"MERL-RAV {split} faces")
    raise FileNotFoundError(
        f"Found no MERL-RAV labels in {searched(folder)}. Put "
        "merl_rav_labels from github.com/abhi1kumar/MERL-RAV_dataset in a folder, and set VADVIZ_DATA to it."
    )


def _merl_faces(files: list[tuple[str, bytes]]) -> tuple[np.ndarray, np.ndarray]:
    files = sorted(files)
    written = formats.parse_landmarks(files, 68).points + 1
    # In this set alone, -1 -1 is a point with no known place, and -x -y one estimated behind an object.
    unknown = (written == -1).all(axis=2, keepdims=True)
    points = np.where(unknown, np.nan, np.abs(written) - 1)
    poses = [
        [part for part in PurePath(name).parts if part in MERL_POSES] or ["frontal"] for name, _ in files
    ]
    return points, np.array([MERL_POSES.index(found[-1]) for found in poses])


def _merl_archive(archive: Path, split: str) -> tuple[np.ndarray, np.ndarray]:
    """Unpacking takes seconds, so the result is cached. Nothing is extracted to disk."""
    digest = hashlib.sha256(read_limited(archive, formats.MAX_BYTES)).hexdigest()[:16]
    cache = cache_folder() / f"merl-rav-1-{digest}-{split}.npz"
    with (
        suppress(Exception),
        np.load(cache, allow_pickle=False) as stored,
    ):  # absent or damaged: make it again
        return stored["points"], stored["labels"]
    try:
        with tarfile.open(archive) as tar:
            wanted = (
                entry
                for entry in tar
                if entry.name.endswith(".pts")
                and "/._" not in entry.name
                and _in_split(PurePath(entry.name), split)
            )
            files = [
                (entry.name, stream.read(100_000)) for entry in wanted if (stream := tar.extractfile(entry))
            ]
    except (tarfile.TarError, EOFError, lzma.LZMAError) as error:
        raise ValueError(f"{archive} is cut off or not an archive. Fetch it again.") from error
    if not files:
        raise ValueError(f"{archive} holds no .pts files for {split}. Check that it is MERL-RAV's labels.")
    points, labels = _merl_faces(files)
    with suppress(OSError):  # a cache that cannot be written only costs time
        np.savez(packed := io.BytesIO(), points=points, labels=labels)
        cache.parent.mkdir(parents=True, exist_ok=True)
        replace_file(cache, packed.getvalue())
    return points, labels
