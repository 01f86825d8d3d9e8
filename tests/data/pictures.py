"""Picture files for tests to read."""

import io

import numpy as np
from PIL import Image

from vadviz.formats.pictures import to_8_bits


def picture_png(picture):
    Image.fromarray(to_8_bits(picture).astype(np.uint8)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def mask_png(observed):
    """White is the gap."""
    return picture_png(np.where(observed, 0, 1))
