"""Grey and colour images: values in [0, 1], hidden a whole pixel at a time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from vadviz.checks import check_count
from vadviz.kinds.channels import MAX_SIDE, MIN_SIDE, channel_axis, channels_as, channels_last
from vadviz.kinds.kind import Defaults, Display, Items, Kind, MaskMaker, as_array
from vadviz.kinds.masks import IMAGE_MASKS, image_mask, mixed_masks
from vadviz.kinds.pixels import FAR, OVERSHOOT, check_not_dim, value_range, white_of
from vadviz.kinds.value_masks import PIXEL_SCORES


class Images(Kind):
    name = "images"
    unit = "pixel"
    bounded = True
    file_format = "pictures"
    mask_kinds = (*IMAGE_MASKS, *PIXEL_SCORES)
    defaults = Defaults(
        settings={},
        presets={
            "quick": {
                "items": 6000, "epochs": 20, "batch_size": 64, "latent_size": 32, "width": 200,
                "puzzles": 8000, "corrector_width": 32,
            },
            "tiny": {
                "items": 1000, "epochs": 10, "batch_size": 32, "latent_size": 16, "width": 100,
                "puzzles": 1000, "corrector_width": 16,
            },
        },
    )  # fmt: skip

    def __init__(self, shape: Sequence[int]) -> None:
        if len(shape) < 2 or tuple(shape[2:]) not in ((), (3,)):
            raise ValueError(f"An image has shape (H, W), or (H, W, 3) in colour; got {tuple(shape)}.")
        height, width = (check_count("An image's side", side, MIN_SIDE, MAX_SIDE) for side in shape[:2])
        self.mask_shape, self.grid = (height, width), (height, width, 3 if shape[2:] else 1)
        self.item_shape = self.grid if shape[2:] else self.mask_shape

    def read(self, x: Any, observed: Any = None, damaged: bool = False) -> Items:
        """Also takes channels first, as torch has them, or a grey image's one channel as an axis."""
        x = as_array("x", x)
        axis = channel_axis(x.shape)
        if axis and self.item_shape not in (x.shape, x.shape[1:]):
            moved = channels_last(x)
            if moved.shape[x.ndim == 4 :] == self.item_shape:
                items = self.read(moved, observed, damaged)
                return replace(items, rearrange=lambda batch: channels_as(batch, axis))
        items = super().read(x, observed)
        low, high = value_range(items.values)  # of what is observed alone
        white = white_of(x.dtype, low, high, "x", FAR if damaged else OVERSHOOT)
        if x.dtype != np.uint8:  # which is known to be 8 bits, however dark
            check_not_dim("x", low, high, white)
        np.divide(items.values, white, out=items.values)
        return replace(items, scale=white)

    def read_mask(self, observed: Any, count: int) -> np.ndarray:
        """Also takes a mask with a channel axis, if its channels agree."""
        mask = None if observed is None else as_array("observed", observed)
        if mask is None or mask.dtype != bool or not (axis := channel_axis(mask.shape)):
            return super().read_mask(mask, count)
        if mask.ndim == 3 and axis == -3 and (count > 1 or self.grid[2] == 1):  # a batch of one or three
            return super().read_mask(mask, count)
        if (mask != mask.take([0], axis)).any():
            raise ValueError(
                f"observed has shape {mask.shape}, and its channels differ. A pixel is hidden whole: "
                f"pass one value for each, in a mask of {self.mask_shape} per image."
            )
        return super().read_mask(mask.take(0, axis), count)

    def config(self) -> dict[str, Any]:
        return {"shape": self.item_shape}

    @property
    def display(self) -> Display:
        height, width = self.mask_shape
        observed = np.ones(self.mask_shape, bool)
        observed[height * 5 // 14 : height * 11 // 14, width * 3 // 7 : width * 6 // 7] = False
        drawing = {"name": self.name, "shape": self.item_shape, "tools": ("Brush", "Eraser", "Rectangle")}
        return Display(drawing | {"files": False}, "Pen", observed)

    def _units(self, dtype: np.dtype) -> tuple[np.dtype, float]:
        return np.dtype(np.int16) if dtype == np.int8 else dtype, 1  # an answer must have room for 255

    def _check_range(self, items: np.ndarray) -> None:
        """`read` does it, since it depends on their type."""

    def draw_mask(self, kind: str, items: np.ndarray, rate: float, seed: int) -> np.ndarray:
        return image_mask(kind, items, rate, seed)

    def training_masks(self, items: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return mixed_masks(len(items), self.mask_shape, rng)

    def test_masks(self) -> dict[str, MaskMaker]:
        def bottom_half(items: np.ndarray) -> np.ndarray:
            return np.broadcast_to(np.arange(height)[:, None] < height / 2, items.shape[:3])

        height, width = self.mask_shape
        return {
            **super().test_masks(),
            f"{round(height / 2)}×{round(width / 2)} block": lambda items: self.draw_mask(
                "block", items, 0.25, 0
            ),
            "bottom half": bottom_half,
        }
