"""The settings of one training run, and those that the shipped bundles use."""

from dataclasses import dataclass

from vadviz.checks import check_count, check_number, check_seed
from vadviz.models.networks import Architecture
from vadviz.models.objective import Objective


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
    seed: int = 0

    def __post_init__(self) -> None:
        check_count("latent_size", self.latent_size, 1, 4096)
        check_count("width", self.width, 1, 8192)
        check_count("depth", self.depth, 0, 16)
        check_count("epochs", self.epochs, 1)
        check_count("batch_size", self.batch_size, 1)
        check_number("learning_rate", self.learning_rate, 1e-8, 1e6)
        check_number("posterior_rate", self.posterior_rate, 1e-6, 100)
        check_number("noise", self.noise, 1e-6, 1e6)
        check_number("kl_weight", self.kl_weight, 0, 1000)
        if self.log_variance is not None:
            check_number("log_variance", self.log_variance, -30, 5)
        check_seed(self.seed)

    def architecture(self, size: int, bounded: bool) -> Architecture:
        return Architecture(size, self.latent_size, self.width, self.depth, bounded)

    def objective(self) -> Objective:
        return Objective(self.noise, self.kl_weight, self.log_variance)


DEFAULTS = {"images": Settings()}  # by kind of item
