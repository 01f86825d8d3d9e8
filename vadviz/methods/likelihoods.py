"""p(x | z) in full. The paper's objective needs only its misfit, but a spread and a bound need the rest."""

import math
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from vadviz.paper.model import Objective

# The upper one is the last float32 below 1. The lower one keeps the gradient, 1 / p, finite.
PROBABILITIES = (1e-30, 1 - 2**-24)


class Likelihood(Objective):
    """The paper's own: x | z ~ N(f(z), s² I)."""

    name: ClassVar[str] = "gaussian"

    def variance(self, decoded: Tensor) -> Tensor:
        """Of each value, given its latent."""
        return torch.full_like(decoded, self.noise**2)

    def log_likelihood(self, decoded: Tensor, x: Tensor, observed: Tensor) -> Tensor:
        """log p(x_observed | z) in nats, [N]."""
        constant = observed.sum(dim=1, dtype=decoded.dtype) * math.log(self.noise * math.sqrt(2 * math.pi))
        return -self.misfit(decoded, x, observed) - constant


@dataclass(frozen=True)
class Bernoulli(Likelihood):
    """Each value is 1 with probability f(z). A grey one is scored by its cross-entropy, as is usual."""

    name = "bernoulli"
    noise: float = 0.0  # not used

    def misfit(self, decoded: Tensor, x: Tensor, observed: Tensor) -> Tensor:
        logits = getattr(decoded, "logits", None)
        if logits is None:
            logits = decoded.clamp(*PROBABILITIES).logit()
        terms = binary_cross_entropy_with_logits(logits, x.expand_as(logits), reduction="none")
        return torch.where(observed, terms, 0).sum(dim=1)

    def variance(self, decoded: Tensor) -> Tensor:
        return decoded * (1 - decoded)

    def log_likelihood(self, decoded: Tensor, x: Tensor, observed: Tensor) -> Tensor:
        return -self.misfit(decoded, x, observed)


def probabilities(logits: Tensor) -> Tensor:
    """They carry their logits for `Bernoulli.misfit`, since the sigmoid of any above 17 rounds to 1."""
    decoded = logits.sigmoid()
    vars(decoded)["logits"] = logits
    return decoded
