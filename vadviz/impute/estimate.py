"""How good a fill is likely to be: how near each method comes to the values that a test hides."""

import warnings

import numpy as np

from vadviz.bundle import Bundle
from vadviz.checks import counted
from vadviz.impute.holdout import Trial
from vadviz.impute.source import IMAGES, LANDMARKS, TABLE, Input
from vadviz.kinds.kind import Kind
from vadviz.methods import BASELINES

FEW = 30  # hidden values, below which the estimate is rough
LISTED_COLUMNS = 20
UNITS = {
    TABLE: (1, "in standard deviations"),
    IMAGES: (100, "in % of black to white"),
    LANDMARKS: (100, "in % of the face's size"),
}


def trial_error(bundle: Bundle, method: str, trial: Trial, seed: int) -> float:
    return _typical_error(bundle.kind, _answer(bundle, method, trial, seed), trial)


def report(bundle: Bundle, method: str, trial: Trial, source: Input, seed: int) -> None:
    kind, hidden = bundle.kind, int(trial.hidden.sum())
    if not hidden:
        warnings.warn("Too little is observed to test the fill, so there is no error estimate.", stacklevel=2)
        return
    names = [name for name in dict.fromkeys((method, *BASELINES)) if name in bundle.methods]
    answers = {name: _answer(bundle, name, trial, seed) for name in names}
    overall = {name: _typical_error(kind, answer, trial) for name, answer in answers.items()}
    lines = {f"all, {UNITS[kind.name][1]}": list(overall.values())}
    gapped = [at for at in range(len(source.columns)) if np.isnan(source.values[:, at]).any()]
    for at in gapped[:LISTED_COLUMNS]:
        if trial.weights[:, at].any():
            lines[f"{source.columns[at]!r:.40}, in its units"] = [
                _rmse(answer[:, at] - trial.truth[:, at], trial.weights[:, at]) for answer in answers.values()
            ]
    rough = ["So few give only a rough idea."] if hidden < FEW else []
    print(
        f"As a test, hid {counted(hidden, f'observed {kind.unit}')} {trial.how} and filled with {method}.",
        *rough,
    )
    width = max(map(len, lines))
    print(f"  {'Typical error (RMSE)':{width}}", *(f"{name:>10}" for name in answers))
    for label, figures in lines.items():
        print(f"  {label:{width}}", *(f"{rounded(figure):>10}" for figure in figures), flush=True)
    for caveat in trial.caveats:
        warnings.warn(f"{caveat} The real error may be far from the estimate.", stacklevel=2)
    best = min(overall, key=overall.__getitem__)
    if rounded(overall[best]) != rounded(overall[method]):
        warnings.warn(
            f"The baseline {best} beat {method} in this test, by {rounded(overall[best])} to "
            f"{rounded(overall[method])}. To fill with it, pass --method {best}",
            stacklevel=2,
        )
    _warn_of_interpolation(kind, method, answers[method], trial)


def _warn_of_interpolation(kind: Kind, method: str, answer: np.ndarray, trial: Trial) -> None:
    reached = ~np.isnan(trial.interpolated + answer)  # a place that no row shows has no line
    lines, ours = (
        _typical_error(kind, np.where(reached, fill, np.nan), trial) for fill in (trial.interpolated, answer)
    )
    if lines < ours and rounded(lines) != rounded(ours):
        rows = "rows" if kind.name == TABLE else "frames"
        warnings.warn(
            f"Interpolating between {rows} beat {method} in this test, by {rounded(lines)} to "
            f"{rounded(ours)}. vadviz ignores the order of the {rows}. If they are a sequence, "
            "straight lines across each gap (such as pandas' `interpolate`) may fill it better.",
            stacklevel=2,
        )


def _answer(bundle: Bundle, method: str, trial: Trial, seed: int) -> np.ndarray:
    shown = bundle.kind.hide(trial.truth, trial.observed)
    return bundle.inpaint(shown, None, method, seed, std=False, warn=False).decoded


def _typical_error(kind: Kind, answer: np.ndarray, trial: Trial) -> float:
    """The RMSE to expect in the real gaps, in the kind's `UNITS`."""
    return UNITS[kind.name][0] * _rmse((answer - trial.truth) / kind.error_unit(trial.truth), trial.weights)


def _rmse(misses: np.ndarray, weights: np.ndarray) -> float:
    weights = weights.reshape(weights.shape + (1,) * (misses.ndim - weights.ndim)) * ~np.isnan(misses)
    total = weights.sum(dtype=float)
    return float(np.nansum(weights * np.square(misses, dtype=float)) / total) ** 0.5 if total else np.nan


def rounded(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e7 else f"{value:#.3g}"
