"""An image's sides, and where it keeps its channels. vadviz has colour last, and no axis for grey."""

from collections.abc import Sequence

import numpy as np

MIN_SIDE = 4  # so that no side can be mistaken for the channels
MAX_SIDE = 64


def channel_axis(shape: Sequence[int]) -> int | None:
    """-1 or -3, for an image or a batch whose shape has one or three channels there."""
    if len(shape) not in (3, 4):
        return None
    return next((axis for axis in (-1, -3) if shape[axis] in (1, 3)), None)


def channels_last(images: np.ndarray) -> np.ndarray:
    """An image or a batch that has a channel axis, as vadviz has it. Any other array stays as it is."""
    if (axis := channel_axis(images.shape)) is None:
        return images
    return images.squeeze(axis) if images.shape[axis] == 1 else np.moveaxis(images, axis, -1)


def channels_as(batch: np.ndarray, axis: int) -> np.ndarray:
    """The way back from `channels_last`."""
    return np.moveaxis(batch if batch.ndim == 4 else batch[..., None], -1, axis)
