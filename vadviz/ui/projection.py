"""A plane through a latent space, for drawing it as a map."""

from weakref import WeakKeyDictionary

import numpy as np
import torch

from vadviz.bundle import Bundle

_planes: WeakKeyDictionary[Bundle, dict[str, np.ndarray]] = WeakKeyDictionary()


def map_plane(bundle: Bundle, method: str) -> np.ndarray:
    """The plane for one of a bundle's VADs, found from its sample items once."""
    planes = _planes.setdefault(bundle, {})
    if method not in planes:
        model = bundle.model(method)
        latents = bundle.sample_latents[method]
        planes[method] = plane(
            latents, components(model.get_submodule("decoder")(latents.to(model.device)).cpu())
        )
    return planes[method]


def components(items: torch.Tensor) -> torch.Tensor:
    """[N, 2]: each item's place along the items' first two principal components."""
    items = items - items.mean(dim=0)
    scores = torch.linalg.eigh(items @ items.T).eigenvectors.flip(1)[:, :2]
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
