"""CMU-MOSEI from its `.csd` files: for each labelled sentence, the mean words, face and voice, joined."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from vadviz.paths import data_folder, searched

# A file is known by the first of these that is in its name.
FILES = {
    "labels": ("label",),
    "word vectors": ("wordvector", "glove"),
    "visual features": ("facet", "openface"),
    "acoustic features": ("covarep",),
}


def load(folder: Path | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Rows [N, D] with NaN where a sentence has no finite value, and each row's video as a number [N]."""
    rows, videos = [], []
    with ExitStack() as stack:
        labels, *features = (_videos(file, stack) for file in _find(folder or data_folder()))
        widths = [_read(group, next(iter(group)))[0].shape[1] for group in features]
        for number, video in enumerate(sorted(labels)):  # one at a time: the files run to gigabytes
            sentences = _read(labels, video)[1]
            parts = [
                _means(group, video, sentences, width) for group, width in zip(features, widths, strict=True)
            ]
            rows.append(np.hstack(parts))
            videos += [number] * len(sentences)
    return np.vstack(rows), np.array(videos)


def _find(root: Path | None) -> list[Path]:
    found = sorted(file for file in root.rglob("*.csd") if not file.name.startswith(".")) if root else []
    files = []
    for what, marks in FILES.items():
        matches = [file for mark in marks for file in found if mark in file.name.lower()]
        if not matches:
            raise FileNotFoundError(
                f"Found no .csd file of CMU-MOSEI's {what} (with '{marks[0]}' in its name) in "
                f"{searched(root)}. Get it with the CMU Multimodal SDK, and set VADVIZ_DATA."
            )
        files.append(matches[0])
    return files


def _videos(file: Path, stack: ExitStack) -> Any:
    try:
        import h5py
    except ImportError as error:
        raise ValueError("Reading CMU-MOSEI needs h5py. Install it with `pip install h5py`.") from error
    try:
        store = stack.enter_context(h5py.File(file, "r"))
    except OSError as error:
        raise ValueError(f"{file} is cut off or not HDF5. Fetch it again.") from error
    groups = [root["data"] for root in store.values() if isinstance(root, h5py.Group) and "data" in root]
    if not groups or not len(groups[0]):
        raise ValueError(f"{file} has no videos under /<name>/data. Check that it is a CMU-MOSEI .csd file.")
    return groups[0]


def _read(group: Any, video: str) -> tuple[np.ndarray, np.ndarray]:
    entry = group[video]
    features, intervals = (np.asarray(entry.get(key, ()), float) for key in ("features", "intervals"))
    if features.ndim != 2 or intervals.shape != (len(features), 2):
        raise ValueError(
            f"{group.file.filename}, video {video}: features {features.shape} and "
            f"intervals {intervals.shape} are not [T, D] and [T, 2]. Fetch the file again."
        )
    return features, intervals


def _means(group: Any, video: str, sentences: np.ndarray, width: int) -> np.ndarray:
    means = np.full((len(sentences), width), np.nan, np.float32)
    if video in group:
        features, intervals = _read(group, video)
        if features.shape[1] != width:
            raise ValueError(
                f"{group.file.filename}, video {video}: {features.shape[1]} features, not {width}."
            )
        for row, (start, end) in enumerate(sentences):
            frames = features[(intervals[:, 0] < end) & (intervals[:, 1] > start)]
            finite = np.isfinite(frames)
            totals = frames.sum(axis=0, where=finite)
            np.divide(totals, finite.sum(axis=0), out=means[row], where=finite.any(axis=0))
    return means
