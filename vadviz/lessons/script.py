"""A tour's file: TOML with a version, a title and steps. docs/lessons.md has the format."""

import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from vadviz.bundle import Bundle
from vadviz.checks import check_choice, check_count, check_number
from vadviz.files import read_limited
from vadviz.formats.text import decode
from vadviz.lessons import maths
from vadviz.lessons.facts import check_name
from vadviz.lessons.lab import check_settings
from vadviz.lessons.step import BRACES, CHANGES, PLAYED, SHOWS, TARGETS, USED, Case, Step

FORMAT, VERSION = "vadviz-tour", 3
SHIPPED = Path(__file__).parent / "tour.toml"
MAX_BYTES, MAX_STEPS, MAX_TEXT = 200_000, 30, 1000
MAX_CHOICES, MAX_CHOICE = 4, 40
MAX_KEY_PARTS = 12  # tomllib's time and memory grow with the square of a dotted key's parts
KEY_PART = r"""[\w-]++|"(?:[^"\\]|\\.)*+"|'[^']*+'"""
LONG_KEY = re.compile(rf"(?:\.\s*+(?:{KEY_PART})\s*+){{{MAX_KEY_PARTS}}}")
KEYS = ("title", "say", "ask", "control", "needs", "scene", "until", "explain", "case")
NEWER_KEYS = {  # and the versions that brought them
    **dict.fromkeys(("short", "show", "lab", "keep", "terms", "predict", "choices"), 2),
    **dict.fromkeys(("require", "links", "optional"), 3),
}


@dataclass(frozen=True)
class Script:
    source: str  # the file's name, for messages
    title: str
    steps: tuple[Step, ...]
    short: int  # the steps of the short path
    shipped: bool = field(compare=False)  # whether it came by default, and so is not the caller's to mend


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
    text = decode(read_limited(path, MAX_BYTES))
    with blame(path.name):
        tour = _parse(text)
        if tour.get("format") != FORMAT:
            raise ValueError(f'This is no tour. Begin it with format = "{FORMAT}" and version = {VERSION}.')
        if (version := check_count("version", tour.get("version"), 1)) > VERSION:
            raise ValueError(f"It has version {version}, and this vadviz reads {VERSION}. Upgrade vadviz.")
        _check_version(tour, version)
        _check_keys(tour, ("format", "version", "title", "short", "scene", "step"))
        title, shared, entries = _text(tour, "title"), _table(tour, "scene"), _tables(tour, "step", "step")
        if not 1 <= len(entries) <= MAX_STEPS:
            raise ValueError(f"A tour has 1 to {MAX_STEPS} steps, each under [[step]]; got {len(entries)}.")
        short = check_count("`short`", tour.get("short", len(entries)), 1, len(entries))
    steps = []
    for number, entry in enumerate(entries, 1):
        with blame(path.name, number, entry.get("title")):
            steps.append(_step(entry, shared, version))
    return Script(path.name, title, tuple(steps), short, shipped=file is None)


def _parse(text: str) -> dict[str, Any]:
    # A space after a line's last backslash, or a word processor's no-break space, cannot be seen.
    lines = [line.replace("\xa0", " ").rstrip() for line in text.split("\n")]
    for number, line in enumerate(lines, 1):
        if LONG_KEY.search(line):
            raise ValueError(
                f"Line {number} has a key of more than {MAX_KEY_PARTS} dotted parts. Shorten it."
            )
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
        if found and "\\" in before[-1]:
            advice = "Text with TeX goes in 'single quotes', where a backslash is left alone."
        raise ValueError(f"{error}{f', in step {steps}' if steps else ''}. {advice}") from None


class Prose:
    """Reads a step's texts, and gathers their formulas. In version 1 a dollar sign is only that."""

    def __init__(self, version: int) -> None:
        self.formulas: dict[str, maths.Tree] = {}
        self._typesets = version > 1

    def template(self, table: dict[str, Any], key: str, optional: bool = False) -> str:
        """Of a text that may have placeholders."""
        text = _text(table, key, optional)
        if not self._typesets:
            return text
        self.formulas |= maths.formulas(text)
        return maths.template(text)

    def fixed(self, table: dict[str, Any], key: str, optional: bool = False) -> str:
        if any(found[1] for found in BRACES.finditer(self.template(table, key, optional))):
            raise ValueError(f"`{key}` shows before there are numbers. Put placeholders in `explain`.")
        text = _text(table, key, optional)
        return maths.plain(text) if self._typesets else text


def _step(entry: dict[str, Any], shared: dict[str, Any], version: int) -> Step:
    _check_version(entry, version)
    _check_keys(entry, [key for key in (*KEYS, *NEWER_KEYS) if key != "short"])
    prose, choices = Prose(version), _choices(entry)
    step = Step(
        title=prose.fixed(entry, "title"),
        say=prose.fixed(entry, "say"),
        ask=prose.fixed(entry, "ask"),
        control=prose.fixed(entry, "control", optional=True),
        needs=_methods(entry, "needs"),
        scene=shared | _table(entry, "scene"),
        until=_until(entry.get("until")),
        explain=prose.template(entry, "explain"),
        cases=tuple(_case(case, prose, choices) for case in _tables(entry, "case", "step.case")),
        show=check_choice("`show`", entry.get("show", "run"), SHOWS),
        lab=check_settings(_table(entry, "lab")),
        keep=_methods(entry, "keep"),
        terms=_flag(entry, "terms"),
        optional=_flag(entry, "optional"),
        links=_links(entry),
        requires=tuple(_case(case, prose, ()) for case in _tables(entry, "require", "step.require")),
        predict=prose.fixed(entry, "predict", optional=not choices),
        choices=choices,
        formulas=prose.formulas,
    )
    for name in step.names:
        check_name(name)
    if not all(case.less for case in step.cases[:-1]):
        raise ValueError("A case without `less` always holds, so it must be the last.")
    if step.until == USED and not step.control:
        raise ValueError('until = "used" waits for a control. Name one, such as control = "Play".')
    if "lab" in entry and step.show != "lab":
        raise ValueError('`lab` sets the training lab, which this step does not open. Add show = "lab".')
    return step


def _flag(entry: dict[str, Any], key: str) -> bool:
    if not isinstance(flag := entry.get(key, False), bool):
        raise ValueError(f"`{key}` must be true or false; got {flag!r:.40}.")
    return flag


def _links(entry: dict[str, Any]) -> tuple[str, ...]:
    links = entry.get("links", [])
    if not isinstance(links, list) or not all(re.fullmatch(r"[a-z0-9-]{1,40}", str(link)) for link in links):
        raise ValueError(
            f'`links` must be a list of lower-case words or numbers, such as ["kl"]; got {links!r:.40}.'
        )
    return tuple(map(str, links))


def _methods(entry: dict[str, Any], key: str) -> tuple[str, ...]:
    names = entry.get(key, [])
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ValueError(f'`{key}` must be a list of methods, such as ["vae"]; got {names!r:.40}.')
    return tuple(names)


def _choices(entry: dict[str, Any]) -> tuple[str, ...]:
    if "predict" not in entry and "choices" not in entry:
        return ()
    given = entry.get("choices")
    choices = [_text({"choices": choice}, "choices") for choice in given] if isinstance(given, list) else []
    if not 2 <= len(set(choices)) == len(choices) <= MAX_CHOICES or max(map(len, choices)) > MAX_CHOICE:
        raise ValueError(
            f"`predict` needs `choices`: 2 to {MAX_CHOICES} different texts of up to {MAX_CHOICE} "
            f'characters, such as ["VAD", "VAE"]; got {given!r:.80}.'
        )
    return tuple(choices)


def _until(until: Any) -> str | dict[str, Any]:
    if isinstance(until, dict) and until:
        _check_keys(until, TARGETS)
        return until
    if not isinstance(until, str) or until not in (PLAYED, *CHANGES, USED):
        raise ValueError(
            f"`until` must be one of {', '.join((PLAYED, *CHANGES, USED))}, "
            f'or values to reach, such as {{ pair = "plus" }}; got {until!r:.40}.'
        )
    return until


def _case(entry: dict[str, Any], prose: Prose, choices: tuple[str, ...]) -> Case:
    _check_keys(entry, ("less", "say", "right"))
    less, right = entry.get("less", []), _text(entry, "right", optional=True)
    if "less" in entry and (not isinstance(less, list) or len(less) < 2):
        raise ValueError(
            f'`less` needs two or more, such as ["first.error", "second.error"]; got {less!r:.60}.'
        )
    if right and right not in choices:
        raise ValueError(f"`right` must be one of the step's `choices`, {list(choices)}; got {right!r:.60}.")
    terms = [
        check_name(term, number=True)
        if isinstance(term, str)
        else check_number("A part of `less`", term, -1e12, 1e12)
        for term in less
    ]
    return Case(tuple(terms), prose.template(entry, "say"), right)


def _check_version(table: dict[str, Any], version: int) -> None:
    if keys := [key for key in table if NEWER_KEYS.get(key, 1) > version]:
        raise ValueError(f"`{keys[0]}` is not in version {version}. Begin the file with version = {VERSION}.")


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
