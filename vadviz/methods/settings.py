"""The settings of one training run, and those that the shipped bundles use."""

from dataclasses import dataclass, replace
from typing import Any

from vadviz.checks import check_count, check_number, check_seed
from vadviz.models.networks import Architecture
from vadviz.models.objective import Objective

MAX_LATENT = 4096
NOISE_RANGE = (1e-6, 1e6)


@dataclass(frozen=True)
class Settings:
    latent_size: int = 64
    width: int = 400
    depth: int = 2
    epochs: int = 50
    batch_size: int = 256
    learning_rate: float = 2e-3  # of the networks, decayed to zero along a cosine
    posterior_rate: float = 0.22  # of a VAD's posteriors, which move only once per epoch
    noise: float = 0.08
    kl_weight: float = 1.0
    log_variance: float | None = None
    puzzles: int = 440_000  # the most that `vae-robust` and `vad-plus` learn from; 0 leaves both out
    corrector_width: int = 64
    seed: int = 0

    def __post_init__(self) -> None:
        check_count("latent_size", self.latent_size, 1, MAX_LATENT)
        check_count("width", self.width, 1, 8192)
        check_count("depth", self.depth, 0, 16)
        check_count("epochs", self.epochs, 1)
        check_count("batch_size", self.batch_size, 1)
        check_number("learning_rate", self.learning_rate, 1e-8, 1e6)
        check_number("posterior_rate", self.posterior_rate, 1e-6, 100)
        check_number("noise", self.noise, *NOISE_RANGE)
        check_number("kl_weight", self.kl_weight, 0, 1000)
        if self.log_variance is not None:
            check_number("log_variance", self.log_variance, -30, 5)
        check_count("puzzles", self.puzzles, 0)
        check_count("corrector_width", self.corrector_width, 8, 2048)
        check_seed(self.seed)

    def architecture(self, size: int, bounded: bool) -> Architecture:
        return Architecture(size, self.latent_size, self.width, self.depth, bounded)

    def objective(self) -> Objective:
        return Objective(self.noise, self.kl_weight, self.log_variance)


@dataclass(frozen=True)
class Recipe:
    """What else shapes `vae-robust` and `vad-plus`. It was chosen on validation masks."""

    components: int  # of the mixture, at most
    items_per_component: int  # at least
    rank: int
    shortlist: int
    tempering: float
    floor: float  # under each value's noise variance, as a share of the mean variance; 0 is to choose it
    shrinkage: float  # the weight, in items, that all the data's covariance has in each component's
    share: float  # puzzles for each item and epoch of the VAD's training
    batch_size: int
    learning_rate: float
    weight_decay: float
    jitter: float  # deviation of the noise on the network's view of the item
    relative: bool = False  # whether an error counts in deviations of the guess
    committee: bool = False  # whether a table's committee guesses; `components` is then for one column
    stops_by_fill: bool = False  # whether the first stage's best epoch is chosen on hidden values


DEFAULTS = {  # by the kind's profile
    "images": Settings(),
    "landmarks": Settings(
        latent_size=48, width=200, epochs=120, batch_size=64, posterior_rate=0.2, noise=0.17,
        puzzles=400_000, corrector_width=256,
    ),
    "table": Settings(
        latent_size=16, width=96, epochs=20, batch_size=128, learning_rate=6e-3, noise=0.35, puzzles=12_000,
        corrector_width=32,
    ),
    "wide table": Settings(
        latent_size=32, width=200, epochs=20, batch_size=128, noise=0.5, puzzles=40_000, corrector_width=128,
    ),
    "pixel table": Settings(
        latent_size=32, width=200, epochs=10, batch_size=128, puzzles=200_000, corrector_width=32,
    ),
}  # fmt: skip
RECIPES = {
    "images": Recipe(
        components=96, items_per_component=100, rank=32, shortlist=10, tempering=0.1, floor=0.15, shrinkage=5,
        share=0.3, batch_size=64, learning_rate=5e-3, weight_decay=0.03, jitter=0,
    ),
    "landmarks": Recipe(
        components=12, items_per_component=300, rank=80, shortlist=4, tempering=0.02, floor=1e-4,
        shrinkage=300, share=0.3, batch_size=128, learning_rate=1.5e-3, weight_decay=0.1, jitter=0.3,
        relative=True,
    ),
    "table": Recipe(
        components=1100, items_per_component=8, rank=0, shortlist=0, tempering=0, floor=1e-4, shrinkage=0.5,
        share=0.8, batch_size=128, learning_rate=1.5e-2, weight_decay=0.1, jitter=0, committee=True,
        stops_by_fill=True,
    ),
    "wide table": Recipe(
        components=16, items_per_component=400, rank=64, shortlist=4, tempering=0.1, floor=0,
        shrinkage=100, share=0.3, batch_size=128, learning_rate=1.5e-3, weight_decay=0.1, jitter=0.3,
        stops_by_fill=True,
    ),
}  # fmt: skip
RECIPES["pixel table"] = replace(  # rows with gaps support fewer components, and the network gains more
    RECIPES["images"], components=12, items_per_component=400, shortlist=3, floor=0.05, shrinkage=50,
    share=0.45, stops_by_fill=True,
)  # fmt: skip

_TABLES = ("table", "wide table", "pixel table")
# What a preset changes, by the kind's profile. `items` is how many are used.
PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "full": {profile: {} for profile in DEFAULTS},
    "quick": {
        "images": {
            "items": 6000,
            "epochs": 20,
            "batch_size": 64,
            "latent_size": 32,
            "width": 200,
            "puzzles": 8000,
            "corrector_width": 32,
        },
        "landmarks": {"items": 3000, "epochs": 60, "puzzles": 16_000},
        **{profile: {"epochs": 8, "puzzles": 4000} for profile in _TABLES},
    },
    "tiny": {
        "images": {
            "items": 1000,
            "epochs": 10,
            "batch_size": 32,
            "latent_size": 16,
            "width": 100,
            "puzzles": 1000,
            "corrector_width": 16,
        },
        "landmarks": {"items": 600, "epochs": 20, "batch_size": 32, "puzzles": 1000},
        **{profile: {"epochs": 2, "puzzles": 500} for profile in _TABLES},
    },
}
