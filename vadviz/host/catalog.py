"""The data sets that one explorer can switch between. Each opens on first use."""

import logging
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from itertools import chain, count
from os import PathLike
from typing import Any, cast

from vadviz.bundle import Bundle, load, locate
from vadviz.checks import check_choice
from vadviz.datasets.named import DATASETS, load_data
from vadviz.datasets.read import read_data_for
from vadviz.device import resolve_device, torch_defaults
from vadviz.host.run import Run
from vadviz.kinds.kind import Data
from vadviz.paths import data_folder, shipped_names
from vadviz.scene.scene import Scene, display_of

BundleOrName = Bundle | str | PathLike[str]
Bundles = BundleOrName | Sequence[BundleOrName] | Mapping[str, BundleOrName]
OWN = "own"
NEIGHBOURS = "neighbours"
MAX_PICTURES = 2000  # that are read from a folder or a Dataset


class Catalog:
    def __init__(
        self, bundle: Bundles, data: Any = None, device: str = "cpu", *, served: bool = False
    ) -> None:
        """The first bundle opens now. `data` is its gallery, and that of any other for the same items.

        Where they are `served` by a dashboard, their folders are no business of the visitor's.
        """
        shipped = {name: source.title for name, source in DATASETS.items() if name in shipped_names()}
        self.served, self._device = served, resolve_device(device)
        self.sources: dict[str, BundleOrName]
        if isinstance(bundle, Mapping | list | tuple):
            self.sources = named(bundle)
            self.first = next(iter(self.sources))
        elif isinstance(bundle, str) and bundle in shipped:
            self.first, self.sources = bundle, {name: name for name in shipped}
        else:  # beside the user's own bundle, the shipped ones would only be mistaken for it
            self.first, self.sources = OWN, {OWN: cast(BundleOrName, bundle)}
        for source in () if self.served else self.sources.values():  # a mistake shows now, not at a click
            if isinstance(source, Bundle):
                display_of(source)
            else:
                locate(source)

        first = self._bundle(self.first)
        if data is not None:
            data = read_data_for(first.kind, data, MAX_PICTURES)
            data = replace(data, note=data.note or "Your items")
        self._galleries = {first.kind.item_shape: data}
        self._scenes = {self.first: _scene(self.first, first, data)}
        # The latest, by their question. A dashboard's kernels are forked with those of the opening scenes.
        self.runs: dict[Hashable, Run] = {}
        free = {name: title for name, title in shipped.items() if title not in self.sources}
        self.titles = {name: free.get(name, name) for name in self.sources}
        if self.sources.get(OWN) is bundle:
            self.titles[OWN] = first.title

    def opening(self, name: str) -> Scene:
        """A data set's first scene. A name is only ever a key here, never a path."""
        if check_choice("data set", name, self.titles) not in self._scenes:
            try:
                bundle = self._bundle(name)
                self._scenes[name] = _scene(name, bundle, self._galleries.get(bundle.kind.item_shape))
            except (ValueError, OSError) as error:
                if not self.served:
                    raise
                logging.getLogger("vadviz").error("The bundle %r cannot be opened: %s", name, error)
                raise ValueError(f"The bundle {name!r} cannot be opened. Tell whoever serves it.") from error
        return self._scenes[name]

    def trained_on(self, name: str) -> str | None:
        """The named data set that an offered bundle learned from, if it is open or in memory."""
        bundle = self._scenes[name].bundle if name in self._scenes else self.sources[name]
        return bundle.about.get("data") if isinstance(bundle, Bundle) else None

    @torch_defaults()
    def _bundle(self, name: str) -> Bundle:
        source, device = self.sources[name], self._device
        bundle = source if isinstance(source, Bundle) else load(source, device="cpu")
        display_of(bundle)
        if not bundle.wrapped and any(method.device != device for method in bundle.models.values()):
            models = {name: deepcopy(method).to(device) for name, method in bundle.models.items()}
            bundle = replace(bundle, models=models)
        return bundle


def named(bundles: Sequence[BundleOrName] | Mapping[str, BundleOrName]) -> dict[str, BundleOrName]:
    """In a list, a bundle goes by its shipped name, its folder's or its title, with a number if repeated."""
    if not bundles:
        raise ValueError("No bundle is offered. Pass at least one.")
    if isinstance(bundles, Mapping):
        for title in bundles:
            if not isinstance(title, str) or not title.strip():
                raise ValueError(f"A bundle's title must be some text, such as 'Mine'; got {title!r:.60}.")
        return dict(bundles)
    sources: dict[str, BundleOrName] = {}
    for source in bundles:
        name = source.title if isinstance(source, Bundle) else locate(source).resolve().name
        names = chain([name], (f"{name} {number}" for number in count(2)))
        sources[next(name for name in names if name not in sources)] = source
    return sources


@torch_defaults()
def _scene(name: str, bundle: Bundle, data: Data | None) -> Scene:
    scene = Scene(name, bundle, _samples(bundle) if data is None else data, own=data is not None)
    # A method's first answer includes work that is done once, which is no part of the cost on show.
    for method in scene.panels.offered:
        if method != NEIGHBOURS:  # it reads the training set, so it waits until a panel asks for it
            scene.bundle.inpaint(scene.item, method=method, std=False, warn=False, max_steps=1)
    return scene


def _samples(bundle: Bundle) -> Data:
    name = bundle.about.get("data", "")
    if name in DATASETS and DATASETS[name].restricted and data_folder():
        with suppress(FileNotFoundError):  # the synthetic ones say what they are
            return load_data(name, "test")
    if bundle.samples is None:
        raise ValueError("This bundle has no sample items. Pass some: explore(bundle, data=items).")
    return bundle.samples
