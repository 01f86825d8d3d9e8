"""Other ways to fill a gap. A peer is a few candidate settings, and validation picks one per mask."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
import torch
from skimage.restoration import inpaint_biharmonic
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.linear_model import Ridge

from vadviz.bundle import Bundle
from vadviz.gaussians import full as gaussian
from vadviz.kinds.kind import Kind
from vadviz.methods import Gaussian
from vadviz.methods.inference import Options
from vadviz.methods.neighbours import Memory, Neighbours
from vadviz.methods.trainer import Split

Filler = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]  # encoded items and `observed` -> a fill


def peers(bundle: Bundle, training: Split) -> dict[str, list[Filler]]:
    found = {
        "Gaussian": [_gaussian(bundle, ridge) for ridge in (1e-5, 1e-4, 1e-3, 1e-2, 3e-2, 0.1)],
        "nearest neighbours": _neighbours(bundle, training),
    }
    if not bundle.kind.grid:
        return found | {"IterativeImputer": [_iterative(training, alpha) for alpha in (1, 30)]}
    ways = [(flag, radius) for flag in (cv2.INPAINT_NS, cv2.INPAINT_TELEA) for radius in (1, 2, 4)]
    return found | {
        "OpenCV": [_each_image(bundle.kind, partial(_opencv, *way)) for way in ways],
        "scikit-image": [_each_image(bundle.kind, inpaint_biharmonic)],
    }


def _gaussian(bundle: Bundle, ridge: float) -> Filler:
    fitted = bundle.model("gaussian")
    method = Gaussian(bundle.kind.size, bundle.kind.bounded, ridge)
    method.load_state_dict(fitted.state_dict())
    return lambda x, observed: method.fill(x, observed, Options()).decoded


def _neighbours(bundle: Bundle, training: Split) -> list[Filler]:
    """The shipped method, with other counts and weights too."""
    fitted = bundle.model("gaussian")
    items = gaussian.conditional_mean(fitted.mean.double(), fitted.precision, *training)
    memory = Memory(items.T.contiguous())

    def fill(count: int, power: int, x: torch.Tensor, observed: torch.Tensor) -> torch.Tensor:
        return Neighbours(memory, count, power).fill(x, observed, Options()).decoded

    return [partial(fill, count, power) for count in (5, 10, 20, 40, 100) for power in (0, 2, 5)]


def _iterative(training: Split, alpha: float) -> Filler:
    # With its default tolerance it would stop after one round on complete data, and so fill in one round.
    imputer = IterativeImputer(Ridge(alpha), max_iter=20, tol=0)
    imputer.fit(torch.where(training.observed, training.x, torch.nan)[:3000].double().numpy())
    return lambda x, observed: torch.tensor(
        imputer.transform(torch.where(observed, x, torch.nan).double().numpy())
    )


def _opencv(flag: int, radius: int, image: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    return cv2.inpaint((255 * image).round().astype(np.uint8), hidden.astype(np.uint8), radius, flag) / 255


def _each_image(kind: Kind, inpaint: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Filler:
    def fill(x: torch.Tensor, observed: torch.Tensor) -> torch.Tensor:
        pairs = zip(kind.generated(x), kind.generated(~observed), strict=True)
        return torch.tensor(np.stack([inpaint(*pair) for pair in pairs])).flatten(1).clamp(0, 1)

    return fill
