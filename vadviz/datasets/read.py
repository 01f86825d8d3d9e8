"""The first step from data to tensors: a name, an array, a file, a folder or a Dataset as one `Data`."""

import math
import os
from collections.abc import Iterable, Sequence, Sized
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from torch.utils.data import DataLoader
from tqdm import tqdm

from vadviz.checks import check_count
from vadviz.datasets.entries import Entry, Label, chosen, in_dataset, in_folder, is_dataset
from vadviz.datasets.named import DATASETS, load_data
from vadviz.files import read_limited
from vadviz.formats.arrays import read_npy
from vadviz.formats.landmarks import LandmarkSet, read_landmarks
from vadviz.formats.pictures import MAX_BYTES, as_picture, fit_picture, read_picture, to_8_bits
from vadviz.kinds.channels import MAX_SIDE, MIN_SIDE, channels_last
from vadviz.kinds.images import SLACK
from vadviz.kinds.kind import Data, Kind, as_array

MAX_VALUES = 250_000_000  # in all the images together: 20,000 of the largest, in colour
MAX_CLASSES = 100  # more different labels than this are hardly classes

Size = int | Sequence[int] | None


def is_name(data: Any) -> bool:
    return isinstance(data, str) and data in DATASETS


def read_data(
    data: Any,
    size: Size = None,
    most: int | None = None,
    seed: int = 0,
    progress: bool = False,
    folder: str | Path | None = None,
) -> Data:
    """Images come back with colour last, and cropped and resized to `size` if there is one.

    Where more than `most` would have to be read or resized, a random choice of that many is.
    """
    shape = _shape(size)
    if is_name(data):
        if shape:
            raise ValueError(f"size is for your own images, and {data} keeps its own. Leave it out.")
        return load_data(data, "train", folder)
    if _is_path(data):
        if not str(data) or not Path(data).expanduser().is_dir():
            raise ValueError(
                f"{str(data)!r} is neither a data set ({', '.join(DATASETS)}), an .npy file "
                "nor a folder of images."
            )
        files = in_folder(Path(data).expanduser(), most, seed)
        return _stack(files, len(files), shape, progress)
    if is_dataset(data):
        count = len(data) if isinstance(data, Sized) else 0
        return _stack(in_dataset(data, most, seed), min(count, most or count), shape, progress)
    data = _as_data(data)
    items = as_array("data", data.items)
    if shape and items.ndim:
        rows = np.array(chosen(len(items), most, seed), int)
        resized = _stack((Entry(f"Item {row}", items[row]) for row in rows), len(rows), shape, progress)
        labels = None if data.labels is None else data.labels[rows]
        return Data(resized.items, labels, data.classes, data.note)
    if items.ndim == 3 and items.shape[2] == 3:
        raise ValueError(f"The data has shape {items.shape}, like one colour image. Pass many: (N, H, W, 3).")
    items = channels_last(items) if items.ndim == 4 else items
    if items.ndim > 2 and items.shape[2] != 2 and items.shape[3:] in ((), (3,)):
        _check_fits("Each image", items.shape[1:], min(len(items), most or len(items)))
    return replace(data, items=items)


def read_data_for(kind: Kind, data: Any, most: int | None = None, folder: str | Path | None = None) -> Data:
    """Items for a model that exists. A name means that set's test items, which `folder` may hold.

    Pictures, of which at most `most` are read, get the kind's size and colours. An array stays as it is.
    """
    if is_name(data):
        return load_data(data, "test", folder)
    if not _is_path(data) and not is_dataset(data):
        return _as_data(data)
    if kind.file_format == "landmarks" and _is_path(data):
        return _as_data(read_landmarks(data, kind.item_shape[0]))
    found = read_data(data, kind.grid[:2] or None, most)
    if kind.file_format != "pictures" or found.items.shape[1:] == kind.item_shape:
        return found
    white = 255 if found.items.dtype == np.uint8 else 1
    fitted = [fit_picture(item / white, kind.item_shape) for item in found.items]
    return replace(found, items=np.stack(fitted))


def _is_path(data: Any) -> bool:
    """Of anything but an array."""
    return isinstance(data, str | os.PathLike) and Path(data).suffix.lower() != ".npy"


def _as_data(data: Any) -> Data:
    if isinstance(data, DataLoader):
        raise ValueError("The data is a DataLoader. Pass its `.dataset`: vadviz makes its own batches.")
    if isinstance(data, Data):
        return data
    if isinstance(data, LandmarkSet):
        return Data(data.points, note="Your faces", names=data.names)
    if isinstance(data, str | os.PathLike):
        return Data(read_npy(Path(data).expanduser()))
    columns = tuple(getattr(data, "columns", ()))  # of a DataFrame
    return Data(as_array("data", data), columns=columns if all(isinstance(at, str) for at in columns) else ())


def _shape(size: Size) -> tuple[int, ...]:
    if size is None:
        return ()
    sides = size if isinstance(size, tuple | list) and len(size) == 2 else (size, size)
    name = "size, a side or (height, width),"
    return tuple(check_count(name, side, MIN_SIDE, MAX_SIDE) for side in sides)


def _stack(entries: Iterable[Entry], count: int, shape: tuple[int, ...], progress: bool) -> Data:
    """`count` is how many entries are expected, or 0 if that is not known."""
    images: list[np.ndarray] = []
    labels, first, largest = [], "", ()
    for entry in tqdm(entries, "Reading images", count or None, delay=1, disable=not progress):
        image = _read(entry, shape)
        first, largest = first or entry.place, max(largest or image.shape, image.shape, key=len)
        if images and image.shape[:2] != images[0].shape[:2]:
            raise ValueError(
                f"{entry.place} is {_sides(image.shape)}, but {first} is {_sides(images[0].shape)}. "
                "Pass size=32, say (--size 32), to crop and resize them all."
            )
        _check_fits(entry.place, largest, max(count, len(images) + 1))
        images.append(image)
        labels.append(entry.label)
    if not images:
        raise ValueError("The data holds no images.")
    exact = all(image.dtype == np.uint8 for image in images)
    items = np.empty((len(images), *largest), np.uint8 if exact else np.float32)
    for row, image in enumerate(images):
        image = image if exact or image.dtype != np.uint8 else image / 255
        items[row] = np.atleast_3d(image) if largest[2:] else image
    classes = sorted({label for label in labels if label})
    if None in labels or not 1 < len(classes) <= MAX_CLASSES:
        return Data(items)
    indices: dict[Label | None, int] = {label: index for index, label in enumerate(classes)}
    return Data(items, np.array([indices[label] for label in labels]), tuple(name for _, name in classes))


def _read(entry: Entry, shape: tuple[int, ...]) -> np.ndarray:
    """uint8, or for an array of floats float32."""
    image, side = entry.image, max(shape, default=None)
    if isinstance(image, os.PathLike):
        picture = entry.gain * read_picture(read_limited(Path(image), MAX_BYTES), entry.place, side)
    elif isinstance(image, Image.Image):
        picture = as_picture(image, entry.place, side)
    else:
        image = as_array(entry.place, image)
        picture = _from_array(image, entry.place)
    if shape and picture.shape[:2] != shape:
        picture = _resized(picture, shape)
    floats = isinstance(image, np.ndarray) and image.dtype != np.uint8
    return picture if floats else to_8_bits(picture).astype(np.uint8)


def _from_array(array: np.ndarray, place: str) -> np.ndarray:
    picture = channels_last(array) if array.ndim == 3 else array
    if picture.ndim < 2 or picture.shape[2:] not in ((), (3,)) or min(picture.shape[:2]) < MIN_SIDE:
        raise ValueError(
            f"{place} has shape {array.shape}, which is no grey or colour image. Pass (H, W), (H, W, 3) or "
            f"(3, H, W), with sides of {MIN_SIDE} or more. Pass landmarks or a table as one array."
        )
    if picture.dtype == np.uint8:
        return picture / np.float32(255)
    if picture.dtype.kind != "f":
        raise ValueError(f"{place} holds {picture.dtype} values. Pass floats in [0, 1], or uint8.")
    if (picture < -SLACK).any() or (picture > 1 + SLACK).any():
        raise ValueError(
            f"{place} runs from {np.nanmin(picture):g} to {np.nanmax(picture):g}, but float images must lie "
            "in [0, 1]. Leave any Normalize out of the transform, or rescale it."
        )
    return picture.astype(np.float32)


def _resized(picture: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A new pixel is a gap if most of what it covers is, and otherwise comes from the known part alone."""
    gaps, target = np.isnan(picture), (*shape, *picture.shape[2:])
    if not gaps.any():
        return fit_picture(picture, target)
    known = fit_picture(~gaps, target)
    return (fit_picture(np.nan_to_num(picture), target) / np.where(known < 0.5, np.nan, known)).clip(0, 1)


def _check_fits(place: str, shape: tuple[int, ...], count: int) -> None:
    if max(shape[:2]) > MAX_SIDE:
        raise ValueError(
            f"{place} is {_sides(shape)}, and the limit is {MAX_SIDE} a side. Pass size={MAX_SIDE} "
            f"(--size {MAX_SIDE}) or size=(height, width), to crop and resize."
        )
    if count > (most := MAX_VALUES // max(1, math.prod(shape))):
        raise ValueError(
            f"There are {count:,} images, and at shape {shape} the limit is {most:,}. "
            f"Pass items={most} (--items {most}), or a smaller size."
        )


def _sides(shape: tuple[int, ...]) -> str:
    return f"{shape[0]:,} pixels high and {shape[1]:,} wide"
