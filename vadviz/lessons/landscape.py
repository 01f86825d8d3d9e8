"""The loss of a VAD with a latent of two dimensions, at every point of a grid."""

import math
from functools import cache
from pathlib import Path
from typing import cast

import numpy as np
import torch

from vadviz.bundle import Bundle, load
from vadviz.methods import VAD

MODEL = Path(__file__).parent / "model"  # not under pretrained/, where it would pass for a data set
GRID = 71  # points along each axis


class Landscape:
    """The loss is that of a posterior's mean: the observed values' misfit, and the prior's pull."""

    def __init__(self, bundle: Bundle) -> None:
        model = cast(VAD, bundle.model("vad"))
        self.bundle, self.model = bundle, model
        self.reach = math.ceil(2.2 * float(bundle.sample_latents["vad"].abs().quantile(0.995))) / 2
        axis = np.linspace(-self.reach, self.reach, GRID, dtype=np.float32)
        self.latents = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)  # the first varies fastest
        # (d - x)² is d² - 2dx + x², so with d² and d at hand any item and mask is one matrix product.
        self._terms = np.empty((GRID**2, 2, bundle.kind.size), np.float32)
        for row, latents in zip(np.split(self._terms, GRID), np.split(self.latents, GRID), strict=True):
            row[:, 1] = model.decoder(torch.from_numpy(latents)).numpy()
            row[:, 0] = np.square(row[:, 1])

    def grid(self, item: np.ndarray, observed: np.ndarray) -> np.ndarray:
        """[GRID, GRID], indexed by the second dimension and then the first."""
        x = np.where(observed, item, 0).ravel().astype(np.float32)
        weights = np.concatenate([observed.ravel(), -2 * x], dtype=np.float32)
        squares = self._terms.reshape(GRID**2, -1) @ weights + x @ x
        return self._loss(squares.clip(0), self.latents).reshape(GRID, GRID)

    def lowest(self, grid: np.ndarray) -> np.ndarray:
        return self.latents[grid.argmin()]

    def descend(
        self, item: np.ndarray, observed: np.ndarray, start: np.ndarray | str, seed: int = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """The VAD's own run: its latents [steps, 2], and the landscape's height under each."""
        steps = list(self.bundle.steps(item, observed, seed=seed, start=start))
        latents, decoded = np.stack([s.latent for s in steps]), np.stack([s.decoded for s in steps])
        return latents, self._loss(np.square(decoded - item)[:, observed].sum(axis=1), latents)

    def home(self, item: np.ndarray) -> np.ndarray:
        """Where a whole item lies: the bottom of its deepest valley."""
        whole = np.ones(item.shape, bool)
        return self.descend(item, whole, self.lowest(self.grid(item, whole)))[0][-1]

    def _loss(self, squares: np.ndarray, latents: np.ndarray) -> np.ndarray:
        objective = self.model.objective
        return squares / (2 * objective.noise**2) + objective.kl_weight * np.square(latents).sum(axis=1) / 2


@cache
def shipped_landscape() -> Landscape:
    return Landscape(load(MODEL, device="cpu"))
