"""A user's own data as one `Data`, from an array, an `.npy` file, a folder of pictures or a torch Dataset."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from torch import Tensor
from torch.utils.data import DataLoader, Dataset, IterableDataset, Subset
from tqdm import tqdm

from vadviz.checks import check_count
from vadviz.data.arrays import read_npy
from vadviz.data.channels import MAX_SIDE, MIN_SIDE, channels_last
from vadviz.data.datasets import SOURCES
from vadviz.data.images import SLACK
from vadviz.data.kind import Data, as_array
from vadviz.data.pictures import MAX_BYTES, SUFFIXES, as_picture, fit_picture, read_picture
from vadviz.files import files_in, read_limited

MAX_VALUES = 250_000_000  # in all the images together: 20,000 of the largest, in colour
MAX_FILES = 1_000_000
MAX_CLASSES = 100  # more different labels than this are hardly classes
IMAGE_KEYS = ("image", "img", "pixel_values", "x")
LABEL_KEYS = ("label", "labels", "target", "class", "y")

Size = int | Sequence[int] | None
Label = tuple[int, str]  # a class's place in the order, and its name


class _Entry(NamedTuple):
    place: str  # for an error to name
    image: Any  # a file, a PIL image or an array
    label: Label | None = None


def gather(
    data: Any, size: Size = None, most: int | None = None, seed: int = 0, progress: bool = False
) -> Data:
    """Images come back with colour last, and cropped and resized to `size` if there is one.

    Where more than `most` would have to be read or resized, a random choice of that many is.
    """
    shape = _shape(size)
    if isinstance(data, str | os.PathLike) and Path(data).suffix.lower() == ".npy":
        data = read_npy(Path(data).expanduser())
    if isinstance(data, DataLoader):
        raise ValueError("The data is a DataLoader. Pass its `.dataset`: vadviz makes its own batches.")
    if isinstance(data, str | os.PathLike):
        files = _in_folder(data, most, seed)
        return _stack(files, len(files), shape, progress)
    if _is_dataset(data):
        count = len(data) if isinstance(data, Sized) else 0
        return _stack(_in_dataset(data, most, seed), min(count, most or count), shape, progress)
    data = data if isinstance(data, Data) else Data(data)
    items = as_array("data", data.items)
    if shape and items.ndim:
        rows = np.array(_chosen(len(items), most, seed), int)
        resized = _stack((_Entry(f"Item {row}", items[row]) for row in rows), len(rows), shape, progress)
        labels = None if data.labels is None else data.labels[rows]
        return Data(resized.items, labels, data.classes, data.note)
    if items.ndim == 3 and items.shape[2] == 3:
        raise ValueError(f"The data has shape {items.shape}, like one colour image. Pass many: (N, H, W, 3).")
    items = channels_last(items) if items.ndim == 4 else items
    if items.ndim > 2 and items.shape[2] != 2 and items.shape[3:] in ((), (3,)):
        _check_fits("Each image", items.shape[1:], min(len(items), most or len(items)))
    return replace(data, items=items)


def _shape(size: Size) -> tuple[int, ...]:
    if size is None:
        return ()
    sides = size if isinstance(size, tuple | list) and len(size) == 2 else (size, size)
    name = "size, a side or (height, width),"
    return tuple(check_count(name, side, MIN_SIDE, MAX_SIDE) for side in sides)


def _chosen(count: int, most: int | None, seed: int) -> Sequence[int]:
    if most is None or count <= most:
        return range(count)
    return sorted(np.random.default_rng(seed).choice(count, most, replace=False).tolist())


def _in_folder(path: str | os.PathLike[str], most: int | None, seed: int) -> list[_Entry]:
    folder = Path(path).expanduser()
    if not str(path) or not folder.is_dir():
        raise ValueError(
            f"{str(path)!r} is neither a data set ({', '.join(SOURCES)}), an .npy file "
            "nor a folder of images."
        )
    files = files_in(folder, SUFFIXES, MAX_FILES)
    if not files:
        raise ValueError(f"{folder} holds no images. Their names end in {', '.join(SUFFIXES)}.")
    top = Path(os.path.commonpath({file.parent for file in files}))  # an archive often adds a level
    files = [files[row] for row in _chosen(len(files), most, seed)]
    names = [(*file.parent.relative_to(top).parts, top.resolve().name)[0] for file in files]
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(names))}
    return [_Entry(str(file), file, (ranks[name], name)) for file, name in zip(files, names, strict=True)]


def _is_dataset(data: Any) -> bool:
    """Anything that torch's DataLoader would take, except what NumPy reads as one array."""
    if isinstance(data, list | tuple):
        image = _parts(data[0])[0] if data else None
        if isinstance(image, Image.Image | os.PathLike):
            return True
        return len(shape := getattr(image, "shape", ())) > 1 and shape[1:] != (2,)  # not a face's points
    indexed = isinstance(data, Sized) and hasattr(data, "__getitem__")
    return isinstance(data, Dataset) or (
        indexed and not hasattr(data, "__array__") and not isinstance(data, Mapping | bytes)
    )


def _in_dataset(dataset: Any, most: int | None, seed: int) -> Iterator[_Entry]:
    rows: Iterable[tuple[int, Any]]
    if isinstance(dataset, IterableDataset):
        rows = enumerate(islice(dataset, most))
    elif isinstance(dataset, Sized):
        rows = ((row, dataset[row]) for row in _chosen(len(dataset), most, seed))  # type: ignore[index]
    else:
        raise ValueError(f"The Dataset {type(dataset).__name__} has no length. Give it a `__len__`.")
    whole = dataset
    while isinstance(whole, Subset):
        whole = whole.dataset
    classes = dict(enumerate(getattr(whole, "classes", ())))
    for row, item in rows:
        image, label = _parts(item)
        if image is None:
            raise ValueError(
                f"Item {row} is a {type(item).__name__} with no image in it. Return an image, "
                f"(image, label), or a dict with one of the keys {', '.join(IMAGE_KEYS)}."
            )
        name = str(classes.get(label, label))
        yield _Entry(
            f"Item {row}", image, None if label is None else (label if isinstance(label, int) else 0, name)
        )


def _parts(item: Any) -> tuple[Any, Any]:
    """A Dataset's item as its image and its class, each None if it has none."""
    if isinstance(item, Mapping):
        image, label = (
            next((item[key] for key in keys if key in item), None) for keys in (IMAGE_KEYS, LABEL_KEYS)
        )
    else:
        image, label, *_ = (*item, None, None) if isinstance(item, tuple | list) else (item, None)
    if isinstance(label, Tensor | np.ndarray | np.generic) and math.prod(label.shape) == 1:
        label = label.item()
    return image, label if isinstance(label, int | str) else None


def _stack(entries: Iterable[_Entry], count: int, shape: tuple[int, ...], progress: bool) -> Data:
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
    return _labelled(items, labels)


def _labelled(items: np.ndarray, labels: list[Label | None]) -> Data:
    classes = sorted({label for label in labels if label})
    if None in labels or not 1 < len(classes) <= MAX_CLASSES:
        return Data(items)
    indices: dict[Label | None, int] = {label: index for index, label in enumerate(classes)}
    return Data(items, np.array([indices[label] for label in labels]), tuple(name for _, name in classes))


def _read(entry: _Entry, shape: tuple[int, ...]) -> np.ndarray:
    """uint8, or for an array of floats float32."""
    image, side = entry.image, max(shape, default=None)
    if isinstance(image, os.PathLike):
        picture = read_picture(read_limited(Path(image), MAX_BYTES), entry.place, side)
    elif isinstance(image, Image.Image):
        picture = as_picture(image, entry.place, side)
    else:
        image = as_array(entry.place, image)
        picture = _from_array(image, entry.place)
    if shape and picture.shape[:2] != shape:
        picture = _resized(picture, shape)
    floats = isinstance(image, np.ndarray) and image.dtype != np.uint8
    return picture if floats else (picture * 255).round().astype(np.uint8)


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
