"""`vadviz.training_lab`. The lab trains in the browser, so all that Python does is check its settings."""

from collections.abc import Callable, Mapping
from typing import Any

from vadviz.checks import check_choice, check_count, check_number
from vadviz.explorer.part import Part
from vadviz.explorer.widget import View
from vadviz.explorer.wire import Reply

# A test keeps these the same as in web/lab/settings.js, which has the defaults too.
PRESETS = ("bend", "wave", "ring", "line", "twist", "helix")
COUNTS = {"width": (2, 64), "seed": (0, 999_999)}
NUMBERS = {
    "train_missing": (0, 1),
    "test_missing": (0, 1),
    "vad_rate": (0.0001, 1),
    "vae_rate": (0.0001, 1),
    "posterior_rate": (0.0001, 1),
    "kl_weight": (0, 10),
}


def check_settings(table: Any) -> dict[str, Any]:
    """Some of the lab's settings, as plain values. The rest keep their defaults."""
    if not isinstance(table, Mapping):
        raise ValueError(f"The lab's settings must be a table of names and values; got {table!r}.")
    return {name: _check(name, value) for name, value in table.items()}


def _check(name: str, value: Any) -> str | float:
    check_choice("lab setting", name, ["data", *NUMBERS, *COUNTS])
    if name in NUMBERS:
        return check_number(name, value, *NUMBERS[name])
    if name in COUNTS:
        return check_count(name, value, *COUNTS[name])
    return check_choice(name, value, PRESETS)


class Opening(Part):
    """The settings that the lab opens on. It asks for nothing else, and keeps its state to itself."""

    name = "lab"

    def __init__(self, settings: Reply) -> None:
        super().__init__()
        self._settings = settings

    @property
    def requests(self) -> dict[str, Callable[..., Any]]:
        return {}

    def opening(self) -> Reply:
        return self._settings

    def state(self) -> Reply:
        return self._settings

    def adopt(self, state: Reply) -> None:
        raise ValueError("The lab's state stays in the browser. Call training_lab() for other settings.")


class TrainingLab(View):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(Opening(check_settings(settings)), watched=False)
        self.recording = {"hello": self._hello()}  # with this, it trains in a saved notebook too

    def __repr__(self) -> str:
        return "<vadviz training lab: it shows in a notebook or in Voila>"


def training_lab(**settings: Any) -> TrainingLab:
    """A VAD and a VAE that learn side by side from points with gaps: `training_lab(data="helix")`.

    The settings are `data`, `train_missing`, `test_missing`, `width`, `vad_rate`, `vae_rate`,
    `posterior_rate`, `kl_weight` and `seed`.
    """
    return TrainingLab(settings)
