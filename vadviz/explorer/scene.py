"""What the user has set up: the item, its mask and their history, the methods and the optimiser."""

import copy
import zlib
from typing import Any, NamedTuple, Self

import numpy as np

from vadviz.bundle import Bundle
from vadviz.checks import check_count
from vadviz.explorer.gallery import Gallery
from vadviz.explorer.history import History
from vadviz.explorer.lineup import Lineup
from vadviz.kinds.kind import Data, Display


class Drawn(NamedTuple):
    item: np.ndarray
    name: str


class Edit(NamedTuple):
    mask: np.ndarray
    moved: np.ndarray | None = None  # the item, once a point of it has been dragged
    drawn: Drawn | None = None  # an image of the user's making, in the chosen one's place


class Scene:
    """Arrays here are replaced, never changed in place. `revision` rises whenever the answer may change."""

    def __init__(self, bundle: Bundle, data: Data, own: bool = False) -> None:
        """`own` says that the data is the user's, and not a sample."""
        self.bundle, self.kind = bundle, bundle.kind
        self.display = display_of(bundle)
        self.tools = (*self.display.description["tools"], self.display.edit_tool)
        self.description = self.display.description | {"tools": self.tools}
        self.lineup = Lineup(bundle)
        self.revision = 0
        self.dragged_at = -1  # the revision that the latest drag made
        self._warm: tuple[int, np.ndarray | None] = (-1, None)
        self.home = self.gallery = Gallery(self.kind, data, own)
        # A saved scene names these two, and must notice if it is opened with others.
        self.checksums = {"bundle": checksum(bundle), "gallery": _checksum(self.home.items[:100].tobytes())}
        has_gaps = own and np.isnan(self.gallery.items).any()  # then those are what the user came to fill
        self.history = History(Edit(self.display.opening_mask | has_gaps))
        self._index: int | None = 0
        self.select(0)
        # A method's first answer includes work that is done once, which is no part of the cost on show.
        for name in self.lineup.offered:
            bundle.inpaint(self.item, method=name, std=False, warn=False, max_steps=1)

    def copy(self) -> Self:
        """One to change on trial. The bundle and the galleries are shared."""
        other = copy.copy(self)
        other.lineup = copy.copy(self.lineup)
        other.history = self.history.copy()
        return other

    @property
    def edit(self) -> Edit:
        return self.history.now

    @property
    def mask(self) -> np.ndarray:
        return self.edit.mask

    @property
    def index(self) -> int | None:
        """Of the item in the gallery, if it is one of those."""
        return None if self.edit.drawn else self._index

    @property
    def original(self) -> np.ndarray:
        """The item before any drag."""
        return self.edit.drawn.item if self.edit.drawn else self._chosen

    @property
    def item(self) -> np.ndarray:
        """NaN in its own gaps."""
        return self.original if self.edit.moved is None else self.edit.moved

    @property
    def observed(self) -> np.ndarray:
        """What the methods may see: not masked, and known in the first place."""
        return self.mask & self.kind.observed(self.item[None])[0]

    @property
    def truth(self) -> np.ndarray:
        """A dragged face is nobody's, so its hidden points have no truth."""
        return self.item if self.edit.moved is None else self.kind.hide(self.item, self.observed)

    @property
    def name(self) -> str:
        if self.edit.drawn:
            return self.edit.drawn.name
        return "Your item" if self.index is None else self.gallery.name(self.index)

    @property
    def warm_start(self) -> np.ndarray | None:
        """The latent that was given to `start_from`, until the next change."""
        return self._warm[1] if self._warm[0] == self.revision else None

    def start_from(self, latent: np.ndarray | None) -> None:
        self._warm = (self.revision, latent)

    def select(self, index: int) -> None:
        self._index = check_count("index", index, 0, len(self.gallery.items) - 1)
        self._show(self.gallery.items[self._index])

    def set_item(self, item: Any) -> None:
        values = self.kind.read(item).values
        if len(values) != 1:
            raise ValueError(
                f"item must be one item; got {len(values)}. Pass a batch as `explore(data=...)`."
            )
        self._index = None
        self._show(values[0])

    def set_gallery(self, gallery: Gallery) -> None:
        self.gallery = gallery
        self.select(int(gallery.visible[0]))

    def filter(self, label: int | None) -> None:
        self.gallery.filter(label)
        self.set_gallery(self.gallery)

    def shuffle(self) -> None:
        self.gallery.shuffle()
        self.set_gallery(self.gallery)

    def set_mask(self, observed: Any, gesture: object = None) -> None:
        mask = self.kind.read_mask(observed, 1)[0].copy()
        if not np.array_equal(mask, self.mask):
            self._record(self.edit._replace(mask=mask), gesture)

    def paint(self, observed: np.ndarray, gesture: object) -> None:
        """The browser paints over the item's own gaps too. They must not join the mask, which outlives it."""
        self.set_mask(np.where(self.kind.observed(self.item[None])[0], observed, self.mask), gesture)

    def draw(self, image: np.ndarray, gesture: object, name: str = "") -> None:
        name = name or (self.name if self.edit.drawn else f"{self.name}, edited")
        self._record(self.edit._replace(drawn=Drawn(self.kind.read(image).values[0], name)), gesture)

    def canvas(self, gesture: object) -> np.ndarray:
        """The image as it was when this gesture began."""
        if gesture != self.history.gesture or not self.edit.drawn:
            return self.item
        return before.item if (before := self.history.past[-1].drawn) else self._chosen

    def drag(self, site: int, place: Any, gesture: object = None) -> None:
        moved = self.item.copy()
        if (
            not self.observed.flat[check_count("point", site, 0, self.mask.size - 1)]
            or np.shape(place) != moved.shape[1:]
        ):
            raise ValueError("Only an observed point can be dragged, to an x and a y.")
        moved[site] = place
        self.set_moved(moved, gesture)
        self.dragged_at = self.revision

    def set_moved(self, moved: np.ndarray | None, gesture: object = None) -> None:
        """None puts every point back."""
        if moved is not None:
            moved = self.kind.read(moved, self.kind.observed(self.original[None])).values[0]
        if moved is not self.edit.moved:
            self._record(self.edit._replace(moved=moved), gesture)

    def reveal(self, site: int) -> None:
        """Show the methods the truth at one pixel or point."""
        check_count(self.kind.unit, site, 0, self.mask.size - 1)
        if not self.kind.observed(self.truth[None]).flat[site]:
            raise ValueError(f"That {self.kind.unit} has no known truth to reveal.")
        mask = self.mask.copy()
        mask.flat[site] = True
        self.set_mask(mask)

    def clear(self) -> None:
        self.set_mask(np.ones_like(self.mask))

    def invert(self) -> None:
        self.set_mask(~self.mask)

    def draw_mask(self, kind: str, rate: float = 0, seed: int = 0) -> None:
        self.set_mask(self.kind.draw_mask(kind, self.item[None], rate, seed))

    def undo(self) -> None:
        self.revision += self.history.undo()

    def redo(self) -> None:
        self.revision += self.history.redo()

    def set_pair(self, pair: str) -> None:
        self.lineup.set_pair(pair)
        self.revision += 1

    def set_baseline(self, baseline: str) -> None:
        self.lineup.set_baseline(baseline)
        self.revision += 1

    def set_options(self, **options: Any) -> None:
        self.lineup.set_options(**options)
        self.revision += 1

    def reseed(self) -> None:
        self.set_options(seed=self.lineup.options.seed + 1)

    def _show(self, item: np.ndarray) -> None:
        """The masks carry over to another item, and the drags do not. Undo brings a drawing back."""
        self._chosen, self.window = item, self.display.window(item)
        if self.edit.drawn:
            self._record(Edit(self.mask), None)
        self.history = self.history.copy(lambda edit: edit._replace(moved=None))
        self.revision += 1

    def _record(self, edit: Edit, gesture: object) -> None:
        self.history.record(edit, gesture)
        self.revision += 1


def display_of(bundle: Bundle, where: str = "The explorer") -> Display:
    if not (display := bundle.kind.display):
        raise ValueError(
            f"{where} shows images or landmarks, but this is a {bundle.kind.name} bundle. "
            "Fill gaps with it by `vadviz impute` or `bundle.inpaint`."
        )
    return display


def checksum(bundle: Bundle) -> str:
    weights = (value for model in bundle.models.values() for value in model.state_dict().values())
    return _checksum(b"".join(value.flatten()[:256].cpu().numpy().tobytes() for value in weights))


def _checksum(content: bytes) -> str:
    return f"{zlib.crc32(content):08x}"
