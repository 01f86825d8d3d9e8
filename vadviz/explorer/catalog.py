"""The data sets that one explorer can switch between. Each opens on first use and keeps its scene."""

import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from os import PathLike
from typing import Any

import torch

from vadviz.bundle import Bundle, load, shipped_names
from vadviz.checks import check_choice
from vadviz.datasets.named import DATASETS, load_data
from vadviz.datasets.read import read_data_for
from vadviz.device import resolve_device, torch_defaults
from vadviz.explorer.scene import Scene, display_of
from vadviz.kinds.kind import Data
from vadviz.paths import data_folder

BundleOrName = Bundle | str | PathLike[str]
OWN = "own"
MAX_PICTURES = 2000  # that are read from a folder or a Dataset


class Catalog:
    def __init__(
        self, bundle: BundleOrName | Mapping[str, BundleOrName], data: Any = None, device: str = "cpu"
    ) -> None:
        """A mapping is all that a dashboard offers, by name. Its first opens now, with any `data`."""
        shipped = {name: source.title for name, source in DATASETS.items() if name in shipped_names()}
        self.served = isinstance(bundle, Mapping)  # then its folders are no business of the visitor's
        self._device = resolve_device(device)
        self.sources: dict[str, BundleOrName]
        if isinstance(bundle, Mapping):
            if not bundle:
                raise ValueError("No bundle is offered. Pass at least one.")
            self.name, self.sources = next(iter(bundle)), dict(bundle)
        elif isinstance(bundle, str) and bundle in shipped:
            self.name, self.sources = bundle, {name: name for name in shipped}
        else:  # beside the user's own bundle, the shipped ones would only be mistaken for it
            self.name, self.sources = OWN, {OWN: bundle}
        self._scenes = {self.name: _scene(self.sources[self.name], data, self._device)}
        self.titles = {name: shipped.get(name, name) for name in self.sources}
        if self.name == OWN:
            self.titles[OWN] = self.scene.bundle.title

    @property
    def scene(self) -> Scene:
        return self._scenes[self.name]

    @property
    def stem(self) -> str:
        """How the name of an exported file begins."""
        return "vadviz-" + re.sub(r"[^\w-]+", "_", self.name)

    def peek(self, name: str) -> Scene:
        """A data set's scene, without switching to it. A name is only ever a key here, never a path."""
        if check_choice("data set", name, self.titles) not in self._scenes:
            try:
                self._scenes[name] = _scene(self.sources[name], None, self._device)
            except (ValueError, OSError) as error:
                if not self.served:
                    raise
                logging.getLogger("vadviz").error("The bundle %r cannot be opened: %s", name, error)
                raise ValueError(f"The bundle {name!r} cannot be opened. Tell whoever serves it.") from error
        return self._scenes[name]

    def open(self, name: str) -> None:
        self.put(name, self.peek(name))

    def put(self, name: str, scene: Scene) -> None:
        self.name, self._scenes[name] = name, scene


@torch_defaults()
def _scene(source: BundleOrName, data: Any, device: torch.device) -> Scene:
    bundle = source if isinstance(source, Bundle) else load(source, device="cpu")
    display_of(bundle)
    if not bundle.wrapped and any(method.device != device for method in bundle.models.values()):
        models = {name: deepcopy(method).to(device) for name, method in bundle.models.items()}
        bundle = replace(bundle, models=models)
    if data is None:
        return Scene(bundle, _samples(bundle))
    data = read_data_for(bundle.kind, data, MAX_PICTURES)
    return Scene(bundle, replace(data, note=data.note or "Your items"), own=True)


def _samples(bundle: Bundle) -> Data:
    name = bundle.about.get("data", "")
    restricted = name in DATASETS and DATASETS[name].restricted
    if restricted and data_folder():
        with suppress(FileNotFoundError):  # the synthetic ones say what they are
            return load_data(name, "test")
    if bundle.samples is None:
        raise ValueError("This bundle has no sample items. Pass some: explore(bundle, data=items).")
    return DATASETS[name].with_home(bundle.samples) if restricted else bundle.samples
