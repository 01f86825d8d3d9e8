"""A tour's steps on one explorer: each one's scene, whether its action is done, and what to say."""

import math
from typing import Any, NamedTuple

from vadviz.host.host import Host
from vadviz.host.run import Run
from vadviz.host.wire import Reply
from vadviz.lessons.facts import OF_SEARCH, PANELS, Facts, check_available
from vadviz.lessons.step import CHANGES, PLAYED, SCREENS, USED, Step
from vadviz.methods.inference import Options
from vadviz.scene.panels import Panels
from vadviz.scene.saved import capture
from vadviz.scene.scene import Scene

NO_GAP = "The numbers need a gap, and something left around it. Paint one, or undo."
ASTRAY = "This step is about another data set, other methods or other damage. Reset brings its scene back."
PRESET = ("pair", "baseline")  # choosing either one brings back a preset's panels


class Verdict(NamedTuple):
    answer: str = ""  # empty until the action is done
    problem: str = ""
    outcome: str = ""  # the right choice, if the step asked for a prediction and one is


class Lesson:
    """One step. Its scene is tried at once, so that a mistake shows before a class does."""

    def __init__(self, step: Step, host: Host) -> None:
        self.step = step
        # What a step leaves out is as in a new explorer, whatever the step before it or the user did.
        usual = {"index": 0, "mask": "none", "damage": None, "view": "filled"}
        scene = usual | step.scene | {"dataset": _dataset(step, host)}
        panels = host.restore({"dataset": scene["dataset"]}).scene.panels
        scene = {"pair": panels.pairs[0], "baseline": next(iter(panels.baselines), "")} | scene
        if step.until == PLAYED:
            scene = {"step": 0} | scene  # paused, so that it is the user who plays it
        if isinstance(options := scene.get("options", {}), dict):
            scene["options"] = vars(Options()) | options
        self.scene: dict[str, Any] = scene
        opening = host.restore(scene).scene
        self._opening, self._methods = capture(opening, 0), _methods(opening)
        self._damage = opening.damage
        self._check_screen()
        self._rehearse(host)

    def opening(self, number: int) -> Reply:
        """All that the view needs to show it."""
        keys = ("title", "say", "ask", "control", "show", "lab", "terms", "predict", "choices", "formulas")
        awaits = self.step.until if self.step.until in (PLAYED, USED) else None
        shown = {key: getattr(self.step, key) for key in keys}
        links = self.step.links_as(number)
        return {"number": number, "links": links, **shown, "awaits": awaits, "sees": self.step.sees}

    def strays(self, scene: Scene) -> bool:
        pairs = {self._opening.get("pair"), self.step.targets.get("pair")} - {None}
        at_home = scene.panels.pair in pairs or _methods(scene) == self._methods
        kept = set(self.step.keep) <= {entry.method for entry in scene.panels.entries}
        damaged = self.step.until != "damage" and scene.damage != self._damage
        return scene.dataset != self._opening["dataset"] or not at_home or not kept or damaged

    def is_done(self, scene: Scene, played: bool, seen: dict[str, float]) -> bool:
        until, saved = self.step.until, capture(scene, 0)
        if not seen.keys() >= set(self.step.sees):
            return False
        if isinstance(until, dict):
            return all(saved.get(key) == value for key, value in until.items())
        if until in (PLAYED, USED):
            return played
        return any(saved.get(key) != self._opening.get(key) for key in CHANGES[until])

    def explain(self, run: Run, seen: dict[str, float]) -> Verdict:
        facts = Facts(run.finish(), seen)
        values = [facts[name] for name in self.step.names]
        if any(isinstance(value, float) and math.isnan(value) for value in values):
            return Verdict(problem=NO_GAP)
        if unmet := self.step.unmet(facts):
            return Verdict(problem=unmet)
        answer, outcome = self.step.explanation(facts)
        return Verdict(answer, outcome=outcome)

    def _check_screen(self) -> None:
        """The playground and the lab hide the explorer, and each other."""
        show, until = self.step.show, self.step.until
        screen = show if show in SCREENS else "explorer"
        for name in self.step.names:
            who = name.partition(".")[0]
            if (home := who if who in SCREENS else "explorer") != screen:
                raise ValueError(f"{name!r} is a number of the {home}, and this step shows the {screen}.")
        possible = (USED, PLAYED) if show == "lab" else (USED,)
        if show in SCREENS and until not in possible:
            raise ValueError(f"In the {screen}, `until` must be {' or '.join(possible)}; got {until!r:.40}.")
        if show in SCREENS and self.step.terms:
            raise ValueError(f"`terms` follows the explorer's run, and this step shows the {screen}.")

    def _rehearse(self, host: Host) -> None:
        until, reached = self.step.until, host.restore(self.scene).scene
        if until == "drag" and reached.display.edit_tool != "Drag":
            raise ValueError(f"`until` waits for a drag, but {reached.kind.name} cannot be dragged.")
        if isinstance(until, dict):
            scene: dict[str, Any] = self.scene | {"options": {}} | until
            if not until.keys().isdisjoint(PRESET):
                scene.pop("methods", None)
            reached = host.restore(scene).scene
            if all(self._opening.get(key) == value for key, value in until.items()):
                raise ValueError(
                    "`until` holds as soon as the step opens. Start its scene from other values."
                )
        shown = [entry.method for entry in reached.panels.entries]
        if absent := [method for method in self.step.keep if method not in shown]:
            raise ValueError(f"`keep` names {absent[0]!r:.40}, and the panels have {', '.join(shown)}.")
        if self.step.terms:
            _check_search("`terms`", reached.panels, reached.panels.lead)
        for name in self.step.names:
            check_available(name, reached.bundle.methods, reached.panels.pair)
            _check_panels(name, reached.panels)


def applies(step: Step, host: Host) -> bool:
    dataset = _dataset(step, host)
    if step.optional and dataset not in [*host.catalog.titles]:
        return False
    return set(step.needs) <= set(host.restore({"dataset": dataset}).scene.bundle.methods)


def _check_panels(name: str, panels: Panels) -> None:
    """A scene with `methods` of its own may lack a panel that a number is about."""
    (who, _, what), entries = name.partition("."), panels.entries
    if (what if who == "many" else who) in PANELS[len(entries) :]:
        raise ValueError(
            f"{name!r} does not suit a scene with {len(entries)} panel(s). Name a method instead."
        )
    if name == "latent_size":
        _check_search(repr(name), panels, panels.lead)
    if what in OF_SEARCH:
        _check_search(repr(name), panels, PANELS.index(who) if who in PANELS else 0)


def _check_search(asker: str, panels: Panels, panel: int) -> None:
    if not panels.starts(panels.entries[panel]):
        raise ValueError(f"{asker} needs a panel that searches a latent space, such as vad.")


def _dataset(step: Step, host: Host) -> Any:
    """A bundle that was passed in also goes by the name of the data set that it was trained on."""
    name = step.scene.get("dataset", host.scene.dataset)
    if not isinstance(name, str) or name in host.catalog.titles:
        return name
    offered = (own for own in host.catalog.titles if host.catalog.trained_on(own) == name)
    return next(offered, name)


def _methods(scene: Scene) -> list[str]:
    return [entry.name for entry in scene.panels.entries]
