"""Synthetic items to show in place of real ones whose terms forbid passing them on.

They come from a Gaussian mixture, which is none of the methods that the explorer compares.
"""

import torch
from torch import Tensor

from vadviz.gaussians import full as gaussian
from vadviz.gaussians.factors import k_means

MAX_COMPONENTS = 8
ITEMS_PER_COMPONENT = 300  # enough that a draw resembles no single item


def draw_from_mixture(x: Tensor, observed: Tensor, count: int) -> Tensor:
    generator = torch.Generator().manual_seed(0)
    x, observed = x[:5000], observed[:5000]
    moments = gaussian.fit(x, observed, passes=10)
    x = gaussian.conditional_mean(moments.mean, moments.precision(1e-3), x, observed)
    component = k_means(x, x[: max(1, min(MAX_COMPONENTS, len(x) // ITEMS_PER_COMPONENT))])
    clusters = [x[component == index] for index in component.unique()]
    clusters = [cluster for cluster in clusters if len(cluster) >= ITEMS_PER_COMPONENT / 10] or [x]
    shares = torch.tensor([float(len(cluster)) for cluster in clusters])
    draws = []
    for index in torch.multinomial(shares, count, replacement=True, generator=generator):
        cluster = clusters[index]
        # Gaussian weights on the centred items give exactly the cluster's covariance.
        weights = torch.randn(len(cluster), generator=generator, dtype=torch.float32) / len(cluster) ** 0.5
        draws.append(cluster.mean(dim=0) + weights @ (cluster - cluster.mean(dim=0)))
    return torch.stack(draws)
