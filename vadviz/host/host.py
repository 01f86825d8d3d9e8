"""The explorer's side in the kernel: it holds the scene for Python, and computes what the view asks for."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from weakref import ref

from vadviz import cancelling
from vadviz.checks import check_choice, check_count, check_seed
from vadviz.host import inside, recording, replies, samples, source, uncertainty, uploads
from vadviz.host.catalog import Catalog
from vadviz.host.part import Part
from vadviz.host.run import CATCH_UP, Run, Unfillable
from vadviz.host.survey import Cases, Surveys
from vadviz.host.wire import Reply, explain
from vadviz.methods.inference import MAX_STEPS
from vadviz.scene import links
from vadviz.scene.saved import Restored, mask_rows, restore
from vadviz.scene.scene import Scene

SLICE = 0.02  # seconds of optimising for one reply, and so the longest that a stroke waits
RECORDING = 3  # seconds after which a slow model's run is recorded as far as it has come
PAUSE = 0.5  # seconds that a user's method has to show how many steps it takes, when Python asks for one
RUNS = 3  # that are kept
EARLIER_BYTES = 16_000_000  # a larger run is kept only until another begins


class Host(Part):
    name = "explorer"

    def __init__(self, catalog: Catalog) -> None:
        super().__init__()
        self.catalog = catalog
        self.scene = catalog.opening(catalog.first)
        self.step, self.playing = 0, True
        self.presenter = False
        self.linked = False  # whether the page's address opens a scene
        self.on_told: Callable[[], None] = lambda: None  # called when a view has changed something
        self._kept: dict[str, Scene] = {}  # of the other data sets
        self._runs = catalog.runs
        self._surveys = Surveys()

    def restore(self, saved: Any, base: Scene | None = None) -> Restored:
        """What `saved` would make of the scene. Nothing changes."""
        return restore(saved, base or self.scene, self.catalog.titles, self._scene_of)

    def assign(self, draft: Restored) -> None:
        """A change from Python. It pauses at the draft's step, or else plays from the start.

        It computes nothing: a view asks for the steps, and so a link costs nothing until it is looked at.
        """
        self._show(draft.scene)
        self._stop_others(draft.scene)
        self.step, self.playing = min(draft.step or 0, MAX_STEPS), draft.step is None
        self.assigned(draft.notice)

    def reach(self, draft: Restored) -> None:
        """Assign it, and compute as far as its step, so that a program reads the last of a shorter run."""
        if draft.step:
            try:
                self._stop_others(draft.scene)
                run = self.run(draft.scene, draft.step)
                run.wait(PAUSE)
                draft = draft._replace(step=run.reach(draft.step))
            except Exception as error:  # it is the scene that was asked for, even so
                self.fail(error)
                draft = Restored(draft.scene, 0, explain(error))
        self.assign(draft)

    def run(self, scene: Scene, opening: int = 0) -> Run:
        question = scene.question
        if question not in self._runs:
            earlier = [*self._runs.items()]
            for age, (known, run) in enumerate(reversed(earlier), 1):
                if age >= RUNS or run.nbytes > EARLIER_BYTES:
                    self._runs.pop(known).close()
            self._runs[question] = Run(scene, opening)
        run = self._runs[question] = self._runs.pop(question)  # the latest is last
        run.restart(lambda track: track.broken_off)
        return run

    def opening(self) -> Reply:
        can = ["datasets", "uncertainty", "python", "open mask", "many", "inside", "samples"]
        return {"datasets": [*self.catalog.titles.items()], "can": can, "linked": self.linked}

    def state(self) -> Reply:
        return replies.scene(self.scene, self.step, self.playing) | {"presenter": self.presenter}

    def adopt(self, state: Reply) -> None:
        scene, self.presenter = self._asked(state["saved"]), bool(state["presenter"])
        self._show(scene)

    def recording(self) -> Reply:
        scene = self.scene.copy()
        scene.view = "filled" if scene.view == "uncertainty" else scene.view  # no spread is recorded
        bounds: Reply = {"bounds": None}
        with suppress(Exception, cancelling.Cancelled):  # `_tracks` says why there is no run
            run, deadline = self.run(scene).finish(RECORDING), time.monotonic() + RECORDING
            with cancelling.only_while(lambda: time.monotonic() < deadline):
                bounds = replies.bounds(run)
        return recording.of(scene, self._tracks(scene, limit=math.inf), self.presenter) | {"bounds": bounds}

    def fail(self, error: Exception) -> None:
        if not isinstance(error, Unfillable) and error not in self.failures:
            super().fail(error)

    def close(self) -> None:
        super().close()
        self.on_told = lambda: None
        self._surveys.close()
        for run in self._runs.values():
            run.stop()

    @property
    def requests(self) -> dict[str, Callable[..., Any]]:
        return {
            "sync": self._sync,
            "open": self._open,
            "items": self._items,
            "draft": self._draft,
            "run": self._run,
            "map": self._map,
            "bounds": self._bounds,
            "spread": self._spread,
            "draws": self._draws,
            "inside": self._inside,
            "moments": lambda saved, **wanted: inside.moments(self.run(self._asked(saved)), **wanted),
            "decode": lambda saved, latent: inside.decoded(self.run(self._asked(saved)), latent),
            "samples": self._samples,
            "walk": self._walk,
            "survey": lambda saved, plan, firsts: self._surveys.collect(self._asked(saved), plan, firsts),
            "stop survey": lambda saved, plan: self._surveys.stop(self._asked(saved), plan),
            "survey mask": self._survey_mask,
            "paper": lambda title: replies.paper()[check_choice("chart", title, replies.paper())],
            "read": lambda dataset, files, content=b"": uploads.read(self._scene_of(dataset), files, content),
            "dataset for": lambda name, content=b"": uploads.dataset_for(self.catalog, name, content),
            "read mask": lambda saved, name, content=b"": uploads.mask(self._asked(saved), name, content),
            "fill": self._fill,
            "python": lambda saved: source.python(self.catalog, self.restore(saved)),
        }

    def _sync(self, view: str, base: int, state: Reply | None = None, position: Any = None) -> Reply:
        """The play position is no change to agree on: two views may each play at their own pace."""
        step, playing = self.step, self.playing
        if self.hears(base) and position is not None:
            step, playing = check_count("step", position[0], 0, MAX_STEPS), bool(position[1])
        reply = self.sync(view, base, state)
        self.step, self.playing = step, playing
        self.on_told()
        return reply | {"notice": self.notice}

    def _show(self, scene: Scene) -> None:
        self.scene = self._kept[scene.dataset] = scene

    def _stop_others(self, scene: Scene) -> None:
        for question, run in self._runs.items():
            if question != scene.question:
                run.stop()

    def _scene_of(self, dataset: str) -> Scene:
        return self._kept.get(dataset) or self.catalog.opening(dataset)

    def _asked(self, saved: Any) -> Scene:
        return self.restore(saved).scene

    def _open(self, dataset: str) -> Reply:
        scene = self._scene_of(dataset)
        return replies.dataset_info(dataset, scene.bundle, scene.gallery)

    def _items(self, dataset: str, indices: list[int]) -> list[Reply]:
        scene = self._scene_of(dataset)
        return replies.items(scene.display, scene.gallery, indices)

    def _draft(self, over: Any, saved: Any = None, name: str = "", content: bytes = b"") -> Reply:
        """A partial scene, or a scene's file, laid `over` the view's own."""
        draft = self.restore(
            links.from_file(str(name), content) if saved is None else saved, self._asked(over)
        )
        return replies.scene(draft.scene, draft.step or 0, draft.step is None) | {"notice": draft.notice}

    def _run(self, saved: Any, have: list[int] | None = None, least: int = 0, opening: int = 0) -> Reply:
        """Each panel's steps after the `have` that it has. A run's first reply waits for `least` alone.

        Either may take several requests to reach, since each computes for a limited time.
        """
        scene, least = self._asked(saved), check_count("least", least, 0, MAX_STEPS)
        self._stop_others(scene)
        if have is None:
            self._surveys.give_way()
            if run := self._runs.get(scene.question):  # a method that could not begin gets another chance
                run.restart(lambda track: bool(track.failure) and not track.answers)
            return self._tracks(scene, least, opening=check_count("opening", opening, 0))
        have = [check_count("have", count, 0, MAX_STEPS + 1) for count in have]
        check_count("The number of panels", len(have), len(scene.panels.entries), len(scene.panels.entries))
        return self._tracks(scene, least, have, SLICE)

    def _tracks(
        self,
        scene: Scene,
        least: int = 0,
        have: list[int] | None = None,
        seconds: float = 0,
        opening: int = 0,
        limit: float = replies.MAX_BYTES,
    ) -> Reply:
        have = have or [0] * len(scene.panels.entries)
        try:
            run = self.run(scene, opening)
        except Exception as error:
            self.fail(error)
            nothing = {"steps": [], "ending": "stopped", "message": ""}
            return {"tracks": [nothing] * len(have), "message": explain(error)}
        going = [count for count, track in zip(have, run.tracks, strict=True) if not track.finished]
        run.compute(max(least, min(going, default=0)), CATCH_UP)
        run.compute(seconds=seconds)
        for track in run.tracks:
            if isinstance(track.failure, Exception):
                self.fail(track.failure)
        return replies.tracks(run, have, limit)

    def _map(self, dataset: str, method: str) -> Reply:
        bundle = self._scene_of(dataset).bundle
        check_choice("method", method, bundle.methods)
        return self.later(("map", bundle.model(method)), lambda: replies.latent_map(bundle, method))

    def _bounds(self, saved: Any) -> Reply:
        run = self.run(self._asked(saved))
        return self.later(("bounds", ref(run)), lambda: replies.bounds(run))

    def _spread(self, saved: Any, panel: int) -> Reply:
        run = self.run(self._asked(saved))
        uncertainty.check(run, panel)
        return self.later(
            ("spread", ref(run), panel), lambda: replies.spread(run, uncertainty.measure(run, panel))
        )

    def _draws(self, saved: Any, panel: int = 0) -> Reply:
        run = self.run(self._asked(saved))
        uncertainty.check(run, panel)
        return self.later(("draws", ref(run), panel), lambda: replies.draws(uncertainty.draws(run, panel)))

    def _inside(self, saved: Any) -> Reply:
        run = self.run(self._asked(saved))
        return self.later(("inside", ref(run)), lambda: inside.overview(run))

    def _samples(self, dataset: str, seed: int) -> Reply:
        scene = self._scene_of(dataset)
        return self.later(("samples", scene.bundle, check_seed(seed)), lambda: samples.draws(scene, seed))

    def _walk(self, dataset: str, seed: int, method: str, ends: Any) -> Reply:
        bundle = self._scene_of(dataset).bundle
        key = "walk", bundle, check_seed(seed), repr([method, ends])
        return self.later(key, lambda: samples.walk(bundle, seed, method, ends))

    def _survey_mask(self, saved: Any, plan: Any, at: int) -> Reply:
        cases = Cases(self._asked(saved), plan)
        check_count("at", at, 0, cases.total - 1)
        return self.later(("mask", cases.key, at), lambda: {"mask": mask_rows(cases.mask(at))})

    def _fill(self, saved: Any, items: list[Reply]) -> Reply:
        scene = self._asked(saved)
        check_count("The number of items", len(items), 1, replies.MAX_ITEMS)
        return self.later(("fill", scene.question, repr(items)), lambda: uploads.fills(scene, items))
