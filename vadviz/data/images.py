"""Grey images: pixels in [0, 1], hidden one by one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from vadviz.checks import check_count
from vadviz.data.kind import Encoded, Kind, MaskMaker
from vadviz.data.masks import IMAGE_MASKS, mixed_masks, random_mask

MAX_SIDE = 64  # the Gaussian's covariance grows with the fourth power of the side


class Images(Kind):
    name = "images"
    unit = "pixel"
    bounded = True
    grid = True
    tools = ("Brush", "Eraser", "Rectangle")
    mask_kinds = tuple(IMAGE_MASKS)

    def __init__(self, shape: Sequence[int]) -> None:
        height, width = (check_count("An image's side", side, 3, MAX_SIDE) for side in shape)
        self.item_shape = self.mask_shape = (height, width)

    def config(self) -> dict[str, Any]:
        return {"shape": self.item_shape}

    def opening_mask(self) -> np.ndarray:
        height, width = self.mask_shape
        observed = np.ones(self.mask_shape, bool)
        observed[height * 5 // 14 : height * 11 // 14, width * 3 // 7 : width * 6 // 7] = False
        return observed

    def units(self, dtype: np.dtype) -> tuple[np.dtype, float]:
        if dtype == np.uint8:
            return dtype, 255
        if dtype.kind != "f":
            raise ValueError(f"x holds {dtype} values. Pass images as floats in [0, 1], or as uint8.")
        return dtype, 1

    def check_range(self, items: np.ndarray) -> None:
        if (items < -1e-6).any() or (items > 1 + 1e-6).any():
            raise ValueError(
                f"x runs from {np.nanmin(items):g} to {np.nanmax(items):g}, but float images must lie in "
                "[0, 1]. Rescale it (divide by 255), or pass uint8."
            )

    def encode(self, items: np.ndarray) -> Encoded:
        x = self._flat(items)
        observed = ~x.isnan()
        return Encoded(x.nan_to_num_(0), observed, self.generated, self.generated, self._flat)

    def _flat(self, items: np.ndarray) -> Tensor:
        return torch.tensor(items.reshape(len(items), self.size), dtype=torch.float32)

    def generated(self, decoded: Tensor) -> np.ndarray:
        return decoded.cpu().numpy().reshape(-1, *self.item_shape)

    def draw_mask(self, kind: str, items: np.ndarray, rate: float, seed: int) -> np.ndarray:
        return random_mask(kind, items.shape, rate, seed)

    def practice_masks(self, items: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return mixed_masks(len(items), self.mask_shape, rng)

    def test_masks(self) -> dict[str, MaskMaker]:
        def bottom_half(items: np.ndarray) -> np.ndarray:
            return np.broadcast_to(np.arange(items.shape[1])[:, None] < items.shape[1] / 2, items.shape)

        height, width = self.item_shape
        return {
            **super().test_masks(),
            f"{round(height / 2)}×{round(width / 2)} block": lambda items: self.draw_mask(
                "block", items, 0.25, 0
            ),
            "bottom half": bottom_half,
        }
