"""The masked lower bound, which the VAD and the VAE both maximise."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from vadviz.models.posterior import Posterior

Decode = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Objective:
    """The full bound by default. The paper's setting has `kl_weight=0` and a fixed `log_variance`."""

    noise: float  # standard deviation of the likelihood
    kl_weight: float = 1.0
    log_variance: float | None = None  # of every posterior; None learns it

    def constrain(self, posterior: Posterior) -> Posterior:
        if self.log_variance is None:
            return posterior
        return Posterior(posterior.mean, torch.full_like(posterior.mean, self.log_variance / 2))

    def misfit(self, decoded: Tensor, x: Tensor, observed: Tensor) -> Tensor:
        """Negative log likelihood up to a constant, [N]. Marginalising a hidden value drops its term."""
        return torch.where(observed, x - decoded, 0).square().sum(dim=1) / (2 * self.noise**2)

    def loss(
        self, decode: Decode, posterior: Posterior, x: Tensor, observed: Tensor, noise: Tensor
    ) -> Tensor:
        """The negative bound for each item, [N], estimated from one draw of `noise` ~ N(0, I)."""
        posterior = self.constrain(posterior)
        decoded = decode(posterior.sample(noise))  # [N, D]
        return self.misfit(decoded, x, observed) + self.kl_weight * posterior.kl()
