"""Starting Voila and JupyterLab."""

import json
import os
import shutil
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vadviz.checks import check_count
from vadviz.paths import shipped

HOST = "127.0.0.1"
FIRST_PORT = 8866


def serve(port: int | None, browser: bool, dashboard: Path | None = None) -> None:
    arguments = [f"--port={_free_port(port)}", f"--Voila.ip={HOST}", "--Voila.port_retries=0"]
    arguments += [
        "--preheat_kernel=True",
        "--pool_size=1",
        "--template=vadviz",
        f"--Voila.open_browser={browser}",
    ]
    # One image is too small to share out, and idle torch threads would spin against the browser.
    with _scratch_with_kernel({"OMP_NUM_THREADS": "1"}) as scratch:
        # Voila serves files from the notebook's folder, so that folder holds nothing else.
        (root := scratch / "root").mkdir()
        notebook = shutil.copyfile(
            dashboard or shipped("notebooks") / "dashboard.ipynb", root / "vadviz.ipynb"
        )
        # Voila also finds templates under nbconvert. A folder named voila here would hide its own themes.
        shutil.copytree(shipped("ui") / "static" / "voila", scratch / "nbconvert" / "templates" / "vadviz")
        from voila.app import Voila

        _send_without_delay()
        Voila.launch_instance([str(notebook), *arguments])


def lab(folder: Path, port: int | None, browser: bool) -> None:
    arguments = [f"--port={_free_port(port)}", f"--ip={HOST}", "--ServerApp.port_retries=0"]
    arguments += [
        f"--ServerApp.root_dir={folder.resolve()}",
        "--LabApp.default_url=/lab/tree/quick-start.ipynb",
    ]
    arguments += [] if browser else ["--no-browser"]
    arguments += ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    for name in copy_notebooks(folder):
        print(f"Kept your {folder / name}, which differs from the shipped one. Delete it to get that back.")
    with _scratch_with_kernel({"OMP_WAIT_POLICY": "PASSIVE"}):
        from jupyterlab.labapp import LabApp

        _send_without_delay()
        LabApp.launch_instance(arguments)


def copy_notebooks(folder: Path) -> list[str]:
    """Copy the notebooks that `folder` lacks. Returns the names of those that differ there."""
    folder.mkdir(parents=True, exist_ok=True)
    kept = []
    for notebook in sorted(shipped("notebooks").glob("*.ipynb")):
        copy = folder / notebook.name
        if not os.path.lexists(copy):
            shutil.copyfile(notebook, copy)
        elif not copy.is_file() or copy.read_bytes() != notebook.read_bytes():
            kept.append(notebook.name)
    return kept


def _send_without_delay() -> None:
    """Turn off Nagle's algorithm on kernel websockets, for which the server has no setting.

    With it, a fill waits up to 40 ms for the browser to acknowledge the status message before it.
    """
    from jupyter_server.services.kernels.websocket import KernelWebsocketHandler

    original = KernelWebsocketHandler.open

    async def open_promptly(self: KernelWebsocketHandler, *args: Any, **kwargs: Any) -> None:
        self.set_nodelay(True)
        await original(self, *args, **kwargs)

    KernelWebsocketHandler.open = open_promptly  # type: ignore[method-assign]


def _free_port(wanted: int | None) -> int:
    ports = (
        range(FIRST_PORT, FIRST_PORT + 100) if wanted is None else [check_count("--port", wanted, 1, 65535)]
    )
    for port in ports:
        with socket.socket() as probe:
            if os.name != "nt":  # as the server will: a port that was just closed is free
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((HOST, port))
            except OSError as error:
                cause = error.strerror
                continue
            return port
    raise OSError(
        f"Port {port} is busy or not allowed ({cause}). Stop what uses it, or choose another with --port."
    )


@contextmanager
def _scratch_with_kernel(defaults: dict[str, str]) -> Iterator[Path]:
    """Make `python3` mean this interpreter: a kernel that the user has registered may lack vadviz."""
    with tempfile.TemporaryDirectory(prefix="vadviz-") as scratch:
        kernel = Path(scratch, "kernels", "python3")
        kernel.mkdir(parents=True)
        spec = {
            "argv": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
            "display_name": "Python 3 (vadviz)",
            "language": "python",
            "env": {name: os.environ.get(name, value) for name, value in defaults.items()},
        }
        (kernel / "kernel.json").write_text(json.dumps(spec))
        os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, [scratch, os.environ.get("JUPYTER_PATH")]))
        if data := os.environ.get("VADVIZ_DATA"):  # kernels start in another folder
            os.environ["VADVIZ_DATA"] = str(Path(data).expanduser().resolve())
        yield Path(scratch)
