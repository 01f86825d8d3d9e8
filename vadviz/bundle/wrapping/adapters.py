"""A user's decoder and encoder in the form that the methods call, each tried out before it is accepted."""

import copy
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Independent, Normal

from vadviz.bundle.wrapping.conditions import Conditions
from vadviz.bundle.wrapping.frozen import Frozen
from vadviz.kinds.kind import Kind
from vadviz.methods.likelihoods import probabilities
from vadviz.paper.model import LOG_STD_RANGE, Posterior, normal

CPU = torch.device("cpu")
CHUNK = 250  # latents decoded at once, which bounds the memory of a large draw
TRIAL = 5  # items; no channel count, so a batch that is taken for one picture fails
Layout = tuple[int, ...]  # the user's `item_shape`, whose channels may come first
T = TypeVar("T")


class Signature(NamedTuple):
    """What the user's networks take and give."""

    kind: Kind
    layout: Layout
    latent_shape: tuple[int, ...]
    conditions: Conditions | None


class Adapter(nn.Module):
    def __init__(self, network: Frozen, signature: Signature) -> None:
        super().__init__()
        self.network = network
        self.kind, self.layout, self.latent_shape, conditions = signature
        self.latent_size = math.prod(self.latent_shape)
        self._last = f", {conditions.name}" if conditions else ""  # of its arguments, for messages
        # [M, ...]. Row i of a call gets the (i mod M)th, so that whole batches may follow one another.
        self._held = conditions.in_turn[:1] if conditions else None

    def holding(self, condition: Tensor) -> Self:
        other = copy.copy(self)
        other._held = condition
        return other

    def for_rows(self, rows: np.ndarray) -> Self:
        return self if self._held is None else self.holding(self._conditions(len(rows))[0][rows])

    def _conditions(self, count: int) -> list[Tensor]:
        """As a last argument, if the network takes one."""
        return [] if self._held is None else [self._held[torch.arange(count) % len(self._held)]]


class WrappedDecoder(Adapter):
    """[N, L] -> [N, D], as float32 on the CPU, wherever and however the user's decoder computes."""

    fingerprint: Tensor  # one answer. A saved scene tells this decoder from another by it

    def __init__(self, decode: Frozen, signature: Signature, logits: bool) -> None:
        super().__init__(decode, signature)
        self.logits = logits
        latent = normal((TRIAL, self.latent_size), torch.Generator().manual_seed(0), CPU)
        advice = f"It is called as decoder(z{self._last}). Check latent_size, which may be a shape."
        advice += "" if self._last else " If it takes a condition too, pass `classes` or `condition`."
        self.shape = self._checked_shape(_attempt(decode, advice, *self._arguments(latent)), self.layout)
        _check_repeatable(decode.name, lambda rows: self.raw(latent[rows]))
        with torch.enable_grad():
            output = self.raw(latent.requires_grad_())
            slope = output.requires_grad and torch.autograd.grad(output.sum(), latent, allow_unused=True)[0]
            if not isinstance(slope, Tensor):
                raise ValueError(
                    "No gradient leads from the decoder's output to its latent, and the VAD optimises by it. "
                    "Remove any `torch.no_grad()`, `.detach()` or NumPy from its forward pass."
                )
        self.register_buffer("fingerprint", output.detach().T.clone())

    def forward(self, latent: Tensor) -> Tensor:
        output = self.raw(latent)
        if self.logits:
            return probabilities(output)
        if not self.kind.bounded:
            return output
        # The gradient passes the clamp, so that a pixel that has overshot can be brought back.
        return output.detach().clamp(0, 1) + (output - output.detach())

    def raw(self, latent: Tensor) -> Tensor:
        """Before images are held in [0, 1]."""
        if not len(latent):
            return latent.new_zeros(0, self.kind.size)
        parts = zip(*(argument.split(CHUNK) for argument in self._arguments(latent)), strict=True)
        with torch.set_grad_enabled(torch.is_grad_enabled() and latent.requires_grad):
            output = torch.cat([self.network(*part).reshape(-1, *self.shape) for part in parts])
        if _channels_first(self.kind, self.shape):
            output = output.movedim(1, -1)
        return output.flatten(1).to(CPU, torch.float32)

    def _arguments(self, latent: Tensor) -> list[Tensor]:
        return [latent.reshape(len(latent), *self.latent_shape), *self._conditions(len(latent))]

    def _checked_shape(self, output: Any, layout: Layout) -> Layout:
        if not isinstance(output, Tensor) or not output.is_floating_point():
            raise ValueError(
                f"The decoder must return one tensor of floats; got {_described(output)}. "
                "Pass a function that picks it out, such as `lambda z: decoder(z)[0]` or `.sample`."
            )
        grid, flat = self.kind.grid, (self.kind.size,)
        shapes = [layout, self.kind.item_shape, *([(grid[2], *grid[:2])] if grid else []), flat]
        if output.shape not in [(TRIAL, *shape) for shape in shapes]:
            allowed = " or ".join(dict.fromkeys(str([TRIAL, *shape]) for shape in shapes))
            raise ValueError(
                f"The decoder turned {TRIAL} latents into shape {list(output.shape)}, but item_shape "
                f"{layout} needs {allowed}. Correct item_shape, or reshape the output."
            )
        return layout if output.shape[1:] == flat else tuple(output.shape[1:])


class WrappedEncoder(Adapter):
    """Flat `x` and `observed` -> a `Posterior`. The user's encoder gets items, with zeros in their gaps."""

    def __init__(self, encode: Frozen, signature: Signature, x: Tensor) -> None:
        """`x` [TRIAL, D] is what to try it on."""
        super().__init__(encode, signature)
        observed = torch.ones_like(x, dtype=torch.bool)
        advice = (
            f"It is called as encoder(x, observed{self._last}). Pass a function that gives it what it needs."
        )
        output = _attempt(encode, advice, *self._arguments(x, observed))
        parts = _moments(output)
        shapes = [isinstance(part, Tensor) and part.shape for part in parts]
        if shapes not in ([(TRIAL, *self.latent_shape)] * 2, [(TRIAL, self.latent_size)] * 2):
            raise ValueError(
                "The encoder must return a mean and a log variance, or a normal distribution, of shape "
                f"{[TRIAL, *self.latent_shape]} for {TRIAL} items; got {_described(parts or output)}."
            )
        _check_repeatable(encode.name, lambda rows: torch.cat(self(x[rows], observed[rows]), dim=1))

    @torch.no_grad()
    def forward(self, x: Tensor, observed: Tensor) -> Posterior:
        answer = _moments(self.network(*self._arguments(x, observed)))
        mean, log_variance = (part.reshape(len(x), -1).to(CPU, torch.float32) for part in answer)
        return Posterior(mean, (log_variance / 2).clamp(*LOG_STD_RANGE))

    def _arguments(self, x: Tensor, observed: Tensor) -> list[Tensor]:
        whole = observed.reshape(len(x), *self.kind.mask_shape, -1).all(dim=-1)
        items = torch.where(observed, x, 0)
        if _channels_first(self.kind, self.layout):
            items = items.reshape(len(x), *self.kind.grid).movedim(-1, 1).contiguous()
        return [items.reshape(len(x), *self.layout), whole, *self._conditions(len(x))]


def _moments(output: Any) -> Sequence[Any]:
    """The mean and the log variance in an encoder's answer, or nothing."""
    output = output.base_dist if isinstance(output, Independent) else output
    if isinstance(output, Normal):
        return output.loc, 2 * output.scale.log()
    output = getattr(output, "latent_dist", output)  # as in diffusers
    if hasattr(output, "mean") and hasattr(output, "logvar"):
        return output.mean, output.logvar
    return output if isinstance(output, tuple | list) else ()


def _channels_first(kind: Kind, shape: Layout) -> bool:
    return len(shape) == 3 and shape != kind.grid


def adapted(adapter: Callable[..., T], name: str, original: Any, *arguments: Any) -> T:
    """Half precision is widened, unless the module's own code insists on it."""
    try:
        return adapter(Frozen(name, original, widen=True), *arguments)
    except ValueError as error:
        if not isinstance(error.__cause__, RuntimeError):
            raise
    return adapter(Frozen(name, original, widen=False), *arguments)


@torch.no_grad()
def _attempt(function: Frozen, advice: str, *arguments: Tensor) -> Any:
    before = torch.get_rng_state()
    try:
        output = function(*arguments)
    except Exception as error:
        given = " and ".join(map(_described, arguments))
        raise ValueError(
            f"The {function.name} failed on {given} ({type(error).__name__}: {error}). {advice}"
        ) from error
    finally:
        if drew := not torch.equal(before, torch.get_rng_state()):
            torch.set_rng_state(before)
    if drew:
        raise ValueError(
            f"The {function.name} draws random numbers even in eval mode, so no answer could be repeated. "
            "Leave out its sampling, and give `F.dropout` the argument `training=self.training`."
        )
    return output


@torch.no_grad()
def _check_repeatable(name: str, answer: Callable[[slice], Tensor]) -> None:
    """An item's answer must be the same alone as in a batch."""
    together = answer(slice(None))
    if not together.isfinite().all():
        raise ValueError(
            f"The {name} returned NaN or infinity. Check its weights: training may have diverged."
        )
    try:
        alone = answer(slice(1))
    except Exception as error:
        raise ValueError(
            f"The {name} failed on a batch of one ({type(error).__name__}: {error}). It must take any number."
        ) from error
    tolerance = 0.02 * float((together - together.mean()).abs().max()) + 1e-5 * float(together.abs().max())
    if not (alone - together[:1]).abs().max() <= tolerance:
        raise ValueError(
            f"The {name} gave one item two answers, alone and in a batch. It must not be random or mix "
            "items, as batch norm does with `track_running_stats=False`."
        )


def _described(value: Any) -> str:
    if isinstance(value, Tensor):
        return f"{str(value.dtype).removeprefix('torch.')} {list(value.shape)}"
    if isinstance(value, tuple | list):
        return f"({', '.join(map(_described, value[:5]))})"
    return f"a {type(value).__name__}"
