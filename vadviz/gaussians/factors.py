"""Finding structure in items: principal components, factor analysers and clusters."""

import torch
from torch import Tensor

from vadviz.gaussians.full import column_moments

LOW_RANK_ITEMS = 4000  # that `low_rank_fit` learns from
PASSES = 4  # of subspace iteration
FILL_PASSES = 12  # more, where there are gaps

Component = tuple[Tensor, Tensor, Tensor]  # mean [D], factors [R, D] and noise variances [D]


def principal_axes(
    rows: Tensor, start: Tensor, passes: int, extra: Tensor | float = 0
) -> tuple[Tensor, Tensor]:
    """The R largest eigenvalues of rows.T @ rows + diag(extra), rising, and their axes [R, D].

    Subspace iteration from the directions `start` [R, D], which never forms that D×D matrix.
    """
    for _ in range(passes):
        axes = torch.linalg.qr(start.T).Q.T
        start = (axes @ rows.T) @ rows + axes * extra
    # In single precision, fewer items than axes can give NaN.
    spectrum, turn = (part.float() for part in torch.linalg.eigh((start @ axes.T).double()))
    return spectrum, turn.T @ axes


def random_directions(count: int, rows: Tensor) -> Tensor:
    """A start for `principal_axes`: mixtures of the rows, the same every time."""
    generator = torch.Generator().manual_seed(0)
    return torch.randn(min(count, *rows.shape), len(rows), generator=generator, dtype=rows.dtype) @ rows


def component(items: Tensor, prior: Component, weight: float, floor: Tensor | float) -> Component:
    """Principal components, and as noise what they leave of each value.

    `prior` is the start, and counts as `weight` more items.
    """
    prior_mean, basis, variance = prior
    total = len(items) + weight + 1e-6
    mean = (items.sum(dim=0) + (weight + 1e-6) * prior_mean) / total
    rows = torch.cat([items, mean + weight**0.5 * basis]).sub_(mean).div_(total**0.5)
    extra = weight / total * (variance - floor).clamp(min=0)  # the covariance is rows.T @ rows + diag(extra)
    spectrum, axes = principal_axes(rows, basis, PASSES, extra)
    whole = torch.linalg.vecdot(rows, rows, dim=0) + extra
    rest = (whole.sum() - spectrum.sum()) / max(1, len(mean) - len(axes))  # the mean variance left out
    factors = (spectrum - rest).clamp(min=0).sqrt()[:, None] * axes
    return mean, factors, (whole - factors.square().sum(dim=0)).clamp(min=0) + floor


def low_rank_fit(x: Tensor, observed: Tensor, rank: int) -> Component:
    """For items with gaps, which must come shuffled.

    Between the passes, gaps are filled from ever more of the components, as in soft-impute (Mazumder et al.,
    2010).
    """
    x, observed = x[:LOW_RANK_ITEMS], observed[:LOW_RANK_ITEMS]
    mean = column_moments(x, observed)[0]
    rows = earlier = torch.where(observed, x - mean, 0)
    axes = random_directions(rank, rows)
    for done in range(0 if observed.all() else PASSES + FILL_PASSES - 1):
        spectrum, axes = principal_axes(rows, (axes.flip(0) @ rows.T) @ rows, 1)
        sizes = spectrum.clamp(min=1e-12).sqrt()
        cut = sizes[-1] * 0.6 ** (done + 1) + sizes[0] / 2
        fill = (rows @ axes.T * (1 - cut / sizes).clamp(min=0)) @ axes
        rows, earlier = torch.where(observed, rows, earlier.lerp(fill, 1.6)), fill  # with momentum
    spectrum, axes = principal_axes(rows, axes, PASSES)
    rest = column_moments(rows - (rows @ axes.T) @ axes, observed)[1].square()
    return mean, (spectrum.clamp(min=0) / len(rows)).sqrt()[:, None] * axes, rest


def k_means(items: Tensor, centres: Tensor, passes: int = 20) -> Tensor:
    """For each item, the index of the starting centre whose cluster it ends in."""
    alive = torch.arange(len(centres))
    for _ in range(passes):
        labels = alive[torch.cdist(items, centres).argmin(dim=1)]
        alive = labels.unique()
        centres = torch.stack([items[labels == label].mean(dim=0) for label in alive])
    return labels
