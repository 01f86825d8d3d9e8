"""The interface that every method has, and the part that methods with a decoder share."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from typing import Any, ClassVar, NamedTuple, Self

import torch
from torch import Tensor, nn

from vadviz.gaussians.mixture import Guess
from vadviz.impute.tables.ensemble import Draft
from vadviz.kinds.kind import Kind
from vadviz.methods.gradients import one_at_a_time
from vadviz.methods.inference import Options, State, optimise
from vadviz.models.networks import Architecture, Decoder
from vadviz.models.objective import Objective
from vadviz.models.posterior import Posterior

STD_DRAWS = 32


def normal(shape: tuple[int, ...], seed: int, device: torch.device) -> Tensor:
    """Standard normal draws, the same on every device."""
    generator = torch.Generator().manual_seed(int(seed))
    return torch.randn(shape, generator=generator, dtype=torch.float32).to(device)


class FirstPass(NamedTuple):
    """All that `vae-robust` computes, which is also how `vad-plus` begins."""

    guess: Draft
    corrected: Guess  # by the first network


class Fill(NamedTuple):
    decoded: Tensor  # [N, D]
    posterior: Posterior | None = None
    std: Tensor | None = None  # where it comes with the answer, at no further cost
    groundwork: FirstPass | None = None


class Method(nn.Module, ABC):
    """Works on flat, normalised items: `x` [N, D] and boolean `observed` [N, D]."""

    label: ClassVar[str]
    cost: ClassVar[str]  # of one answer, in a few words
    calibrated: ClassVar[bool] = False  # whether it was trained so that its spread matches its errors
    missing_rate = 0.0  # of the data that it was trained on
    origin = ""  # of a method that vadviz did not train on data, in a few words

    @property
    def device(self) -> torch.device:
        return next(chain(self.parameters(), self.buffers())).device

    @property
    def trained_on(self) -> str:
        return self.origin or f"trained with {self.missing_rate:.0%} missing"

    @abstractmethod
    def config(self) -> dict[str, Any]:
        """JSON from which `from_config` builds this method again, without its weights."""

    @classmethod
    def from_config(cls, config: dict[str, Any], kind: Kind) -> Self:
        return cls(**config)

    @abstractmethod
    def fill(self, x: Tensor, observed: Tensor, options: Options) -> Fill: ...

    def std(self, x: Tensor, observed: Tensor, fill: Fill, options: Options) -> Tensor:
        """The spread of each value around `fill`, [N, D]. A method whose fill lacks it overrides this."""
        assert fill.std is not None
        return fill.std

    @abstractmethod
    def draws(self, x: Tensor, observed: Tensor, count: int, options: Options) -> Tensor:
        """Plausible fills, [count N, D], one whole batch after another. Only their hidden values count."""


class LatentMethod(Method):
    """A method that finds a posterior and decodes its mean."""

    def __init__(self, architecture: Architecture, objective: Objective) -> None:
        super().__init__()
        self.architecture = architecture
        self.objective = objective
        self.decoder = Decoder(architecture)

    def config(self) -> dict[str, Any]:
        return {"architecture": asdict(self.architecture), "objective": asdict(self.objective)}

    @classmethod
    def from_config(cls, config: dict[str, Any], kind: Kind) -> Self:
        return cls(Architecture(**config["architecture"]), Objective(**config["objective"]))

    def resolve(self, options: Options) -> Options:
        """`options` with this method's own values in the place of None."""
        return options.completed(
            learning_rate=0.1, max_steps=300, start="zero", kl_weight=self.objective.kl_weight
        )

    def optimises(self, options: Options) -> bool:
        """Whether the answer comes from `steps`."""
        return True

    def steps(self, x: Tensor, observed: Tensor, options: Options) -> Iterator[State]:
        size = self.architecture.latent_size
        return optimise(self.decoder, self.objective, size, x, observed, self.resolve(options))

    def watch(
        self, x: Tensor, observed: Tensor, options: Options, groundwork: FirstPass | None = None
    ) -> Iterator[tuple[State, Tensor]]:
        """For one item: each step, and the answer [1, D] that it stands for.

        `groundwork`, from another method's fill of the same item, saves doing it again.
        """
        decode = one_at_a_time(self.decoder, self.device)
        return ((state, decode(state.means[0])) for state in self.steps(x, observed, options))

    def infer(self, x: Tensor, observed: Tensor, options: Options) -> Posterior:
        (last,) = deque(self.steps(x, observed, options), maxlen=1)
        return last.posterior(self.device)

    @torch.no_grad()
    def fill(self, x: Tensor, observed: Tensor, options: Options) -> Fill:
        posterior = self.infer(x, observed, options)
        return Fill(self.decoder(posterior.mean), posterior)

    @torch.no_grad()
    def bound(self, x: Tensor, observed: Tensor, options: Options) -> float:
        """The negative bound per observed value, so lower is better."""
        posterior = self.infer(x, observed, options)
        losses = self.objective.loss(self.decoder, posterior, x, observed, self.noise(len(x), options.seed))
        return float(losses.sum() / observed.sum())

    def noise(self, count: int, seed: int) -> Tensor:
        return normal((count, self.architecture.latent_size), seed, self.device)

    @torch.no_grad()
    def std(self, x: Tensor, observed: Tensor, fill: Fill, options: Options) -> Tensor:
        if fill.std is not None:
            return fill.std
        assert fill.posterior is not None
        variance = torch.full_like(x, self.objective.noise**2)
        for noise in self.noise(STD_DRAWS, options.seed):
            variance += (self.decoder(fill.posterior.sample(noise)) - fill.decoded).square() / STD_DRAWS
        return variance.sqrt()

    @torch.no_grad()
    def draws(self, x: Tensor, observed: Tensor, count: int, options: Options) -> Tensor:
        noise = self.noise(count * len(x), options.seed).unflatten(0, (count, len(x)))
        return self.decoder(self.infer(x, observed, options).sample(noise).flatten(0, 1))
