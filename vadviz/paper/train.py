"""Training on items with gaps. Both models descend the same loss, and differ in where q comes from.

VAD: every training item owns its μ and σ as parameters, which move along with the decoder.
VAE: the encoder computes them from the item, and its weights move along with the decoder.

For FashionMNIST:

    model = VAD(Architecture(784, 64, width=400, depth=2, bounded=True), Objective(noise=0.08))
    training = VADTraining(model, x, observed, Schedule(50, 256, 0.002, 0.22), generator)
    for done in range(50):
        training.epoch(done, generator)
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from vadviz.paper.model import START_LOG_STD, START_SPREAD, VAD, VAE, Posterior, initialise, normal


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int  # B
    learning_rate: float  # of the networks, decayed to zero along a cosine
    posterior_rate: float  # of a VAD's posteriors; far higher, since each moves only once in an epoch


class Training(ABC):
    """What the two share. `x` and `observed` are all the training items, [N, D]."""

    def __init__(
        self, model: VAD, x: Tensor, observed: Tensor, schedule: Schedule, generator: torch.Generator
    ) -> None:
        initialise(model, generator)
        self.model, self.x, self.observed, self.schedule = model.to(x.device), x, observed, schedule
        self.optimiser = torch.optim.Adam(model.parameters(), fused=True)

    def epoch(self, done: int, generator: torch.Generator) -> float:
        """One pass over the items, after `done` others. Returns the loss per observed value."""
        schedule, device = self.schedule, self.x.device
        batches = torch.randperm(len(self.x), generator=generator).split(schedule.batch_size)
        total = self.x.new_zeros(())
        for position, rows in enumerate(batches):
            progress = (done + position / len(batches)) / schedule.epochs
            rate = schedule.learning_rate * (1 + math.cos(math.pi * progress)) / 2
            self.optimiser.param_groups[0]["lr"] = rate
            epsilon = normal((len(rows), self.model.architecture.latent_size), generator, device)  # [B, L]
            total += self.step(rows.to(device), epsilon)
        return float(total / self.observed.count_nonzero())

    @abstractmethod
    def step(self, rows: Tensor, epsilon: Tensor) -> Tensor:
        """One update on the items `rows` [B]. Returns their summed loss."""

    def descend(self, q: Posterior, rows: Tensor, epsilon: Tensor) -> Tensor:
        """Backpropagate the loss through the decoder and on into q, and update the networks."""
        x, observed = self.x[rows], self.observed[rows]  # [B, D]
        loss = self.model.objective.loss(self.model.decoder, q, x, observed, epsilon).sum()
        self.optimiser.zero_grad()
        (loss / self.schedule.batch_size).backward()
        self.optimiser.step()
        return loss.detach()


class VADTraining(Training):
    def __init__(
        self, model: VAD, x: Tensor, observed: Tensor, schedule: Schedule, generator: torch.Generator
    ) -> None:
        super().__init__(model, x, observed, schedule, generator)
        start = START_SPREAD * normal((len(x), model.architecture.latent_size), generator, x.device)  # [N, L]
        self.table = PosteriorTable(start)

    def step(self, rows: Tensor, epsilon: Tensor) -> Tensor:
        own = self.table.values[rows].requires_grad_()  # [B, 2L]: q is looked up, as a copy
        loss = self.descend(Posterior(*own.chunk(2, dim=1)), rows, epsilon)
        assert own.grad is not None  # the same backward pass has reached it
        gradient = own.grad * self.schedule.batch_size  # undoes the division: each item has its own loss
        self.table.step(rows, gradient, self.schedule.posterior_rate)
        return loss


class VAETraining(Training):
    model: VAE

    def step(self, rows: Tensor, epsilon: Tensor) -> Tensor:
        q = self.model.encoder(self.x[rows], self.observed[rows])  # q is computed
        return self.descend(q, rows, epsilon)


class PosteriorTable(nn.Module):
    """A row of μ and log σ for each training item. It is thrown away afterwards: only the decoder is kept.

    The paper moves the whole table with the decoder's Adam. That touches all N rows at every step, and its
    momentum moves those that are not in the batch, so here each row has an Adam state of its own.
    """

    betas = (0.5, 0.99)  # a short memory, since a row's last gradient is a whole epoch old
    values: Tensor  # [N, 2L]
    first_moment: Tensor
    second_moment: Tensor
    steps: Tensor  # [N, 1]

    def __init__(self, mean: Tensor) -> None:
        super().__init__()
        values = torch.cat([mean, torch.full_like(mean, START_LOG_STD)], dim=1)
        self.register_buffer("values", values)
        self.register_buffer("first_moment", torch.zeros_like(values))
        self.register_buffer("second_moment", torch.zeros_like(values))
        self.register_buffer("steps", torch.zeros_like(values[:, :1]))

    def step(self, rows: Tensor, gradient: Tensor, learning_rate: float) -> None:
        """Adam's usual update, on these rows alone."""
        beta1, beta2 = self.betas
        self.steps[rows] = steps = self.steps[rows] + 1
        self.first_moment[rows] = first = self.first_moment[rows].lerp(gradient, 1 - beta1)
        self.second_moment[rows] = second = self.second_moment[rows].lerp(gradient.square(), 1 - beta2)
        direction = first / (1 - beta1**steps) / ((second / (1 - beta2**steps)).sqrt() + 1e-8)
        self.values[rows] -= learning_rate * direction
