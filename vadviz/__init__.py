"""Paint a gap and watch a Variational Auto-Decoder fill it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"
__all__ = [
    "Bundle",
    "Damage",
    "compare",
    "evaluate",
    "explore",
    "load",
    "load_data",
    "playground",
    "random_mask",
    "read_landmarks",
    "reproduce",
    "tour",
    "train",
    "training_lab",
    "watch_training",
    "wrap",
]

if TYPE_CHECKING:
    from vadviz.bundle import Bundle, load
    from vadviz.bundle.wrapping import wrap
    from vadviz.datasets.named import load_data
    from vadviz.experiments.reproduction import reproduce
    from vadviz.formats.landmarks import read_landmarks
    from vadviz.impute.imputer import VADImputer as VADImputer  # not in __all__, since it needs an extra
    from vadviz.kinds.damage import Damage
    from vadviz.kinds.masks import random_mask
    from vadviz.lessons import playground, tour, training_lab
    from vadviz.scoring.comparison import compare
    from vadviz.scoring.evaluation import evaluate
    from vadviz.training.build import train
    from vadviz.widgets.explorer import explore
    from vadviz.widgets.training_panel import watch_training

# torch takes seconds to import, so each name loads its module on first use.
_HOMES = {
    "Bundle": "bundle",
    "Damage": "kinds.damage",
    "VADImputer": "impute.imputer",
    "compare": "scoring.comparison",
    "evaluate": "scoring.evaluation",
    "explore": "widgets.explorer",
    "load": "bundle",
    "load_data": "datasets.named",
    "playground": "lessons",
    "random_mask": "kinds.masks",
    "read_landmarks": "formats.landmarks",
    "reproduce": "experiments.reproduction",
    "tour": "lessons",
    "train": "training.build",
    "training_lab": "lessons",
    "watch_training": "widgets.training_panel",
    "wrap": "bundle.wrapping",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'vadviz' has no attribute {name!r}")
    try:
        return getattr(import_module(f"vadviz.{_HOMES[name]}"), name)
    except ModuleNotFoundError as error:
        if error.name not in ("pandas", "sklearn"):
            raise
        raise ImportError(
            f"vadviz.{name} needs the `tables` extra. Install it with `pip install pandas scikit-learn`."
        ) from error


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
