"""`vadviz.explore`: the widget, and its face to Python."""

import logging
from collections import deque
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import ipywidgets as w
import traitlets

from vadviz.bundle import Bundle, Result
from vadviz.explorer import assets, links, snapshot
from vadviz.explorer.catalog import Catalog
from vadviz.explorer.controls import Controls, box, close_tree
from vadviz.explorer.player import Player
from vadviz.explorer.presenter import Presenter, explain
from vadviz.explorer.run import Run, Trajectory
from vadviz.explorer.scene import Scene
from vadviz.explorer.stage import Stage
from vadviz.explorer.uncertainty import UncertaintyWorker
from vadviz.explorer.worker import Worker


class _Live(traitlets.Any):
    """A trait that mirrors the player. Assigning to it runs `command` on the worker, and waits."""

    def __init__(self, command: Callable[[Player, Any], object]) -> None:
        super().__init__(None, allow_none=True)
        self._command = command

    def __get__(self, explorer: Any, cls: Any = None) -> Any:
        return self if explorer is None else explorer._values.get(self.name)

    def __set__(self, explorer: Any, value: Any) -> None:
        explorer._change(lambda player: self._command(player, value))


class _WholeScene(traitlets.Any):
    """Read afresh each time, so that it has the step on show and is the reader's own to change."""

    def __get__(self, explorer: Any, cls: Any = None) -> Any:
        return self if explorer is None else explorer._call(snapshot.capture)

    def __set__(self, explorer: Any, value: Any) -> None:
        explorer._change(lambda player: explorer._presenter.tell(snapshot.restore(player, value)))


class Explorer(w.Box):
    """Read, assign and `observe` the traits below. Observers run on the explorer's own thread."""

    dataset = _Live(lambda player, value: player.catalog.open(value))
    item = _Live(lambda player, value: player.scene.set_item(value))
    index = _Live(lambda player, value: player.scene.select(value))  # None for an item that was assigned
    observed = _Live(lambda player, value: player.scene.set_mask(value))
    pair = _Live(lambda player, value: player.scene.set_pair(value))  # a name in lineup.PAIRS
    step = _Live(Player.seek)  # the play position; assigning pauses there
    scene = _WholeScene()  # all of the above and more, ready for JSON; assigning changes the keys given
    presenter = traitlets.Bool(False)  # larger pictures and no settings

    def __init__(self, catalog: Catalog) -> None:
        self.failures: deque[Exception] = deque(maxlen=20)  # the latest that the widget has shown
        self._worker = Worker(self._tick, self._fail)
        stage = Stage(plotly=assets.plotly_js()).add_class("vv-stage")
        self._uncertainty = UncertaintyWorker(lambda: self._worker.post(lambda: None))
        self._presenter = Presenter(Player(catalog), stage, self._uncertainty, self._fail)
        self._controls = Controls(stage, self._post)
        self._mirrored: tuple[Scene, int, str] | None = None
        self._values: dict[str, Any] = {}  # of the `_Live` traits
        self._described: dict[str, Any] = {}  # the scene that observers last heard of
        self._address: links.Address | None = None
        stage.on_msg(
            lambda _, message, buffers: self._worker.post(lambda: self._presenter.receive(message, buffers))
        )
        super().__init__([box("grid", stage, *self._controls.boxes)])
        self.add_class("vv-explorer")
        self._presenting = traitlets.link((self, "presenter"), (stage, "presenter"))
        self._worker.call(self._tick)  # so that the first view has a frame to draw

    @property
    def bundle(self) -> Bundle:
        return self._call(lambda player: player.scene.bundle)

    @property
    def results(self) -> dict[str, Result]:
        """The final answer of each method on show, by name."""
        run = self._call(_run)
        return {entry.name: run.result(entry) for entry in run.entries}

    @property
    def trajectory(self) -> Trajectory:
        """The first method's whole run, wherever the play position is."""
        return self.finished_run().trajectory()

    def finished_run(self) -> Run:
        """For widgets that build on the explorer: the numbers behind its panels."""

        def finish(player: Player) -> Run:
            (run := _run(player)).finish()
            return run

        return self._call(finish)

    def preview(self, scene: Mapping[str, Any]) -> Scene:
        """What assigning this scene would set up, or raise. Nothing changes."""
        return self._call(lambda player: snapshot.draft(player, scene).scene)

    def link(self, dashboard: str = "http://127.0.0.1:8866/") -> str:
        """The address of this scene on a dashboard that offers its bundle."""
        return f"{dashboard}{'&' if '?' in dashboard else '?'}{links.to_query(self.scene)}"

    def open_link(self, link: str) -> None:
        """Restore the scene of a link or its query string. A bad one changes nothing, and shows why.

        From then on, the address of a Voila page follows the scene.
        """

        def follow(player: Player) -> None:
            stage = self._presenter.stage
            try:
                if (saved := links.from_query(link)) is not None:
                    self._presenter.tell(snapshot.restore(player, saved))
            except ValueError as error:
                instead = ", so this is the default scene" if player.runs <= 1 else ""
                self._presenter.tell(f"The link cannot be opened{instead}. {explain(error)}")
            self._address = links.Address(player, lambda query: setattr(stage, "query", query))
            stage.linked = True

        self._change(follow)

    def close(self) -> None:
        """Stop the explorer's threads and close every widget in it."""
        if self.comm is not None:
            self._worker.close()
            self._uncertainty.close()
            self._controls.close()
            self._presenting.unlink()
            close_tree(self.children[0])
            self.layout.close()
            self.unobserve_all()
            # A notebook's output history keeps the explorer itself, so let go of all that is large.
            del (
                self._presenter,
                self._uncertainty,
                self._controls,
                self._mirrored,
                self._address,
                self._presenting,
            )
            super().close()
            self.set_trait("children", ())  # after closing, so that no browser is told

    def __repr__(self) -> str:
        return "<vadviz explorer: it shows in JupyterLab, Notebook or Voila>"

    def _post(self, command: Callable[[Player], object]) -> None:
        self._worker.post(lambda: self._presenter.apply(command))

    def _call(self, command: Callable[[Player], Any]) -> Any:
        return self._worker.call(lambda: command(self._presenter.player))

    def _change(self, command: Callable[[Player], object]) -> None:
        def change() -> None:
            self._presenter.apply(command)
            self._mirror()

        self._worker.call(change)

    def _tick(self) -> float | None:
        delay = self._presenter.tick()  # first, so that nothing below delays a frame
        self._mirror()
        delays = (delay, self._address.tick() if self._address else None)
        return min((seconds for seconds in delays if seconds is not None), default=None)

    def _mirror(self) -> None:
        player = self._presenter.player
        scene, changes = player.scene, {}
        described = self._described
        if self._mirrored != (scene, scene.revision, player.view):
            self._mirrored = (scene, scene.revision, player.view)
            self._controls.show(player)
            self._described = snapshot.capture(player)
            for name, array in {"item": scene.item, "observed": scene.observed}.items():
                shown = getattr(self, name)
                if shown is None or shown.tobytes() != array.tobytes():
                    changes[name] = array.copy()
                    changes[name].flags.writeable = False  # an edit in place would go unnoticed
        values = {
            **changes,
            "dataset": player.catalog.name,
            "index": scene.index,
            "pair": scene.lineup.pair,
            "step": 0 if player.stale else player.position,
        }
        before = {name: getattr(self, name) for name in values}
        # All are set before any observer runs, so that each sees one consistent scene.
        self._values.update(values)
        latest = self._described
        for name, value in values.items():
            if name in changes or value != before[name]:
                self._notify(name, before[name], value)
        if latest is not described and latest | {"step": 0} != described | {"step": 0}:
            self._notify("scene", described, latest)

    def _notify(self, name: str, old: Any, new: Any) -> None:
        try:
            self.notify_change(traitlets.Bunch(name=name, old=old, new=new, owner=self, type="change"))
        except Exception as error:  # in the user's observer
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        logging.getLogger("vadviz").debug("The explorer showed a failure", exc_info=error)
        self.failures.append(error)
        self._presenter.report(error)


def _run(player: Player) -> Run:
    player.sync()
    return player.run or Run(player.scene)  # after a failure, this raises it again for the caller


def explore(
    bundle: Bundle | str | PathLike[str] = "fashion-mnist",
    data: Any = None,
    *,
    scene: Mapping[str, Any] | str | PathLike[str] | None = None,
    presenter: bool = False,
    device: str = "cpu",
) -> Explorer:
    """The explorer for a bundle, its name or its folder. `data` puts your own items in the gallery.

    `scene` is a saved scene's file, or a dict with any of the keys of `explorer.scene`. One item at a time is
    quickest on the CPU, so a bundle that is on a GPU is copied from there unless `device` names it.
    """
    if isinstance(scene, str | PathLike):
        with Path(scene).expanduser().open("rb") as file:
            scene = links.from_file(str(scene), file.read(links.MAX_FILE_BYTES + 1))
    explorer = Explorer(Catalog(bundle, data, device))
    try:
        explorer.presenter = presenter
        if scene is not None:
            explorer.scene = scene
    except Exception:
        explorer.close()
        raise
    return explorer
