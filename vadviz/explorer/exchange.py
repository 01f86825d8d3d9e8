"""Files in and out of the explorer."""

from pathlib import PurePath
from typing import Any

import numpy as np

from vadviz.checks import listed
from vadviz.explorer import images
from vadviz.explorer.gallery import Gallery
from vadviz.explorer.run import Run
from vadviz.explorer.scene import Scene
from vadviz.formats.landmarks import LandmarkSet, parse_landmarks
from vadviz.formats.pictures import picture_png
from vadviz.kinds.kind import Data

MAX_UPLOAD_BYTES = 8_000_000  # over about 10 MB, the websocket drops without a word
MAX_UPLOAD_FACES = 5000


def upload(scene: Scene, listing: Any, content: bytes) -> str:
    """Put files in the gallery. `listing` has each one's name and size. Returns what the user should know."""
    if len(content) > MAX_UPLOAD_BYTES:
        raise ValueError(f"The upload has {len(content):,} bytes, and the limit is {MAX_UPLOAD_BYTES:,}.")
    ends = np.cumsum([size for _, size in listing]).tolist()
    files = [(str(name), content[end - size : end]) for (name, size), end in zip(listing, ends, strict=True)]
    if not files:
        raise ValueError("The upload has no files. Choose at least one.")
    note = files[0][0] if len(files) == 1 else f"{len(files)} files"
    if scene.kind.file_format == "pictures":
        images.upload(scene, files, note)
        return ""
    faces = parse_landmarks(files, scene.kind.item_shape[0])
    if len(faces.points) > MAX_UPLOAD_FACES:
        raise ValueError(
            f"The upload has {len(faces.points):,} faces, and the limit is {MAX_UPLOAD_FACES:,}. "
            "For more, use vadviz.read_landmarks and bundle.inpaint."
        )
    gallery = Gallery(scene.kind, Data(faces.points, note=note, names=faces.names), own=True)
    refused = scene.kind.encode(gallery.items).refused
    scene.set_gallery(gallery)
    scene.select(next((row for row in range(len(faces.points)) if row not in refused), 0))
    scene.clear()
    named = [f"{faces.names[row]} {why}" for row, why in refused.items()]
    problems = [f"Cannot be filled: {listed(named, '; ')}. Any others are."] if refused else []
    return " ".join([*problems, *faces.notes])


def download(scene: Scene, run: Run | None) -> tuple[str, bytes]:
    """A file's name and content: the item on show and the user's other faces, as the first method ends."""
    shown = scene.kind.hide(scene.item, scene.observed)
    if run:
        run.finish()
        shown = np.where(np.isnan(shown), run.steps[-1].decoded, shown)
    if scene.kind.file_format == "pictures":
        return "filled.png", picture_png(np.nan_to_num(shown))
    if not scene.gallery.own or scene.index is None:
        return "completed.csv", LandmarkSet(shown[None], (scene.name,)).encode(".csv")
    faces = LandmarkSet(
        scene.gallery.items.copy(), tuple(map(scene.gallery.name, range(len(scene.gallery.items))))
    )
    rows = np.isnan(faces.points).any(axis=(1, 2))
    rows[scene.index] = False
    lead = scene.lineup.entries[0]
    fill = scene.bundle.inpaint(
        faces.points[rows], None, lead.method, std=False, warn=False, **vars(lead.options)
    )
    faces.points[rows], faces.points[scene.index] = fill.filled, shown
    source = PurePath(scene.gallery.note)
    suffix = ".pts" if source.suffix.lower() == ".pts" else ".csv"
    return f"{source.stem}-completed{suffix}", faces.encode(suffix)
