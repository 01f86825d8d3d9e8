"""How good a fill is likely to be: hide some observed values, and see how near each method comes."""

import warnings
from dataclasses import dataclass

import numpy as np

from vadviz.bundle import Bundle
from vadviz.checks import counted
from vadviz.data.kind import Kind, mean_of_known
from vadviz.impute.source import IMAGES, LANDMARKS, TABLE, Source
from vadviz.methods import BASELINES
from vadviz.training.evaluation import errors

SHARE = 0.1  # of an item's observed values
MAX_ITEMS = 1000  # that are tested, so a large input loses little to the test
ROUNDS = 20  # a trained bundle tests at least this many items, using each several times if need be
KEPT = 3  # values that a column or a place keeps for training, at least
FEW = 30  # hidden values, below which the estimate is rough
LISTED_COLUMNS = 20
UNITS = {
    TABLE: (1, "in standard deviations"),
    IMAGES: (100, "in % of black to white"),
    LANDMARKS: (100, "in % of the face's size"),
}


@dataclass(frozen=True)
class Trial:
    rows: np.ndarray
    truth: np.ndarray
    observed: np.ndarray  # false only where the test hides a value
    mask: str


def hold_out(kind: Kind, values: np.ndarray, seed: int, trained: bool) -> Trial:
    known = kind.observed(values)
    usable = np.flatnonzero(known.reshape(len(values), -1).any(axis=1))
    rows = np.sort(np.random.default_rng(seed).permutation(usable)[:MAX_ITEMS])
    if trained and 0 < len(rows) < ROUNDS:
        rows = np.resize(rows, ROUNDS)
    mask = "block" if "block" in kind.mask_kinds and _clumped(~known) else "random"
    observed = kind.draw_mask(mask, values[rows], SHARE, seed) | ~known[rows]
    if not trained:
        observed |= known.sum(axis=0) - (~observed).sum(axis=0) < KEPT
    return Trial(rows, values[rows], observed, mask)


def _clumped(gaps: np.ndarray) -> bool:
    """Whether the gaps are holes, which are much harder to fill than scattered pixels."""
    edges = (gaps[..., 1:] != gaps[..., :-1]).mean() + (gaps[:, 1:] != gaps[:, :-1]).mean()
    share = gaps.mean(axis=(1, 2))
    return bool(edges < (3 * share * (1 - share)).mean())  # scattered gaps give 4 in place of the 3


def report(bundle: Bundle, method: str, trial: Trial, source: Source, seed: int) -> None:
    kind, hidden = bundle.kind, int((~trial.observed).sum())
    if not hidden:
        warnings.warn("Too little is observed to test the fill, so there is no error estimate.", stacklevel=2)
        return
    shown = kind.hide(trial.truth, trial.observed)
    answers = {
        name: bundle.inpaint(shown, None, name, seed, std=False, warn=False).decoded
        for name in dict.fromkeys((method, *BASELINES))
        if name in bundle.methods
    }
    factor, unit = UNITS[kind.name]
    overall = {
        name: factor * errors(kind, answer, trial.truth, trial.observed)["missing"] ** 0.5
        for name, answer in answers.items()
    }
    lines = {f"all, {unit}": list(overall.values())}
    gapped = [at for at in range(len(source.columns)) if np.isnan(source.values[:, at]).any()]
    for at in gapped[:LISTED_COLUMNS]:
        if (tested := ~trial.observed[:, at]).any():
            misses = ((answer - trial.truth)[tested, at] for answer in answers.values())
            lines[f"{source.columns[at]!r:.40}, in its units"] = [
                mean_of_known(miss**2) ** 0.5 for miss in misses
            ]
    rough = " So few give only a rough idea." if hidden < FEW else ""
    how = "in blocks" if trial.mask == "block" else "at random"
    print(f"As a test, hid {counted(hidden, f'observed {kind.unit}')} {how} and filled with {method}.{rough}")
    width = max(map(len, lines))
    print(f"  {'Typical error (RMSE)':{width}}", *(f"{name:>10}" for name in answers))
    for label, figures in lines.items():
        print(f"  {label:{width}}", *(f"{_figure(figure):>10}" for figure in figures), flush=True)
    best = min(overall, key=overall.__getitem__)
    if _figure(overall[best]) != _figure(overall[method]):
        warnings.warn(
            f"The baseline {best} beat {method} in this test, by {_figure(overall[best])} to "
            f"{_figure(overall[method])}. To fill with it, pass --method {best}",
            stacklevel=2,
        )


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e7 else f"{value:#.3g}"
