"""Methods to be shown side by side, each with its options and with a name, label and colour of its own."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from vadviz.bundle import Bundle
from vadviz.methods.base import check_taken, chosen, unused
from vadviz.methods.inference import RACE_OPTIONS, Options
from vadviz.shared import COLOURS, SHARED

Choice = str | tuple[str, Mapping[str, Any]]  # a method's name, with any options

WORDS = SHARED["option_words"]
OPTIMISED_COLOUR = "#b5654a"


class Entry(NamedTuple):
    """One way to fill the gap."""

    name: str  # among the results
    label: str
    colour: str
    method: str  # in the bundle
    options: Options


def read_choices(bundle: Bundle, methods: str | Iterable[Choice], shared: Options) -> list[Entry]:
    """Each method's own options, which it must have a use for, are laid over those `shared` that it takes."""
    several = isinstance(methods, Iterable) and not isinstance(methods, str | Mapping)
    choices: Any = methods if several else [methods]
    entries = []
    for choice in choices:
        match choice:
            case str(name):
                entries.append(entry_of(bundle, name, shared))
            case (str(name), Mapping() as options):
                own = chosen(shared, options, bundle.model(name))
                check_taken(name, bundle.model(name), own, options)
                entries.append(entry_of(bundle, name, own))
            case _:
                raise ValueError(
                    "Each method is a name, or a name with options, as in "
                    f"['vae', ('vad', {{'learning_rate': 1}})]; got {choice!r:.60}."
                )
    return told_apart(bundle, entries)


def shared_options(bundle: Bundle, seed: int, options: Mapping[str, Any]) -> Options:
    return chosen(Options(seed), options, *bundle.models.values())


def check_shared(bundle: Bundle, entries: Sequence[Entry], shared: Options) -> None:
    """Several searches, or a learned prior, must be of use to at least one method."""
    if entries and not any(bundle.model(entry.method).priors(entry.options) for entry in entries):
        check_taken(entries[0].method, bundle.model(entries[0].method), shared, RACE_OPTIONS)


def entry_of(bundle: Bundle, name: str, options: Options) -> Entry:
    """It keeps only the options that the method takes."""
    method = bundle.model(name)
    options = options.with_own({key: own for key, own in options.own.items() if key in method.own_options})
    options = method.resolve(replace(options, **unused(method, options)))
    if options.from_encoder and not method.resolve(Options()).from_encoder:
        return Entry(f"{name}-optimised", f"Optimised {method.label}", OPTIMISED_COLOUR, name, options)
    return Entry(name, method.label, method.colour, name, options)


def own_options(bundle: Bundle, entry: Entry) -> dict[str, Any]:
    """Those that differ from the method's usual ones."""
    usual = vars(bundle.model(entry.method).resolve(Options()))
    given = vars(entry.options).items()
    return {key: value for key, value in given if key not in usual or not np.array_equal(value, usual[key])}


def told_apart(bundle: Bundle, entries: Sequence[Entry]) -> list[Entry]:
    """Where labels are alike, each says what differs. A second `vad` is named `vad-2`."""
    distinct: list[Entry] = []
    for entry in entries:
        alike = [other for other in entries if other.label == entry.label]
        label = ", ".join([entry.label, *_differences(bundle, entry, alike)])
        colours = {other.colour for other in distinct}
        distinct.append(
            entry._replace(
                name=_unused(entry.name, "-", {other.name for other in distinct}),
                label=_unused(label, " #", {other.label for other in distinct}),
                colour=next(
                    (own for own in (entry.colour, *COLOURS["spare"]) if own not in colours), entry.colour
                ),
            )
        )
    return distinct


def _differences(bundle: Bundle, entry: Entry, alike: Sequence[Entry]) -> list[str]:
    rate = bundle.model(entry.method).missing_rate
    words = [f"{rate:.0%} missing"] * any(bundle.model(other.method).missing_rate != rate for other in alike)
    twins = [_written(other.options) for other in alike if other.method == entry.method]
    own = _written(entry.options)
    named = WORDS | {key: key for key in entry.options.own}
    return words + [
        f"{word} {own[key]}"
        for key, word in named.items()
        if any(twin.get(key) != own[key] for twin in twins)
    ]


def _written(options: Options) -> dict[str, str]:
    named = options if isinstance(options.start, str | None) else replace(options, start=None)
    return {
        key: "default" if value is None else f"{value:.5g}" if isinstance(value, float) else str(value)
        for key, value in vars(named).items()
    }


def _unused(name: str, joint: str, taken: set[str]) -> str:
    names = (name, *(f"{name}{joint}{count}" for count in range(2, len(taken) + 2)))
    return next(own for own in names if own not in taken)
