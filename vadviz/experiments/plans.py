"""How much of the paper to run: rates, seeds, training budgets and the settings to search."""

from dataclasses import dataclass, replace
from itertools import product

from vadviz.methods.settings import Settings

ALL_RATES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
SEARCH_RATE = 0.5


@dataclass(frozen=True)
class Plan:
    rows: int | None  # None is all of them
    epochs: int
    batch_size: int
    latent_sizes: tuple[int, int, int]
    widths: tuple[int, int, int]
    rates: tuple[float, ...] = ALL_RATES
    seeds: tuple[int, ...] = (0, 1, 2)

    def candidates(self, search: str) -> list[Settings]:
        """The same list serves both models. A VAE has no use for its posterior rate."""
        base = Settings(epochs=self.epochs, batch_size=self.batch_size, noise=1.0, kl_weight=0.0)
        return [
            replace(
                base,
                latent_size=self.latent_sizes[latent],
                width=self.widths[width],
                depth=depth,
                learning_rate=learning_rate,
                log_variance=log_variance,
                posterior_rate=posterior_rate,
            )
            for latent, width, depth, learning_rate, log_variance, posterior_rate in SEARCHES[search]
        ]


_SMALL, _LARGE = ((25, 50, 100), (50, 100, 200)), ((50, 100, 400), (100, 200, 400))
PLANS = {
    "synthetic": Plan(10_000, 50, 128, *_SMALL),
    "menpo": Plan(None, 100, 64, *_SMALL),
    "fashion-mnist": Plan(21_000, 25, 128, *_LARGE, rates=(0.1, 0.3, 0.5, 0.7, 0.9), seeds=(0,)),
    "mosei": Plan(None, 25, 128, *_LARGE, seeds=(0,)),
}
QUICK = Plan(2000, 25, 64, *_SMALL, rates=(0.1, 0.5, 0.9), seeds=(0,))

# Latent size and width, as places in a plan's own three. Then depth, learning rate, log variance and
# the posteriors' rate.
_SHORT = [
    (0, 2, 2, 1e-3, -3.0, 0.1),
    (1, 2, 2, 1e-3, -14.0, 0.1),
    (0, 0, 2, 1e-3, -14.0, 0.3),
    (0, 1, 4, 1e-3, -14.0, 0.1),
    (1, 1, 2, 1e-3, -3.0, 0.3),
    (1, 1, 6, 1e-3, -3.0, 0.1),
    (2, 2, 2, 1e-3, -14.0, 0.03),
    (2, 1, 4, 1e-4, -3.0, 0.1),
]
SEARCHES = {
    "quick": _SHORT[:2],
    "short": _SHORT,
    "paper": list(product(range(3), range(3), (2, 4, 6), (1e-3, 1e-4), (-14.0, -3.0), (0.03, 0.1, 0.3))),
}
