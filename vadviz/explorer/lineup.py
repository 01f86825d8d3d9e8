"""Which methods are on show, side by side, and the options that each runs with."""

from dataclasses import replace
from typing import Any, NamedTuple, cast

from vadviz import methods
from vadviz.bundle import Bundle
from vadviz.checks import changed, check_choice
from vadviz.methods import BASELINES, VAD
from vadviz.methods.inference import Options

AMORTISATION, WRAPPED = "amortisation", "wrapped"
PAIRS = {**methods.PAIRS, WRAPPED: ("vad", "vae"), AMORTISATION: ("vae", "vae")}
OPTIMISED_COLOUR = "#b5654a"


class Entry(NamedTuple):
    """One panel's way to fill the gap."""

    name: str  # in `Explorer.results`
    label: str
    colour: str
    method: str  # in the bundle
    options: Options


class Lineup:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self._pairs = {
            pair: PAIRS[pair] for pair in PAIRS if pair != ("complete" if bundle.wrapped else WRAPPED)
        }
        if bundle.wrapped and "vae" not in bundle.methods:  # the better baseline takes the encoder's panel
            self._pairs[WRAPPED] = ("vad", BASELINES[0])
        self.pairs = [pair for pair, names in self._pairs.items() if set(names) <= set(bundle.methods)]
        paired = {name for pair in self.pairs for name in self._pairs[pair]}
        self.baselines = [name for name in BASELINES if name in bundle.methods and name not in paired]
        self.offered = [*paired, *self.baselines]
        self.pair, self.baseline = next(iter(self.pairs), ""), next(iter(self.baselines), "")
        self._tuned: dict[str, Options] = {}  # what suits one sort of method would spoil another

    @property
    def model(self) -> VAD:
        """The one that optimises."""
        return cast(VAD, self.bundle.model(self._pairs[self.pair][0]))

    @property
    def options(self) -> Options:
        """Those in force for `model`, with none left as None."""
        return self.model.resolve(self._chosen)

    @property
    def starts(self) -> list[str]:
        if self.pair == AMORTISATION:
            return ["encoder"]
        return list(dict.fromkeys([self.model.resolve(Options()).start, "zero", "prior"]))

    @property
    def entries(self) -> list[Entry]:
        return [*self.paired, self.entry(self.baseline, Options(self.options.seed))]

    @property
    def paired(self) -> list[Entry]:
        first, second = self._pairs[self.pair]
        lead = self.entry(first, self.options)
        if self.pair == AMORTISATION:
            lead = Entry(
                f"{first}-optimised", f"Optimised {lead.label}", OPTIMISED_COLOUR, first, lead.options
            )
        return [lead, self.entry(second, Options(lead.options.seed))]

    def entry(self, name: str, options: Options) -> Entry:
        method = self.bundle.model(name)
        return Entry(name, method.label, method.colour, name, options)

    def set_pair(self, pair: str) -> None:
        self.pair = check_choice("pair", pair, self.pairs)

    def set_baseline(self, baseline: str) -> None:
        self.baseline = check_choice("baseline", baseline, self.baselines)

    def set_options(self, **options: Any) -> None:
        if options.get("start") is not None:
            check_choice("start", options["start"], self.starts)
        self._tuned = self._tuned | {self.model.label: changed(self._chosen, options)}

    @property
    def _chosen(self) -> Options:
        options = self._tuned.get(self.model.label, Options())
        return replace(options, start="encoder") if self.pair == AMORTISATION else options
