"""One contract, kept by every method of every shipped bundle, and by methods from outside the package."""

import random

import numpy as np
import pytest
import torch

import vadviz
from tests.methods import outside
from vadviz import bundle as bundles
from vadviz.paths import shipped_names

PAPERS = ("vad", "vae", "vad-incomplete", "vae-incomplete")
METHODS = (*PAPERS, "vae-robust", "vad-plus", "vae-masked", "mean", "gaussian")
OUTSIDE = ("function", "generator", "batched")
pytestmark = pytest.mark.parametrize("method", METHODS + OUTSIDE)


@pytest.fixture(scope="module", params=shipped_names())
def case(request):
    bundle = outside.with_methods(vadviz.load(request.param))
    x = bundle.kind.read(bundle.samples.items[:3]).values
    return bundle, x, vadviz.random_mask("random", x.shape, 0.4, seed=1)


def fill(bundle, x, observed, method, **options):
    return bundle.inpaint(x, observed, method, **{"max_steps": 25, **options})


def test_observed_values_stay_and_gaps_are_filled(case, method):
    bundle, x, observed = case
    result = fill(*case, method)
    assert bundle.methods == METHODS + OUTSIDE
    assert result.filled.shape == result.decoded.shape == x.shape
    assert np.array_equal(result.filled[observed], x[observed])
    assert np.array_equal(result.filled[~observed], result.decoded[~observed])
    assert np.isfinite(result.decoded).all()
    if method in OUTSIDE:
        assert result.std is None
        return
    assert result.std.shape == x.shape
    assert (result.std[observed] == 0).all()
    assert (result.std[~observed] > 0).all()


@pytest.mark.parametrize("poison", [np.nan, np.inf, -1e30, 0.5])
def test_hidden_values_change_nothing(case, method, poison):
    bundle, x, observed = case
    poisoned = x.copy()
    poisoned[~observed] = poison
    clean, dirty = fill(*case, method), fill(bundle, poisoned, None if np.isnan(poison) else observed, method)
    for name, array in vars(clean).items():
        assert np.array_equal(array, getattr(dirty, name))


def test_an_item_gets_the_same_answer_alone_in_a_batch_and_across_chunks(case, method, monkeypatch):
    bundle, x, observed = case
    together = fill(*case, method).filled
    monkeypatch.setattr(bundles, "CHUNK", 2)
    assert fill(*case, method).filled == pytest.approx(together, abs=2e-3 * float(np.ptp(x)))
    assert fill(bundle, x[1], observed[1], method).filled == pytest.approx(
        together[1], abs=2e-3 * float(np.ptp(x))
    )


def test_torch_goes_in_and_nothing_global_or_given_is_touched(case, method):
    bundle, x, observed = case

    def state():
        numpy_state = np.random.get_state()[1].tolist()  # noqa: NPY002
        return (
            torch.get_rng_state().tolist(),
            numpy_state,
            random.getstate(),
            torch.get_num_threads(),
            x.tolist(),
        )

    before = state()
    with torch.inference_mode():
        result = fill(bundle, torch.tensor(x), torch.tensor(observed), method)
    assert np.array_equal(result.filled, fill(*case, method).filled)
    assert state() == before


def test_nothing_hidden_and_no_items(case, method):
    bundle, x, observed = case
    assert np.array_equal(fill(bundle, x, None, method).filled, x)
    assert fill(bundle, x[:0], observed[:0], method).filled.shape == x[:0].shape
    scores = vadviz.evaluate(bundle, x, np.ones_like(observed), [method], max_steps=5)[method]
    assert np.isnan(scores["missing"])
    assert scores["full"] == scores["incomplete"]


def test_a_batch_has_draws_of_each_item(case, method, monkeypatch):
    bundle, x, observed = case
    monkeypatch.setattr(bundles, "CHUNK", 2)
    rows = [0, 0, 0, 1, 2]
    x, observed = x[rows], observed[rows]
    if method in OUTSIDE:
        with pytest.raises(ValueError, match=f"'{method}' has one answer"):
            bundle.sample(4, method=method, x=x, observed=observed)
        return
    draws = bundle.sample(4, method=method, x=x, observed=observed, max_steps=25)
    assert draws.shape == (4, *x.shape)
    assert (draws[:, observed] == x[observed]).all()
    assert len({draw.tobytes() for draw in draws[:, :3].reshape(12, -1)}) == 12  # no noise is shared
    if method != "mean":
        fills = fill(bundle, x, observed, method).decoded[2:]
        distances = np.square(draws.mean(axis=0)[2:, None] - fills).reshape(3, 3, -1).sum(axis=2)
        assert distances.argmin(axis=1).tolist() == [0, 1, 2]


def test_the_last_step_is_the_answer_or_there_are_no_steps(case, method):
    bundle, x, observed = case
    if method not in ("vad", "vad-incomplete", "vad-plus", "generator"):
        with pytest.raises(ValueError, match="answers at once"):
            bundle.steps(x[0], observed[0], method)
        return
    steps = list(bundle.steps(x[0], observed[0], method, max_steps=25))
    assert [(step.index, step.last) for step in steps] == [(index, index == 25) for index in range(26)]
    assert steps[-1].decoded == pytest.approx(fill(bundle, x[0], observed[0], method).decoded, abs=1e-3)
