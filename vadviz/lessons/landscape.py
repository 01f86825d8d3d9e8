"""The playground's VAD, whose latent has two dimensions. The view draws its loss as a landscape."""

import math
from functools import cache
from pathlib import Path
from typing import cast

import numpy as np

from vadviz.bundle import Bundle, load
from vadviz.explorer import replies
from vadviz.explorer.gallery import Gallery
from vadviz.explorer.scene import display_of
from vadviz.explorer.wire import Reply, layers
from vadviz.methods import VAD

MODEL = Path(__file__).parent / "model"  # not under pretrained/, where it would pass for a data set


class Landscape:
    """The loss is that of a posterior's mean: the observed values' misfit, and the prior's pull."""

    def __init__(self, bundle: Bundle) -> None:
        assert bundle.samples is not None
        self.bundle, self.model = bundle, cast(VAD, bundle.model("vad"))
        self.display, self.gallery = display_of(bundle), Gallery(bundle.kind, bundle.samples, own=False)
        self.reach = math.ceil(2.2 * float(bundle.sample_latents["vad"].abs().quantile(0.995))) / 2

    def descend(
        self, index: int, observed: np.ndarray, start: list[float] | str, seed: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The VAD's own run: its latents [steps, 2], and the landscape's height under each."""
        item, objective = self.gallery.items[index], self.model.objective
        steps = list(self.bundle.steps(item, observed, seed=seed, start=start))
        latents, decoded = np.stack([s.latent for s in steps]), np.stack([s.decoded for s in steps])
        misfit = np.square(decoded - item)[:, observed].sum(axis=1) / (2 * objective.noise**2)
        return latents, misfit + objective.kl_weight * np.square(latents).sum(axis=1) / 2

    def world(self) -> Reply:
        """What never changes: the decoder, and where each class lies."""
        latents, gallery = self.bundle.sample_latents["vad"].numpy(), self.gallery
        return replies.shelf(self.bundle, gallery) | {
            "reach": self.reach,
            "colour": self.model.colour,
            "trained": self.model.trained_on,
            "objective": vars(self.model.objective),
            "layers": layers(self.model.decoder),
            "classes": [
                {"name": name, "latent": np.median(latents[gallery.labels == label], axis=0).tolist()}
                for label, name in enumerate(gallery.classes)
            ],
        }


@cache
def shipped_landscape() -> Landscape:
    return Landscape(load(MODEL, device="cpu"))
