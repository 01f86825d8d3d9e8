"""What the user has set up: the item, its mask, the methods and the optimiser."""

import copy
import zlib
from collections.abc import Hashable
from contextlib import suppress
from typing import Any, Self

import numpy as np

from vadviz.bundle import Bundle
from vadviz.checks import check_count
from vadviz.kinds.damage import Damage, checked
from vadviz.kinds.kind import Data, Display
from vadviz.methods import masked
from vadviz.scene.gallery import Gallery
from vadviz.scene.panels import Panels

VIEWS = ("filled", "decoded", "error", "uncertainty")


class Scene:
    """One that is in use never changes: a change is made to a `copy`, which then takes its place."""

    def __init__(self, dataset: str, bundle: Bundle, data: Data, own: bool = False) -> None:
        self.dataset, self.kind = dataset, bundle.kind
        self.given, self.bundle = bundle, _with_neighbours(bundle)  # the user gets their own back
        self.display = display_of(bundle)
        self.gallery = Gallery(self.kind, data, own)
        self.panels = _panels(self.bundle)
        # A saved scene names these two, and must notice if it is opened with others.
        self.checksums = checksums(bundle, self.gallery)
        has_gaps = own and np.isnan(self.gallery.items).any()  # then those are what the user came to fill
        self.mask = self.display.opening_mask | has_gaps
        self.index: int | None = 0  # of the item in the gallery, if it is one of those
        self.original = self.gallery.items[0]
        self.moved: np.ndarray | None = None  # the item, once a point of it has been dragged
        self.warm_start: np.ndarray | None = None  # a latent to begin from, in place of the options' start
        self.damage = Damage()
        self.operator = self.damage.operator  # the latest, which a saved scene can only refer to
        self.view = self.display.opening_view
        self.edition = 0  # how often the bundle has been replaced
        # The mask and the drags that each of the user's faces was left with. Other items share one mask.
        self._left: dict[int | None, tuple[np.ndarray, np.ndarray | None]] = {}

    def copy(self) -> Self:
        other = copy.copy(self)
        other.panels = copy.copy(self.panels)
        return other

    @property
    def item(self) -> np.ndarray:
        """NaN in its own gaps."""
        return self.original if self.moved is None else self.moved

    @property
    def observed(self) -> np.ndarray:
        """What the methods may see: not masked, and known in the first place."""
        return self.mask & self.kind.observed(self.item[None])[0]

    @property
    def truth(self) -> np.ndarray:
        """A dragged face is nobody's, so its hidden points have no truth."""
        return self.item if self.moved is None else self.kind.hide(self.item, self.observed)

    @property
    def name(self) -> str:
        return "This item" if self.index is None else self.gallery.name(self.index)

    @property
    def label(self) -> int | None:
        """The item's class, for a model that is conditioned on it."""
        labels = self.gallery.labels
        return None if labels is None or self.index is None else int(labels[self.index])

    @property
    def question(self) -> Hashable:
        """All that a run depends on."""
        arrays = (self.truth, self.observed, self.warm_start)
        contents = (array if array is None else array.tobytes() for array in arrays)
        return self.dataset, self.edition, self.name, self.label, self.damage, *self.panels.entries, *contents

    def select(self, index: int) -> None:
        """As a click in the gallery does: see `select` in web/scene/scene.ts."""
        index = check_count("index", index, 0, len(self.gallery.items) - 1)
        self._leave()
        self.index, self.original = index, self.gallery.items[index]
        untouched = np.ones_like(self.mask), None
        self.mask, self.moved = self._left.get(index if self._keeps_edits else None, untouched)

    def set_bundle(self, bundle: Bundle) -> None:
        """Another for the same items. The panels keep the methods that it has too."""
        if not isinstance(bundle, Bundle):
            raise ValueError(f"bundle must be a Bundle, as `with_method` gives; got {bundle!r:.60}.")
        if (bundle.kind.name, bundle.kind.item_shape) != (self.kind.name, self.kind.item_shape):
            raise ValueError(
                f"That bundle has {bundle.kind.name} of shape {bundle.kind.item_shape}, and this explorer "
                f"shows {self.kind.name} of shape {self.kind.item_shape}. Open it with vadviz.explore."
            )
        self.given, bundle = bundle, _with_neighbours(bundle)
        chosen = zip(self.panels.entries, self.panels.methods, strict=True)
        kept = [choice for entry, choice in chosen if entry.method in bundle.methods]
        self.bundle, self.kind, self.panels = bundle, bundle.kind, _panels(bundle)
        self.panels.set_methods(kept or self.panels.methods)
        self.checksums, self.edition = checksums(bundle, self.gallery), self.edition + 1

    def set_item(self, item: Any) -> None:
        values = self.kind.read(item).values
        if len(values) != 1:
            raise ValueError(
                f"item must be one item; got {len(values)}. Pass a batch as `explore(data=...)`."
            )
        self._leave()
        self.index, self.original, self.moved = None, values[0], None

    def set_mask(self, observed: Any) -> None:
        self.mask = self.kind.read_mask(observed, 1)[0].copy()

    def set_damage(self, damage: Any) -> None:
        self.damage = checked(damage, self.kind)
        self.operator = self.operator if self.damage.operator is None else self.damage.operator

    def set_moved(self, moved: np.ndarray | None) -> None:
        """None puts every point back."""
        known = self.kind.observed(self.original[None])
        self.moved = None if moved is None else self.kind.read(moved, known).values[0]

    @property
    def _keeps_edits(self) -> bool:
        """Whether the gallery has the user's own faces, which they may download."""
        return self.gallery.own and self.display.edit_tool == "Drag"

    def _leave(self) -> None:
        if self.index is not None:
            left = {self.index: (self.mask, self.moved)} if self._keeps_edits else {None: (self.mask, None)}
            self._left = self._left | left  # a copy of the scene shares the old one


def _with_neighbours(bundle: Bundle) -> Bundle:
    """Faces get them only on request: placing the training faces takes up to a minute."""
    if bundle.kind.grid:
        with suppress(FileNotFoundError):  # the training data is not at hand
            return bundle.with_neighbours()
    return bundle


def _panels(bundle: Bundle) -> Panels:
    panels = Panels(bundle)
    if not panels.pairs:
        raise ValueError(f"The explorer needs a VAD; got {', '.join(bundle.methods)}. Train `vad` too.")
    return panels


def display_of(bundle: Bundle, where: str = "The explorer") -> Display:
    if not (display := bundle.kind.display):
        raise ValueError(
            f"{where} shows images or landmarks, but this is a {bundle.kind.name} bundle. "
            "Fill gaps with it by `vadviz impute` or `bundle.inpaint`."
        )
    return display


def checksums(bundle: Bundle, gallery: Gallery) -> dict[str, str]:
    return {"bundle": checksum(bundle), "gallery": _checksum(gallery.items[:100].tobytes())}


def checksum(bundle: Bundle) -> str:
    """A bundle is the same one with a guest, or with the encoder that the shipped ones have gained."""
    own = (model for name, model in bundle.models.items() if not model.guest and name != masked.NAME)
    weights = (value for model in own for value in model.state_dict().values())
    return _checksum(b"".join(value.flatten()[:256].cpu().numpy().tobytes() for value in weights))


def _checksum(content: bytes) -> str:
    return f"{zlib.crc32(content):08x}"
