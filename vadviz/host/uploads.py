"""The user's own files: pictures, faces and masks in, and completed faces out."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np

from vadviz.bundle import Bundle
from vadviz.checks import check_count, listed
from vadviz.formats.arrays import parse_npy
from vadviz.formats.landmarks import parse_landmarks
from vadviz.formats.pictures import fit_picture, interpret_mask, read_picture, shared_gain, to_8_bits
from vadviz.host.catalog import Catalog
from vadviz.host.user_job import UserJob
from vadviz.host.wire import Reply, pack, unpack
from vadviz.kinds.kind import Display
from vadviz.scene.gallery import Gallery
from vadviz.scene.saved import mask_rows
from vadviz.scene.scene import Scene
from vadviz.shared import LIMITS

MAX_BYTES = LIMITS["upload_bytes"]  # over about 10 MB, the websocket drops without a word
MAX_PICTURES = LIMITS["upload_pictures"]
MAX_FACES = LIMITS["upload_faces"]
PLAIN = 0.06  # how far from the background nine tenths of a plain edge may lie

Files = list[tuple[str, bytes]]


def entry(display: Display, item: np.ndarray, name: str) -> Reply:
    dtype = "float32" if item.dtype == np.float32 else "float64"
    return {"item": pack(item, dtype), "name": name, "window": display.window(item)}


def read(scene: Scene, listing: Any, content: bytes) -> Reply:
    """`listing` has each file's name and size. A bad file is named, and the others are read."""
    if len(content) > MAX_BYTES:
        raise ValueError(f"The upload has {len(content):,} bytes, and the limit is {MAX_BYTES:,}.")
    ends = list(accumulate(check_count("A file's size", size, 0) for _, size in listing))
    if not ends:
        raise ValueError("The upload has no files. Choose at least one.")
    if ends[-1] != len(content):
        raise ValueError(f"{len(content):,} of the upload's {ends[-1]:,} bytes arrived. Try again.")
    files = [(str(name), content[end - size : end]) for (name, size), end in zip(listing, ends, strict=True)]
    return _pictures(scene, files) if scene.kind.file_format == "pictures" else _faces(scene, files)


def dataset_for(catalog: Catalog, name: Any, content: bytes) -> Reply:
    """The first data set on offer whose faces have as many points as this file's, if any has."""
    points = parse_landmarks([(str(name), content[:MAX_BYTES])]).points.shape[1]
    fitting = (own for own in catalog.titles if catalog.opening(own).kind.item_shape == (points, 2))
    return {"dataset": next(fitting, None), "points": points}


def _readable(files: Files, attempt: Callable[[str, bytes], object]) -> tuple[Files, list[str]]:
    good, problems = [], []
    for file in files:
        try:
            attempt(*file)
            good.append(file)
        except ValueError as error:
            problems.append(str(error))
    if not good:
        raise ValueError(listed(problems, " "))
    return good, [f"Left out: {listed(problems, ' ')}"] if problems else []


def _pictures(scene: Scene, files: Files) -> Reply:
    if len(files) > MAX_PICTURES:
        raise ValueError(
            f"The upload has {len(files)} pictures, and the limit is {MAX_PICTURES}. "
            "For more, use explore(bundle, data=items)."
        )
    shape, pictures = scene.kind.item_shape, []
    files, notes = _readable(
        files, lambda name, file: pictures.append(read_picture(file, name, max(shape[:2])))
    )
    gain = shared_gain(files)
    # In 256 levels, which keep a link to one short.
    items = [to_8_bits(_fitted(gain * picture, shape)).astype(np.float32) / 255 for picture in pictures]
    entries = [entry(scene.display, item, name) for item, (name, _) in zip(items, files, strict=True)]
    return {"entries": entries, "first": 0, "notice": " ".join(notes)}


def _faces(scene: Scene, files: Files) -> Reply:
    points, notes = scene.kind.item_shape[0], list[str]()
    if len(files) > 1:
        files, notes = _readable(files, lambda *file: parse_landmarks([file], points))
    faces = parse_landmarks(files, points)
    if len(faces.points) > MAX_FACES:
        raise ValueError(
            f"The upload has {len(faces.points):,} faces, and the limit is {MAX_FACES:,}. "
            "For more, use vadviz.read_landmarks and bundle.inpaint."
        )
    items = scene.kind.read(faces.points).values
    refused = scene.kind.encode(items).refused
    if named := [f"{faces.names[row]} {why}" for row, why in refused.items()]:
        notes.append(f"Cannot be filled: {listed(named, '; ')}. Any others are.")
    return {
        "entries": [entry(scene.display, *face) for face in zip(items, faces.names, strict=True)],
        "first": next((row for row in range(len(items)) if row not in refused), 0),
        "notice": " ".join([*notes, *faces.notes]),
    }


def mask(scene: Scene, name: Any, content: bytes) -> Reply:
    """A picture or an `.npy` file, read as `vadviz impute --mask` reads it."""
    shape, name = scene.kind.mask_shape, str(name)
    if scene.kind.file_format != "pictures":
        raise ValueError(f"This data set has {scene.kind.name}, not images. Switch to one of images.")
    if name.lower().endswith(".npy"):
        hidden = parse_npy(content, name) != 0
        if {hidden.shape, hidden.squeeze().shape}.isdisjoint([shape, scene.kind.item_shape]):
            raise ValueError(f"{name} has shape {hidden.shape}. Save a mask of shape {shape}.")
        observed, part = ~hidden.reshape(*shape, -1).any(axis=2), "non-zero"
    else:
        observed, part = interpret_mask(content, name, shape, picture=scene.item)
    notice = "" if part == "white" else f"The {part} part of {name} is taken as the gap."
    if observed.all():
        notice = f"{name} has no {part} part, so nothing is hidden."
    return {"mask": mask_rows(observed), "notice": notice}


def fills(scene: Scene, packed: list[Reply]) -> Reply:
    """Other items, each with NaN in its gaps, as the scene's first method ends."""
    first, method = scene.panels.entries[0], scene.bundle.model(scene.panels.entries[0].method)
    items = np.stack([unpack(item).reshape(scene.kind.item_shape) for item in packed])

    def filled(batch: np.ndarray) -> np.ndarray:
        return scene.bundle.inpaint(
            batch, None, first.method, std=False, warn=False, **vars(first.options)
        ).filled

    answers = UserJob(method, lambda: map(filled, items)).result() if method.user_defined else filled(items)
    return {"fills": [pack(item, "float64") for item in answers]}


def usual_background(bundle: Bundle, gallery: Gallery) -> list[float]:
    """Of a bundle's images, for each channel."""
    if bundle.kind.file_format != "pictures":
        return []
    return _background(bundle.kind.read((bundle.samples or gallery).items[:64]).values).tolist()


def _fitted(picture: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A thing on a plain background is kept whole, on more of that background. A scene is cropped."""
    background = _background(picture[None])
    if np.quantile(np.abs(_edge(picture[None]) - background), 0.9) > PLAIN:
        return fit_picture(picture, shape)
    scale = min(shape[0] / picture.shape[0], shape[1] / picture.shape[1])
    height, width = (max(1, round(side * scale)) for side in picture.shape[:2])
    top, left = (shape[0] - height) // 2, (shape[1] - width) // 2
    whole = np.full(shape, fit_picture(background[None, None], (1, 1, *shape[2:])))
    whole[top : top + height, left : left + width] = fit_picture(picture, (height, width, *shape[2:]))
    return whole


def _background(images: np.ndarray) -> np.ndarray:
    """The median of the known values round the edges, for each channel."""
    return np.ma.median(np.ma.masked_invalid(_edge(images)), axis=0).filled(0)


def _edge(images: np.ndarray) -> np.ndarray:
    """[pixels, channels]"""
    sides = (images[:, 0], images[:, -1], images[:, :, 0], images[:, :, -1])
    return np.concatenate(sides, axis=1).reshape(-1, images[0, 0, 0].size)
