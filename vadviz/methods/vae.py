"""The Variational Auto-Encoder: one pass of an encoder gives the posterior."""

from collections.abc import Iterator
from dataclasses import replace

from torch import Tensor

from vadviz.methods.base import LatentMethod
from vadviz.methods.inference import Options, State
from vadviz.models.networks import Architecture, Encoder
from vadviz.models.objective import Objective
from vadviz.models.posterior import Posterior


class VAE(LatentMethod):
    label = "VAE"
    cost = "1 pass"

    def __init__(self, architecture: Architecture, objective: Objective) -> None:
        super().__init__(architecture, objective)
        self.encoder = Encoder(architecture)

    def optimises(self, options: Options) -> bool:
        return options.from_encoder

    def steps(self, x: Tensor, observed: Tensor, options: Options) -> Iterator[State]:
        """From the encoder's answer, so what they gain is the amortisation gap."""
        return super().steps(x, observed, replace(options, start=self._encode(x, observed)))

    def infer(self, x: Tensor, observed: Tensor, options: Options) -> Posterior:
        return super().infer(x, observed, options) if self.optimises(options) else self._encode(x, observed)

    def _encode(self, x: Tensor, observed: Tensor) -> Posterior:
        informed = observed.any(dim=1, keepdim=True)  # with nothing observed, the posterior is the prior
        answer = (part.where(informed, 0) for part in self.encoder(x, observed))
        return self.objective.constrain(Posterior(*answer))
