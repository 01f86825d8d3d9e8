"""Fitting a mixture of factor analysers, to items that may have gaps."""

from dataclasses import replace

import torch
from torch import Tensor

from vadviz.gaussians.full import column_moments
from vadviz.gaussians.mixture import Mixture, MixtureShape, k_means
from vadviz.impute.tables.fit_wide import Component, choose_ridge, complete, component
from vadviz.kinds.kind import Kind
from vadviz.methods.settings import Recipe

FOLDS = 4
ROUNDS = 3  # of moving each item to the component that explains it best
FILL_ROUNDS = 8  # of drawing the gaps afresh under one component, before there are several
PRIOR_ITEMS = 12_000
CHUNK = 250


def fit(x: Tensor, observed: Tensor, kind: Kind, recipe: Recipe, seed: int) -> tuple[Mixture, list[Mixture]]:
    """The mixture, and for each f in range(FOLDS) one that has not seen the items f, f + FOLDS, ...

    A mixture fills its own training items better than new ones. A network that learned from those fills
    would trust it too much.
    """
    generator = torch.Generator().manual_seed(int(seed))
    mean, spread = column_moments(x, observed)
    floor: Tensor | float = max(recipe.floor * float(spread.square().mean()), 1e-7)
    rank, slack = min(recipe.rank, x.shape[1]), kind.slack()
    shape = MixtureShape(1, rank + len(slack), recipe.shortlist, recipe.tempering)
    has_gaps, scale = not observed.all(), 1.0
    items = torch.where(observed, x, mean) if has_gaps else x

    def gather(parts: list[Component], counts: Tensor) -> Mixture:
        mixture = Mixture(replace(shape, components=len(parts)), x.shape[1], kind.bounded)
        means, factors, variances = map(torch.stack, zip(*parts, strict=True))
        mixture.means, mixture.noise = means, scale * variances.sqrt()
        mixture.factors = torch.cat([scale * factors, slack.expand(len(parts), -1, -1)], dim=1)
        mixture.log_weights = counts.float().log()
        mixture.load_state_dict({name: value.half() for name, value in mixture.state_dict().items()})
        return mixture

    def redraw(mixture: Mixture) -> Tensor:
        pairs = zip(x.split(CHUNK), observed.split(CHUNK), strict=True)
        return torch.cat([mixture.draw(*pair, generator) for pair in pairs])

    def clusters(labels: Tensor, rows: Tensor | None = None) -> Mixture:
        # A fold's prior must not have seen the items that it leaves out either.
        prior = (
            pooled if rows is None else component(items[rows.nonzero()[:PRIOR_ITEMS, 0]], pooled, 0, floor)
        )
        members = [(labels == label) & (True if rows is None else rows) for label in labels.unique()]
        parts = [component(items[member], prior, recipe.shrinkage, floor) for member in members]
        return gather(parts, torch.stack([member.sum() + 1 for member in members]))

    if recipe.floor:
        start = torch.randn(rank, x.shape[1], generator=generator, dtype=torch.float32)
    else:  # its expected values serve a wide table better than draws do
        ridge = choose_ridge(x, observed, rank, generator)
        items, unknown, start = complete(x, observed, rank, ridge, generator)
        floor, has_gaps = unknown + ridge, False
        scale = (1 + ridge) ** -0.5  # leaves the fills as they are, and gives draws the columns' own variance
    pooled = component(items, (mean, start, spread.square() / 2 + floor), 0, floor)
    for _ in range(FILL_ROUNDS if has_gaps else 0):
        items = redraw(gather([pooled], torch.ones(1, dtype=torch.float32)))
        pooled = component(items, pooled, 0, floor)

    count = max(1, min(recipe.components, len(x) // recipe.items_per_component))
    labels = k_means(items @ torch.linalg.qr(pooled[1].T).Q, count)
    for _ in range(ROUNDS if count > 1 else 0):
        mixture = clusters(labels)
        items = redraw(mixture) if has_gaps else items
        labels = _nearest(mixture, items, floor)
    fold = torch.arange(len(x)) % FOLDS
    return clusters(labels), [clusters(labels, fold != held) for held in range(FOLDS)]


def _nearest(mixture: Mixture, items: Tensor, floor: Tensor | float) -> Tensor:
    """The component whose plane passes closest to each complete item.

    Choosing by likelihood instead sorts images by their empty margins, and fills worse.
    """
    factors = mixture.factors.double()
    ridge = 3 * float(torch.as_tensor(floor, dtype=torch.float32).mean())
    gram = factors @ factors.mT + ridge * torch.eye(factors.shape[1], dtype=torch.float32)
    axes = torch.linalg.solve_triangular(
        torch.linalg.cholesky(gram), factors, upper=False
    ).float()  # [K, R, D]
    offsets = (axes @ mixture.means[..., None])[..., 0]
    labels = []
    for part in items.split(CHUNK):
        along = ((part @ axes.flatten(0, 1).T).view(len(part), *offsets.shape) - offsets).square_().sum(dim=2)
        labels.append((torch.cdist(part, mixture.means).square() - along).argmin(dim=1))
    return torch.cat(labels)
