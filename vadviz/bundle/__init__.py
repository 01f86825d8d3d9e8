"""A bundle: a kind of item, and trained methods that fill its gaps."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from torch import Tensor

from vadviz import cancelling
from vadviz.bundle import guests, saving, storage
from vadviz.bundle.result import PICTURED, Preview
from vadviz.bundle.result import Result as Result
from vadviz.bundle.training_items import neighbours_for
from vadviz.checks import by_reason, check_choice, check_count
from vadviz.device import resolve_device, torch_defaults
from vadviz.kinds.damage import Damage, checked
from vadviz.kinds.kind import Encoded, Items, Kind, as_array
from vadviz.methods.base import Method, Step, check_taken, chosen
from vadviz.methods.bounds import DRAWS, FULL_SEARCH, Bounds, bounds
from vadviz.methods.calibration import expected_error, reference_among
from vadviz.methods.function import Function
from vadviz.methods.inference import PRIORS, RACE_OPTIONS, Options
from vadviz.methods.latent import VAD
from vadviz.paths import MANIFEST, shipped, shipped_names
from vadviz.writing import latest

CHUNK = 500  # items filled at once, which bounds the memory of a large batch
SOLVED_VALUES = 25_000_000  # and this that of a damage's solves, of which each mask has its own
MAX_DRAWS = 100_000


class Bundle(storage.Contents):
    """Get one from `vadviz.load`, `vadviz.train` or `vadviz.wrap`."""

    @property
    def methods(self) -> tuple[str, ...]:
        return tuple(self.models)

    @property
    def title(self) -> str:
        return str(self.about.get("title", "Your data"))

    def __repr__(self) -> str:
        methods = "".join(f"\n  {name}: {method.trained_on}" for name, method in self.models.items())
        return f"<Bundle {self.title!r}, {self.kind.name} of shape {self.kind.item_shape}{methods}>"

    def model(self, name: str) -> Method:
        return self.models[check_choice("method", name, self.models)]

    def kind_of(self, name: str) -> Kind:
        """The one that encodes this method's items. A guest keeps that of its own bundle."""
        model = self.model(name)
        return model.home if model.guest and model.home else self.kind

    def calibrates(self, name: str, damaged: bool = False) -> bool:
        """Whether this method's `std` allows for its real errors."""
        model, reference = self.model(name), reference_among(self.models.values(), damaged)
        return (model.calibrated and not damaged) or (model.has_draws and reference is not None)

    def with_method(
        self,
        name: str,
        function: Callable[..., Any] | Method,
        *,
        batch: bool = False,
        draws: bool = False,
        **options: Any,
    ) -> Self:
        """A new bundle with one more method: `function(x, observed)`, or another bundle's `model(name)`.

        A function gets one item with NaN in its gaps, or with `batch=True` many, and returns an answer of the
        same shape. With `draws=True` it also gets a `count`, and returns that many. A generator yields them
        for each step. Its further parameters are options, here and wherever the method is named.
        """
        if not isinstance(name, str) or not name.strip():
            raise ValueError(f"A method's name must be some text, such as 'mine'; got {name!r:.60}.")
        if name in self.models and not (self.models[name].user_defined or self.models[name].guest):
            raise ValueError(f"This bundle has a method {name!r} of its own. Choose another name.")
        if not isinstance(function, Method):
            method: Method = Function(name, function, batch, draws, options)
        elif batch or draws or options:
            raise ValueError("`batch`, `draws` and options are for a function. Add a model without them.")
        else:
            method = guests.guest(name, function, self)
        return replace(self, models=self.models | {name: method}, about=deepcopy(self.about))

    @torch_defaults()
    def with_neighbours(self, data: Any = None) -> Self:
        """A new bundle that also has the method `neighbours`, which fills from the closest items in `data`.

        Without `data`, they are the bundle's own training set. Nothing is downloaded: if that is not on this
        machine, this raises FileNotFoundError. A bundle that has `neighbours` already keeps it.
        """
        kept = data is None and "neighbours" in self.models
        added = {} if kept else {"neighbours": neighbours_for(self, data)}
        return replace(self, models=self.models | added, about=deepcopy(self.about))

    @torch_defaults()
    def encode(self, x: Any, observed: Any = None) -> Encoded:
        """Items as the networks see them: `.x` and `.observed` [N, values]. `.restore` is the way back."""
        return self.kind.encode(self.kind.read(x, observed).values)

    @torch_defaults()
    def inpaint(
        self,
        x: Any,
        observed: Any = None,
        method: str = "vad",
        seed: int = 0,
        *,
        std: bool = True,
        warn: bool = True,
        condition: Any = None,
        damage: Damage | None = None,
        **options: Any,
    ) -> Result:
        """Fill the gaps of one item or a batch.

        `observed` is true where a value is known; without it, NaN marks the gaps. `std=False` saves the
        work of the spread, and `warn=False` keeps quiet about items that cannot be filled.
        `condition` is each item's class label or other condition, for a wrapped model that takes one.
        `damage` is what `x` has suffered beside its gaps. Then all of it is restored.
        The VAD's `options` are `learning_rate`, `max_steps`, `start`, `kl_weight`,
        `sampling_noise`, `tolerance`, `prior` and `searches`.
        """
        model, settings = self._method(method, seed, options)
        items, damage = self._read(x, observed, damage)
        trusted = model.calibrated and not damage
        reference = None if trusted else reference_among(self.models.values(), bool(damage))
        decoded, spread, posterior = (np.zeros_like(items.values) for _ in range(3))
        for rows, batch in self._batches(method, items, damage, warn, condition):
            decoded[rows], own = model.answer(batch, settings, std)
            if std := own is not None:
                ours = damage.encode(self.kind, batch.items) if model.guest else batch
                error = expected_error(reference, ours, decoded[rows]) if reference else own
                spread[rows], posterior[rows] = batch.widen(decoded[rows], error), own
        hidden = np.isnan(items.values) | bool(damage)

        def in_gaps(values: np.ndarray) -> np.ndarray | None:
            return items.answer(np.where(hidden, values, 0), values.dtype) if std else None

        first = items.values[:PICTURED].copy(), decoded[:PICTURED].copy()
        gaps = np.count_nonzero(~self.kind.observed(items.values))
        return Result(
            items.answer(np.where(hidden, decoded, items.values)),
            items.answer(decoded),
            in_gaps(spread),
            Preview(self.kind, model.label, model.colour, *first, len(decoded), int(gaps), bool(damage)),
            in_gaps(posterior),
            std and self.calibrates(method, bool(damage)),
        )

    @torch_defaults()
    def bounds(
        self,
        x: Any,
        observed: Any = None,
        method: str = "vad",
        seed: int = 0,
        *,
        draws: int = DRAWS,
        warn: bool = True,
        condition: Any = None,
        damage: Damage | None = None,
        **options: Any,
    ) -> Bounds:
        """Each item's `elbo` and importance-weighted bound, `iwae`, on log p(x_observed), in nats.

        A fill is good long before the bound stops rising, so the search runs on for 1,500 steps here, unless
        `max_steps` or `tolerance` says otherwise.
        """
        model, settings = self._method(method, seed, FULL_SEARCH | options)
        if not isinstance(model, VAD):
            raise ValueError(f"{method!r} has no latent, and so no bound. Use a VAD or a VAE.")
        check_count("draws", draws, 1, MAX_DRAWS)
        items, damage = self._read(x, observed, damage)
        found = np.empty((2, len(items.values)))
        for rows, batch in self._batches(method, items, damage, warn, condition):
            found[:, rows] = bounds(model, batch, settings, draws)
        return Bounds(*(found[:, 0] if items.single else found))

    @torch_defaults()
    def steps(
        self,
        x: Any,
        observed: Any = None,
        method: str = "vad",
        seed: int = 0,
        *,
        condition: Any = None,
        damage: Damage | None = None,
        **options: Any,
    ) -> Iterator[Step]:
        """The optimisation behind `inpaint` for one item, a step at a time, with the same options."""
        model, settings = self._method(method, seed, options)
        items, damage = self._read(x, observed, damage)
        if len(items.values) != 1:
            raise ValueError(f"`steps` takes one item; got a batch of {len(items.values)}. Pass x[i].")
        ((_, batch),) = self._batches(method, items, damage, True, condition)

        if (steps := model.steps(batch, settings)) is None:
            raise ValueError(
                f"{method!r} answers at once and has no steps. Use `inpaint`, or method='vad'. "
                "A VAE has steps with start='encoder', and a method of your own if it yields its answers."
            )

        @torch_defaults()  # around each step alone, so that the caller's loop keeps its own modes
        def advance() -> Step | None:
            step = next(steps, None)
            if step and len(step.search_decoded):
                pictures = items.batch(np.concatenate([step.decoded[None], step.search_decoded]))
                return replace(step, decoded=pictures[0], search_decoded=pictures[1:])
            return step and replace(step, decoded=items.batch(step.decoded[None])[0])

        return iter(advance, None)

    @torch_defaults()
    def sample(
        self,
        count: int,
        seed: int = 0,
        *,
        method: str = "vad",
        prior: str | None = None,
        x: Any = None,
        observed: Any = None,
        warn: bool = True,
        condition: Any = None,
        damage: Damage | None = None,
        **options: Any,
    ) -> np.ndarray:
        """Decode `count` draws from the prior or, given `x`, plausible fills of it: `[count, *x.shape]`.

        `prior` is "standard", for N(0, I), or "learned". Draws take the learned one where the method has one,
        and fills the standard one.
        """
        options |= {} if x is None or prior is None else {"prior": prior}
        model, settings = self._method(method, seed, options)
        check_count("count", count, 0, MAX_DRAWS)
        if x is None:
            if observed is not None or damage:
                raise ValueError(
                    f"`{'damage' if damage else 'observed'}` arrived without `x`. Pass the item too."
                )
            return self.kind_of(method).generated(self._generate(method, prior, count, seed, condition))
        items, damage = self._read(x, observed, damage)
        fills = np.empty((count, *items.values.shape), items.values.dtype)
        for rows, batch in self._batches(method, items, damage, warn, condition):
            own = replace(settings, seed=settings.seed ^ rows.start)  # so that no two batches share noise
            if (draws := model.fills(batch, count, own)) is None:
                raise ValueError(f"{method!r} has one answer, and no draws. Use `inpaint`.")
            fills[:, rows] = draws
        fills = np.where(np.isnan(items.values) | bool(damage), fills, items.values)
        answers = items.batch(fills.reshape(-1, *self.kind.item_shape))
        return answers if items.single else answers.reshape(*fills.shape[:2], *answers.shape[1:])

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False, with_items: bool = False) -> None:
        """It says which of your items the folder holds. A table's rows stay out, unless `with_items`.

        `neighbours` is left out, with a warning, since it would need all the training items.
        """
        saving.save(self, Path(folder).expanduser(), overwrite, with_items)

    def _method(self, name: str, seed: int, options: Mapping[str, Any]) -> tuple[Method, Options]:
        """A method with no steps may be given a search's options, so that one loop can serve all methods."""
        settings = chosen(Options(seed), options, model := self.model(name))
        check_taken(name, model, settings, RACE_OPTIONS)
        return model, settings

    def _read(self, x: Any, observed: Any, damage: Any) -> tuple[Items, Damage]:
        damage = checked(damage, self.kind)
        return self.kind.read(x, observed, bool(damage)), damage

    def _generate(self, method: str, prior: str | None, count: int, seed: int, condition: Any) -> Tensor:
        model = self.model(method)
        if not isinstance(model, VAD):
            raise ValueError(f"{method!r} has no latent to draw from. Use a VAD or a VAE, or pass `x`.")
        if prior is None:
            prior = "learned" if model.prior else "standard"
        model.prior_named(check_choice("prior", prior, PRIORS), called=repr(method))  # or it refuses
        return model.generator(count, condition)(model.prior_latents(count, seed, prior))

    def _batches(
        self, method: str, items: Items, damage: Damage, warn: bool, condition: Any
    ) -> Iterator[tuple[slice, Encoded]]:
        """The items a chunk at a time. One warning at the end names those that cannot be filled."""
        refused: dict[int, str] = {}
        doubts: dict[int, str] = {}
        conditions = _conditions(condition, items)
        chunk = CHUNK
        if damage.mixes and (np.isnan(items.values) != np.isnan(items.values[:1])).any():
            chunk = min(CHUNK, SOLVED_VALUES // math.prod(self.kind.mask_shape) ** 2 + 1)
        for first in range(0, len(items.values), chunk):
            cancelling.check()
            rows = slice(first, first + chunk)
            batch = damage.encode(self.kind_of(method), items.values[rows])
            refused |= {first + row: why for row, why in batch.refused.items()}
            doubts |= {first + row: why for row, why in batch.doubts.items()}
            yield rows, batch if conditions is None else replace(batch, condition=conditions[rows])
        if warn:
            _warn(refused, doubts)


def _conditions(condition: Any, items: Items) -> np.ndarray | None:
    """One for each item. A single label serves them all."""
    if condition is None:
        return None
    array, count = as_array("condition", condition), len(items.values)
    if items.single or not array.ndim:
        return np.repeat(array[None], count, axis=0)
    if len(array) != count:
        raise ValueError(f"condition has shape {array.shape}. Pass one for each of the {count} items.")
    return array


def _warn(refused: Mapping[int, str], doubts: Mapping[int, str]) -> None:
    for outcome, reasons in {"Left unfilled, as NaN": refused, "Filled, but in doubt": doubts}.items():
        if reasons:
            named = by_reason((f"item {row}", why) for row, why in reasons.items())
            warnings.warn(f"{outcome}: {named}.", stacklevel=5)


def locate(name: str | PathLike[str]) -> Path:
    """A shipped bundle's name wins over a folder of that name, which `./name` reaches."""
    if not isinstance(name, str | PathLike):
        raise ValueError(f"A bundle is named by a string or a folder; got {type(name).__name__}.")
    folder = shipped("pretrained") / name if name in shipped_names() else Path(name).expanduser()
    if not latest(folder, MANIFEST).is_file():
        raise FileNotFoundError(
            f"{str(name)!r} is neither a shipped bundle ({', '.join(shipped_names())}) "
            f"nor a folder with a {MANIFEST}."
        )
    return folder


@torch_defaults()
def load(name: str | PathLike[str] = "fashion-mnist", *, device: str = "auto") -> Bundle:
    """Open a shipped bundle by its name, or any bundle by its folder."""
    target = resolve_device(device)
    bundle = Bundle(**vars(storage.read(locate(name))))
    for method in bundle.models.values():
        method.to(target)
    return bundle
