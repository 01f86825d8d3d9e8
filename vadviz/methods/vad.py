"""The Variational Auto-Decoder: no encoder, an optimisation for each item."""

from collections import deque
from collections.abc import Iterator

from torch import Tensor

from vadviz.methods.base import LatentMethod
from vadviz.models.inference import Options, State, optimise
from vadviz.models.posterior import Posterior


class VAD(LatentMethod):
    label = "VAD"
    cost = "many steps"

    def steps(self, x: Tensor, observed: Tensor, options: Options) -> Iterator[State]:
        return optimise(self.decoder, self.objective, self.architecture.latent_size, x, observed, options)

    def infer(self, x: Tensor, observed: Tensor, options: Options) -> Posterior:
        (last,) = deque(self.steps(x, observed, options), maxlen=1)
        return last.posterior
