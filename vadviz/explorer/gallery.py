"""The items on offer: filtered by class, shuffled, and shown a page at a time."""

import numpy as np

from vadviz.checks import check_count
from vadviz.kinds.kind import Data, Kind

PAGE = 12


class Gallery:
    def __init__(self, kind: Kind, data: Data, own: bool) -> None:
        self.own = own
        self.items = kind.read(data.items).values
        if not len(self.items):
            raise ValueError("data has no items. Pass at least one.")
        self.labels, self.note, self.names = data.labels, data.note, data.names
        present = [] if data.labels is None else np.unique(data.labels).tolist()
        self.classes = {label: data.classes[label] for label in present}
        self.label: int | None = None
        self._order = np.arange(len(self.items))
        self._page = 0
        self._rng = np.random.default_rng(0)

    @property
    def visible(self) -> np.ndarray:
        """Indices of the items on the current page."""
        return self._order[self._page * PAGE : (self._page + 1) * PAGE]

    def name(self, index: int) -> str:
        if self.names:
            return self.names[index]
        return f"Item {index}" if self.labels is None else f"{self.classes[self.labels[index]]}, item {index}"

    def holds(self, index: int, item: np.ndarray) -> bool:
        same = index < len(self.items) and self.items.dtype == item.dtype
        return same and np.array_equal(self.items[index], item, equal_nan=True)

    def find(self, index: int) -> None:
        """Turn to an item's page, among all classes if the one on show is not its own."""
        if index not in self._order:
            self.filter(None)
        self._page = int(np.argmax(self._order == index)) // PAGE

    def filter(self, label: int | None) -> None:
        if label is not None and label not in self.classes:
            raise ValueError(f"No item has the class {label!r}. Choose one of {list(self.classes)}.")
        order = np.arange(len(self.items))
        self._order = order if label is None else order[self.labels == label]
        self.label, self._page = label, 0

    def shuffle(self) -> None:
        self._order, self._page = self._rng.permutation(self._order), 0

    def turn(self, pages: int) -> None:
        self._page = (self._page + check_count("pages", pages, -1, 1)) % -(-len(self._order) // PAGE)
