"""`vae-robust`, the strongest one-pass answer, and `vad-plus`, which adds a few steps of a VAD to it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

import torch
from torch import Tensor

from vadviz.gaussians.mixture import Guess
from vadviz.kinds.kind import Encoded, Kind
from vadviz.methods.base import Fill, Model, Step
from vadviz.methods.inference import ENCODER, Options, State
from vadviz.methods.latent import VAD
from vadviz.methods.plus.corrected import Corrected, FirstPass
from vadviz.paper.model import START_LOG_STD, Architecture, Objective, Posterior

MASKS = "random masks"


class RobustVAE(Model):
    """Despite its name it has no encoder and no latent: it stands for the best that one pass can do."""

    label, colour, cost = "Inpainting network", "#d9a400", "1 pass"
    calibrated, training_masks = True, MASKS
    summary = "No encoder or latent: a network trained on masks"
    reference = True

    def __init__(self, kind: Kind, mixture: dict[str, Any], width: int) -> None:
        super().__init__()
        self.corrected = Corrected(kind, mixture, width, decodes=False)

    def config(self) -> dict[str, Any]:
        return self.corrected.config()

    @classmethod
    def from_config(cls, config: dict[str, Any], kind: Kind) -> Self:
        return cls(kind, **config)

    def fill(self, x: Tensor, observed: Tensor, options: Options) -> Fill:
        return self._fill(x, observed, self.corrected.first_pass(x, observed))

    def fill_batch(self, batch: Encoded, options: Options) -> Fill:
        """Leaves its work with the batch, where `vad-plus` finds it when the two are shown side by side."""
        x, observed = batch.on(self.device)
        work = batch.cache[FirstPass] = self.corrected.first_pass(x, observed)
        return self._fill(x, observed, work)

    def draws(self, x: Tensor, observed: Tensor, count: int, options: Options) -> Tensor:
        return self.corrected.draws(self._answer, x, observed, count, options.seed)

    def _fill(self, x: Tensor, observed: Tensor, work: FirstPass) -> Fill:
        mean, std = self.corrected.kind.pose_adjustment(x, observed)(
            *self.corrected.answer(x, observed, work)
        )
        return Fill(mean, std=std)

    def _answer(self, x: Tensor, observed: Tensor) -> Guess:
        return self.corrected.answer(x, observed, self.corrected.first_pass(x, observed))


class VADPlus(VAD):
    """A VAD that starts from the first guess, and whose decode a second network corrects."""

    label, colour, cost = "VAD+", "#22b8e6", "a few steps"
    calibrated, training_masks = True, MASKS
    summary = "Owes its lead to a network trained on masks"
    borrows = True
    encoding: Tensor  # [D + 1, L]: an affine map from a filled item to the first latent

    def __init__(
        self,
        architecture: Architecture,
        objective: Objective,
        kind: Kind,
        mixture: dict[str, Any],
        width: int,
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
        return cls(*vad, kind, config["mixture"], config["width"])

    def resolve(self, options: Options) -> Options:
        """The network learned to correct runs of this length, so a longer one gains nothing."""
        return super().resolve(options.completed(learning_rate=0.15, max_steps=24, start=ENCODER))

    def given(self, batch: Encoded) -> Self:
        """Its networks learned to correct the search of a clean item, so that stays as it is."""
        return self

    def knows_damage(self, options: Options) -> bool:
        return False

    def priors(self, options: Options) -> list[str]:
        """None, since the network learned to correct the paper's one search."""
        return []

    def search(self, x: Tensor, observed: Tensor, options: Options) -> Iterator[State]:
        return self._search(x, observed, self.corrected.mixture(x, observed), options)

    def steps(self, batch: Encoded, options: Options) -> Iterator[Step]:
        x, observed = batch.on(self.device)
        adjust = self.corrected.kind.pose_adjustment(x, observed)
        work = batch.cache.get(FirstPass) or self.corrected.first_pass(x, observed)
        states = self._search(x, observed, work.guess, options)
        return self.unroll(
            batch, states, lambda decoded: adjust(*self._correct(x, observed, work, decoded))[0]
        )

    @torch.no_grad()
    def settle(self, x: Tensor, observed: Tensor, guess: Guess, options: Options) -> tuple[Posterior, Tensor]:
        """The optimised posterior, and its decoded mean."""
        (last,) = deque(self._search(x, observed, guess, options), maxlen=1)
        posterior = last.posterior(self.device)
        return posterior, self.decoder(posterior.mean).float()

    def fill(self, x: Tensor, observed: Tensor, options: Options) -> Fill:
        posterior, answer = self._answer(x, observed, options)
        mean, std = self.corrected.kind.pose_adjustment(x, observed)(*answer)
        return Fill(mean, posterior, std)

    def draws(self, x: Tensor, observed: Tensor, count: int, options: Options) -> Tensor:
        return self.corrected.draws(
            lambda fills, known: self._answer(fills, known, options)[1], x, observed, count, options.seed
        )

    def _search(self, x: Tensor, observed: Tensor, guess: Guess, options: Options) -> Iterator[State]:
        options = self.resolve(options)
        if options.from_encoder:
            mean = (torch.where(observed, x, guess.mean) @ self.encoding[:-1]).float() + self.encoding[-1]
            options = replace(options, start=Posterior(mean, torch.full_like(mean, START_LOG_STD)))
        return super().search(x, observed, options)

    def _answer(self, x: Tensor, observed: Tensor, options: Options) -> tuple[Posterior, Guess]:
        work = self.corrected.first_pass(x, observed)
        posterior, decoded = self.settle(x, observed, work.guess, options)
        return posterior, self._correct(x, observed, work, decoded)

    def _correct(self, x: Tensor, observed: Tensor, work: FirstPass, decoded: Tensor) -> Guess:
        """Where observed, the answer is the decode itself: the fit that the steps improve."""
        mean, std = self.corrected.answer(x, observed, work, decoded)
        return Guess(torch.where(observed, decoded, mean), std)
