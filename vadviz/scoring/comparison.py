"""`vadviz.compare`: methods side by side over many items, as numbers and as a picture."""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from vadviz.bundle import Bundle
from vadviz.bundle.choices import Choice, Entry, check_shared, own_options, read_choices, shared_options
from vadviz.checks import check_choice, check_count, counted
from vadviz.figure import MAX_ITEMS, Column, Figure, can_draw, error_note, written
from vadviz.formats.text import spreadsheet_text
from vadviz.kinds.damage import Damage, checked
from vadviz.kinds.kind import as_array, mean_of_known
from vadviz.methods import VAD
from vadviz.methods.bounds import DRAWS, Bounds
from vadviz.scoring.draws import draw_scores
from vadviz.scoring.evaluation import gap_errors, read_truth
from vadviz.writing import replace_file

PICTURED = 6  # items, unless others are chosen
Z_95 = 1.96
MAX_DRAWS = 1000


def compare(
    bundle: Bundle,
    x: Any,
    observed: Any = None,
    methods: str | Iterable[Choice] | None = None,
    seed: int = 0,
    *,
    condition: Any = None,
    warn: bool = True,
    damage: Damage | None = None,
    draws: int | None = None,
    **options: Any,
) -> "Comparison":
    """Each method's error on each item. A method sees `x` only where `observed`.

    A method is a name, or a name with options of its own, as in `("vad", {"learning_rate": 1})`.
    Those are laid over `options`, which are as for `inpaint`. `x` is clean, and gets the `damage` here: the
    errors are then over the whole item. That many `draws` of each method give its `energy` and `coverage`.
    """
    shared, damage = shared_options(bundle, seed, options), checked(damage, bundle.kind)
    entries = read_choices(bundle, bundle.methods if methods is None else methods, shared)
    check_shared(bundle, entries, shared)
    if not entries:
        raise ValueError(f"methods is empty. Name at least one of: {', '.join(bundle.methods)}.")
    count = 0 if draws is None else check_count("draws", draws, 2, MAX_DRAWS)
    items = read_truth(bundle.kind, x, observed, damage, seed)
    return Comparison(bundle, entries, *items, {"condition": condition, "damage": damage}, count, warn)


class Comparison:
    """Get one from `vadviz.compare`. Each dictionary is by method, and each array has a row for each item."""

    def __init__(
        self,
        bundle: Bundle,
        entries: Sequence[Entry],
        truth: np.ndarray,
        observed: np.ndarray,
        given: np.ndarray,
        told: dict[str, Any],
        draws: int,
        warn: bool,
    ) -> None:
        """`given` and `told` are all that a method gets: the items, and their condition and damage."""
        self._bundle, self._entries = bundle, {entry.name: entry for entry in entries}
        self._truth, self._given, self._shown, self._told = truth, given, given.reshape(truth.shape), told
        self._bounds: dict[int, dict[str, Bounds]] = {}
        self.filled: dict[str, np.ndarray] = {}  # images as floats in [0, 1], with any colours last
        self.errors: dict[str, np.ndarray] = {}  # the mean squared error in the gap; NaN if there is none
        self.counts: dict[str, np.ndarray] = {}  # of the values that each error is the mean of
        self.energy: dict[str, np.ndarray] = {}  # the energy score of the draws in the gap; lower is better
        self.coverage: dict[str, np.ndarray] = {}  # the share of the gap that their 90% range holds
        for name, _, _, method, options in entries:
            asked = told | vars(options)
            result = bundle.inpaint(given, None, method, std=False, warn=warn and not self.filled, **asked)
            filled = self.filled[name] = result.filled.reshape(truth.shape)
            self.errors[name], self.counts[name] = gap_errors(bundle.kind, filled, truth, observed)
            if draws:
                drawn = filled[None]
                if bundle.model(method).has_draws:
                    drawn = bundle.sample(draws, method=method, x=given, warn=False, **asked)
                drawn = drawn.reshape(len(drawn), *truth.shape)
                self.energy[name], self.coverage[name] = draw_scores(bundle.kind, drawn, truth, observed)

    @property
    def methods(self) -> tuple[str, ...]:
        return tuple(self._entries)

    @property
    def mean(self) -> dict[str, float]:
        """Over all hidden values, so a large gap counts for more. It is `evaluate`'s `missing` error."""
        return {name: self._estimate(name)[0] for name in self.methods}

    @property
    def interval(self) -> dict[str, tuple[float, float]]:
        """Of 95% around `mean`, for other items and gaps like these."""
        estimates = {name: self._estimate(name) for name in self.methods}
        return {name: (mean - reach, mean + reach) for name, (mean, reach) in estimates.items()}

    @property
    def wins(self) -> dict[str, float]:
        """The share of items on which its error is the lowest, among those that every method has one for."""
        errors = np.stack(list(self.errors.values()), axis=1)
        errors = errors[~np.isnan(errors).any(axis=1)]
        if not len(errors):
            return dict.fromkeys(self.methods, math.nan)
        lowest = errors == errors.min(axis=1, keepdims=True)
        shares = (lowest / lowest.sum(axis=1, keepdims=True)).mean(axis=0)
        return dict(zip(self.methods, shares.tolist(), strict=True))

    @property
    def elbo(self) -> dict[str, np.ndarray]:
        return {name: bounds.elbo for name, bounds in self.bounds().items()}

    @property
    def iwae(self) -> dict[str, np.ndarray]:
        """The importance-weighted bound."""
        return {name: bounds.iwae for name, bounds in self.bounds().items()}

    def bounds(self, draws: int = DRAWS) -> dict[str, Bounds]:
        """On log p(x_observed) in nats, for the methods with a latent. They are worked out on first use."""
        if check_count("draws", draws, 1) not in self._bounds:
            latent = (
                each for each in self._entries.values() if isinstance(self._bundle.model(each.method), VAD)
            )
            self._bounds[draws] = {entry.name: self._bounds_of(entry, draws) for entry in latent}
        return self._bounds[draws]

    def worst(self, method: str, count: int = PICTURED, *, against: str | None = None) -> list[int]:
        """The items with its largest errors, or those on which it loses to another method by the most."""
        errors = self.errors[check_choice("method", method, self.methods)]
        if against is not None:
            errors = errors - self.errors[check_choice("method", against, self.methods)]
        order = np.argsort(-errors, kind="stable")[: np.count_nonzero(~np.isnan(errors))]
        return order[: check_count("count", count, 1)].tolist()

    def figure(self, items: Iterable[int] | None = None) -> Figure:
        """A picture of these items, by default the first few. The summary below them is of all the items."""
        rows, kind, wins = self._rows(items), self._bundle.kind, self.wins
        columns = []
        for name, entry in self._entries.items():
            mean, reach = self._estimate(name)
            summary = written(mean), _reach(reach), _share(wins[name]), *self._of_draws(name)
            columns.append(
                Column(entry.label, entry.colour, self.filled[name][rows], self.errors[name][rows], summary)
            )
        note = error_note(kind, len(columns), bool(self._told["damage"]))
        if len(self._truth) == 1:
            columns = [column._replace(summary=()) for column in columns]
            return Figure(kind, self._shown, columns, self._truth, note=note)
        measures = f"mean of {len(self._truth):,}", "95% interval", "wins", *self._measures
        return Figure(kind, self._shown[rows], columns, self._truth[rows], rows, measures, note)

    def save(
        self, file: str | PathLike[str], items: Iterable[int] | None = None, *, bounds: bool = False
    ) -> None:
        """A `.png` or `.svg` of `figure(items)`, or a `.csv` of the errors, to which `bounds` adds those."""
        path = Path(file).expanduser()
        if check_choice("file type", path.suffix.lower(), (".png", ".svg", ".csv")) != ".csv":
            if bounds:
                raise ValueError("A picture has no place for the bounds. Save them as a .csv.")
            return self.figure(items).save(path)
        columns = list(self.errors.items())
        for name in self.energy:
            columns += [(f"{name} energy", self.energy[name]), (f"{name} coverage", self.coverage[name])]
        for name, own in self.bounds().items() if bounds else ():
            columns += [(f"{name} elbo", own.elbo), (f"{name} iwae", own.iwae)]
        writer = csv.writer(text := io.StringIO())
        writer.writerow(["item", *(spreadsheet_text(name) for name, _ in columns)])
        for row in range(len(self._truth)) if items is None else self._rows(items, math.inf):
            writer.writerow([row, *("" if np.isnan(own[row]) else float(own[row]) for _, own in columns)])
        replace_file(path, text.getvalue().encode())

    def __repr__(self) -> str:
        width, wins = max(map(len, self.methods)), self.wins
        heads = f"mean {'error' if self._told['damage'] else 'gap error'}, 95% interval, wins"
        lines = [f"<Comparison of {counted(len(self._truth), 'item')}: {', '.join([heads, *self._measures])}"]
        for name in self.methods:
            mean, reach = self._estimate(name)
            lines.append(f"  {name:{width}}  {written(mean):>9}  {_reach(reach):10}  {_share(wins[name]):>4}")
            lines[-1] += "".join(f"  {text:>6}" for text in self._of_draws(name))
        return "\n".join(lines) + ">"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        drawn = len(self._truth) and can_draw(self._bundle.kind)
        data, metadata = self.figure()._repr_mimebundle_() if drawn else ({}, {})
        return data | {"text/plain": repr(self)}, metadata

    @property
    def _measures(self) -> tuple[str, ...]:
        return ("energy score", "90% range holds") if self.energy else ()

    def _of_draws(self, name: str) -> tuple[str, ...]:
        if not self.energy:
            return ()
        return written(mean_of_known(self.energy[name])), _share(mean_of_known(self.coverage[name]))

    def _bounds_of(self, entry: Entry, draws: int) -> Bounds:
        asked: dict[str, Any] = self._told | {"draws": draws, "warn": False}
        asked |= own_options(self._bundle, entry)  # where the search ends is otherwise for `bounds` to say
        return Bounds(*map(np.atleast_1d, self._bundle.bounds(self._given, None, entry.method, **asked)))

    def _estimate(self, name: str) -> tuple[float, float]:
        """The mean, and half its interval. Items are the independent units, and their values are not."""
        scored = self.counts[name] > 0
        errors, weights, count = self.errors[name][scored], self.counts[name][scored], int(scored.sum())
        mean = float(np.average(errors, weights=weights)) if count else math.nan
        if count < 2:
            return mean, math.nan
        spread = math.sqrt(count / (count - 1) * np.square(weights * (errors - mean)).sum())
        return mean, Z_95 * spread / int(weights.sum())

    def _rows(self, items: Any, most: float = MAX_ITEMS) -> list[int]:
        count = len(self._truth)
        rows = range(min(count, PICTURED)) if items is None else items
        rows = as_array("items", [*rows] if isinstance(rows, Iterator) else rows).ravel().tolist()
        if not 1 <= len(rows) <= most:
            raise ValueError(f"Choose from 1 to {min(most, count)} items; got {len(rows):,}.")
        return [check_count("An item's number", row, 0, count - 1) for row in rows]


def _reach(reach: float) -> str:
    return f"± {reach:#.2g}".rstrip(".") if math.isfinite(reach) else "none"


def _share(share: float) -> str:
    return f"{share:.0%}" if math.isfinite(share) else "none"
