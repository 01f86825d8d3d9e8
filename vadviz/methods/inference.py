"""`paper.infer.search`, tuned: it yields every step, cancels noise, and stops each item on its plateau."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, make_dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from vadviz import cancelling
from vadviz.checks import check_choice, check_count, check_number, check_seed
from vadviz.methods.gradients import Bound, Decode, bound_for
from vadviz.paper.infer import BETAS
from vadviz.paper.model import START_LOG_STD, START_SPREAD, Objective, Posterior
from vadviz.shared import LIMITS, SHARED

MAX_STEPS = LIMITS["steps"]
MAX_SEARCHES = 64
PRIORS = ("standard", "learned")
MOMENTUM, SECOND_MOMENT = BETAS
STARTS = {"zero": START_SPREAD, "prior": 1.0}  # the spread of the first mean
ENCODER = "encoder"  # the start of a method that has one
SEARCH_OPTIONS = ("learning_rate", "max_steps", "start", "kl_weight", "sampling_noise", "tolerance")
RACE_OPTIONS = ("prior", "searches")

# Every WINDOW steps, an item whose loss fell by less than the share `tolerance` has its learning
# rate halved. After HALVINGS of these it is on a plateau, and stops.
WINDOW = 10
HALVINGS = 5


@dataclass(frozen=True)
class Options:
    """None stands for the method's own value."""

    seed: int = 0
    learning_rate: float | None = None
    max_steps: int | None = None
    start: Any = None  # a name in STARTS, ENCODER, or a latent
    kl_weight: float | None = None
    sampling_noise: float = 1.0  # scales the draws from the posterior; 0 decodes its mean alone
    tolerance: float = 3e-3  # of the plateau stop; 0 runs on to the step limit
    prior: str = "standard"  # or "learned", with any noise that was learned beside it
    searches: int = 1

    def __post_init__(self) -> None:
        check_seed(self.seed)
        for name, (low, high) in SHARED["option_ranges"].items():
            if getattr(self, name) is not None or getattr(Options, name) is not None:
                check_number(name, getattr(self, name), low, high)
        check_choice("prior", self.prior, PRIORS)
        check_count("searches", self.searches, 1, MAX_SEARCHES)
        if self.max_steps is not None:
            check_count("max_steps", self.max_steps, 1, MAX_STEPS)
        if isinstance(self.start, str):
            check_choice("start", self.start, [*STARTS, ENCODER])

    def completed(self, **defaults: Any) -> "Options":
        return replace(self, **{name: own for name, own in defaults.items() if getattr(self, name) is None})

    @property
    def own(self) -> dict[str, Any]:
        """Those that only a user's function knows."""
        return {name: value for name, value in vars(self).items() if name not in Options.__dataclass_fields__}

    def with_own(self, own: Mapping[str, Any]) -> "Options":
        """They become fields like the others, and so go wherever options go, as into a scene."""
        common = {field.name: getattr(self, field.name) for field in fields(Options)}
        return _extended(tuple(sorted(own)))(**common, **own)

    @property
    def from_encoder(self) -> bool:
        return isinstance(self.start, str) and self.start == ENCODER

    @property
    def plain(self) -> bool:
        """Whether they ask for the paper's search: one, under the standard prior."""
        return self.prior == "standard" and self.searches == 1


@cache
def _extended(names: tuple[str, ...]) -> type[Options]:
    own = [(name, Any, None) for name in names]
    return make_dataclass("Options", own, bases=(Options,), frozen=True) if names else Options


class State(NamedTuple):
    step: int
    values: np.ndarray  # [N, 2L], the posteriors' means and then their log standard deviations
    noise: np.ndarray  # [L], this step's ε
    terms: np.ndarray  # [N, 2], the misfit of the draw and the KL
    kl_weight: float
    gradient: np.ndarray  # of the loss by `values`, for the items that are still moving
    settled: np.ndarray  # [N], whether the item has reached its plateau
    last: bool

    @property
    def means(self) -> np.ndarray:
        return self.values[:, : self.values.shape[1] // 2]

    @property
    def log_stds(self) -> np.ndarray:
        return self.values[:, self.values.shape[1] // 2 :]

    def posterior(self, device: torch.device) -> Posterior:
        return Posterior(*torch.tensor(self.values, device=device).chunk(2, dim=1))


def optimise(
    decode: Decode, objective: Objective, latent_size: int, x: Tensor, observed: Tensor, options: Options
) -> Iterator[State]:
    """Yield the start and then each step, until every item has settled or the step limit is reached.

    Here `options.start` may also be a `Posterior` for each item. All items share the noise, so an item's
    answer does not depend on its batch. Those that have settled leave the batch.
    """
    if options.kl_weight is not None:
        objective = replace(objective, kl_weight=options.kl_weight)
    yield from descend(bound_for(decode, objective, x, observed), objective, latent_size, observed, options)


def descend(
    bound: Bound, objective: Objective, latent_size: int, observed: Tensor, options: Options
) -> Iterator[State]:
    """The same for any bound."""
    learning_rate, limit = options.learning_rate, options.max_steps
    assert learning_rate is not None and limit is not None
    generator = torch.Generator().manual_seed(int(options.seed))

    def normal() -> np.ndarray:
        return torch.randn(latent_size, generator=generator, dtype=torch.float32).numpy()

    settled = ~observed.any(dim=1).cpu().numpy()
    values = np.broadcast_to(first_values(options.start, normal()), (len(observed), 2 * latent_size)).copy()
    values[settled] = 0  # with nothing observed, the posterior is the prior
    if objective.log_variance is not None:
        values[:, latent_size:] = objective.log_variance / 2
    adam, terms = _Adam(values), np.zeros((len(observed), 2), np.float32)
    rows = np.arange(len(observed))  # the items still moving

    for step in range(limit + 1):
        cancelling.check()
        # Each draw is followed by its negative, which cancels most of the gradient's noise.
        if step % 2 == 0:
            drawn = options.sampling_noise * normal()
        noise = -drawn if step % 2 else drawn
        values, terms = values.copy(), terms.copy()  # the earlier state keeps its own
        values[rows] = adam.values
        with np.errstate(all="ignore"):  # a run that diverges is reported where it is decoded
            terms[rows], gradient = bound.gradient(adam.values, noise)
            checked = step % WINDOW == 0
            if checked and options.tolerance:
                # Progress is judged at the posterior mean, where the loss has no sampling noise.
                mean = adam.values[:, :latent_size]
                penalty = objective.kl_weight * 0.5 * np.square(mean).sum(axis=1)
                settled = settled.copy()
                settled[rows] |= adam.on_plateau(bound.misfit(mean) + penalty, options.tolerance)
            last = step == limit or (checked and bool(settled.all()))
            if checked and not last and settled[rows].any():
                moving = ~settled[rows]
                rows, gradient = rows[moving], gradient[moving]
                adam.keep(moving)
                bound.keep(moving)
            # A run that is cut short by the limit must also end on small steps.
            adam.step(gradient, learning_rate, 2 * (1 - step / limit), step + 1)
        yield State(step, values, noise, terms, objective.kl_weight, gradient, settled, last)
        if last:
            return


def first_values(start: Any, noise: np.ndarray) -> np.ndarray:
    """The means and then the log standard deviations: [2L], or [N, 2L] from a `Posterior`."""
    if isinstance(start, Posterior):
        return torch.cat(start, dim=1).detach().cpu().numpy()
    if isinstance(start, str):
        if start == ENCODER:
            raise ValueError("start='encoder' needs a method with an encoder, such as method='vae'.")
        start = STARTS[start] * noise
    mean = np.asarray(start, dtype=np.float32)
    if mean.shape != noise.shape or not np.isfinite(mean).all():
        raise ValueError(
            f"start must be 'zero', 'prior' or {len(noise)} finite numbers; got shape {mean.shape}."
        )
    return np.concatenate([mean, np.full_like(mean, START_LOG_STD)])


class _Adam:
    """Adam on rows that each halve their own learning rate when they stall."""

    def __init__(self, values: np.ndarray) -> None:
        self.values, self.first, self.second = values, np.zeros_like(values), np.zeros_like(values)
        self.scale = np.ones((len(values), 1), np.float32)
        self.previous = np.full(len(values), np.inf, np.float32)

    def step(self, gradient: np.ndarray, learning_rate: float, most: float, count: int) -> None:
        self.first += (1 - MOMENTUM) * (gradient - self.first)
        self.second += (1 - SECOND_MOMENT) * (gradient * gradient - self.second)
        rate = np.minimum(self.scale, most) * (learning_rate / (1 - MOMENTUM**count))
        spread = np.sqrt(self.second / (1 - SECOND_MOMENT**count)) + 1e-8
        self.values = self.values - rate * self.first / spread

    def on_plateau(self, loss: np.ndarray, tolerance: float) -> np.ndarray:
        self.scale[~(loss < self.previous * (1 - tolerance))] /= 2
        self.previous = loss
        return self.scale[:, 0] <= 0.5**HALVINGS

    def keep(self, rows: np.ndarray) -> None:
        vars(self).update({name: array[rows] for name, array in vars(self).items()})
