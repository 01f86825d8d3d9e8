"""300-W: 68-point faces in iBUG's style, which dlib, OpenFace and Menpo follow. Read from the user's copy."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path, PurePath

import numpy as np

from vadviz.datasets import downloads
from vadviz.formats.landmarks import parse_landmarks
from vadviz.paths import searched

HOME = "ibug.doc.ic.ac.uk/resources/300-W"
CREDIT = (
    "300-W (Sagonas et al., ICCV Workshops 2013), labelled by the iBUG group and released for non-commercial "
    "research."
)
PREFIX = "300w"  # of its folder or archive, in either case
_TENTHS = ("test", "test", "validation", *["train"] * 7)
_FACE_NUMBER = re.compile(r"\s*_\d\d?$")  # 111076519_2 is the second face of a picture
_UPLOAD_ORDER = re.compile(r"(?<=\d)\d{6}$")  # Flickr numbers its pictures as they arrive


def at_hand(folder: Path | None = None) -> bool:
    return any(
        downloads.find(copy, pattern)
        for copy in downloads.copies(folder, PREFIX)
        for pattern in ("*.pts", "*.zip", "*.tar*")
    )


def load(split: str, folder: Path | None) -> np.ndarray:
    """The `train`, `validation` or `test` faces, in the order of their names however they are packed."""
    # A set, so that an archive and its unpacked files count once.
    files = {
        (file.name, content): str(file)
        for copy in downloads.copies(folder, PREFIX)
        for file, content in _files(copy)
        if split_of(file) == split
    }
    if not files:
        raise FileNotFoundError(
            f"Found no 300-W labels for {split} in {searched(folder)}. Download them from https://{HOME}. "
            "Packed or unpacked, put them in a folder named 300w, and set VADVIZ_DATA to its parent."
        )
    return parse_landmarks(((files[key], key[1]) for key in sorted(files)), 68).points


def split_of(file: PurePath) -> str | None:
    """The benchmark's own test faces stay test faces. Any other goes by a hash of its picture's name, so it
    is on the same side in every copy of the set. Pictures that were uploaded together, which often show one
    person, count as one.

    A mirrored copy has no split: the models see a face and its mirror image as one.
    """
    name, parent = file.stem.lower(), file.parent.stem.lower()
    if "mirror" in name:
        return None
    if parent in ("testset", "ibug") or name.startswith(("indoor", "outdoor")):
        return "test"
    album = _UPLOAD_ORDER.sub("", _FACE_NUMBER.sub("", name))
    return _TENTHS[hashlib.sha256(album.encode()).digest()[0] * len(_TENTHS) // 256]


def _files(copy: Path) -> Iterator[tuple[Path, bytes]]:
    """The official download is a zip for each source: afw, helen, lfpw and ibug."""
    for place in dict.fromkeys([copy, *downloads.find(copy, "*.zip")]):
        yield from downloads.read(place, "*.pts", None)
    for archive in downloads.find(copy, "*.tar*"):
        yield from ((archive / name, content) for name, content in downloads.read_tar(archive, "*.pts", None))
