"""The data sets that one explorer can switch between. Each opens on first use and keeps its scene."""

from contextlib import suppress
from os import PathLike
from typing import Any

from vadviz.bundle import Bundle, load, shipped_names
from vadviz.checks import check_choice
from vadviz.data.datasets import SOURCES, load_data
from vadviz.data.formats import LandmarkSet
from vadviz.data.kind import Data
from vadviz.paths import data_folder
from vadviz.ui.scene import Scene


class Shelf:
    def __init__(self, bundle: Bundle | str | PathLike[str], data: Any) -> None:
        shipped = {name: source.title for name, source in SOURCES.items() if name in shipped_names()}
        loaded = bundle if isinstance(bundle, Bundle) else load(bundle)
        self.name = bundle if isinstance(bundle, str) and bundle in shipped else "own"
        # Beside the user's own bundle, the shipped ones would only be mistaken for it.
        self.titles = shipped if self.name in shipped else {"own": loaded.title}
        self._scenes = {self.name: _scene(loaded, data)}

    @property
    def scene(self) -> Scene:
        return self._scenes[self.name]

    def open(self, name: str) -> None:
        if check_choice("data set", name, self.titles) not in self._scenes:
            self._scenes[name] = _scene(load(name), None)
        self.name = name


def _scene(bundle: Bundle, data: Any) -> Scene:
    if data is None:
        return Scene(bundle, _samples(bundle))
    if isinstance(data, LandmarkSet):
        data = Data(data.points, note="Your faces", names=data.names)
    return Scene(bundle, data if isinstance(data, Data) else Data(data, note="Your items"), own=True)


def _samples(bundle: Bundle) -> Data:
    name = bundle.about.get("data")
    if name in SOURCES and SOURCES[name].restricted and data_folder():
        with suppress(FileNotFoundError):  # the stand-ins say what they are
            return load_data(name, "test")
    if bundle.samples is None:
        raise ValueError("This bundle has no sample items. Pass some: explore(bundle, data=items).")
    return bundle.samples
