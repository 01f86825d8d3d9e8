"""Points in the user's own units, each hidden whole. A wrapped decoder sees them as they are."""

from typing import Any, Self

import numpy as np

from vadviz.checks import check_count
from vadviz.kinds import pose
from vadviz.kinds.kind import Display, Kind, MaskMaker, mean_of_known
from vadviz.kinds.layouts import LAYOUTS, MIN_POINTS, Layout
from vadviz.kinds.masks import point_mask
from vadviz.kinds.pose import to_complex
from vadviz.kinds.value_masks import POINT_SCORES
from vadviz.shared import LIMITS

MAX_POINTS = 128
MAX_COORDINATE = LIMITS["coordinate"]


class Points(Kind):
    name = file_format = "landmarks"
    unit = "point"
    bounded = False
    error_note = " that have a truth, in units of the face's longer side"
    mask_kinds = ("random", *POINT_SCORES)
    typical: np.ndarray  # [P, 2]

    def __init__(self, points: int) -> None:
        check_count("The number of points", points, MIN_POINTS + 1, MAX_POINTS)
        self.item_shape, self.mask_shape = (points, 2), (points,)
        self.layout = LAYOUTS.get(points, Layout())
        self.parts = tuple(self.layout.parts)

    def config(self) -> dict[str, Any]:
        return {"points": self.item_shape[0]}

    def fitted(self, items: np.ndarray) -> Self:
        kind = type(self)(self.item_shape[0])
        kind.typical = items.mean(axis=0)
        return kind

    @property
    def display(self) -> Display:
        tools = ("Brush", "Eraser", "Lasso", "Click")
        drawing = {"name": self.name, "shape": self.item_shape, "tools": tools, "lines": self.layout.lines}
        (opening,) = point_mask("random", np.zeros((1, *self.item_shape)), 0.5, self.layout.opening_seed)
        # The decoder's own output shows the mean face become this one.
        return Display(drawing | {"files": True}, "Drag", opening, "decoded", self._window)

    @property
    def full_scale(self) -> float:
        return float(pose.longer_side(to_complex(self.typical[None]))[0])

    def error_unit(self, truth: np.ndarray) -> np.ndarray:
        return _positive(pose.longer_side(to_complex(truth)))[:, None, None]

    def field_errors(self, decoded: np.ndarray, truth: np.ndarray, observed: np.ndarray) -> dict[str, float]:
        faces = to_complex(truth)
        distance = np.where(observed, np.nan, np.abs(to_complex(decoded) - faces))
        sizes = {"box diagonal": np.hypot(*pose.extent(faces).T)}
        if self.layout.eye_corners:
            sizes["inter-ocular"] = np.abs(np.subtract(*faces[:, self.layout.eye_corners].T))
        return {name: mean_of_known(distance / _positive(size)[:, None]) for name, size in sizes.items()}

    def draw_mask(self, kind: str, items: np.ndarray, rate: float, seed: int) -> np.ndarray:
        return point_mask(kind, items, rate, seed)

    def test_masks(self) -> dict[str, MaskMaker]:
        masks = super().test_masks()
        if self.parts:
            masks["mouth"] = lambda items: self.draw_mask("mouth", items, 0, 0)
        return masks

    def _check_range(self, items: np.ndarray) -> None:
        if (np.abs(items) > MAX_COORDINATE).any():
            raise ValueError(
                f"x reaches {np.nanmax(np.abs(items)):g}, and the limit is {MAX_COORDINATE:g}. "
                "Pass pixels, with NaN for a missing point."
            )

    def _likely(self, item: np.ndarray) -> np.ndarray:
        """Roughly where its missing points are."""
        return self.typical

    def _window(self, item: np.ndarray) -> list[float]:
        points = np.where(np.isnan(item), self._likely(item), item)
        points = points[~np.isnan(points[:, 0])]
        low, high = (points.min(axis=0), points.max(axis=0)) if len(points) else (np.zeros(2), np.ones(2))
        side = 1.25 * float((high - low).max()) or 1.0
        return [*((low + high - side) / 2).tolist(), side]


def _positive(sizes: np.ndarray) -> np.ndarray:
    return np.where(sizes > 0, sizes, np.nan)
