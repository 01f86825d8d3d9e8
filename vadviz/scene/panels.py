"""Which methods are on show, side by side, and the options that each runs with."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from vadviz import methods
from vadviz.bundle import Bundle
from vadviz.bundle.choices import Choice, Entry, entry_of, own_options, read_choices, told_apart
from vadviz.checks import changed, check_choice, check_count
from vadviz.methods import BASELINES
from vadviz.methods.base import chosen, unused
from vadviz.methods.inference import ENCODER, Options
from vadviz.shared import LIMITS

AMORTISATION, WRAPPED, BEST = "amortisation", "wrapped", "best"
PAIRS: dict[str, tuple[str, ...]] = {
    **methods.PAIRS,
    WRAPPED: ("vad", "vae"),
    AMORTISATION: ("vae", "vae"),
    BEST: ("vad", "vad"),
}
# The options that make a preset's first method what it is.
FIXED: dict[str, dict[str, Any]] = {
    AMORTISATION: {"start": ENCODER},
    BEST: {"prior": "learned", "searches": 8},
}
MAX_PANELS = LIMITS["panels"]


class Panels:
    """A pair and a baseline make a preset. Any other choice of methods is the user's own."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self._pairs = {
            pair: PAIRS[pair] for pair in PAIRS if pair != ("complete" if bundle.wrapped else WRAPPED)
        }
        if bundle.wrapped and "vae" not in bundle.methods:  # the better baseline takes the encoder's panel
            self._pairs[WRAPPED] = ("vad", BASELINES[0])
        self.offered = [name for name, method in bundle.models.items() if not method.user_defined]
        self.pairs = [pair for pair, names in self._pairs.items() if set(names) <= set(self.offered)]
        if BEST in self.pairs and "learned" not in bundle.model("vad").priors(Options()):
            self.pairs.remove(BEST)
        if "vad" in self.offered and set(self.pairs) <= {BEST}:  # it was trained with no rival
            self._pairs[WRAPPED], self.pairs = ("vad",), [WRAPPED, *self.pairs]
        paired = {name for pair in self.pairs for name in self._pairs[pair]}
        self.baselines = [name for name in BASELINES if name in self.offered and name not in paired]
        self._pair, self._baseline = next(iter(self.pairs), ""), next(iter(self.baselines), "")
        self._tuned: dict[str, Options] = {}  # by family, since what suits one would spoil another
        self._own: list[Entry] = []
        self._kept: tuple[object, list[Entry]] = None, []

    @property
    def pair(self) -> str | None:
        return None if self._own else self._pair

    @property
    def baseline(self) -> str | None:
        return None if self._own else self._baseline

    @property
    def entries(self) -> list[Entry]:
        """A preset's are kept until it changes, since one stroke asks for them many times."""
        if self._own:
            return [*self._own]
        (known, entries), state = self._kept, (self._pair, self._baseline, self._tuned)
        if known != state:
            entries = told_apart(self.bundle, self.preset(self._pair, self._baseline))
            self._kept = state, entries
        return [*entries]

    @property
    def lead(self) -> int:
        """The first panel that searches a latent space, or else the first."""
        return next((panel for panel, entry in enumerate(self.entries) if self.starts(entry)), 0)

    @property
    def racer(self) -> int | None:
        """The first panel that runs several searches."""
        return next((panel for panel, entry in enumerate(self.entries) if entry.options.searches > 1), None)

    @property
    def options(self) -> Options:
        return self.entries[self.lead].options

    @property
    def methods(self) -> list[Choice]:
        """As `set_methods` takes them, with only the options that are not the method's own."""
        chosen = ((entry.method, own_options(self.bundle, entry)) for entry in self.entries)
        return [(name, options) if options else name for name, options in chosen]

    @property
    def available(self) -> list[Entry]:
        """What a panel's list holds: every method, and then each VAE optimised from its encoder's answer."""
        plain = [entry_of(self.bundle, name, Options()) for name in self.bundle.methods]
        optimised = [entry_of(self.bundle, name, Options(start=ENCODER)) for name in self.bundle.methods]
        return plain + [entry for entry in optimised if self.starts(entry) == [ENCODER]]

    def starts(self, entry: Entry) -> list[str]:
        return self.bundle.model(entry.method).starts(entry.options)

    def set_pair(self, pair: str) -> None:
        self._pair, self._own = check_choice("pair", pair, self.pairs), []

    def set_baseline(self, baseline: str) -> None:
        self._baseline, self._own = check_choice("baseline", baseline, self.baselines), []

    def set_options(self, **options: Any) -> str:
        """Those of the lead. Returns a notice of any that it does not take."""
        entries, lead = self.entries, self.lead
        if options.get("start") is not None:
            check_choice("start", options["start"], self.starts(entries[lead]) or [self.options.start])
        ignored = unused(self.bundle.model(entries[lead].method), changed(self.options, options))
        options |= ignored
        fixed = FIXED.get(self._pair, {})
        if self._own or any(options.get(name) not in (None, value) for name, value in fixed.items()):
            entries[lead] = entries[lead]._replace(options=changed(self.options, options))
            self.set_methods((entry.method, vars(entry.options)) for entry in entries)
        else:
            self._tune(options)
        return _left_out(entries[lead].method, ignored)

    def set_methods(self, choices: str | Iterable[Choice]) -> None:
        entries = read_choices(self.bundle, choices, Options(self.options.seed))
        check_count("The number of methods", len(entries), 1, MAX_PANELS)
        for entry in entries:
            allowed = self.starts(entry) or [self.bundle.model(entry.method).resolve(Options()).start]
            if not isinstance(start := entry.options.start, str | None) or start not in allowed:
                named = ", ".join(map(repr, self.starts(entry))) or "none"
                raise ValueError(f"{entry.method!r} cannot start at {start!r:.40}. Its starts are: {named}.")
            for name, value in entry.options.own.items():
                if not isinstance(value, bool | int | float | str | None):
                    raise ValueError(
                        f"In a panel, the option {name} must be a number or some text; got {value!r:.40}. "
                        "Give it to `with_method` instead."
                    )
        self._own = entries
        for pair, baseline in product(self.pairs, self.baselines or [""]):
            tuned = {self._family(pair): entries[0].options}
            if told_apart(self.bundle, self.preset(pair, baseline, tuned)) == entries:
                self._pair, self._baseline, self._own, self._tuned = pair, baseline, [], self._tuned | tuned

    def restore_methods(self, choices: Sequence[Choice]) -> str:
        """A saved scene opens even with options that its methods do not take. Returns a notice of those."""
        kept, notices = list(choices), []
        for panel, choice in enumerate(choices):
            match choice:
                case (str(name), Mapping() as options):
                    ignored = unused(method := self.bundle.model(name), chosen(Options(), options, method))
                    kept[panel] = name, {**options, **ignored}
                    notices.append(_left_out(name, ignored))
        self.set_methods(kept)
        return " ".join(filter(None, notices))

    def preset(self, pair: str, baseline: str, tuned: Mapping[str, Options] | None = None) -> list[Entry]:
        """Its first method has the options of its family, and the others only that one's seed."""
        first, *rest = filter(None, (*self._pairs[pair], baseline))
        options = (tuned or self._tuned).get(self._family(pair), Options())
        lead = entry_of(self.bundle, first, replace(options, **FIXED.get(pair, {})))
        return [lead, *(entry_of(self.bundle, name, Options(options.seed)) for name in rest)]

    def _family(self, pair: str) -> str:
        return pair if pair in FIXED else self.bundle.model(self._pairs[pair][0]).label

    def _tune(self, options: dict[str, Any]) -> None:
        family = self._family(self._pair)
        self._tuned = self._tuned | {family: changed(self._tuned.get(family, Options()), options)}


def _left_out(method: str, ignored: Mapping[str, Any]) -> str:
    return f"{method} has no use for {' or '.join(ignored)}, and runs without." if ignored else ""
