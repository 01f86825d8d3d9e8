"""A user's method on a thread of its own, where it can be slow, endless or broken and hold nothing up."""

import ctypes
import sys
import threading
import time
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

from vadviz.device import torch_defaults
from vadviz.methods.base import Method
from vadviz.methods.function import MethodError

T = TypeVar("T")

PATIENCE = 30.0  # seconds for one answer or step
GRACE = 2.0  # seconds that an unwanted call may take, so that a first import is not broken off
TICK = 0.05
# torch gives up the GIL at every operation, and a busy loop then keeps it for this long.
USUAL_TURN, SHORT_TURN = sys.getswitchinterval(), 1e-5

_turns: WeakKeyDictionary[Method, threading.Lock] = WeakKeyDictionary()
_slow: set[object] = set()


class Interrupted(BaseException):
    """No `except Exception` in the user's code catches it."""


class Worker(Generic[T]):
    """It gathers what `work()` yields. A method gets one call at a time, so it need not be thread-safe."""

    def __init__(self, method: Method, work: Callable[[], Iterable[T]]) -> None:
        self.values: list[T] = []
        self.failure: Exception | None = None
        self.stopped = False
        self._label, self._turn = method.label, _turns.setdefault(method, threading.Lock())
        self._ended, self._guard = threading.Event(), threading.Lock()
        self._since, self._calling = time.monotonic(), False
        self._thread = threading.Thread(target=self._run, args=[work], name="vadviz method", daemon=True)
        self._thread.start()
        threading.Thread(target=self._watch, name="vadviz watch", daemon=True).start()

    @property
    def finished(self) -> bool:
        return self._ended.is_set()

    def wait(self, seconds: float | None = None) -> bool:
        return self._ended.wait(seconds)

    def result(self) -> list[T]:
        self.wait()
        if self.failure:
            raise self.failure
        return self.values

    def stop(self) -> None:
        self.stopped |= not self.finished
        self._ended.set()

    def _run(self, work: Callable[[], Iterable[T]]) -> None:
        def values() -> Iterable[T]:
            yield from work()

        try:
            with torch_defaults():
                source = iter(values())
                while not self.finished:
                    if self._turn.acquire(timeout=TICK):
                        try:
                            self._call(lambda: next(source))
                        finally:
                            self._turn.release()
        except (StopIteration, Interrupted):
            self._ended.set()
        except Exception as error:
            self._fail(error)
        except BaseException as error:  # such as sys.exit()
            self._fail(MethodError(f"The method {self._label!r} raised {type(error).__name__}."))

    def _call(self, call: Callable[[], T]) -> None:
        try:
            self._since, self._calling = time.monotonic(), True
            value = call()
        finally:
            with self._guard:
                self._since, self._calling = time.monotonic(), False
        if not self.finished:
            self.values.append(value)

    def _watch(self) -> None:
        self._thread.join(TICK)
        while self._thread.is_alive():
            _slow.add(self)
            sys.setswitchinterval(SHORT_TURN)
            with self._guard:
                waited = time.monotonic() - self._since
                if waited > PATIENCE:
                    what = "gave no answer" if self._calling else "was still busy with an earlier call"
                    advice = "Make it quicker or let it yield as it goes, and define it again."
                    self._fail(MethodError(f"The method {self._label!r} {what} in {PATIENCE:g} s. {advice}"))
                if self._calling and self.finished and waited > min(GRACE, PATIENCE):
                    self._interrupt()
            self._thread.join(TICK)
        if self in _slow:
            _slow.discard(self)
            sys.setswitchinterval(SHORT_TURN if _slow else USUAL_TURN)

    def _fail(self, error: Exception) -> None:
        if not self.finished:
            self.failure = error
            self._ended.set()

    def _interrupt(self) -> None:
        """At the thread's next line of Python. A call into C, such as a sleep, ends first."""
        thread = ctypes.c_ulong(self._thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(Interrupted))
