"""Undo and redo."""

from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")
DEPTH = 100


class History(Generic[T]):
    def __init__(self, now: T) -> None:
        self.now = now
        self.past: deque[T] = deque(maxlen=DEPTH)
        self.future: deque[T] = deque()
        self.gesture: object = None

    def record(self, state: T, gesture: object = None) -> None:
        """Successive changes with the same `gesture`, such as the parts of one stroke, undo together."""
        if gesture is None or gesture != self.gesture:
            self.past.append(self.now)
        self.future.clear()
        self.now, self.gesture = state, gesture

    def undo(self) -> bool:
        """Whether there was anything to undo."""
        return self._travel(self.past, self.future)

    def redo(self) -> bool:
        return self._travel(self.future, self.past)

    def copy(self, change: Callable[[T], T] = lambda state: state) -> "History[T]":
        other = History(change(self.now))
        other.past.extend(map(change, self.past))
        other.future.extend(map(change, self.future))
        other.gesture = self.gesture
        return other

    def _travel(self, source: deque[T], target: deque[T]) -> bool:
        if not source:
            return False
        target.append(self.now)
        self.now, self.gesture = source.pop(), None
        return True
