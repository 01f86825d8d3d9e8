"""A tour in progress on one explorer: which step is open, whether its action is done, and what to say."""

import math
from typing import Any

from vadviz.explorer.catalog import OWN
from vadviz.explorer.explorer import Explorer
from vadviz.explorer.presenter import explain
from vadviz.explorer.run import Unfillable
from vadviz.lessons.facts import Facts, check_available
from vadviz.lessons.script import CHANGES, PLAYED, Script, Step, blame
from vadviz.methods.inference import Options

NO_GAP = "The numbers need a gap, and something left around it. Paint one, or undo."
ASTRAY = "This step is about another data set or pair. Reset brings its scene back."


class Lesson:
    """Every step's scene is tried at once, so that a mistake shows before a class does."""

    def __init__(self, script: Script, explorer: Explorer) -> None:
        self.script, self.explorer = script, explorer
        self.at: int | None = None
        self.done: set[int] = set()
        self.answer = self.problem = ""
        self._opening: dict[str, Any] = {}  # the scene as the open step set it
        self._acted = False
        self._explained: object = None
        # What a step leaves out is as in a new explorer, whatever the step before it or the user did.
        fresh = {"dataset": explorer.dataset, "index": 0, "mask": "none", "view": "filled"}
        self._scenes = []
        for number, step in enumerate(script.steps, 1):
            with blame(script.source, number, step.title):
                self._scenes.append(self._rehearse(step, fresh | step.scene))

    @property
    def step(self) -> Step | None:
        return None if self.at is None else self.script.steps[self.at]

    def open(self, at: int | None) -> None:
        if at is not None:
            self.explorer.scene = self._scenes[at]
            self._opening = self.explorer.scene
        self.at, self._acted, self._explained = at, False, None
        self.answer = self.problem = ""

    def review(self) -> None:
        """Look at the explorer. Once the action is done, the explanation follows the scene."""
        if (step := self.step) is None or self.at is None:
            return
        scene, target = self.explorer.scene, step.until if isinstance(step.until, dict) else {}
        answer = problem = ""
        pairs = (self._opening["pair"], target.get("pair"))
        if scene["dataset"] != self._opening["dataset"] or scene["pair"] not in pairs:
            problem = ASTRAY
        else:
            try:
                if self._is_done(step, scene):
                    self.done.add(self.at)
                    answer, problem = self._explain(step)
            except (Unfillable, FloatingPointError) as error:
                problem = explain(error)
        self.answer, self.problem = answer, problem

    def _is_done(self, step: Step, scene: dict[str, Any]) -> bool:
        if isinstance(step.until, dict):
            return all(scene[key] == value for key, value in step.until.items())
        if step.until == PLAYED:
            self._acted = self._acted or scene["step"] >= len(self.explorer.finished_run().steps) - 1
            return self._acted
        return any(scene[key] != self._opening[key] for key in CHANGES[step.until])

    def _explain(self, step: Step) -> tuple[str, str]:
        run = self.explorer.finished_run()
        if run is self._explained and self.answer:
            return self.answer, ""
        self._explained, facts = run, Facts(run)
        values = [facts[name] for name in step.names]
        if any(isinstance(value, float) and math.isnan(value) for value in values):
            return "", NO_GAP
        return step.explanation(facts), ""

    def _rehearse(self, step: Step, scene: dict[str, Any]) -> dict[str, Any]:
        if self.explorer.dataset == OWN and scene["dataset"] == self.explorer.bundle.about.get("data"):
            scene = scene | {"dataset": OWN}  # a bundle that was passed in, trained on the data set named
        lineup = self.explorer.preview({"dataset": scene["dataset"]}).lineup
        scene = {"pair": lineup.pairs[0], "baseline": lineup.baselines[0]} | scene
        if step.until == PLAYED:
            scene = {"step": 0} | scene  # paused, so that it is the user who plays it
        if isinstance(options := scene.get("options", {}), dict):
            scene["options"] = vars(Options()) | options
        reached = self.explorer.preview(scene)
        if step.until == "drag" and "Drag" not in reached.tools:
            raise ValueError(f"`until` waits for a drag, but {reached.kind.name} cannot be dragged.")
        if isinstance(step.until, dict):
            reached = self.explorer.preview(scene | {"options": {}} | step.until)
            if all(scene[key] == value for key, value in step.until.items()):
                raise ValueError(
                    "`until` holds as soon as the step opens. Start its scene from other values."
                )
        for name in step.names:
            check_available(name, reached.bundle.methods, reached.lineup.pair)
        return scene
