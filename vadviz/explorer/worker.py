"""The one thread that owns an explorer's state. Everyone else hands it commands.

An asyncio task would stall whenever a cell runs, and with ipykernel 7 callbacks may arrive on a thread of
their own.
"""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


class Worker:
    """Runs commands in order, then `tick`, which returns the seconds until its next turn, or None.

    The thread exists only while there is work. Python waits for it at exit, since torch aborts the process
    when a thread is cut off inside it.
    """

    def __init__(self, tick: Callable[[], float | None], on_error: Callable[[Exception], None]) -> None:
        self._tick, self._on_error = tick, on_error
        self._commands: deque[Callable[[], object]] = deque()
        self._wake = threading.Condition()
        self._thread: threading.Thread | None = None
        self._closed = False

    def post(self, command: Callable[[], object]) -> bool:
        """Queue a command and return at once. False if the worker is closed."""
        with self._wake:
            if self._closed:
                return False
            self._commands.append(command)
            if self._thread is None:
                self._thread = threading.Thread(target=self._loop, name="vadviz", daemon=False)
                self._thread.start()
            self._wake.notify()
            return True

    def call(self, command: Callable[[], T]) -> T:
        """Run a command and wait. Its error is raised here."""
        future: Future[T] = Future()

        def relay() -> None:
            try:
                future.set_result(command())
            except Exception as error:
                future.set_exception(error)

        if threading.current_thread() is self._thread:  # from an observer
            self.post(lambda: None)  # so that a tick follows
            return command()
        if not self.post(relay):
            raise RuntimeError("This explorer is closed. Open another with vadviz.explore().")
        return future.result()

    def close(self) -> None:
        with self._wake:
            self._closed, thread = True, self._thread
            self._wake.notify()
        if thread and thread is not threading.current_thread():
            thread.join()

    def _loop(self) -> None:
        delay: float | None = None
        while True:
            with self._wake:
                ending = self._closed or not threading.main_thread().is_alive()
                if not self._commands and (delay is None or ending):
                    self._thread = None
                    return
                if not self._commands:
                    self._wake.wait(delay)
                commands = list(self._commands)
                self._commands.clear()
            for command in commands:
                self._guard(command)
            delay = None if self._closed else self._guard(self._tick)

    def _guard(self, action: Callable[[], T]) -> T | None:
        try:
            return action()
        except Exception as error:
            if not self._closed:  # else there is nowhere left to show it
                self._on_error(error)
            return None
