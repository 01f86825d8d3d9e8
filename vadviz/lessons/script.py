"""A tour's file: TOML with a version, a title and steps. docs/lessons.md has the format."""

import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from vadviz.bundle import Bundle
from vadviz.checks import check_choice, check_count, check_number
from vadviz.files import read_limited
from vadviz.formats.text import decode
from vadviz.lessons.facts import Facts, check_name

FORMAT, VERSION = "vadviz-tour", 1
SHIPPED = Path(__file__).parent / "tour.toml"
MAX_BYTES, MAX_STEPS, MAX_TEXT = 200_000, 30, 1000
PLAYED = "played"
CHANGES = {  # what `until` can wait for, and the keys of the scene of which one must change
    "mask": ("mask",),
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

    @property
    def names(self) -> list[str]:
        """Of every fact that it uses."""
        texts = (self.explain, *(case.say for case in self.cases))
        quoted = [name for text in texts for name in _placeholders(text)]
        return quoted + [term for case in self.cases for term in case.less if isinstance(term, str)]

    def explanation(self, facts: Facts) -> str:
        """`explain`, and then the first case that holds."""
        ending = next((case.say for case in self.cases if case.holds(facts)), "")
        return " ".join(
            BRACES.sub(lambda found: facts.text(found[1].strip()) if found[1] else found[0][0], text)
            for text in (self.explain, ending)
        ).strip()


@dataclass(frozen=True)
class Script:
    source: str  # the file's name, for messages
    title: str
    steps: tuple[Step, ...]


@contextmanager
def blame(source: str, number: int | None = None, title: Any = None) -> Iterator[None]:
    """Puts the file, and any step, in front of a mistake."""
    try:
        yield
    except ValueError as error:
        step = f", step {number}" if number else ""
        named = f" ({title.strip():.60})" if isinstance(title, str) and title.strip() else ""
        raise ValueError(f"{source}{step}{named}: {error}") from None


def shipped_for(bundle: Bundle) -> Path:
    return SHIPPED.with_name("wrapped.toml") if bundle.wrapped else SHIPPED


def read_script(file: str | PathLike[str] | None = None) -> Script:
    """Without a file, the tour that comes with vadviz."""
    if not isinstance(file, str | PathLike | None):
        raise ValueError(f"A tour is named by the path of its file; got {type(file).__name__}.")
    path = SHIPPED if file is None else Path(file).expanduser()
    if not path.is_file():
        raise FileNotFoundError(
            f"There is no tour file at {path}. To write one, start from a copy of {SHIPPED}."
        )
    text = decode(read_limited(path, MAX_BYTES), path.name)
    with blame(path.name):
        tour = _parse(text)
        if tour.get("format") != FORMAT:
            raise ValueError(f'This is no tour. Begin it with format = "{FORMAT}" and version = {VERSION}.')
        if check_count("version", tour.get("version"), 1) > VERSION:
            raise ValueError(
                f"It has version {tour['version']}, and this vadviz reads {VERSION}. Upgrade vadviz."
            )
        _check_keys(tour, ("format", "version", "title", "scene", "step"))
        title, shared, entries = _text(tour, "title"), _table(tour, "scene"), _tables(tour, "step", "step")
        if not 1 <= len(entries) <= MAX_STEPS:
            raise ValueError(f"A tour has 1 to {MAX_STEPS} steps, each under [[step]]; got {len(entries)}.")
    steps = []
    for number, entry in enumerate(entries, 1):
        with blame(path.name, number, entry.get("title")):
            steps.append(_step(entry, shared))
    return Script(path.name, title, tuple(steps))


def _parse(text: str) -> dict[str, Any]:
    # A space after a line's last backslash, or a word processor's no-break space, cannot be seen.
    lines = [line.replace("\xa0", " ").rstrip() for line in text.split("\n")]
    try:
        return tomllib.loads("\n".join(lines) + "\n")
    except RecursionError:
        raise ValueError("Its brackets are nested too deeply.") from None
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"at line (\d+)", str(error))
        before = lines[: int(found[1])] if found else lines
        steps = sum(bool(re.match(r"\s*\[\[\s*step\s*\]\]", line)) for line in before)
        curly = found and re.search("=\\s*[\u201c\u201e\u2018]", before[-1])
        advice = 'Use straight quotes (") round text.' if curly else 'Text goes in "quotes", as TOML asks.'
        raise ValueError(f"{error}{f', in step {steps}' if steps else ''}. {advice}") from None


def _step(entry: dict[str, Any], shared: dict[str, Any]) -> Step:
    _check_keys(entry, ("title", "say", "ask", "control", "needs", "scene", "until", "explain", "case"))
    texts = {key: _text(entry, key, optional=key == "control") for key in ("title", "say", "ask", "control")}
    for key, text in texts.items():
        if any(found[1] for found in BRACES.finditer(text)):
            raise ValueError(f"`{key}` shows before there are numbers. Put placeholders in `explain`.")
    step = Step(
        **texts,
        needs=_needs(entry.get("needs", [])),
        scene=shared | _table(entry, "scene"),
        until=_until(entry.get("until")),
        explain=_text(entry, "explain"),
        cases=tuple(map(_case, _tables(entry, "case", "step.case"))),
    )
    for name in step.names:
        check_name(name)
    if not all(case.less for case in step.cases[:-1]):
        raise ValueError("A case without `less` always holds, so it must be the last.")
    return step


def _needs(needs: Any) -> tuple[str, ...]:
    if not isinstance(needs, list) or not all(isinstance(name, str) for name in needs):
        raise ValueError(f'`needs` must be a list of methods, such as ["vae"]; got {needs!r:.40}.')
    return tuple(needs)


def _until(until: Any) -> str | dict[str, Any]:
    if isinstance(until, dict) and until:
        _check_keys(until, TARGETS)
        return until
    if not isinstance(until, str) or until not in (PLAYED, *CHANGES):
        raise ValueError(
            f"`until` must be one of {', '.join((PLAYED, *CHANGES))}, "
            f'or values to reach, such as {{ pair = "plus" }}; got {until!r:.40}.'
        )
    return until


def _case(entry: dict[str, Any]) -> Case:
    _check_keys(entry, ("less", "say"))
    less = entry.get("less", [])
    if "less" in entry and (not isinstance(less, list) or len(less) < 2):
        raise ValueError(
            f'`less` needs two or more, such as ["first.error", "second.error"]; got {less!r:.60}.'
        )
    terms = [
        check_name(term, number=True)
        if isinstance(term, str)
        else check_number("A part of `less`", term, -1e12, 1e12)
        for term in less
    ]
    return Case(tuple(terms), _text(entry, "say"))


def _placeholders(text: str) -> Iterator[str]:
    for found in BRACES.finditer(text):
        if found[1] is not None:
            yield found[1].strip()
        elif len(found[0]) == 1:
            near = text[max(0, found.start() - 20) : found.end() + 20]
            raise ValueError(f"The brace in {near!r} has no partner. For a brace itself, write it twice.")


def _check_keys(table: dict[str, Any], known: Collection[str]) -> None:
    for key in table:
        check_choice("key", key, known)


def _text(table: dict[str, Any], key: str, optional: bool = False) -> str:
    """Line breaks in the file are only for its writer."""
    text = table.get(key, "")
    if not isinstance(text, str):
        raise ValueError(f"`{key}` must be text in quotes; got {text!r:.40}.")
    text = " ".join(text.split())
    if not text and not optional:
        raise ValueError(f'`{key}` is missing. Add {key} = "...".')
    if len(text) > MAX_TEXT:
        raise ValueError(f"`{key}` has {len(text):,} characters, and the limit is {MAX_TEXT:,}. Shorten it.")
    return text


def _table(table: dict[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(found := table.get(key, {}), dict):
        raise ValueError(f"`{key}` must be a table, such as {{ index = 3 }}; got {found!r:.40}.")
    return found


def _tables(table: dict[str, Any], key: str, header: str) -> list[dict[str, Any]]:
    found = table.get(key, [])
    if not isinstance(found, list) or not all(isinstance(entry, dict) for entry in found):
        raise ValueError(f"Begin each {key} with [[{header}]], in double brackets.")
    return found
