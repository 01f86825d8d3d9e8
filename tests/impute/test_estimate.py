"""The test behind the error estimate: what it hides, what it chooses and what it warns of."""

import re

import numpy as np
import pytest

import vadviz
from vadviz.impute import filling
from vadviz.impute.estimate import _rmse
from vadviz.impute.holdout import hold_out
from vadviz.kinds import kind_of


@pytest.fixture(scope="module")
def faces():
    return vadviz.load("faces-68").samples.items.astype(float)


@pytest.fixture(scope="module")
def clip(faces):
    """100 frames of one face that drifts, turns and talks."""
    rng, time = np.random.default_rng(0), np.arange(100)[:, None]
    face = (faces[0] + rng.normal(0, 3, (68, 2))) @ [1, 1j]
    lower_lip = np.isin(np.arange(68), [55, 56, 57, 58, 59, 65, 66, 67])
    points = (face + 4j * lower_lip * np.sin(time / 14)) * np.exp(0.1j * np.sin(time / 40)) + time / 5
    return np.stack([points.real, points.imag], axis=-1) + rng.normal(0, 0.1, (100, 68, 2))


def without(values, *where):
    values = values.copy()
    values[where] = np.nan
    return values


def trial_of(values, trained=False, seed=0):
    return hold_out(kind_of(values.shape, ()), values, seed, trained)


def estimate_and_real(said, truth):
    misses = (np.load("out.npy") - truth) / np.ptp(truth, axis=1).max(axis=1)[:, None, None]
    real = 100 * np.sqrt(np.mean(misses[np.isnan(np.load("in.npy"))] ** 2))
    return float(re.search(r"face's size +([\d.]+)", said)[1]), real


@pytest.mark.parametrize("seed", range(4))
def test_a_lost_mouth_is_tested_by_a_mouth_lost_for_as_long(clip, seed):
    hidden = trial_of(without(clip, slice(35, 65), slice(48, 68)), seed=seed).hidden
    rows = np.flatnonzero(hidden.any(axis=1))
    assert np.array_equal(rows, rows[0] + np.arange(30)) and not {0, 34, 65, 99} & set(rows)
    assert (hidden[rows] == (np.arange(68) >= 48)).all()


def test_a_long_run_among_single_gaps_is_tested_and_counts_for_its_share():
    table = without(np.ones((20_000, 4)), slice(None, 9000, 3), 0)
    table[15_000:15_300, 2:] = np.nan
    trial = trial_of(table)
    assert trial.hidden[:, 2].sum() == 300 and np.array_equal(trial.hidden[:, 2], trial.hidden[:, 3])
    assert trial.weights.sum(axis=0) == pytest.approx([3000, 0, 300, 300], rel=1e-4)
    misses = np.broadcast_to([0.0, 0, 6, 6], trial.weights.shape)
    assert _rmse(misses, trial.weights) == pytest.approx(6 * (600 / 3600) ** 0.5)


def test_a_run_with_no_room_for_its_copy_is_named():
    trial = trial_of(without(np.ones((100, 3)), slice(10, 80), 0))
    assert trial.hidden[:, 0].sum() == 15
    assert trial.caveats == ("A real gap runs for 70 rows, and the test's longest for 15.",)


def test_scattered_gaps_in_every_row_are_not_doubled():
    table = np.where(np.random.default_rng(0).random((400, 60)) < 0.5, np.nan, 1)
    trial = trial_of(table)
    assert (~trial.observed | np.isnan(trial.truth)).mean() == pytest.approx(0.55, abs=0.05)
    assert not (trial.hidden & np.isnan(table)).any() and not trial.caveats


def test_a_hole_is_copied_to_whole_pictures_or_else_moved_in_all():
    images, hole = np.full((30, 16, 16), 0.5), (slice(5, 9), slice(3, 10))
    some = without(images, [4, 20], *hole)
    hidden = trial_of(some).hidden
    assert hidden.any() and (hidden[hidden.any(axis=(1, 2))] == np.isnan(some[4])).all()
    hidden = trial_of(without(images, slice(None), *hole)).hidden
    assert (hidden == hidden[0]).all() and 25 <= hidden[0].sum() <= 28
    assert (hidden[0].any(axis=1).sum(), hidden[0].any(axis=0).sum()) == (4, 7)


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (50, 1), (1, 9, 2), (12, 9, 2), (1, 5, 6), (12, 5, 6, 3)])
@pytest.mark.parametrize("rate", [0, 0.1, 0.8, 1])
@pytest.mark.parametrize("trained", [False, True])
def test_only_observed_values_are_hidden_whatever_the_gaps(shape, rate, trained):
    kind, rng = kind_of(shape, ()), np.random.default_rng(0)
    known = rng.random((shape[0], *kind.mask_shape)) >= rate
    trial = trial_of(kind.hide(rng.random(shape), known), trained)
    assert not (trial.hidden & ~known).any() and kind.observed(trial.truth)[~trial.observed].all()


def test_interpolation_sees_no_hidden_value():
    table = without(np.arange(200.0)[:, None] ** [1, 2], slice(50, 59), slice(None))
    trial = trial_of(table)
    misses = np.where(trial.observed, np.nan, trial.interpolated - trial.truth)
    assert np.nanmax(np.abs(misses), axis=0) == pytest.approx([0, 5**2])  # a chord of ten rows on a parabola


def test_a_given_bundles_estimate_is_near_its_real_error_and_interpolation_is_named(impute, clip):
    np.save("in.npy", without(clip, slice(35, 65), slice(48, 68)))
    said = impute("in.npy", "-o", "out.npy", "--bundle", "faces-68", "--method", "gaussian")
    estimate, real = estimate_and_real(said, clip)
    assert estimate == pytest.approx(real, rel=0.25) and "Interpolating between frames beat" in said


@pytest.mark.slow
def test_one_tracked_face_is_trained_on_without_the_tested_values(impute, clip, monkeypatch):
    seen, trials = [], []
    monkeypatch.setattr(filling, "train", lambda data, **how: seen.append(data) or vadviz.train(data, **how))
    monkeypatch.setattr(filling, "hold_out", lambda *a, **b: trials.append(hold_out(*a, **b)) or trials[-1])
    np.save("in.npy", without(clip, slice(35, 65), slice(48, 68)))
    said = impute("in.npy", "-o", "out.npy", "--preset", "tiny")
    estimate, real = estimate_and_real(said, clip)
    assert "beat the shipped bundle faces-68" in said and real < estimate < 2 * real
    impute("in.npy", "-o", "out.npy", "--bundle", "faces-68", "--overwrite")
    assert real < estimate_and_real(said, clip)[1] / 2
    assert trials[0].hidden.sum() == 600 and np.isnan(seen[0].items[trials[0].hidden]).all()
    assert np.array_equal(seen[1].items, np.load("in.npy"), equal_nan=True)


@pytest.mark.slow
def test_unrelated_faces_keep_the_shipped_bundle(impute, faces):
    np.save("in.npy", without(faces[:30], slice(None, None, 3), slice(48, 68)))
    said = impute("in.npy", "-o", "out.npy", "--preset", "tiny")
    estimate, real = estimate_and_real(said, faces[:30])
    assert "lost a test" in said and "Interpolating" not in said and estimate == pytest.approx(real, rel=0.3)


def test_a_point_that_no_face_shows_is_left_to_the_shipped_bundle(impute, clip):
    np.save("in.npy", without(clip[:12], slice(None), slice(48, 68)))
    said = impute("in.npy", "-o", "out.npy", "--method", "gaussian")
    assert "shipped bundle faces-68" in said and "others had to stand in" in said
