"""Face landmarks: points whose pose is taken out before a model sees them, and put back afterwards."""

from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from vadviz.gaussians import full as gaussian
from vadviz.kinds import pose, stretch
from vadviz.kinds.kind import Adjustment, Data, Defaults, Display, Encoded
from vadviz.kinds.layouts import MIN_POINTS
from vadviz.kinds.points import Points
from vadviz.kinds.pose import PLAUSIBLE, POOR_FIT, Pose, ShapeModel, to_complex, to_real
from vadviz.kinds.synthetic_faces import draw_from_mixture

DOUBTFUL_POINTS = 12  # with more, which way a face looks is never in doubt
SMOOTH_RIDGE = 0.08
PINNED = 0.2  # a point with less spread is held by its neighbours, in any style of labelling

FITS_BADLY = "fits the model badly: its points may follow another layout, or some may be misplaced"
TWO_WAYS = "may be looking the other way, since so few points fit both poses"
STRETCHED = "has x and y in different units, and is filled as from a picture {:.2f} times as wide as high"
UNSURE = (
    "may have x and y in different units, which its points cannot tell: if they are shares of a picture's "
    "width and height, multiply them by those"
)


class Landmarks(Points):
    """The models see a placed face minus the mean face, in units of the points' typical spread."""

    defaults = Defaults(
        settings={
            "latent_size": 48, "width": 200, "epochs": 120, "batch_size": 64, "posterior_rate": 0.2,
            "noise": 0.17, "puzzles": 400_000, "corrector_width": 256,
        },
        presets={
            "quick": {"items": 3000, "epochs": 60, "puzzles": 16_000},
            "tiny": {"items": 600, "epochs": 20, "batch_size": 32, "puzzles": 1000},
        },
    )  # fmt: skip

    def __init__(
        self, points: int, mean: Tensor | None = None, covariance: Tensor | None = None, blend: bool = True
    ) -> None:
        """`blend` averages a fill with a smooth Gaussian's. Only bundles that do not name it have it."""
        super().__init__(points)
        self.caution = self.layout.caution if blend else 0
        if mean is not None and covariance is not None:  # else it can read faces, but not place them
            shape = to_complex(mean.numpy().reshape(1, 2 * points))[0]
            self.model = ShapeModel(shape, covariance.double().numpy().reshape(2 * points, 2 * points))
            self.spread = float(covariance.diagonal().mean().sqrt())

    @property
    def display(self) -> Display:
        return replace(super().display, synthetic=self._synthetic)

    def config(self) -> dict[str, Any]:
        return super().config() | ({} if self.caution == self.layout.caution else {"blend": False})

    def tensors(self) -> dict[str, Tensor]:
        return _tensors(self.model)

    def fitted(self, items: np.ndarray) -> Self:
        model = pose.fit(to_complex(items), self.layout.swapped)
        return type(self)(self.item_shape[0], **_tensors(model), blend=False)

    def noisy(self, noise: float) -> Self:
        """Or else a shaky face would be placed by its noise, and be said to fit badly."""
        kind, (mean, covariance) = copy(self), self.model
        kind.model = ShapeModel(mean, covariance + noise**2 * np.eye(self.size))
        return kind

    @property
    def full_scale(self) -> float:
        return 1 / self.spread

    def encode(self, items: np.ndarray) -> Encoded:
        counts = pose.distinct_points(to_complex(items))
        usable = (counts >= MIN_POINTS)[:, None]
        found, stretches, unsure = self._place(items, usable)
        units = np.stack([stretches, np.ones(len(items))], axis=1)[:, None]  # which give x the unit of y

        def project(points: np.ndarray) -> Tensor:
            return self._values(np.where(usable, found.apply(to_complex(points * units)), np.nan * 1j))

        def restore(decoded: Tensor) -> np.ndarray:
            return self._items(np.where(usable, found.undo(self._placed(decoded)), np.nan * 1j)) / units

        def restore_std(std: Tensor) -> np.ndarray:
            variance = found.reorder(to_complex(std.cpu().square().numpy()))
            along = np.square(np.cos(np.angle(found.turn)))
            turned = along * variance + (1 - along) * 1j * variance.conj()  # a tilt mixes x and y
            turned = np.where(usable, turned, np.nan * 1j)
            return np.sqrt(self._items(turned) * np.abs(self.spread / found.turn[..., None]) ** 2) / units

        two_ways = (found.opposite >= PLAUSIBLE)[:, 0] & usable[:, 0]

        def widen(fill: np.ndarray, std: np.ndarray) -> np.ndarray:
            wider = std.copy()
            if two_ways.any():
                own = ((values * units)[two_ways] for values in (items, fill, std))
                wider[two_ways] = self._over_both_poses(*own) / units[two_ways]
            return wider

        refused = {
            row: f"has {counts[row]} distinct observed points, and a face needs {MIN_POINTS}"
            for row in np.flatnonzero(~usable).tolist()
        }
        doubts = {
            row: doubt
            for row in np.flatnonzero(usable).tolist()
            if (doubt := _doubt(found.misfit[row, 0], two_ways[row], stretches[row], unsure))
        }
        x = project(items)
        return Encoded(
            self,
            items,
            x.nan_to_num(0),
            ~x.isnan(),
            restore,
            restore_std,
            project,
            refused,
            doubts,
            widen=widen,
        )

    def _place(self, items: np.ndarray, usable: np.ndarray) -> tuple[Pose, np.ndarray, bool]:
        """The faces' poses, once any stretch is undone, and what `stretch.find` says."""
        # The mean face stands in for one that is refused, so that the batch keeps its shape.
        faces, rows = np.where(usable, to_complex(items), self.model.mean), usable[:, 0]
        shape = self.model, self.layout.swapped
        found, stretches = pose.place(faces, *shape), np.ones(len(faces))
        stretches[rows], unsure = stretch.find(faces[rows], found.misfit[rows], *shape)
        if (stretches != 1).any():
            found = pose.place(stretches[:, None] * faces.real + 1j * faces.imag, *shape)
        return found, stretches, unsure

    def _over_both_poses(self, items: np.ndarray, fill: np.ndarray, std: np.ndarray) -> np.ndarray:
        """A spread that has allowed for the other pose already gains only what it still lacks."""
        worst = pose.worst_variance(to_complex(items), to_complex(fill), self.model, self.layout.swapped)
        needed, given = (variance.sum(axis=2, keepdims=True) for variance in (worst, std**2))
        lacking = np.where(np.isnan(items) & (needed > given), 1 - given / needed.clip(1e-300), 0)
        return np.sqrt(std**2 + lacking * worst)

    def pose_errors(self) -> Tensor:
        return torch.from_numpy(3 * pose.moves(self.model.mean).T).float()

    def pose_adjustment(self, x: Tensor, observed: Tensor) -> Adjustment:
        """A face may be labelled in another style, and a few points may fit one that looks the other way."""
        caution = self.caution * (~observed).float()
        smooth = self._smooth_fill(x, observed) if self.caution else x
        counts = observed.sum(dim=1) // 2
        rows = ((counts >= MIN_POINTS) & (counts <= DOUBTFUL_POINTS)).nonzero()[:, 0]
        rivals = weights = x.new_zeros(1, 1, 1)
        if len(rows):
            faces = self._placed(torch.where(observed, x, torch.nan)[rows])
            fills, chances = pose.rivals(faces, self.model, self.layout.swapped)
            rivals, weights = self._values(fills).to(x), torch.from_numpy(chances[..., None]).to(x)

        def adjusted(mean: Tensor, std: Tensor) -> tuple[Tensor, Tensor]:
            mean = mean + caution * (std / PINNED).pow(4).clamp(max=1) * (smooth - mean)
            shifts = torch.where(observed[rows], 0, rivals - mean[rows])
            shift = (weights * shifts).sum(dim=0)
            variance = std[rows].square() + (weights * shifts.square()).sum(dim=0) - shift.square()
            return mean.index_add(0, rows, shift), std.index_copy(0, rows, variance.sqrt())

        return adjusted

    def _smooth_fill(self, x: Tensor, observed: Tensor) -> Tensor:
        origin = x.new_zeros(self.size).double()
        return gaussian.conditional_mean(origin, self._smooth.to(x.device), x, observed)

    @cached_property
    def _smooth(self) -> Tensor:
        """The precision of a Gaussian that makes little of fine detail."""
        moves = self.pose_errors().double()
        covariance = torch.from_numpy(self.model.covariance) / self.spread**2 + moves.T @ moves
        return torch.linalg.inv(covariance + SMOOTH_RIDGE * torch.eye(self.size, dtype=torch.float32))

    def generated(self, decoded: Tensor) -> np.ndarray:
        """Upright, in a picture of 256 pixels."""
        return self._items(200 * self._placed(decoded) + (128 + 128j))

    def _synthetic(self, x: Tensor, observed: Tensor, count: int) -> Data:
        faces = self.generated(draw_from_mixture(x, observed, count))
        mirrored = faces[1::2, self.layout.swapped or slice(None)]
        faces[1::2] = mirrored * (-1, 1) + (256, 0)
        note = "Synthetic faces, from a separate Gaussian mixture"
        return self.labelled(faces.astype(np.float32), note)

    def labelled(self, faces: np.ndarray, note: str) -> Data:
        """Complete faces, classed by the gap between their lips."""
        if not self.layout.inner_lips:
            return Data(faces, note=note)
        points = to_complex(faces)
        gap = np.abs(np.subtract(*points[:, self.layout.inner_lips].T)) / pose.longer_side(points)
        return Data(faces, (gap > 0.03).astype(np.int64), ("Mouth closed", "Mouth open"), note)

    def training_masks(self, items: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Scattered points, a named part, or the points nearest to some spot."""
        known, count = self.observed(items), len(items)
        sort, rate = rng.random((2, count, 1))
        spots = rng.choice(self.model.mean, (count, 1)) + 0.1 * to_complex(rng.normal(size=(count, 2)))
        order = np.where(sort < 0.6, rng.random(known.shape), np.abs(self.model.mean - spots))
        rank = np.where(known, order, np.inf).argsort(axis=1).argsort(axis=1)
        available = known.sum(axis=1, keepdims=True)
        observed = rank >= np.minimum(
            np.where(sort < 0.6, rate, 0.6 * rate) * available, available - MIN_POINTS
        )
        if self.parts:
            parts = np.concatenate([self.draw_mask(part, items[:1], 0, 0) for part in self.parts])
            observed = np.where(sort > 0.8, rng.choice(parts, count), observed)
        return observed

    def _likely(self, item: np.ndarray) -> np.ndarray:
        return self.encode(item[None]).restore(torch.zeros(1, self.size, dtype=torch.float32))[0]

    def _values(self, placed: np.ndarray) -> Tensor:
        return torch.from_numpy(to_real(placed - self.model.mean) / self.spread).float()

    def _placed(self, decoded: Tensor) -> np.ndarray:
        return self.model.mean + self.spread * to_complex(decoded.detach().cpu().numpy())

    def _items(self, faces: np.ndarray) -> np.ndarray:
        return to_real(faces).reshape(-1, *self.item_shape)


def _doubt(misfit: float, two_ways: bool, stretch: float, unsure: bool) -> str:
    """As in web/kinds/pose.ts."""
    doubts = {
        FITS_BADLY: misfit > POOR_FIT,
        TWO_WAYS: two_ways,
        STRETCHED.format(stretch): stretch != 1,
        UNSURE: unsure,
    }
    return ", and ".join(doubt for doubt, holds in doubts.items() if holds)


def _tensors(model: ShapeModel) -> dict[str, Tensor]:
    return {"mean": torch.tensor(to_real(model.mean)), "covariance": torch.tensor(model.covariance)}
