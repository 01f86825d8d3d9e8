"""Picture files and mask files, as people save them, to arrays and back."""

import io
import math
import warnings
from collections.abc import Iterable, Sequence
from pathlib import PurePath

import numpy as np
from PIL import ExifTags, Image, ImageOps

from vadviz.formats.mask_readings import MaskLayers, MaskReading

FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM")  # Pillow's others can start programs
SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".pbm", ".pgm", ".ppm")
UNREAD = (".svg", ".heic", ".heif", ".avif", ".jxl", ".pdf", ".psd")
MAX_BYTES = 200_000_000  # of one file
MAX_PIXELS = 80_000_000
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
PALE = 0.9  # lighter than this hardly shows on white
SPARE_BITS = 2  # with fewer unused, a picture is merely dark


def read_picture(content: bytes, name: str, side: int | None = None) -> np.ndarray:
    """Float32 in [0, 1], `[H, W]` or `[H, W, 3]`, upright. An animation gives its first frame.

    What is transparent becomes white, or black if all the rest is white too. A caller that will fit the
    picture to `side` pixels can say so: a large one then comes back smaller, and much sooner.
    """
    return as_picture(_open(content, name, side), name, side)


def as_picture(image: Image.Image, name: str, side: int | None = None) -> np.ndarray:
    """`read_picture` for an image that is open already, which is left as it is."""
    values, alpha = _layers(_upright(image), name, side)
    if alpha is not None:
        vanishes = alpha.any() and values[alpha > alpha.max() / 2].min() > PALE
        values = values * alpha[..., None] + (0 if vanishes else 1 - alpha[..., None])
    return (values[..., 0] if values.shape[2] == 1 else values).clip(0, 1)


def to_8_bits(picture: np.ndarray) -> np.ndarray:
    """The nearest level from 0 to 255. They stay floats, so that a gap stays NaN."""
    return (255 * picture.clip(0, 1)).round()


def fit_picture(picture: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    """The largest middle part that has the proportions of `shape`, in its size and its colours."""
    height, width = shape[:2]
    planes = np.atleast_3d(picture if len(shape) == 3 else _grey(picture)).astype(np.float32, copy=False)
    if planes.shape[:2] != (height, width):
        resized = [
            ImageOps.fit(Image.fromarray(plane), (width, height), Image.Resampling.BICUBIC)
            for plane in np.moveaxis(planes, 2, 0)
        ]
        planes = np.dstack([np.asarray(plane) for plane in resized])
    return np.broadcast_to(planes if len(shape) == 3 else planes[..., 0], tuple(shape)).clip(0, 1)


def interpret_mask(
    content: bytes,
    name: str,
    shape: Sequence[int],
    part: str | None = None,
    picture: np.ndarray | None = None,
) -> MaskReading:
    """The gap is the mask's `part`, or else the part that it plainly marks."""
    image = _open(content, name)
    if (image.height, image.width) != tuple(shape[:2]):
        raise ValueError(
            f"The mask {name} is {image.width} pixels wide and {image.height} high, but the image is "
            f"{shape[1]} wide and {shape[0]} high. Save the mask at the image's size."
        )
    values, alpha = _layers(image, name)
    light = _grey(values)
    opacity = np.ones_like(light) if alpha is None else alpha
    return MaskLayers(values, light, opacity).read(name, part, picture)


def gain_for(brightest: float) -> int:
    """The power of two that undoes unused high bits: 16, for a camera's 12 bits in a file of 16."""
    spare = math.floor(-math.log2(brightest)) if 2**-16 < brightest < 1 else 0
    return 2**spare if spare >= SPARE_BITS else 1


def shared_gain(files: Iterable[tuple[str, bytes]]) -> int:
    """One for all of a set of 16-bit pictures, so that a dark one stays darker. Any other set has 1."""
    brightest = 0.0
    for name, content in files:
        image = _open(content, name, 1)
        if not image.mode.startswith("I") or image.has_transparency_data:
            return 1
        brightest = max(brightest, np.asarray(image).max() / 65535)
        if brightest > 2**-SPARE_BITS:
            break
    return gain_for(brightest)


def _grey(picture: np.ndarray) -> np.ndarray:
    planes = np.atleast_3d(picture)
    return planes @ LUMA if planes.shape[2] == 3 else planes[..., 0]


def _open(content: bytes, name: str, side: int | None = None) -> Image.Image:
    if not content:
        raise ValueError(f"{name} is empty. Save it again.")
    too_large = f"and the limit is {MAX_PIXELS // 10**6} megapixels. Save a smaller copy."
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(content), formats=FORMATS)
        if image.width * image.height <= MAX_PIXELS:
            if side:
                image.draft(None, (4 * side, 4 * side))
            return _upright(image)
    except Image.DecompressionBombError as error:
        raise ValueError(f"{name} has too many pixels, {too_large}") from error
    except Image.UnidentifiedImageError as error:
        if (suffix := PurePath(name).suffix.lower()) in UNREAD:
            raise ValueError(
                f"{name} is in the {suffix[1:].upper()} format, which vadviz does not read. Save it as a PNG."
            ) from error
        raise ValueError(
            f"{name} is damaged, or is no PNG, JPEG, GIF, BMP, TIFF, WebP or PPM picture. Save it as a PNG."
        ) from error
    except Exception as error:  # Pillow's decoders raise many sorts
        raise ValueError(f"{name} is damaged or cut short ({error}). Save it again.") from error
    raise ValueError(f"{name} is {image.width:,}×{image.height:,} pixels, {too_large}")


def _upright(image: Image.Image) -> Image.Image:
    """What has been turned has no tag left, so nothing is turned twice."""
    image.load()  # which turns a TIFF
    turned = image.getexif().get(ExifTags.Base.Orientation, 1) != 1
    return ImageOps.exif_transpose(image) if turned else image


def _layers(image: Image.Image, name: str, side: int | None = None) -> tuple[np.ndarray, np.ndarray | None]:
    """Values `[H, W, 1 or 3]`, and the opacity if there is one."""
    factor = max(1, min(image.size) // (4 * side)) if side else 1
    if image.mode[0] in "IF":  # `convert` would clip these at 255
        return _deep_layers(image, name, factor)
    palette = np.reshape(image.getpalette() or [], (-1, 3))
    grey = image.mode in ("1", "L", "LA") or (image.mode[0] == "P" and not np.ptp(palette, axis=1).any())
    mode = ("L" if grey else "RGB") + "A" * image.has_transparency_data
    values = np.atleast_3d(np.asarray(image.convert(mode).reduce(factor), np.float32) / 255)
    return (values[..., :-1], values[..., -1]) if mode[-1] == "A" else (values, None)


def _deep_layers(image: Image.Image, name: str, factor: int) -> tuple[np.ndarray, np.ndarray | None]:
    def reduced(plane: np.ndarray) -> np.ndarray:
        return np.asarray(Image.fromarray(plane.astype(np.float32)).reduce(factor))

    raw, white = np.asarray(image), 1 if image.mode == "F" else 65535
    if not (raw.min() >= 0 and raw.max() <= white):
        raise ValueError(
            f"{name} holds values from {raw.min():g} to {raw.max():g}, but black is 0 and white is {white}. "
            "Rescale it, or save it as a PNG."
        )
    clear = image.info.get("transparency")
    return reduced(raw / np.float32(white))[..., None], None if clear is None else reduced(raw != clear)
