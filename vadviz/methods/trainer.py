"""One training loop for the VAD and the VAE. They differ only in where a batch's posteriors come from."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vadviz.methods import VAE
from vadviz.methods.base import LatentMethod
from vadviz.methods.inference import Options
from vadviz.methods.settings import Settings
from vadviz.models.networks import initialise
from vadviz.models.posterior import START_SPREAD, PosteriorTable

MOMENTUM = 0.5  # of the posteriors: a short memory, since each sees one gradient per epoch
VALIDATIONS = 10  # in one run; each costs a VAD a whole inference
UPDATES_APART = 25  # between two of them, at least
VALIDATION_STEPS = 100
MONITORED = 256  # validation items that are inferred while training


class Split(NamedTuple):
    x: Tensor  # [N, D]
    observed: Tensor  # [N, D]

    def to(self, device: torch.device) -> "Split":
        return Split(self.x.to(device), self.observed.to(device))


class Epoch(NamedTuple):
    number: int  # from 1
    training: float  # the negative bound per observed value
    validation: float | None


class Trainer:
    def __init__(
        self,
        method: LatentMethod,
        training: Split,
        validation: Split,
        settings: Settings,
        device: torch.device,
        asked: Tensor | None = None,
    ) -> None:
        """With `asked`, validation hides those values and scores their fill, instead of the bound."""
        self.asked = None if asked is None or not asked.any() else asked.to(device)
        self.settings = settings
        self.training, self.validation = training.to(device), validation.to(device)
        generator = generator_for(settings.seed, 0)
        initialise(method, generator)
        self.method = method.to(device)
        self.optimiser = torch.optim.Adam(method.parameters(), fused=True)
        self.table: PosteriorTable | None = None
        if not isinstance(method, VAE):
            start = START_SPREAD * torch.randn(
                len(training.x), settings.latent_size, generator=generator, dtype=torch.float32
            )
            self.table = PosteriorTable(start.to(device), MOMENTUM)
        self.history: list[Epoch] = []
        self.best: dict[str, Tensor] = {}  # the weights with the best validation loss so far

    def step(self, rows: Tensor, noise: Tensor) -> Tensor:
        """One update on a batch. Returns its summed loss."""
        x, observed = self.training.x[rows], self.training.observed[rows]  # [B, D]
        if self.table is None:
            posterior = self.method.get_submodule("encoder")(x, observed)  # VAE: computed from the item
        else:
            leaf, posterior = self.table.take(rows)  # VAD: the item's own parameters
        loss = self.method.objective.loss(self.method.decoder, posterior, x, observed, noise).sum()
        self.optimiser.zero_grad()
        (loss / self.settings.batch_size).backward()
        self.optimiser.step()
        if self.table is not None and leaf.grad is not None:
            self.table.step(rows, leaf.grad * self.settings.batch_size, self.settings.posterior_rate)
        return loss.detach()

    def run_epoch(self) -> float:
        settings, device, done = self.settings, self.method.device, len(self.history)
        generator = generator_for(settings.seed, done + 1)
        batches = torch.randperm(len(self.training.x), generator=generator).split(settings.batch_size)
        total = torch.zeros((), dtype=torch.float32, device=device)
        for position, rows in enumerate(batches):
            progress = (done + position / len(batches)) / settings.epochs
            self.optimiser.param_groups[0]["lr"] = (
                settings.learning_rate * (1 + math.cos(math.pi * progress)) / 2
            )
            noise = torch.randn(len(rows), settings.latent_size, generator=generator, dtype=torch.float32)
            with torch.enable_grad():
                total += self.step(rows.to(device), noise.to(device))
        return float(total / self.training.observed.count_nonzero())

    def epochs(self) -> Iterator[Epoch]:
        """Run the epochs that remain. Between two of them the trainer can be saved, or left."""
        updates = math.ceil(len(self.training.x) / self.settings.batch_size)
        interval = math.ceil(max(self.settings.epochs / VALIDATIONS, UPDATES_APART / updates))
        for number in range(len(self.history) + 1, self.settings.epochs + 1):
            loss = self.run_epoch()
            if self._diverged(loss):
                raise FloatingPointError(
                    f"The {self.method.label} diverged in epoch {number}. Lower learning_rate "
                    f"(now {self.settings.learning_rate:g}) or raise noise (now {self.settings.noise:g})."
                )
            due = number == 1 or (self.settings.epochs - number) % interval == 0
            self.history.append(Epoch(number, loss, self.validate() if due else None))
            yield self.history[-1]

    def validate(self) -> float:
        """The loss on the validation items. Remembers the weights if it is the best."""
        (x, observed), options = self.validation, Options(max_steps=VALIDATION_STEPS)
        if self.asked is None:
            loss = self.method.bound(x, observed, options)
        else:
            fill = self.method.fill(x * ~self.asked, observed & ~self.asked, options)
            loss = float((fill.decoded - x)[self.asked].square().mean())
        if not self.best or loss < self.best_loss:
            self.best = {name: value.clone() for name, value in self.method.state_dict().items()}
        return loss

    @property
    def best_loss(self) -> float:
        return min(
            (epoch.validation for epoch in self.history if epoch.validation is not None), default=math.inf
        )

    def finish(self) -> LatentMethod:
        """The best model, frozen, and rounded to float16 so that its file is half the size and exact."""
        if not self.history or self.history[-1].validation is None:
            self.validate()
        self.method.load_state_dict({name: value.half() for name, value in self.best.items()})
        self.method.zero_grad()
        return self.method.requires_grad_(False)

    def _diverged(self, loss: float) -> bool:
        """Far worse than an untrained model, or with weights that float16 cannot hold. NaN is both."""
        settings = self.settings
        untrained = 1 / (2 * settings.noise**2) + settings.kl_weight * settings.latent_size
        largest = torch.stack([value.detach().abs().max() for value in self.method.parameters()]).max()
        return not (loss < 1000 * untrained and largest < torch.finfo(torch.half).max)


def generator_for(seed: int, epoch: int) -> torch.Generator:
    """Each epoch has a stream of its own, so a resumed run needs no saved random state."""
    return torch.Generator().manual_seed(int(np.random.SeedSequence([seed, epoch]).generate_state(1)[0]))
