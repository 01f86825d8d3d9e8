import numpy as np
import pytest
import torch

import vadviz
from vadviz.scoring.evaluation import errors


@pytest.mark.slow
def test_both_models_learn_to_fill_from_incomplete_data(blobs, train_tiny):
    bundle = train_tiny(blobs[:350], missing_rate=0.5, epochs=40, learning_rate=0.01)
    scores = vadviz.evaluate(bundle, blobs[350:], vadviz.random_mask("random", blobs[350:].shape, seed=9))
    for name in ("vad", "vae", "gaussian", "vae-robust", "vad-plus"):
        assert scores[name]["missing"] < scores["mean"]["missing"] / 3
        assert bundle.model(name).missing_rate == 0.5
    assert bundle.model("vad").architecture == bundle.model("vae").architecture


@pytest.mark.slow
def test_training_is_seeded_and_leaves_global_randomness_alone(blobs, train_tiny, same_weights):
    state = torch.get_rng_state()
    first = train_tiny(blobs, epochs=2)
    assert torch.equal(state, torch.get_rng_state())
    assert same_weights(first, train_tiny(blobs, epochs=2))
    assert not same_weights(first, train_tiny(blobs, epochs=2, seed=1))


def test_the_second_stage_can_be_left_out(blobs, train_tiny):
    bundle = train_tiny(blobs, epochs=1, puzzles=0)
    assert bundle.methods == ("vad", "vae", "vae-masked", "mean", "gaussian")
    assert not bundle.about["training"]["stopped"]


def test_the_three_errors(tiny):
    truth, observed = np.zeros((1, 8, 10)), np.zeros((1, 8, 10), bool)
    observed[:, :2] = True
    truth[:, -2:] = np.nan
    scores = errors(tiny.kind, np.where(observed, 0.1, 0.4), truth, observed)
    assert scores == pytest.approx({"incomplete": 0.01, "missing": 0.16, "full": (0.01 + 2 * 0.16) / 3})


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("mnist", {}, "'mnist'.*fashion-mnist"),
        (np.zeros((4, 8, 8)), {}, "at least 5"),
        (np.zeros((50, 200, 200)), {}, "200 pixels high.*limit is 64.*size="),
        (np.zeros(50), {}, r"\(50,\)"),
        (np.full((50, 8, 8), np.nan), {}, "Too few values"),
        (np.zeros((50, 8, 8)), {"missing_rate": 1}, "missing_rate"),
        (np.zeros((50, 8, 8)), {"epoch": 1}, "'epoch'.*epochs"),
    ],
)
def test_bad_input_is_explained(train_tiny, data, options, message):
    with pytest.raises(ValueError, match=message):
        train_tiny(data, **options)


def test_a_mask_with_no_rate_is_refused_before_anything_is_saved(fashion, tmp_path):
    with pytest.raises(ValueError, match=r"mask='block' says how to hide values.*missing_rate"):
        vadviz.train(fashion.samples.items[:20], mask="block", out=tmp_path / "bundle", progress=False)
    assert not list(tmp_path.iterdir())
