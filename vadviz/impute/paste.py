"""Putting a fill into a picture's file, with every other pixel exact."""

import io
import re

import numpy as np
from PIL import Image, ImageOps

from vadviz.formats.pictures import FORMATS, fit_picture


def paste(content: bytes, name: str, fill: np.ndarray, gap: np.ndarray, suffix: str) -> bytes:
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
