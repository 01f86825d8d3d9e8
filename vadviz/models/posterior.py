"""Gaussian posteriors over the latent: a batch of them, and a table that owns one per item."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

START_SPREAD = 0.01  # of a mean that starts "near zero"
START_LOG_STD = -2.0
SECOND_MOMENT = 0.99  # Adam's second beta, wherever it moves a posterior


class Posterior(NamedTuple):
    mean: Tensor  # [N, L]
    log_std: Tensor  # [N, L]

    def sample(self, noise: Tensor) -> Tensor:
        return self.mean + self.log_std.exp() * noise

    def kl(self) -> Tensor:
        """KL(q || N(0, I)) for each item, [N]."""
        return (0.5 * (self.mean.square() + (2 * self.log_std).exp() - 1) - self.log_std).sum(dim=1)


class PosteriorTable(nn.Module):
    """One posterior per item, each with an Adam state of its own.

    A step touches only the rows it is given. Dense Adam over the table would make an epoch quadratic in
    the number of items, and its momentum would move rows that are not in the batch.
    """

    values: Tensor  # [N, 2L], means and then log standard deviations
    first_moment: Tensor
    second_moment: Tensor
    steps: Tensor  # [N, 1]

    def __init__(self, mean: Tensor, momentum: float) -> None:
        super().__init__()
        self.betas = (momentum, SECOND_MOMENT)
        values = torch.cat([mean, torch.full_like(mean, START_LOG_STD)], dim=1)
        self.register_buffer("values", values)
        self.register_buffer("first_moment", torch.zeros_like(values))
        self.register_buffer("second_moment", torch.zeros_like(values))
        self.register_buffer("steps", torch.zeros_like(values[:, :1]))

    def take(self, rows: Tensor) -> tuple[Tensor, Posterior]:
        """A copy of some rows to differentiate against, and the posteriors that it holds."""
        leaf = self.values[rows].requires_grad_()
        return leaf, Posterior(*leaf.chunk(2, dim=1))

    def posterior(self) -> Posterior:
        return Posterior(*self.values.clone().chunk(2, dim=1))

    def step(self, rows: Tensor, gradient: Tensor, learning_rate: float | Tensor) -> None:
        beta1, beta2 = self.betas
        self.steps[rows] = steps = self.steps[rows] + 1
        self.first_moment[rows] = first = self.first_moment[rows].lerp(gradient, 1 - beta1)
        self.second_moment[rows] = second = self.second_moment[rows].lerp(gradient.square(), 1 - beta2)
        direction = first / (1 - beta1**steps) / ((second / (1 - beta2**steps)).sqrt() + 1e-8)
        self.values[rows] -= learning_rate * direction
