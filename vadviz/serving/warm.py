"""Imported once, by the process that kernels are forked from. What it loads, they all share."""

import gc
import sys
import threading
from contextlib import suppress

import ipykernel.kernelapp  # noqa: F401
from websockets import connect  # noqa: F401 (Voila calls it, and the package loads it only on demand)

from vadviz.serving.dashboard import rehearse

sys.modules["debugpy"] = None  # type: ignore[assignment]  # each kernel would load it, for nobody
with suppress(Exception):  # the server rehearses again, where it can report the error
    rehearse()
for thread in set(threading.enumerate()) - {threading.current_thread()}:
    thread.join(10)  # a fork would inherit its locks
gc.collect()
gc.freeze()  # or each kernel's collector would write to the shared pages, and so copy them
