"""The data sets that one explorer can switch between. Each opens on first use."""

import logging
from collections.abc import Hashable, Mapping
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
from vadviz.explorer.run import Run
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
            self.first, self.sources = next(iter(bundle)), dict(bundle)
        elif isinstance(bundle, str) and bundle in shipped:
            self.first, self.sources = bundle, {name: name for name in shipped}
        else:  # beside the user's own bundle, the shipped ones would only be mistaken for it
            self.first, self.sources = OWN, {OWN: bundle}
        self._scenes = {self.first: _scene(self.first, self.sources[self.first], data, self._device)}
        # The latest, by their question. A dashboard's kernels are forked with those of the opening scenes.
        self.runs: dict[Hashable, Run] = {}
        self.titles = {name: shipped.get(name, name) for name in self.sources}
        if self.first == OWN:
            self.titles[OWN] = self._scenes[OWN].bundle.title

    def opening(self, name: str) -> Scene:
        """A data set's first scene. A name is only ever a key here, never a path."""
        if check_choice("data set", name, self.titles) not in self._scenes:
            try:
                self._scenes[name] = _scene(name, self.sources[name], None, self._device)
            except (ValueError, OSError) as error:
                if not self.served:
                    raise
                logging.getLogger("vadviz").error("The bundle %r cannot be opened: %s", name, error)
                raise ValueError(f"The bundle {name!r} cannot be opened. Tell whoever serves it.") from error
        return self._scenes[name]


@torch_defaults()
def _scene(name: str, source: BundleOrName, data: Any, device: torch.device) -> Scene:
    bundle = source if isinstance(source, Bundle) else load(source, device="cpu")
    display_of(bundle)
    if not bundle.wrapped and any(method.device != device for method in bundle.models.values()):
        models = {name: deepcopy(method).to(device) for name, method in bundle.models.items()}
        bundle = replace(bundle, models=models)
    if data is None:
        scene = Scene(name, bundle, _samples(bundle))
    else:
        data = read_data_for(bundle.kind, data, MAX_PICTURES)
        scene = Scene(name, bundle, replace(data, note=data.note or "Your items"), own=True)
    # A method's first answer includes work that is done once, which is no part of the cost on show.
    for method in scene.lineup.offered:
        bundle.inpaint(scene.item, method=method, std=False, warn=False, max_steps=1)
    return scene


def _samples(bundle: Bundle) -> Data:
    name = bundle.about.get("data", "")
    restricted = name in DATASETS and DATASETS[name].restricted
    if restricted and data_folder():
        with suppress(FileNotFoundError):  # the synthetic ones say what they are
            return load_data(name, "test")
    if bundle.samples is None:
        raise ValueError("This bundle has no sample items. Pass some: explore(bundle, data=items).")
    return DATASETS[name].with_home(bundle.samples) if restricted else bundle.samples
