"""VAD inference: freeze the decoder and optimise a fresh posterior for each item."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from vadviz.checks import check_choice, check_count, check_number, check_seed
from vadviz.models.objective import Decode, Objective
from vadviz.models.posterior import START_SPREAD, Posterior, PosteriorTable

MAX_STEPS = 10_000
MOMENTUM = 0.85
STARTS = {"zero": START_SPREAD, "prior": 1.0}  # the spread of the first mean

# Every WINDOW steps, an item whose loss fell by less than the share `tolerance` has its learning
# rate halved. After HALVINGS of these it is on a plateau, and stops.
WINDOW = 10
HALVINGS = 5


@dataclass(frozen=True)
class Options:
    seed: int = 0
    learning_rate: float = 0.1
    max_steps: int = 300
    start: Any = "zero"  # a name in STARTS, or a latent
    kl_weight: float | None = None  # None keeps the weight that the model was trained with
    sampling_noise: float = 1.0  # scales the draws from the posterior; 0 decodes its mean alone
    tolerance: float = 3e-3  # of the plateau stop; 0 runs on to the step limit

    def __post_init__(self) -> None:
        check_seed(self.seed)
        check_number("learning_rate", self.learning_rate, 1e-6, 100)
        check_count("max_steps", self.max_steps, 1, MAX_STEPS)
        check_number("sampling_noise", self.sampling_noise, 0, 10)
        check_number("tolerance", self.tolerance, 0, 1)
        if self.kl_weight is not None:
            check_number("kl_weight", self.kl_weight, 0, 1000)
        if isinstance(self.start, str):
            check_choice("start", self.start, STARTS)

    def first_mean(self, latent_size: int, generator: torch.Generator) -> Tensor:
        if isinstance(self.start, str):
            return STARTS[self.start] * torch.randn(latent_size, generator=generator, dtype=torch.float32)
        start = np.asarray(self.start, dtype=np.float32)
        if start.shape != (latent_size,) or not np.isfinite(start).all():
            raise ValueError(
                f"start must be 'zero', 'prior' or {latent_size} finite numbers; got shape {start.shape}."
            )
        return torch.tensor(start)


class State(NamedTuple):
    step: int
    posterior: Posterior
    loss: Tensor  # [N], the negative bound
    settled: Tensor  # [N], whether the item has reached its plateau


def optimise(
    decode: Decode, objective: Objective, latent_size: int, x: Tensor, observed: Tensor, options: Options
) -> Iterator[State]:
    """Yield the start and then each step, until every item has settled or the step limit is reached.

    All items share the start and the noise, so an item's answer does not depend on its batch.
    """
    if options.kl_weight is not None:
        objective = replace(objective, kl_weight=options.kl_weight)
    generator = torch.Generator().manual_seed(int(options.seed))
    start = options.first_mean(latent_size, generator).to(x).repeat(len(x), 1)  # [N, L]
    settled = ~observed.any(dim=1)
    table = PosteriorTable(start, MOMENTUM)
    table.values[settled] = 0  # with nothing observed, the posterior is the prior
    plateau = _Plateau(x, options.tolerance)
    rows = torch.arange(len(x), device=x.device)  # the items still moving
    loss = x.new_zeros(len(x))
    noise = x.new_zeros(latent_size)

    for step in range(options.max_steps + 1):
        # Each draw is followed by its negative, which cancels most of the gradient's noise.
        noise = (
            -noise if step % 2 else torch.randn(latent_size, generator=generator, dtype=torch.float32).to(x)
        )
        with torch.inference_mode(False), torch.enable_grad():
            leaf, posterior = table.take(rows)
            losses = objective.loss(
                decode, posterior, x[rows], observed[rows], options.sampling_noise * noise
            )
            (gradient,) = torch.autograd.grad(losses.sum(), leaf)
        loss = loss.index_copy(0, rows, losses.detach())

        if options.tolerance and step % WINDOW == 0:
            # Progress is judged at the posterior mean, where the loss has no sampling noise.
            mean = posterior.mean.detach()
            penalty = objective.kl_weight * 0.5 * mean.square().sum(dim=1)
            plateau.record(rows, objective.misfit(decode(mean), x[rows], observed[rows]) + penalty)
            settled = settled | (plateau.halvings >= HALVINGS)
        yield State(step, objective.constrain(table.posterior()), loss, settled)

        moving = ~settled[rows]
        rows = rows[moving]
        if not len(rows):
            return
        # A run that is cut short by the limit must also end on small steps.
        scale = (0.5 ** plateau.halvings[rows, None]).clamp(max=2 * (1 - step / options.max_steps))
        table.step(rows, gradient[moving], options.learning_rate * scale)


class _Plateau:
    def __init__(self, x: Tensor, tolerance: float) -> None:
        self.tolerance = tolerance
        self.previous = x.new_full((len(x),), torch.inf)
        self.halvings = x.new_zeros(len(x))

    def record(self, rows: Tensor, loss: Tensor) -> None:
        improved = loss < self.previous[rows] * (1 - self.tolerance)
        self.halvings[rows] += ~improved
        self.previous[rows] = loss
