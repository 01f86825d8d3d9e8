"""A plane through a latent space, for drawing it as a map."""

from typing import NamedTuple, cast
from weakref import WeakKeyDictionary

import numpy as np
import torch

from vadviz.bundle import Bundle
from vadviz.gaussians.factors import principal_axes, random_directions
from vadviz.methods import VAD
from vadviz.methods.inference import Options
from vadviz.methods.latent import GALLERY_STEPS


class LatentMap(NamedTuple):
    plane: np.ndarray  # [L, 2]
    points: np.ndarray  # [N, 2]: the bundle's sample items on it


_maps: WeakKeyDictionary[VAD, LatentMap] = WeakKeyDictionary()


def latent_map_of(bundle: Bundle, method: str) -> LatentMap:
    """The map of one method's own latent space, found once. Without sample items, its first two axes."""
    model = cast(VAD, bundle.model(method))
    if model not in _maps:
        latents = bundle.sample_latents.get(method)
        if latents is None and bundle.samples:
            batch = bundle.kind_of(method).encode(bundle.kind.read(bundle.samples.items).values)
            latents = model.infer(*batch.on(model.device), Options(max_steps=GALLERY_STEPS)).mean.cpu()
        if latents is None:
            _maps[model] = LatentMap(np.eye(model.architecture.latent_size, 2), np.empty((0, 2)))
        else:
            axes = plane(latents, components(model.decoder(latents.to(model.device)).cpu()))
            _maps[model] = LatentMap(axes, latents.numpy() @ axes)
    return _maps[model]


def components(items: torch.Tensor) -> torch.Tensor:
    """[N, 2]: each item's place along the items' first two principal components."""
    items = items - items.mean(dim=0)
    _, axes = principal_axes(items, random_directions(8, items), passes=8)  # six spare ones hasten it
    scores = torch.nn.functional.normalize(items @ axes.flip(0)[:2].T, dim=0)
    return torch.nn.functional.pad(scores, (0, 2 - scores.shape[1]))


def plane(latents: torch.Tensor, scores: torch.Tensor) -> np.ndarray:
    """[L, 2]: the two latent directions that best predict the items' `components`.

    The prior gives every latent direction about the same variance, so the latents' own principal
    components would be arbitrary.
    """
    latents = latents - latents.mean(dim=0)
    gram = latents.T @ latents
    ridge = (0.01 * gram.diagonal().mean() + 1e-9) * torch.eye(len(gram), dtype=gram.dtype)
    return torch.linalg.solve(gram + ridge, latents.T @ scores).numpy()
