"""What `inpaint` returns, and how it shows itself."""

from dataclasses import InitVar, dataclass
from typing import Any, NamedTuple

import numpy as np

from vadviz.checks import counted
from vadviz.figure import Column, Figure, can_draw
from vadviz.kinds.kind import Kind

PICTURED = 4  # items of a batch
UNCALIBRATED = "Its std is not calibrated, since the bundle has no Gaussian that was fitted to real data."


class Preview(NamedTuple):
    """The first few items, in the kind's own shape and units."""

    kind: Kind
    label: str
    colour: str
    shown: np.ndarray
    decoded: np.ndarray
    items: int  # in the whole batch
    hidden: int  # pixels, points or values, in the whole batch
    damaged: bool = False


class _Previewed:
    __slots__ = ("_preview",)  # which keeps it out of `vars(result)`, where there is only the answer


@dataclass(frozen=True, repr=False)
class Result(_Previewed):
    filled: np.ndarray  # x where observed and undamaged, the method's answer elsewhere
    decoded: np.ndarray  # the method's answer everywhere
    std: np.ndarray | None  # how far each value in `filled` is likely to be off, so 0 where observed
    preview: InitVar[Preview | None] = None
    posterior_std: np.ndarray | None = None  # the method's own spread, which is mostly far too narrow
    calibrated: bool = False  # whether `std` allows for the method's real errors, or is only its own spread

    def __post_init__(self, preview: Preview | None) -> None:
        object.__setattr__(self, "_preview", preview)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (
            self.filled,
            self.decoded,
            self.std,
            self._known,
            self.posterior_std,
            self.calibrated,
        )

    def __repr__(self) -> str:
        arrays = "filled and decoded" if self.std is None else "filled, decoded, std and posterior_std"
        summary = f"{_summary(self._known)} " if self._known else ""
        warning = f". {UNCALIBRATED}" if self._uncalibrated else ""
        return f"<Result: {summary}It has {arrays}, of shape {np.shape(self.filled)}{warning}>"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        text, seen = {"text/plain": repr(self)}, self._known
        if not seen or not seen.items or not can_draw(seen.kind):
            return text, {}
        columns = [
            Column("Filled", seen.colour, np.where(np.isnan(seen.shown), seen.decoded, seen.shown)),
            Column("Decoded", seen.colour, seen.decoded),
        ]
        columns = [Column("Restored", seen.colour, seen.decoded)] if seen.damaged else columns
        note = _summary(seen) + f" These are the first {PICTURED}." * (seen.items > PICTURED)
        note += f" {UNCALIBRATED}" * self._uncalibrated
        numbers = range(len(seen.shown) if seen.items > 1 else 0)
        data, metadata = Figure(seen.kind, seen.shown, columns, None, numbers, (), note)._repr_mimebundle_()
        return data | text, metadata

    @property
    def _uncalibrated(self) -> bool:
        return self.std is not None and not self.calibrated

    @property
    def _known(self) -> Preview | None:
        return getattr(self, "_preview", None)  # one that `inpaint` did not make has none


def _summary(preview: Preview) -> str:
    hidden = counted(preview.hidden, f"hidden {preview.kind.unit}")
    items = counted(preview.items, "damaged item" if preview.damaged else "item")
    return f"{preview.label}, for {hidden} in {items}."
