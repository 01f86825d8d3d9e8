"""What runs in each visitor's kernel."""

import json
import logging
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import comm
from voila.utils import get_query_string

from vadviz.bundle import Bundle, load, locate, shipped_names
from vadviz.datasets.named import DATASETS
from vadviz.explorer import assets
from vadviz.explorer.catalog import Catalog
from vadviz.explorer.explorer import Explorer
from vadviz.explorer.scene import display_of
from vadviz.lessons import Classroom


class Dashboard:
    """Built while the kernel waits in the pool. `$VADVIZ_DASHBOARD` may name its `bundles` and its `tour`."""

    def __init__(self) -> None:
        self.explorer = Explorer(_catalog())
        tour = _setting("tour")
        self.classroom = Classroom(self.explorer, tour and _path(tour))

    def welcome(self) -> Classroom:
        """Wait for a visitor, open their link, and return what they see."""
        if "VOILA_KERNEL_ID" in os.environ:
            comm.get_comm_manager().targets.pop("jupyter.widget", None)  # a visitor may not make widgets
            for name in ("Comm", "ipykernel.comm"):  # nor write in the server's terminal
                logging.getLogger(name).disabled = True
        self.explorer.open_link(_query())
        return self.classroom


def rehearse() -> None:
    """Open everything that a visitor could, so that a fault shows before anyone arrives."""
    for name, bundle in _bundles().items():
        display_of(bundle)
        if bundle.samples is None:
            raise ValueError(
                f"The bundle {name!r} has no sample items, so visitors would have nothing to paint on."
            )
    dashboard = Dashboard()
    for name in _bundles():
        dashboard.explorer.dataset = name
        dashboard.explorer.host.recording()  # which works out all that a view will ask for
    assets.plotly()
    dashboard.classroom.close()


def _query() -> str:
    """Voila gives up on a server that is busy for five seconds, which would lose the visitor's link."""
    attempts = (get_query_string() for _ in range(100))
    return next((query for query in attempts if query is not None), "")


def _setting(name: str) -> Any:
    return json.loads(os.environ.get("VADVIZ_DASHBOARD", "{}")).get(name)


def _path(name: str) -> Path:
    return Path(_setting("folder") or ".") / Path(name).expanduser()


@cache
def _catalog() -> Catalog:
    """Opened once, before the kernels are forked."""
    return Catalog(_bundles())


@cache
def _bundles() -> Mapping[str, Bundle]:
    """By the name that links use: a shipped bundle's, or that of its folder."""
    sources = _setting("bundles") or [name for name in DATASETS if name in shipped_names()]
    folders: dict[str, Path] = {}
    for source in sources:
        folder = locate(source if source in shipped_names() else _path(source)).resolve()
        if folders.setdefault(folder.name, folder) != folder:
            raise ValueError(
                f"Links name a bundle by its folder, and {folders[folder.name]} and {folder} "
                f"are both {folder.name!r}. Rename one."
            )
    return {name: load(folder, device="cpu") for name, folder in folders.items()}
