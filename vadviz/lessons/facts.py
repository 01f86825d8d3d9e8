"""The live numbers that a tour can quote. A name is looked up here, and nothing is ever evaluated."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

from vadviz.bundle import Result
from vadviz.bundle.choices import entry_of
from vadviz.checks import check_choice, check_number
from vadviz.host import amortisation, uncertainty
from vadviz.host.run import Run
from vadviz.kinds.kind import mean_of_known
from vadviz.methods import BASELINES
from vadviz.methods.base import Step
from vadviz.methods.inference import Options
from vadviz.scene.panels import AMORTISATION, PAIRS
from vadviz.scoring.evaluation import Errors, errors

Value = float | str
PANELS = ("first", "second", "baseline")
METHODS = (*dict.fromkeys(method for pair in PAIRS.values() for method in pair), *BASELINES)


class PanelAnswer:
    """One method's final answer to the scene, whether or not it has a panel."""

    def __init__(self, run: Run, who: str) -> None:
        self.run = run
        names = [entry.name for entry in run.entries]
        self.panel = PANELS.index(who) if who in PANELS else names.index(who) if who in names else None
        if self.panel is None:
            self.entry = entry_of(run.bundle, who, Options(run.options.seed))
        else:
            self.entry = run.entries[self.panel]

    @cached_property
    def result(self) -> Result:
        return self.run.result(self.entry)

    @property
    def decoded(self) -> np.ndarray:
        """A panel's own answer where there is one, so that the text and the picture cannot disagree."""
        if self.panel is None:
            return self.result.decoded
        return self.run.answers(self.panel)[-1].step.decoded

    def held(self, std: np.ndarray | None) -> float:
        assert std is not None
        return uncertainty.held(self.run, self.result.filled, std)

    @property
    def errors(self) -> Errors:
        run = self.run
        return errors(run.bundle.kind, self.decoded[None], run.truth[None], run.observed[None])


class Facts:
    """About a finished run. Each is worked out when it is first asked for. One with no value is NaN."""

    def __init__(self, run: Run, seen: Mapping[str, float]) -> None:
        self.run, self._seen = run, seen
        self._contenders: dict[str, PanelAnswer] = {}

    def __getitem__(self, name: str) -> Value:
        if name in OF_SCENE:
            return OF_SCENE[name][0](self)
        if name in SEEN:
            return self._seen[name]
        who, _, what = name.partition(".")
        if what in OF_SEARCH:
            answers = self.run.answers(PANELS.index(who) if who in PANELS else 0)
            start, end = (OF_SEARCH[what][0](answers[place].step) for place in (0, -1))
            return {"start": start, "fall": start - end}.get(who, end)
        if who not in self._contenders:
            self._contenders[who] = PanelAnswer(self.run, who)
        return OF_METHOD[what][0](self._contenders[who])

    def text(self, name: str) -> str:
        value = self[name]
        if isinstance(value, str):
            return value
        return written(value, format_of(name)) if math.isfinite(value) else "unknown"

    @cached_property
    def bounds(self) -> amortisation.NegativeBounds:
        return amortisation.bounds(self.run)

    @property
    def winner(self) -> Value:
        scores = {
            self.run.answers(panel)[-1].errors["missing"]: entry.label
            for panel, entry in reversed([*enumerate(self.run.entries)])
        }
        return scores[min(scores)] if all(map(math.isfinite, scores)) else math.nan


def _in_gap(run: Run, values: np.ndarray | None) -> float:
    assert values is not None
    return mean_of_known(values[~run.observed])


def _brightest(run: Run) -> float:
    """The share of the gap that is at least as bright as all that is visible."""
    pixels = run.truth.reshape(*run.observed.shape, -1).mean(axis=-1)
    gap = pixels[~run.observed & ~np.isnan(pixels)]
    return float((gap >= pixels[run.observed].max()).mean()) if gap.size and run.observed.any() else math.nan


def _unlike(run: Run) -> int:
    """The number of options in which the first two panels differ."""
    first, second = (vars(entry.options) for entry in (*run.entries, run.entries[0])[:2])
    return sum(not np.array_equal(value, second[name]) for name, value in first.items())


def _ratio(method: PanelAnswer) -> float:
    first = method.run.answers(0)[-1].errors["missing"]
    return method.errors["missing"] / first if first else math.nan


def _gain(before: float, after: float) -> float:
    """Of the two as they are written, so that a reader's subtraction agrees."""
    return round(before, 1) - round(after, 1)


ERROR = "#.3g"  # as in the panels
# Each has how to find it and how to write it. Those with no format are words.
OF_SCENE: dict[str, tuple[Callable[[Facts], Value], str]] = {
    "hidden": (lambda facts: int((~facts.run.observed).sum()), ","),
    "hidden_share": (lambda facts: float((~facts.run.observed).mean()), ".0%"),
    "winner": (lambda facts: facts.winner, ""),
    "steps": (lambda facts: len(facts.run.answers(0)) - 1, ","),
    "latent_size": (lambda facts: facts.run.model.architecture.latent_size, ","),
    "start.error": (lambda facts: facts.run.answers(0)[0].errors["missing"], ERROR),
    "start.observed_error": (lambda facts: facts.run.answers(0)[0].errors["incomplete"], ERROR),
    "truth.brightness": (lambda facts: _in_gap(facts.run, facts.run.truth), ".2f"),
    "truth.brightest": (lambda facts: _brightest(facts.run), ".0%"),
    "unlike": (lambda facts: _unlike(facts.run), ","),
    "bound.encoder": (lambda facts: facts.bounds.encoder, ",.1f"),
    "bound.optimised": (lambda facts: facts.bounds.optimised, ",.1f"),
    "bound.gap": (lambda facts: _gain(facts.bounds.encoder, facts.bounds.optimised), ",.1f"),
    "bound.shock": (lambda facts: _gain(facts.bounds.encoder, facts.bounds.unshocked), ",.1f"),
}
OF_METHOD: dict[str, tuple[Callable[[PanelAnswer], Value], str]] = {
    "name": (lambda method: method.entry.label, ""),
    "error": (lambda method: method.errors["missing"], ERROR),
    "ratio": (_ratio, ".2f"),
    "kl_weight": (lambda method: float(method.entry.options.kl_weight or 0), ".1f"),
    "observed_error": (lambda method: method.errors["incomplete"], ERROR),
    "brightness": (lambda method: _in_gap(method.run, method.decoded), ".2f"),
    "bias": (lambda method: _in_gap(method.run, method.decoded - method.run.truth), "+.2f"),
    "spread": (lambda method: _in_gap(method.run, method.result.std), "#.2g"),
    "held": (lambda method: method.held(method.result.std), ".0%"),
    "posterior_spread": (lambda method: _in_gap(method.run, method.result.posterior_std), "#.2g"),
    "posterior_held": (lambda method: method.held(method.result.posterior_std), ".0%"),
    "trained_missing": (lambda method: method.run.bundle.model(method.entry.method).missing_rate, ".0%"),
}
# At a panel's last step. The first panel also has its `start`, and its `fall` from there.
OF_SEARCH: dict[str, tuple[Callable[[Step], float], str]] = {
    "loss": (lambda step: step.loss, ",.1f"),
    "reconstruction": (lambda step: step.reconstruction, ",.1f"),
    "kl": (lambda step: step.kl, ",.1f"),
    "width": (lambda step: float(step.latent_std.mean()), "#.2g"),
}
SEEN = {  # what only the view knows, and how to write it
    "many.items": ",.0f",
    **{f"many.{panel}": ERROR for panel in PANELS},
    "playground.width": "#.2g",
    **{f"playground.{gap}": ".2f" for gap in ("approximation", "amortisation", "search")},
    "playground.hidden_share": ".0%",
    **{f"lab.{method}": ".4f" for method in ("vad", "vae", "gaussian")},  # as in the lab's table
    "lab.train_missing": ".0%",
    "lab.in_gaps": ".0f",
}


def written(value: float, spec: str) -> str:
    """With a real minus sign."""
    return format(value, spec).replace("-", "−")


def format_of(name: str) -> str:
    who, _, what = name.partition(".")
    if name in SEEN:
        return SEEN[name]
    if name in OF_SCENE:
        return OF_SCENE[name][1]
    if who in (*PANELS, *METHODS) and what in OF_METHOD:
        return OF_METHOD[what][1]
    if who in ("start", "fall", *PANELS) and what in OF_SEARCH:
        return OF_SEARCH[what][1]
    raise ValueError(
        f"There is no number called {name!r:.60}. Choose one of: {', '.join((*OF_SCENE, *SEEN))}. "
        f"Or join one of {', '.join((*PANELS, *METHODS))} by a dot to one of {', '.join(OF_METHOD)}, "
        f"or start, fall or a panel to one of {', '.join(OF_SEARCH)}."
    )


def check_name(name: str, *, number: bool = False) -> str:
    if not format_of(name) and number:
        raise ValueError(f"{name!r} is a word, and only numbers can be compared.")
    return name


def check_seen(seen: object) -> dict[str, float]:
    """The numbers that a view has sent."""
    if not isinstance(seen, dict):
        raise ValueError(f"seen must be a dict of numbers; got {seen!r:.40}.")
    return {
        check_choice("number", name, SEEN): check_number(name, value, -1e30, 1e30)
        for name, value in seen.items()
    }


def check_available(name: str, methods: tuple[str, ...], pair: str | None) -> None:
    """Whether a bundle with these methods has the fact, while `pair` is on show."""
    who = name.partition(".")[0]
    if who in METHODS and who not in methods:
        raise ValueError(f"{name!r} needs the method {who}, and this bundle has {', '.join(methods)}.")
    if who == "bound" and pair != AMORTISATION:
        raise ValueError(f'{name!r} needs pair = "{AMORTISATION}", in `scene` or in `until`; got {pair!r}.')
