"""The steps of a tour that a page can run, as its engine reads them, and why it cannot run the others."""

from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

from vadviz.host.catalog import OWN
from vadviz.host.wire import Reply
from vadviz.lessons.facts import METHODS, PANELS, format_of
from vadviz.lessons.lesson import ASTRAY, NO_GAP, Lesson, applies
from vadviz.lessons.script import Script, blame
from vadviz.lessons.step import CHANGES, Step
from vadviz.page.scenes import SEARCHES, UNCERTAINTY, Scenes

SPREADS = (
    "spread",
    "held",
    "posterior_spread",
    "posterior_held",
)  # the facts that the Uncertainty view works out
CONTROLS = {  # those that a page lacks, in lower case
    "uncertainty": UNCERTAINTY,
    "prior": SEARCHES,
    "searches": SEARCHES,
    "best vad": SEARCHES,
    "vad+": "the method vad-plus",
    "data set": "a choice of data sets",
}


class Stop(NamedTuple):
    """A step of the tour, whether or not the page runs it."""

    number: int  # as on a dashboard
    link: str  # its name in an address
    title: str
    short: bool  # whether it is on the short path
    absence: str = ""  # why the page cannot run it
    elsewhere: bool = False  # whether that is because it is about another data set

    def __str__(self) -> str:
        return f"Step {self.number}, “{self.title}”, {self.absence}."


@dataclass
class PageTour:
    title: str = ""
    shipped: bool = False  # if so, nobody expects its steps about other data sets
    stops: dict[int, Stop] = field(default_factory=dict)  # by their places in the file
    lessons: dict[int, Lesson] = field(default_factory=dict)  # those that run, by their numbers

    @property
    def omitted(self) -> list[Stop]:
        return [
            stop for stop in self.stops.values() if stop.absence and not (self.shipped and stop.elsewhere)
        ]

    def contents(self, scenes: Scenes) -> Reply:
        short = sum(stop.short for stop in self.stops.values())
        steps = [lesson.opening(number) for number, lesson in self.lessons.items()]
        return {
            "opening": {"title": self.title, "short": short, "steps": steps},
            "lessons": [_for_engine(number, lesson, scenes) for number, lesson in self.lessons.items()],
            "problems": {"astray": ASTRAY, "noGap": NO_GAP},
        }


def fit(script: Script, scenes: Scenes, default: str) -> PageTour:
    """A step that names no data set is about the `default` one. A mistake raises, as on a dashboard."""
    tour = PageTour(script.title, script.shipped)
    for place, step in enumerate(script.steps, 1):
        number = len(tour.stops) + 1
        stop = Stop(number, step.links_as(number)[0], step.title, place <= script.short)
        named = step.scene.get("dataset", OWN)
        if (dataset := default if named == OWN else named) not in scenes.names:
            tour.stops[place] = stop._replace(
                absence=f"is about the data set {dataset!s:.40}", elsewhere=True
            )
            continue
        step = replace(step, scene=scenes.publishable(step.scene) | {"dataset": scenes.dataset})
        with blame(script.source, place, step.title):
            if not applies(step, scenes.host):
                continue
            lesson = Lesson(step, scenes.host)
        if lacking := _lacks(lesson, scenes):
            stop = stop._replace(absence=f"needs {' and '.join(lacking)}")
        else:
            tour.lessons[stop.number] = lesson
        tour.stops[place] = stop
    return tour


def _lacks(lesson: Lesson, scenes: Scenes) -> list[str]:
    step, opening = lesson.step, scenes.host.restore(lesson.scene).scene
    reached = scenes.host.restore(step.targets, opening).scene
    parts = {part for name in step.names for part in name.split(".")}
    # A panel is named by its place, so those before it must be there too.
    panels = max((PANELS.index(part) + 1 for part in parts.intersection(PANELS)), default=0)
    methods = [*step.needs, *step.keep, *_quoted_methods(step)]
    methods += [entry.method for entry in reached.panels.entries[:panels]]
    methods += reached.panels.baselines[:2] if step.until == "baseline" else []
    lacking = [
        *scenes.lacks(opening, step.scene),
        *scenes.lacks(reached, step.targets),
        *scenes.absent(methods),
        *([UNCERTAINTY] if parts.intersection(SPREADS) else []),
        *filter(None, [CONTROLS.get(step.control.lower())]),
    ]
    return [*dict.fromkeys(lacking)]


def _for_engine(number: int, lesson: Lesson, scenes: Scenes) -> Reply:
    step = lesson.step
    return {
        "number": number,
        "scene": scenes.written(scenes.host.restore(lesson.scene)),
        "reach": step.targets,
        "changes": CHANGES.get(step.until, ()) if isinstance(step.until, str) else (),
        "keep": step.keep,
        "sees": step.sees,
        "methods": _quoted_methods(step),
        "formats": {name: format_of(name) for name in step.names},
        "explain": step.explain,
        "requires": [asdict(case) for case in step.requires],
        "cases": [asdict(case) for case in step.cases],
    }


def _quoted_methods(step: Step) -> list[str]:
    quoted = {name.partition(".")[0] for name in step.names}
    return [method for method in METHODS if method in quoted]
