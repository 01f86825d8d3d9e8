"""The best fill: a VAD that starts from a mixture's guess, and whose decode a network then corrects."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

import torch
from torch import Tensor

from vadviz.gaussians.mixture import Guess
from vadviz.impute.tables.ensemble import Draft
from vadviz.kinds.kind import Kind
from vadviz.methods.base import Fill, FirstPass, LatentMethod
from vadviz.methods.gradients import one_at_a_time
from vadviz.methods.inference import ENCODER, Options, State
from vadviz.methods.plus.corrected import Corrected, Shape, read_shape
from vadviz.models.networks import Architecture
from vadviz.models.objective import Objective
from vadviz.models.posterior import START_LOG_STD, Posterior


class VADPlus(LatentMethod):
    label = "VAD+"
    cost = "a few steps"
    calibrated = True
    encoding: Tensor  # [D + 1, L]: an affine map from a filled item to the first latent

    def __init__(
        self, architecture: Architecture, objective: Objective, kind: Kind, mixture: Shape, width: int
    ) -> None:
        super().__init__(architecture, objective)
        self.corrected = Corrected(kind, mixture, width, decodes=True)
        self.register_buffer(
            "encoding", torch.zeros(kind.size + 1, architecture.latent_size, dtype=torch.float32)
        )

    def config(self) -> dict[str, Any]:
        return super().config() | self.corrected.config()

    @classmethod
    def from_config(cls, config: dict[str, Any], kind: Kind) -> Self:
        vad = Architecture(**config["architecture"]), Objective(**config["objective"])
        return cls(*vad, kind, read_shape(config), config["width"])

    def resolve(self, options: Options) -> Options:
        """The network learned to correct runs of this length, so a longer one gains nothing."""
        return super().resolve(options.completed(learning_rate=0.15, max_steps=24, start=ENCODER))

    def steps(self, x: Tensor, observed: Tensor, options: Options) -> Iterator[State]:
        return self._steps(x, observed, self.corrected.mixture(x, observed), options)

    def watch(
        self, x: Tensor, observed: Tensor, options: Options, groundwork: FirstPass | None = None
    ) -> Iterator[tuple[State, Tensor]]:
        decode, hedge = one_at_a_time(self.decoder, self.device), self.corrected.kind.hedge(x, observed)
        work = groundwork or self.corrected.groundwork(x, observed)
        for state in self._steps(x, observed, work.guess, options):
            yield state, hedge(*self._correct(x, observed, work, decode(state.means[0])))[0]

    @torch.no_grad()
    def settle(self, x: Tensor, observed: Tensor, guess: Draft, options: Options) -> tuple[Posterior, Tensor]:
        """The optimised posterior, and its decoded mean."""
        (last,) = deque(self._steps(x, observed, guess, options), maxlen=1)
        posterior = last.posterior(self.device)
        return posterior, self.decoder(posterior.mean).float()

    def fill(self, x: Tensor, observed: Tensor, options: Options) -> Fill:
        posterior, answer = self._answer(x, observed, options)
        mean, std = self.corrected.kind.hedge(x, observed)(*answer)
        return Fill(mean, posterior, std)

    def draws(self, x: Tensor, observed: Tensor, count: int, options: Options) -> Tensor:
        return self.corrected.draws(
            lambda fills, known: self._answer(fills, known, options)[1], x, observed, count, options.seed
        )

    def _steps(self, x: Tensor, observed: Tensor, guess: Draft, options: Options) -> Iterator[State]:
        options = self.resolve(options)
        if options.from_encoder:
            mean = (torch.where(observed, x, guess.mean) @ self.encoding[:-1]).float() + self.encoding[-1]
            options = replace(options, start=Posterior(mean, torch.full_like(mean, START_LOG_STD)))
        return super().steps(x, observed, options)

    def _answer(self, x: Tensor, observed: Tensor, options: Options) -> tuple[Posterior, Guess]:
        work = self.corrected.groundwork(x, observed)
        posterior, decoded = self.settle(x, observed, work.guess, options)
        return posterior, self._correct(x, observed, work, decoded)

    def _correct(self, x: Tensor, observed: Tensor, work: FirstPass, decoded: Tensor) -> Guess:
        """Where observed, the answer is the decode itself: the fit that the steps improve."""
        mean, std = self.corrected.answer(x, observed, work, decoded)
        return Guess(torch.where(observed, decoded, mean), std)
