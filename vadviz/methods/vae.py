"""The Variational Auto-Encoder: one pass of an encoder gives the posterior."""

from torch import Tensor

from vadviz.methods.base import LatentMethod
from vadviz.models.inference import Options
from vadviz.models.networks import Architecture, Encoder
from vadviz.models.objective import Objective
from vadviz.models.posterior import Posterior


class VAE(LatentMethod):
    label = "VAE"
    cost = "1 pass"

    def __init__(self, architecture: Architecture, objective: Objective) -> None:
        super().__init__(architecture, objective)
        self.encoder = Encoder(architecture)

    def infer(self, x: Tensor, observed: Tensor, options: Options) -> Posterior:
        informed = observed.any(dim=1, keepdim=True)  # with nothing observed, the posterior is the prior
        mean, log_std = self.encoder(x, observed)
        return self.objective.constrain(Posterior(mean * informed, log_std * informed))
