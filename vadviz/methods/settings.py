"""The settings of one training run. A kind of item has its own defaults for them."""

from dataclasses import dataclass

from vadviz.checks import check_count, check_number, check_seed
from vadviz.paper.model import Architecture, Objective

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
