"""Where each of several searches begins, and the part of the prior that it explores."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vadviz.methods.gradients import Decode
from vadviz.methods.inference import Options, first_values
from vadviz.methods.noise import Observed
from vadviz.methods.prior import Prior
from vadviz.paper.model import START_LOG_STD, normal

CANDIDATES = 16  # draws from each component, of which the best-fitting start the searches
SPREAD = 0.7  # of those draws, in the component's own deviations
OTHER_STREAM = 0x57A7  # the searches draw from the seed's own
CPU = torch.device("cpu")
Index = np.ndarray | slice | int


class Components(NamedTuple):
    """One Gaussian of the prior for each search and item. A search moves u, where z = centre + root u.

    Its prior on u is N(0, I), so the paper's bound and learning rate serve as they are.
    """

    centres: np.ndarray  # [S, N, L]
    roots: np.ndarray | None  # [S, N, L, L], or None for the standard prior
    log_weights: np.ndarray  # [S, N]

    def latent(self, whitened: np.ndarray) -> np.ndarray:
        return whitened if self.roots is None else self.centres + (self.roots @ whitened[..., None])[..., 0]

    def whitened_slope(self, slope: np.ndarray) -> np.ndarray:
        """A gradient by z, as one by u."""
        return slope if self.roots is None else (slope[..., None, :] @ self.roots)[..., 0, :]

    def inverses(self) -> np.ndarray | None:
        """Of the roots. They turn a gradient by u into one by z."""
        return None if self.roots is None else np.linalg.inv(self.roots)

    def latent_std(self, std: np.ndarray) -> np.ndarray:
        """The width along each of the decoder's own axes."""
        return (
            std if self.roots is None else np.sqrt(np.square(self.roots) @ np.square(std)[..., None])[..., 0]
        )

    def take(self, searches: Index, items: Index) -> "Components":
        roots = None if self.roots is None else self.roots[searches, items]
        return Components(self.centres[searches, items], roots, self.log_weights[searches, items])


class Starts(NamedTuple):
    components: Components
    means: np.ndarray  # [S, N, L], of u
    log_stds: np.ndarray


def standard_starts(count: int, size: int, options: Options) -> Starts:
    """The first search has the options' start, and the others begin at draws from N(0, I)."""
    means = _normal((options.searches, 1, size), options).numpy().repeat(count, axis=1)
    log_stds = np.full_like(means, START_LOG_STD)
    means[0], log_stds[0] = np.split(first_values(options.start, means[0, 0]), 2, axis=-1)
    return Starts(Components(np.zeros_like(means), None, np.zeros_like(means[..., 0])), means, log_stds)


@torch.no_grad()
def learned_starts(prior: Prior, decode: Decode, noise: Observed, options: Options) -> Starts:
    """Each search takes another of the components whose draws fit best, and starts at its best draw.

    With start="prior" there is one plain draw from each. A start that is a latent is the first search's.
    """
    (components, size), count = prior.means.shape, len(noise.x)
    plain = isinstance(options.start, str) and options.start == "prior"
    each = max(1 if plain else CANDIDATES, -(-options.searches // components))
    draws = _normal((components, each, size), options) * (1 if plain else SPREAD)
    decoded = decode((prior.means[:, None] + draws @ prior.roots.mT).flatten(0, 1))
    misfits = torch.stack([noise.take(slice(row, row + 1)).misfit(decoded) for row in range(count)])
    log_weights = prior.log_weights.log_softmax(dim=0)
    costs, ranked = (misfits.view(count, components, each) - log_weights[:, None]).sort(dim=2, stable=True)
    # With more searches than components, each is taken again from its next best draw.
    turns = torch.arange(options.searches)
    chosen = costs[..., 0].argsort(dim=1, stable=True)[:, turns % components].T  # [S, N]
    means = draws[chosen, ranked[torch.arange(count), chosen, turns[:, None] // components]]
    own = first_values(options.start, means[0, 0].numpy())
    if not isinstance(options.start, str):
        chosen[0], means[0] = _located(prior, torch.from_numpy(own[..., :size]).expand(count, size))
    parts = (part[chosen].numpy() for part in (prior.means, prior.roots, log_weights))
    return Starts(Components(*parts), means.numpy(), np.full(means.shape, START_LOG_STD, np.float32))


def _located(prior: Prior, latents: Tensor) -> tuple[Tensor, Tensor]:
    """The likeliest component of each latent, and its u there."""
    chosen = prior.log_joint(latents).argmax(dim=1)
    shifts = (latents - prior.means[chosen])[..., None]
    return chosen, torch.linalg.solve_triangular(prior.roots[chosen], shifts, upper=False)[..., 0]


def _normal(shape: tuple[int, ...], options: Options) -> Tensor:
    return normal(shape, torch.Generator().manual_seed(int(options.seed) ^ OTHER_STREAM), CPU)
