"""The strongest one-pass answer: a mixture's guess, corrected by a network that has met every gap."""

from typing import Any, Self

from torch import Tensor

from vadviz.gaussians.mixture import Guess
from vadviz.kinds.kind import Kind
from vadviz.methods.base import Fill, Method
from vadviz.methods.inference import Options
from vadviz.methods.plus.corrected import Corrected, Shape, read_shape


class RobustVAE(Method):
    label = "Robust VAE"
    cost = "1 pass"
    calibrated = True

    def __init__(self, kind: Kind, mixture: Shape, width: int) -> None:
        super().__init__()
        self.corrected = Corrected(kind, mixture, width, decodes=False)

    def config(self) -> dict[str, Any]:
        return self.corrected.config()

    @classmethod
    def from_config(cls, config: dict[str, Any], kind: Kind) -> Self:
        return cls(kind, read_shape(config), config["width"])

    def fill(self, x: Tensor, observed: Tensor, options: Options) -> Fill:
        work = self.corrected.groundwork(x, observed)
        mean, std = self.corrected.kind.hedge(x, observed)(*self.corrected.answer(x, observed, work))
        return Fill(mean, std=std, groundwork=work)

    def draws(self, x: Tensor, observed: Tensor, count: int, options: Options) -> Tensor:
        return self.corrected.draws(self._answer, x, observed, count, options.seed)

    def _answer(self, x: Tensor, observed: Tensor) -> Guess:
        return self.corrected.answer(x, observed, self.corrected.groundwork(x, observed))
