"""What differs between images, landmarks and any other sort of item.

Past `Kind.read`, an incomplete item is a float array with NaN in its gaps. Hidden values are gone from
there on, so nothing downstream can depend on them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor

if TYPE_CHECKING:
    from vadviz.kinds.damage import Damage

MaskMaker = Callable[[np.ndarray], np.ndarray]  # items -> observed
Rearrange = Callable[[np.ndarray], np.ndarray]  # a batch -> the same, with its axes in another order
Adjustment = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]  # a fill and its spread -> the same


@dataclass(frozen=True)
class Data:
    """Items, each with a class if the set has classes."""

    items: np.ndarray
    labels: np.ndarray | None = None  # [N], indices into `classes`
    classes: tuple[str, ...] = ()
    note: str = ""  # where the items come from, as the explorer shows it
    names: tuple[str, ...] = ()  # of the items, if they have any
    columns: tuple[str, ...] = ()  # of a table, if it names them
    other_style: int | None = None  # the class, if any, whose labellers place points in a way of their own

    def take(self, rows: np.ndarray | slice) -> "Data":
        labels = None if self.labels is None else self.labels[rows]
        return replace(self, items=self.items[rows], labels=labels, names=())


@dataclass(frozen=True)
class Encoded:
    """Items as the models see them, and the way back to the items' own units."""

    kind: "Kind"
    items: np.ndarray  # [N, *item_shape], NaN where hidden
    x: Tensor  # [N, D], zero where hidden
    observed: Tensor  # [N, D]
    restore: Callable[[Tensor], np.ndarray]  # [N, D] -> [N, *item_shape]; one item broadcasts
    restore_std: Callable[[Tensor], np.ndarray]
    project: Callable[[np.ndarray], Tensor]  # the inverse of `restore`, which keeps NaN
    refused: Mapping[int, str] = field(default_factory=dict)  # items that cannot be filled, and why
    doubts: Mapping[int, str] = field(default_factory=dict)  # items whose fill may be poor, and why
    cache: dict[Any, Any] = field(default_factory=dict)  # work that one method leaves for another
    condition: np.ndarray | None = None  # [N, ...], such as class labels, for a model that takes one
    # A fill and its spread, in the items' units -> a spread that also covers any other way to read the item.
    widen: Callable[[np.ndarray, np.ndarray], np.ndarray] = lambda _, std: std
    damage: "Damage | None" = None  # that the items have, beside their gaps

    def on(self, device: torch.device) -> tuple[Tensor, Tensor]:
        return self.x.to(device), self.observed.to(device)


@dataclass(frozen=True)
class Defaults:
    """How to train on a kind of item. The numbers were chosen on validation data."""

    settings: Mapping[str, Any]  # where they differ from those of `Settings`
    presets: Mapping[str, Mapping[str, Any]]  # what `quick` and `tiny` change; `items` is how many are used
    fewest_items: int = 5
    fits_on_validation: bool = (
        False  # whether what needs no epochs, such as the scales, learns from those too
    )
    validates_by_fill: bool = False  # whether the best epoch is chosen on hidden values, or by the bound


@dataclass(frozen=True)
class Display:
    """How a kind of item is shown."""

    description: dict[str, Any]  # what the browser needs in order to draw it, with the tools that mask it
    edit_tool: str  # the one that changes the item itself
    opening_mask: np.ndarray  # the `observed` that the explorer starts with
    opening_view: str = "filled"
    # Left, top and side of the square that an item is shown in, if items have a place.
    window: Callable[[np.ndarray], list[float]] = lambda _: []
    # Items to show in place of real ones that must stay out of a bundle, from `x`, `observed` and a count.
    synthetic: Callable[[Tensor, Tensor, int], Data | None] = lambda *_: None


@dataclass(frozen=True)
class Items:
    values: np.ndarray  # [N, *item_shape], NaN where hidden
    single: bool  # whether one item arrived, without a batch axis
    dtype: np.dtype  # of the answer
    scale: float  # the caller's units in one unit of `values`
    rearrange: Rearrange = np.asarray  # to the caller's order of axes

    def answer(self, values: np.ndarray, dtype: Any = None) -> np.ndarray:
        """`values` in the shape and units that the caller used."""
        values = self.batch(values, dtype)
        return values[0] if self.single else values

    def batch(self, values: np.ndarray, dtype: Any = None) -> np.ndarray:
        """As `answer`, but always with a batch axis."""
        dtype = np.dtype(dtype or self.dtype)
        values = values * self.scale
        return self.rearrange((values if dtype.kind == "f" else values.round()).astype(dtype))


def as_array(name: str, value: Any) -> np.ndarray:
    if isinstance(value, Tensor):
        value = value.detach().cpu()
        value = value.float() if value.dtype == torch.bfloat16 else value
    if isinstance(value, np.ma.MaskedArray):
        raise ValueError(f"{name} is a masked array. Pass its `.data`, and `~mask` as `observed`.")
    try:
        array = np.asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:
        raise ValueError(f"{name} must be a rectangular array: {error}") from error
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be a numeric array; got {type(value).__name__} of {array.dtype}.")
    return array


def mean_of_known(values: np.ndarray) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if known.size else float("nan")


class Kind(ABC):
    name: ClassVar[str]
    unit: ClassVar[str]  # what a mask hides: a pixel, a point
    bounded: bool  # whether the models' values lie in [0, 1]
    grid: tuple[int, ...] = ()  # (H, W, C) of the picture that an item is, where convolutions apply
    file_format: ClassVar[str] = ""  # `pictures` or `landmarks`, if the user's files hold such items
    error_note: ClassVar[str] = ""  # says what `error_unit` is
    defaults: ClassVar[Defaults]
    mask_kinds: tuple[str, ...]  # that are drawn from a rate and a seed. Some read the values
    parts: tuple[str, ...] = ()  # masks that hide something by its name
    item_shape: tuple[int, ...]
    mask_shape: tuple[int, ...]  # the leading axes of item_shape

    @property
    def size(self) -> int:
        return int(np.prod(self.item_shape))

    @property
    def display(self) -> Display | None:
        return None

    def read(self, x: Any, observed: Any = None, damaged: bool = False) -> Items:
        """Check a caller's item or batch, and drop its hidden values. A `damaged` one has a wider range."""
        x = as_array("x", x)
        single = x.shape == self.item_shape
        if not single and x.shape[1:] != self.item_shape:
            sides = ", ".join(map(str, self.item_shape))
            raise ValueError(
                f"x has shape {x.shape}. Pass one item of shape ({sides}) or a batch (N, {sides})."
            )
        x = x[None] if single else x
        known = self.observed(x) if observed is None else self.read_mask(observed, len(x))
        dtype, scale = self._units(x.dtype)
        values = self.hide(x.astype(np.result_type(dtype, np.float32), copy=False), known)
        if np.isinf(values).any():
            where = np.argwhere(np.isinf(values))[0].tolist()
            raise ValueError(
                f"x is infinite at {where[single:]}. Mark that {self.unit} as hidden, or correct it."
            )
        if (lost := known & ~self.observed(values)).any():
            where = np.argwhere(lost)[0].tolist()
            raise ValueError(
                f"x is NaN at {where[single:]}, which `observed` calls known. "
                "Set it to False there, or leave `observed` out so that NaN marks the gaps."
            )
        values /= scale
        self._check_range(values)
        return Items(values, single, dtype, scale)

    def read_mask(self, observed: Any, count: int) -> np.ndarray:
        if observed is None:
            raise ValueError("observed is None. Pass a boolean mask, such as one from vadviz.random_mask.")
        observed = as_array("observed", observed)
        if observed.dtype != bool:
            raise ValueError(
                f"observed must be boolean, True where the value is known; got {observed.dtype}. "
                "Compare it first, as in `mask > 0`."
            )
        full = (count, *self.mask_shape)
        if observed.shape not in (full, self.mask_shape):
            raise ValueError(
                f"observed has shape {observed.shape}. Pass {full}, or one mask of {self.mask_shape}."
            )
        return np.broadcast_to(observed, full)

    def observed(self, items: np.ndarray) -> np.ndarray:
        """[N, *mask_shape]: true where a pixel or point has all its values."""
        return ~np.isnan(items).any(axis=tuple(range(1 + len(self.mask_shape), items.ndim)))

    def hide(self, items: np.ndarray, observed: np.ndarray) -> np.ndarray:
        trailing = (1,) * (len(self.item_shape) - len(self.mask_shape))
        return np.where(observed.reshape(observed.shape + trailing), items, np.nan)

    def fitted(self, items: np.ndarray) -> Self:
        """This kind with whatever it must learn from training items in order to encode."""
        return self

    def noisy(self, noise: float) -> Self:
        """This kind, as it encodes items with that much noise."""
        return self

    @property
    def full_scale(self) -> float:
        """In the models' units, the length that a damage's noise is a share of."""
        return 1.0

    def tensors(self) -> dict[str, Tensor]:
        """What `fitted` learned. The constructor takes it back, with `config()`."""
        return {}

    def encode(self, items: np.ndarray) -> Encoded:
        x = self._flat(items)
        observed = ~x.isnan()
        return Encoded(self, items, x.nan_to_num_(0), observed, self.generated, self.generated, self._flat)

    def generated(self, decoded: Tensor) -> np.ndarray:
        """Decoder output that answers no input, such as a draw from the prior, as items."""
        return decoded.detach().cpu().numpy().reshape(-1, *self.item_shape)

    def pose_errors(self) -> Tensor:
        """[S, D]: directions in which `encode` may misplace an item with gaps, each one deviation long."""
        return torch.zeros(0, self.size, dtype=torch.float32)

    def pose_adjustment(self, x: Tensor, observed: Tensor) -> Adjustment:
        """Allows, in a fill, for the chance that `encode` has misread these items altogether."""
        return lambda mean, std: (mean, std)

    def error_unit(self, truth: np.ndarray) -> np.ndarray:
        """The length that counts as 1 when errors are measured, in a shape that divides `truth`."""
        return np.ones((len(truth),) + (1,) * len(self.item_shape))

    def field_errors(self, decoded: np.ndarray, truth: np.ndarray, observed: np.ndarray) -> dict[str, float]:
        """The gap's error in the field's own terms: a mean distance, as a share of each size named."""
        return {}

    def test_masks(self) -> dict[str, MaskMaker]:
        """The masks that a model card is scored on."""
        return {
            f"MCAR {rate}": partial(self.draw_mask, "random", rate=rate, seed=0) for rate in (0.1, 0.5, 0.9)
        }

    @abstractmethod
    def draw_mask(self, kind: str, items: np.ndarray, rate: float, seed: int) -> np.ndarray:
        """`observed` for these items, by one of `mask_kinds` or `parts`."""

    def training_masks(self, items: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """`observed` for these items, of every sort and rate, for a method to learn from."""
        raise NotImplementedError

    @abstractmethod
    def config(self) -> dict[str, Any]: ...

    @abstractmethod
    def _check_range(self, items: np.ndarray) -> None: ...

    def _units(self, dtype: np.dtype) -> tuple[np.dtype, float]:
        """For input of this type: the type of the answer, and the scale of its values."""
        return np.dtype(np.float32 if dtype == np.float32 else np.float64), 1

    def _flat(self, items: np.ndarray) -> Tensor:
        return torch.tensor(items.reshape(len(items), self.size), dtype=torch.float32)
