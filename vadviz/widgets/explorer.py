"""`vadviz.explore`: the widget's face to Python."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from typing import Any

import traitlets
from IPython.core.getipython import get_ipython

from vadviz.bundle import Result
from vadviz.bundle.choices import Choice
from vadviz.checks import check_count
from vadviz.device import torch_defaults
from vadviz.host.catalog import BundleOrName, Catalog
from vadviz.host.host import RECORDING, Host
from vadviz.host.run import Trajectory
from vadviz.host.wire import explain
from vadviz.kinds.damage import Damage
from vadviz.methods.function import Function
from vadviz.scene import links
from vadviz.scene.saved import Restored, capture
from vadviz.scene.scene import Scene
from vadviz.widgets import picture, redefinitions
from vadviz.widgets.widget import View


class _Live(traitlets.Any):
    """A trait that mirrors the host. Assigning to it calls `assign`."""

    def __init__(self, assign: Callable[[Host, Any], object]) -> None:
        super().__init__(None, allow_none=True)
        self._assign = assign

    def __get__(self, explorer: Any, cls: Any = None) -> Any:
        return self if explorer is None else explorer._values.get(self.name)

    def __set__(self, explorer: Any, value: Any) -> None:
        with explorer._held() as host:
            self._assign(host, value)


class _WholeScene(_Live):
    """Read afresh each time, so that it has the step on show and is the reader's own to change."""

    def __get__(self, explorer: Any, cls: Any = None) -> Any:
        if explorer is None:
            return self
        with explorer._held() as host:
            return capture(host.scene, host.step)


class _Results(dict[str, Result]):
    """Those of the methods that have answered."""

    def __init__(self) -> None:
        super().__init__()
        self.failures: dict[str, Exception] = {}

    def __missing__(self, name: str) -> Result:
        raise self.failures.get(name) or KeyError(name)


def _edit(change: Callable[[Scene, Any], None]) -> Callable[[Host, Any], None]:
    def assign(host: Host, value: Any) -> None:
        change(scene := host.scene.copy(), value)
        scene.warm_start = None
        host.assign(Restored(scene))

    return assign


def _present(host: Host, presenter: bool) -> None:
    host.presenter = bool(presenter)
    host.assigned(host.notice)


class Explorer(View):
    """Read, assign and `observe` the traits below."""

    dataset = _Live(lambda host, name: host.assign(host.restore({"dataset": name})))
    item = _Live(_edit(Scene.set_item))
    index = _Live(_edit(Scene.select))  # None for an item of the user's own
    observed = _Live(_edit(Scene.set_mask))
    damage = _Live(_edit(Scene.set_damage))  # a `Damage`, or None
    bundle = _Live(_edit(Scene.set_bundle))  # another must be for the same sort of item
    # One to four, each a name or (name, options).
    methods = _Live(_edit(lambda scene, methods: scene.panels.set_methods(methods)))
    # Presets for them, or None where the methods are the user's own choice.
    pair = _Live(_edit(lambda scene, pair: scene.panels.set_pair(pair)))  # a name in panels.PAIRS
    baseline = _Live(_edit(lambda scene, baseline: scene.panels.set_baseline(baseline)))
    # The play position. Assigning pauses there.
    step = _Live(lambda host, step: host.reach(Restored(host.scene, check_count("step", step, 0))))
    # All of the above and more, ready for JSON. Assigning changes the keys given.
    scene = _WholeScene(lambda host, saved: host.reach(host.restore(saved)))
    presenter = _Live(_present)  # larger pictures and no settings

    def __init__(self, catalog: Catalog) -> None:
        host = Host(catalog)
        self.failures = host.failures
        self._values: dict[str, Any] = {}  # of the `_Live` traits
        self._described: dict[str, Any] = {}  # the scene that observers last heard of
        self._followed: dict[str, Function] = {}
        self._shell = get_ipython()  # which cannot be asked for once Python is ending
        super().__init__(host, watched=not catalog.served)
        host.watchers.append(self._mirror)
        host.on_told = self._mirror
        self._mirror()
        if self._shell:
            self._shell.events.register("post_run_cell", self._follow)

    @property
    def host(self) -> Host:
        """For what builds on the explorer, as the tour does."""
        if not isinstance(host := self._parts.get(Host.name), Host):
            raise RuntimeError("This explorer is closed. Open another with vadviz.explore().")
        return host

    @property
    def results(self) -> dict[str, Result]:
        """The final answer of each method on show, by name. Asking for one that failed raises its error."""
        results = _Results()
        with self._held() as host:
            run = host.run(host.scene)
            for entry in run.entries:
                try:
                    results[entry.name] = run.result(entry)
                except Exception as error:
                    host.fail(error)
                    results.failures[entry.name] = error
        return results

    @property
    def trajectory(self) -> Trajectory:
        """The whole run of the first method that has steps, wherever the play position is."""
        with self._held() as host:
            run = host.run(host.scene).finish()
            stepped = (panel for panel, track in enumerate(run.tracks) if len(track.answers) > 1)
            return run.trajectory(next(stepped, run.lead))

    def link(self, dashboard: str = "http://127.0.0.1:8866/") -> str:
        """The address of this scene on a dashboard that offers its bundle, or on its exported page."""
        return f"{dashboard}{'&' if '?' in dashboard else '?'}{links.to_query(self.scene)}"

    def open_link(self, link: str) -> None:
        """Restore the scene of a link or its query string. A bad one changes nothing, and shows why.

        From then on, the address of a Voila page follows the scene.
        """
        with self._held() as host:
            host.linked = True
            try:
                if (saved := links.from_query(link)) is not None:
                    host.assign(host.restore(saved))
            except ValueError as error:
                instead = "" if host.revision else ", so this is the default scene"
                host.assigned(f"The link cannot be opened{instead}. {explain(error)}")

    def picture(self) -> bytes | None:
        with self._held() as host, suppress(Exception):  # the view says why there is no run
            return picture.comparison(host.scene, host.run(host.scene).finish(RECORDING))
        return None

    def close(self) -> None:
        if self.comm is not None:
            self.host.close()
            self.unobserve_all()
            self._values["bundle"], self._followed = None, {}
            if self._shell:
                self._shell.events.unregister("post_run_cell", self._follow)
        super().close()

    def __repr__(self) -> str:
        return "<vadviz explorer: it shows in a notebook or in Voila>"

    @contextmanager
    def _held(self) -> Iterator[Host]:
        with self.host.lock, torch_defaults():
            yield self.host

    def _follow(self, *_: Any) -> None:
        if (bundle := redefinitions.renewed(self.bundle, self._followed)) is not self.bundle:
            self.bundle = bundle

    def _mirror(self) -> None:
        host, changes = self.host, {}
        scene, described = host.scene, self._described
        for name, array in {"item": scene.item, "observed": scene.observed}.items():
            shown = getattr(self, name)
            if shown is None or shown.tobytes() != array.tobytes():
                changes[name] = array.copy()
                changes[name].flags.writeable = False  # an edit in place would go unnoticed
        values = {
            **changes,
            "dataset": scene.dataset,
            "index": scene.index,
            "damage": scene.damage or None,
            "bundle": scene.given,
            "methods": scene.panels.methods,
            "pair": scene.panels.pair,
            "baseline": scene.panels.baseline,
            "step": host.step,
            "presenter": host.presenter,
        }
        before = {name: getattr(self, name) for name in values}
        if scene.given is not before["bundle"]:
            self._followed = redefinitions.named_functions(scene.given)
        # All are set before any observer runs, so that each sees one consistent scene.
        self._values.update(values)
        self._described = latest = capture(scene, host.step)
        for name, value in values.items():
            if name in changes or (value is not before[name] and (name == "bundle" or value != before[name])):
                self._notify(name, before[name], value)
        if latest | {"step": 0} != described | {"step": 0}:
            self._notify("scene", described, latest)

    def _notify(self, name: str, old: Any, new: Any) -> None:
        try:
            self.notify_change(traitlets.Bunch(name=name, old=old, new=new, owner=self, type="change"))
        except Exception as error:  # in the user's observer
            self.host.fail(error)
            self.host.notice = explain(error)


def explore(
    bundle: BundleOrName | Sequence[BundleOrName] | Mapping[str, BundleOrName] = "fashion-mnist",
    data: Any = None,
    *,
    methods: Sequence[Choice] | None = None,
    damage: Damage | None = None,
    scene: Mapping[str, Any] | str | PathLike[str] | None = None,
    presenter: bool = False,
    device: str = "cpu",
) -> Explorer:
    """The explorer for a bundle, its name or its folder, or for several.

    `data` puts your own items in the gallery. `methods` are the panels', each a name or (name, options).
    `scene` is a saved scene's file, or a dict with any of the keys of `explorer.scene`. One item at a time is
    quickest on the CPU, so a bundle that is on a GPU is copied from there unless `device` names it.
    """
    if isinstance(scene, str | PathLike):
        scene = links.from_path(scene)
    explorer = Explorer(Catalog(bundle, data, device))
    try:
        if presenter:
            explorer.presenter = True
        if scene is not None:
            explorer.scene = scene
        if methods is not None:
            explorer.methods = methods
        if damage is not None:
            explorer.damage = damage
    except Exception:
        explorer.close()
        raise
    return explorer
