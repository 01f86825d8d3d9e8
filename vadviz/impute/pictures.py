"""Pictures with masks, where white is the gap. Every other pixel is written back as it was."""

import io
import re
from collections.abc import Mapping
from pathlib import Path, PurePath

import numpy as np
from PIL import Image, ImageOps

from vadviz.checks import counted, listed
from vadviz.data.channels import MAX_SIDE
from vadviz.data.pictures import FORMATS, MAX_BYTES, fit_picture, read_mask, read_picture
from vadviz.files import read_limited
from vadviz.impute.pairing import pair
from vadviz.impute.source import IMAGES, Request, Source, Wanted

LOSSLESS = (".png", ".bmp", ".tif", ".tiff", ".webp", ".pbm", ".pgm", ".ppm")


def read(found: Mapping[str, Path], request: Request, wanted: Wanted | None) -> Source:
    request.refuse("to pictures, whose gaps a mask shows", "missing", "decimal")
    files, masks = pair(found, request)
    contents: dict[str, bytes] = {}
    pictures: dict[str, np.ndarray] = {}
    for name, file in files.items():
        contents[name] = read_limited(file, MAX_BYTES)
        picture = read_picture(contents[name], name, MAX_SIDE)
        if max(picture.shape[:2]) > MAX_SIDE:
            raise ValueError(
                f"{name} is too large: the limit is {MAX_SIDE} pixels a side. Crop or resize it and its mask."
            )
        _check_size(name, picture, pictures, wanted)
        if name in masks:
            observed = read_mask(read_limited(masks[name], MAX_BYTES), masks[name].name, picture.shape)
            picture[~observed] = np.nan
        # Colour that is only under the mask, or only in the file's mode, does not count.
        grey = picture.ndim == 3 and not (np.ptp(picture, axis=2) > 0).any()
        pictures[name] = picture[..., 0] if grey else picture
    coloured = [name for name, picture in pictures.items() if picture.ndim == 3]
    if wanted and coloured and len(wanted.shape) == 2:
        raise ValueError(
            f"{coloured[0]} is in colour, but the bundle is grey. Leave --bundle out, or save it grey."
        )
    shape = wanted.shape if wanted else pictures[(coloured or [*pictures])[0]].shape
    values = np.stack(
        [
            np.broadcast_to(np.atleast_3d(picture) if shape[2:] else picture, shape)
            for picture in pictures.values()
        ]
    )
    gaps = np.isnan(values.reshape(*values.shape[:3], -1)).any(axis=3)
    targets = _targets({name: bool(gap.any()) for name, gap in zip(files, gaps, strict=True)}, request)
    for name, gap in zip(files, gaps, strict=True):
        if (
            gap.any() or PurePath(targets[name]).suffix != PurePath(name).suffix
        ):  # fails now, not after training
            _paste(contents[name], name, np.zeros(shape, np.float32), gap, PurePath(targets[name]).suffix)
    notes = [f"White in a mask is the gap. Read {counted(len(set(masks.values())), 'mask')}."]
    if bare := [name for name in files if name not in masks]:
        notes.append(f"Without a mask, and copied: {listed(bare)}.")
    if request.input.is_dir() and (renamed := [name for name in files if targets[name] != name]):
        notes.append(f"Written as PNG, which keeps the known pixels exact: {listed(renamed)}.")

    def write(filled: np.ndarray) -> dict[str, bytes]:
        written = {}
        for (name, content), fill, gap in zip(contents.items(), filled, gaps, strict=True):
            suffix = PurePath(targets[name]).suffix
            same = not gap.any() and suffix == PurePath(name).suffix
            written[targets[name]] = content if same else _paste(content, name, fill, gap, suffix)
        return written

    inputs = {targets[name]: file for name, file in files.items()}
    return Source(IMAGES, values, write, inputs, notes, names=tuple(files), masks=list(masks.values()))


def _check_size(
    name: str, picture: np.ndarray, earlier: Mapping[str, np.ndarray], wanted: Wanted | None
) -> None:
    first = next(iter(earlier), name)
    height, width = (wanted.shape if wanted else earlier.get(first, picture).shape)[:2]
    if picture.shape[:2] != (height, width):
        other = "the bundle takes" if wanted else f"{first} is"
        raise ValueError(
            f"{name} is {picture.shape[1]}×{picture.shape[0]} pixels, but {other} {width}×{height}. "
            "Crop or resize it and its mask."
        )


def _targets(gapped: Mapping[str, bool], request: Request) -> dict[str, str]:
    """The name that each picture is written under."""
    if not request.input.is_dir():
        if request.out.suffix.lower() not in LOSSLESS:
            raise ValueError(
                f"Writing {request.out.name} would not keep the known pixels exact. "
                f"Name it {request.out.stem}.png."
            )
        return dict.fromkeys(gapped, request.out.name)
    sources: dict[str, str] = {}
    for name, changes in gapped.items():
        keeps = not changes or PurePath(name).suffix.lower() in LOSSLESS
        target = name if keeps else str(PurePath(name).with_suffix(".png"))
        if sources.setdefault(target, name) != name:
            raise ValueError(f"{sources[target]} and {name} would both be written as {target}. Rename one.")
    return {name: target for target, name in sources.items()}


def _paste(content: bytes, name: str, fill: np.ndarray, gap: np.ndarray, suffix: str) -> bytes:
    """Upright, in the picture's own depth. A palette becomes plain colours, and the fill is opaque."""
    opened = Image.open(io.BytesIO(content), formats=FORMATS)
    deep = opened.mode[0] in "IF"
    if not deep and any(re.search(r"[BA];16[BLN]|65535", str(tile[3])) for tile in opened.tile):
        raise ValueError(
            f"{name} has 16-bit colour, which cannot be kept. Save it with 8 bits, or as an array."
        )
    if getattr(opened, "n_frames", 1) > 1 and opened.format != "MPO":
        raise ValueError(f"{name} has several frames. Save each as its own picture.")
    opened.load()
    image = ImageOps.exif_transpose(opened)
    if not deep and (image.mode != "1" or image.has_transparency_data):
        colours = "L" if image.mode in ("1", "L", "LA") else "RGB"
        image = image.convert(colours + "A" * image.has_transparency_data)
    pixels = np.array(image)
    planes = fit_picture(fill, (*gap.shape, 3) if image.mode.startswith("RGB") else gap.shape)
    if image.mode.endswith("A"):
        planes = np.dstack([planes, np.ones(gap.shape)])
    white = 1 if image.mode in ("1", "F") else 65535 if deep else 255
    pixels[gap] = planes[gap] if image.mode == "F" else (planes[gap] * white).round()
    kept = {key: image.info[key] for key in ("icc_profile", "dpi", "exif") if image.info.get(key)}
    if opened.mode == "CMYK":
        kept.pop("icc_profile", None)
    stream, file_format = io.BytesIO(), Image.registered_extensions()[suffix.lower()]
    lossy = ValueError(f"A {suffix} file cannot hold the pixels of {name} exactly. Write a .png or a .tif.")
    try:
        Image.fromarray(pixels).save(stream, file_format, lossless=True, exact=True, **kept)
    except OSError:
        raise lossy from None
    again = np.array(Image.open(stream).convert(image.mode) if not deep else Image.open(stream))
    if again.shape != pixels.shape or (again != pixels).any():
        raise lossy
    return stream.getvalue()
