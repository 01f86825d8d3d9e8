"""Imported once, by the process that kernels are forked from. What it loads, they all share."""

import gc
import sys
import threading
from contextlib import suppress
from importlib import import_module

from jupyter_client.localinterfaces import localhost
from websockets import connect  # noqa: F401 (Voila calls it, and the package loads it only on demand)

from vadviz.serving.dashboard import rehearse

sys.modules["debugpy"] = None  # type: ignore[assignment]  # each kernel would load it, for nobody
for name in ("ipykernel.kernelapp", "ipykernel.debugger", "IPython.core.debugger", "IPython.core.oinspect"):
    import_module(name)
localhost()  # which looks up the machine's addresses
with suppress(Exception):  # the server rehearses again, where it can report the error
    rehearse()
for thread in set(threading.enumerate()) - {threading.current_thread()}:
    thread.join(10)  # a fork would inherit its locks
gc.collect()
gc.freeze()  # or each kernel's collector would write to the shared pages, and so copy them
