"""One step of a tour, and how it words its outcome."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from vadviz.lessons import maths
from vadviz.lessons.facts import SEEN, Facts

PLAYED, USED = "played", "used"  # what `until` can wait for that only the view sees
SCREENS = ("playground", "lab")  # the views that take the explorer's place
SHOWS = ("run", "path", "inside", "many", "samples", "paper", *SCREENS)
CHANGES = {  # what `until` can wait for, and the keys of the scene of which one must change
    "mask": ("mask",),
    "damage": ("damage",),
    "item": ("index", "item"),
    "drag": ("dragged",),
    "options": ("options", "methods"),
    "baseline": ("baseline",),
    "view": ("view",),
}
TARGETS = ("pair", "view", "baseline", "index")  # the keys that `until` can name a value for
BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")


@dataclass(frozen=True)
class Case:
    less: tuple[str | float, ...]  # it holds if each is less than the next; with none, it always holds
    say: str
    right: str  # the choice that is right when this case holds, if any is

    def holds(self, facts: Facts) -> bool:
        values = [float(facts[term]) if isinstance(term, str) else term for term in self.less]
        return all(map(float.__lt__, values, values[1:]))


@dataclass(frozen=True)
class Step:
    title: str
    say: str
    ask: str
    control: str
    needs: tuple[str, ...]  # methods, without any of which a bundle skips this step
    scene: dict[str, Any]
    until: str | dict[str, Any]
    explain: str
    cases: tuple[Case, ...]
    requires: tuple[Case, ...]  # until all hold the action is not done, and the first that fails says why
    links: tuple[str, ...]  # its names in an address, in the place of its number
    optional: bool  # whether it is left out where its data set is not on offer
    show: str
    lab: dict[str, Any]
    keep: tuple[str, ...]  # methods that must stay on screen, since the explanation speaks of them
    terms: bool  # whether the bound's terms follow the play position
    predict: str
    choices: tuple[str, ...]
    formulas: dict[str, maths.Tree]

    @property
    def names(self) -> list[str]:
        """Of every fact that it uses."""
        cases = (*self.requires, *self.cases)
        texts = (self.explain, *(case.say for case in cases))
        quoted = [name for text in texts for name in _placeholders(text)]
        return quoted + [term for case in cases for term in case.less if isinstance(term, str)]

    @property
    def sees(self) -> list[str]:
        """Those of them that only the view knows."""
        return sorted(SEEN.keys() & self.names)

    @property
    def targets(self) -> dict[str, Any]:
        """The values that `until` waits for, if it names any."""
        return self.until if isinstance(self.until, dict) else {}

    def explanation(self, facts: Facts) -> tuple[str, str]:
        """`explain` and then the first case that holds, and the choice which that case makes right."""
        case = next((case for case in self.cases if case.holds(facts)), Case((), "", ""))
        return _quoting(f"{self.explain} {case.say}", facts).strip(), case.right

    def links_as(self, number: int) -> tuple[str, ...]:
        """What opens it as `lesson=`, where it has that number. An address gets the first."""
        return self.links or (str(number),)

    def unmet(self, facts: Facts) -> str:
        return next((_quoting(case.say, facts) for case in self.requires if not case.holds(facts)), "")


def _quoting(text: str, facts: Facts) -> str:
    return BRACES.sub(lambda found: facts.text(found[1].strip()) if found[1] else found[0][0], text)


def _placeholders(text: str) -> Iterator[str]:
    for found in BRACES.finditer(text):
        if found[1] is not None:
            yield found[1].strip()
        elif len(found[0]) == 1:
            near = text[max(0, found.start() - 20) : found.end() + 20]
            raise ValueError(f"The brace in {near!r} has no partner. For a brace itself, write it twice.")
