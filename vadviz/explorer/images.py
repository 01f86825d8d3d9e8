"""The user's own image in the explorer: from a file, from a blank canvas or inverted, and out again."""

import numpy as np

from vadviz.explorer.gallery import Gallery
from vadviz.explorer.scene import Scene
from vadviz.formats.pictures import fit_picture, read_picture, shared_gain, to_8_bits
from vadviz.kinds.kind import Data

MAX_PICTURES = 24
LIGHT, DARK = 0.5, 0.25  # of a background
PLAIN = 0.06  # how far from the background nine tenths of a plain edge may lie


def check(scene: Scene) -> None:
    if scene.kind.file_format != "pictures":
        raise ValueError(f"This data set has {scene.kind.name}, not images. Switch to one of images.")


def upload(scene: Scene, files: list[tuple[str, bytes]], note: str) -> None:
    """Put pictures in the gallery. The mask carries over."""
    if len(files) > MAX_PICTURES:
        raise ValueError(
            f"The upload has {len(files)} pictures, and the limit is {MAX_PICTURES}. "
            "For more, use explore(bundle, data=items)."
        )
    shape, gain = scene.kind.item_shape, shared_gain(files)
    items = [_fitted(gain * read_picture(content, name, max(shape[:2])), shape) for name, content in files]
    data = Data(_levels(np.stack(items)), note=note, names=tuple(name for name, _ in files))
    scene.set_gallery(Gallery(scene.kind, data, own=True))


def blank(scene: Scene) -> None:
    """An image of nothing but the samples' background, with nothing hidden, as one step of history."""
    check(scene)
    together = object()
    scene.draw(_levels(np.full(scene.kind.item_shape, _usual_background(scene))), together, "Your drawing")
    scene.set_mask(np.ones_like(scene.mask), together)


def stroke(scene: Scene, content: bytes, gesture: str) -> None:
    """A byte for each channel of the ink, and then one for how much of each pixel it covers so far.

    The browser sends no image, because the one that it has may be out of date.
    """
    check(scene)
    under = np.atleast_3d(scene.canvas(gesture))
    if len(content) != (size := under.shape[2] + scene.mask.size):
        raise ValueError(f"The stroke has {len(content)} values, not {size}. Draw it again.")
    ink, cover = np.split(np.frombuffer(content, np.uint8) / 255, [under.shape[2]])
    cover = cover.reshape(*scene.mask.shape, 1)
    inked = _levels(cover * ink + (1 - cover) * np.where(np.isnan(under), ink, under))
    scene.draw(np.where(cover > 0, inked, under).reshape(scene.kind.item_shape), gesture)


def negate(scene: Scene) -> None:
    check(scene)
    scene.draw(_levels(1 - scene.item), None, f"{scene.name}, inverted")


def backgrounds(scene: Scene) -> dict[str, bool]:
    """Whether the samples' is light, and whether the user's own image is light where theirs is dark."""
    if scene.kind.file_format != "pictures":
        return {}
    usual = float(_usual_background(scene).mean())
    own = scene.gallery.own and scene.index is not None
    light = own and bool(_background(scene.item[None]).mean() > LIGHT)
    return {"light": usual > LIGHT, "clashes": light and usual < DARK}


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


def _usual_background(scene: Scene) -> np.ndarray:
    samples = scene.bundle.samples or scene.home
    return _background(scene.kind.read(samples.items[:64]).values)


def _background(images: np.ndarray) -> np.ndarray:
    """The median of the known values round the edges, for each channel."""
    return np.ma.median(np.ma.masked_invalid(_edge(images)), axis=0).filled(0)


def _edge(images: np.ndarray) -> np.ndarray:
    """[pixels, channels]"""
    sides = (images[:, 0], images[:, -1], images[:, :, 0], images[:, :, -1])
    return np.concatenate(sides, axis=1).reshape(-1, images[0, 0, 0].size)


def _levels(image: np.ndarray) -> np.ndarray:
    """In 256 levels, which keep a link to it short."""
    return to_8_bits(image).astype(np.float32) / 255
