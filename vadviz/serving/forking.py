"""Kernels forked from one process that has already loaded torch and the bundles.

They start at once, and share that memory. Elsewhere than on Linux, a fork of such a process is not safe.
"""

import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing.connection import wait
from typing import Any

from jupyter_client.provisioning import LocalProvisioner

from vadviz.checks import listed

AVAILABLE = sys.platform == "linux"
PRELOAD = "vadviz.serving.warm"


def _context() -> Any:
    context = multiprocessing.get_context("forkserver" if AVAILABLE else "spawn")
    if AVAILABLE:
        context.set_forkserver_preload([PRELOAD])
    return context


def run_apart(function: Callable[[], None]) -> None:
    """Run a function in a process like a kernel's, so that the server itself never loads torch."""
    global AVAILABLE
    if AVAILABLE:
        with ProcessPoolExecutor(1, _context()) as pool:
            threads = pool.submit(_preload_threads).result()
        if threads:
            AVAILABLE = False
            warnings.warn(
                f"Each visitor's kernel will load its own torch and run the lesson again, which takes "
                f"seconds and hundreds of MB, because the lesson left a thread running: {listed(threads)}. "
                f"End it before the file ends.",
                stacklevel=2,
            )
    with ProcessPoolExecutor(1, _context()) as pool:
        pool.submit(function).result()
        if AVAILABLE and (fault := pool.submit(_preload_fault).result()):
            warnings.warn(
                f"Each visitor's kernel will load its own torch, which takes seconds and hundreds of MB, "
                f"because {PRELOAD} could not be loaded for them to share: {fault}. "
                f"Install vadviz and its requirements again.",
                stacklevel=2,
            )


def _preload_threads() -> list[str]:
    """Those that were running when this process was forked, and that it therefore lacks."""
    return getattr(sys.modules.get(PRELOAD), "running", [])


def _preload_fault() -> str | None:
    """The fork server says nothing of an ImportError, so a fork repeats the import to learn what it was."""
    if PRELOAD in sys.modules:
        return None
    try:
        import_module(PRELOAD)
    except ImportError as error:
        return str(error)
    return "a new Python process does not find it"


class Provisioner(LocalProvisioner):
    async def launch_kernel(self, cmd: list[str], **options: Any) -> Any:
        fork: Any = _Fork(cmd[cmd.index("-f") :], dict(options["env"]), options["cwd"])
        self.process, self.pid = fork, fork.pid
        return self.connection_info


class _Fork:
    """As much of `subprocess.Popen` as the provisioner uses."""

    stdin = stdout = stderr = None

    def __init__(self, arguments: list[str], env: dict[str, str], folder: str) -> None:
        self._process = _context().Process(target=_kernel, args=(arguments, env, folder), daemon=True)
        self._process.start()
        self.pid, self.kill, self.terminate = self._process.pid, self._process.kill, self._process.terminate

    def poll(self) -> int | None:
        return self._process.exitcode

    def wait(self) -> int | None:
        self._process.join()
        return self.poll()

    def send_signal(self, number: int) -> None:
        if self.poll() is None:
            os.kill(self.pid, number)


def _kernel(arguments: list[str], env: dict[str, str], folder: str) -> None:
    import ipywidgets
    from ipykernel.kernelapp import IPKernelApp

    def end_with_the_server() -> None:
        server: Any = multiprocessing.parent_process()
        wait([server.sentinel])
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.setsid()  # Ctrl+C is for the server
    os.chdir(folder)
    os.environ.update(env)
    threading.Thread(target=end_with_the_server, daemon=True).start()
    ipywidgets.register_comm_target()  # which it does itself only if it is imported inside a kernel
    IPKernelApp.launch_instance(arguments, parent_handle=os.getppid())  # with none, it prints a greeting
