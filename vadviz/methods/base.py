"""What every method is: a way to fill gaps, with a name and a colour to be shown by."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from vadviz.checks import changed
from vadviz.kinds.kind import Encoded, Kind
from vadviz.methods.inference import ENCODER, RACE_OPTIONS, SEARCH_OPTIONS, Options
from vadviz.paper.model import Posterior, normal

_no_latent = partial(np.empty, 0)


@dataclass(frozen=True)
class Step:
    """A method with no posterior has empty arrays for it, and NaN for the loss and its terms.

    With several searches, `decoded` is their weighted average, and the rest is of the one that leads.
    """

    index: int  # 0 is the start
    latent: np.ndarray  # the posterior mean
    decoded: np.ndarray
    loss: float  # the negative bound: reconstruction + kl_weight * kl
    converged: bool  # whether the run ends here on a plateau
    last: bool  # whether it ends here, on a plateau or at the step limit
    latent_std: np.ndarray = field(default_factory=_no_latent)  # the posterior's widths
    draw: np.ndarray = field(default_factory=_no_latent)  # the latent that this step drew from the posterior
    reconstruction: float = np.nan  # the misfit of that draw's decode to the observed values
    kl: float = np.nan  # of the posterior from the prior
    gradient: np.ndarray = field(default_factory=_no_latent)  # of the loss by `latent`
    # Each search's own, which the paper's single search under the standard prior leaves empty.
    search_latents: np.ndarray = field(default_factory=_no_latent)  # [S, L]
    search_decoded: np.ndarray = field(default_factory=_no_latent)  # [S, *item_shape]
    search_weights: np.ndarray = field(default_factory=_no_latent)  # [S], which add up to 1


class Method(nn.Module, ABC):
    """All that a bundle asks of a method. Answers are in the items' own shape and units."""

    label: str
    colour: str  # after Okabe and Ito, for colour-blind eyes: blues are VADs, and warm ones take one pass
    cost: str  # of one answer, in a few words
    calibrated = False  # whether it was trained so that its spread matches its errors
    reference = False  # whether its answer and spread can calibrate the other methods' spreads
    missing_rate = 0.0  # of the data that it was trained on
    training_masks = ""  # any further values that were hidden from it in training, in a few words
    origin = ""  # of a method that vadviz did not train on data, in a few words
    borrows = False  # whether it uses the work that another method has left in the batch
    user_defined = False  # whether it is a user's function, which may never return
    has_draws = True  # and a spread
    own_options: tuple[str, ...] = ()  # that it takes beside those of `Options`
    home: Kind | None = None  # the kind of its bundle, which encodes its items
    guest = False  # whether that is another bundle than the one that it is in

    @property
    def unstorable(self) -> str:
        """If it runs the user's own code, and so lives in memory only, what to do about that."""
        return ""

    @property
    def device(self) -> torch.device:
        return next((value.device for value in chain(self.parameters(), self.buffers())), torch.device("cpu"))

    @property
    def trained_on(self) -> str:
        masks = self.training_masks and f"trained on {self.training_masks}"
        return self.origin or masks or f"trained with {self.missing_rate:.0%} missing"

    @property
    def met_gaps(self) -> bool:
        """Whether any of its training items had one."""
        return bool(self.missing_rate or self.training_masks)

    @property
    def summary(self) -> str:
        """What it is, for its panel."""
        return self.trained_on[0].upper() + self.trained_on[1:]

    def resolve(self, options: Options) -> Options:
        """`options` with this method's own values in the place of None."""
        return options

    def starts(self, options: Options) -> list[str]:
        """Where its search of a latent space can begin, if it searches one with these options."""
        return []

    def priors(self, options: Options) -> list[str]:
        """Those under which it can run several searches. With none, it takes no `prior` or `searches`."""
        return []

    def knows_damage(self, options: Options) -> bool:
        """Whether it allows for a batch's damage. Any other takes the damaged item for a clean one."""
        return False

    def takes(self, options: Options) -> set[str]:
        """The names of the options that bear on its answer."""
        search = SEARCH_OPTIONS if self.starts(options) else ()
        return {"seed", *search, *(RACE_OPTIONS if self.priors(options) else ())}

    @abstractmethod
    def answer(self, batch: Encoded, options: Options, std: bool) -> tuple[np.ndarray, np.ndarray | None]:
        """Its answer everywhere and, if `std` asks for it and it has one, the spread."""

    def steps(self, batch: Encoded, options: Options) -> Iterator[Step] | None:
        """The way to the answer for a batch of one item, or None if it answers at once."""
        return None

    def progress(self, batch: Encoded, options: Options) -> Iterator[Step]:
        """Its steps, or else its answer as the only one."""
        if (steps := self.steps(batch, options)) is None:
            yield Step(0, np.empty(0), self.answer(batch, options, std=False)[0][0], np.nan, True, True)
        else:
            yield from steps

    def fills(self, batch: Encoded, count: int, options: Options) -> np.ndarray | None:
        """Plausible fills, [count, N, *item_shape], or None if it has only one."""
        return None

    def gallery_latents(self, batch: Encoded) -> Tensor | None:
        """[N, L] for the latent map, if finding them is slow enough to be worth storing."""
        return None

    def config(self) -> dict[str, Any]:
        """JSON from which `from_config` builds this method again, without its weights."""
        raise NotImplementedError

    @classmethod
    def from_config(cls, config: dict[str, Any], kind: Kind) -> Self:
        return cls(**config)


def chosen(options: Options, changes: Mapping[str, Any], *methods: Method) -> Options:
    """`options` with a caller's changes, among which may be these methods' own."""
    own = {name: None for method in methods for name in method.own_options if name in changes}
    return changed(options.with_own(own | options.own), changes)


def unused(method: Method, options: Options) -> dict[str, Any]:
    """The options that were changed and that it would ignore, each with its usual value."""
    taken = method.takes(options)
    if not (ignored := [name for name in vars(options) if name not in (*taken, *options.own)]):
        return {}
    usual, given = vars(method.resolve(Options())), vars(method.resolve(options))
    return {name: usual[name] for name in ignored if not np.array_equal(given[name], usual[name])}


def check_taken(name: str, method: Method, options: Options, among: Iterable[str]) -> None:
    if refused := [option for option in unused(method, options) if option in among]:
        encodes = method.starts(replace(options, start=ENCODER)) and not method.starts(options)
        advice = "Add start='encoder', so that it searches" if encodes else "Give that to a plain VAD instead"
        raise ValueError(f"{name!r} has no use for {' or '.join(refused)}. {advice}, or leave it out.")


class Fill(NamedTuple):
    decoded: Tensor  # [N, D]
    posterior: Posterior | None = None
    std: Tensor | None = None  # where it comes with the answer, at no further cost


class Model(Method):
    """A method that works on flat, normalised items: `x` [N, D] and boolean `observed` [N, D]."""

    @abstractmethod
    def fill(self, x: Tensor, observed: Tensor, options: Options) -> Fill: ...

    def std(self, x: Tensor, observed: Tensor, fill: Fill, options: Options) -> Tensor:
        """The spread of each value around `fill`, [N, D], for a model whose fill comes without."""
        raise NotImplementedError

    @abstractmethod
    def draws(self, x: Tensor, observed: Tensor, count: int, options: Options) -> Tensor:
        """Plausible fills, [count N, D], one whole batch after another. Only their hidden values count."""

    def given(self, batch: Encoded) -> "Model":
        """This model with the batch's damage and conditions in it, for calls that take `x` or latents."""
        return self

    def answer(self, batch: Encoded, options: Options, std: bool) -> tuple[np.ndarray, np.ndarray | None]:
        model = self.given(batch)
        fill = model.fill_batch(batch, options)
        decoded = batch.restore(finite(fill.decoded))
        if not std:
            return decoded, None
        spread = model.std(*batch.on(self.device), fill, options) if fill.std is None else fill.std
        return decoded, batch.restore_std(spread)

    def fill_batch(self, batch: Encoded, options: Options) -> Fill:
        return self.fill(*batch.on(self.device), options)

    def fills(self, batch: Encoded, count: int, options: Options) -> np.ndarray:
        draws = finite(self.given(batch).draws(*batch.on(self.device), count, options))
        draws = draws.clamp(0, 1) if batch.kind.bounded else draws
        if len(batch.x) == 1:  # its way back serves all the draws at once
            return batch.restore(draws)[:, None]
        fills = np.empty((count, *batch.items.shape), batch.items.dtype)
        for fill, draw in zip(fills, draws.unflatten(0, (count, len(batch.x))), strict=True):
            fill[:] = batch.restore(draw)
        return fills

    def normal(self, shape: tuple[int, ...], seed: int) -> Tensor:
        return normal(shape, torch.Generator().manual_seed(int(seed)), self.device)


def finite(decoded: Tensor) -> Tensor:
    if not np.isfinite(decoded.cpu().numpy()).all():
        raise FloatingPointError("The optimisation diverged. Lower the learning rate or the sampling noise.")
    return decoded


def as_float16(values: Tensor) -> Tensor:
    """Rounded to what float16 holds, so that a bundle's file is half the size and still exact."""
    return values.half().float()


def round_weights(module: nn.Module) -> None:
    module.load_state_dict({name: as_float16(value) for name, value in module.state_dict().items()})
