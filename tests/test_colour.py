"""Colour images, torch's order of axes, and items of the largest size."""

import numpy as np
import pytest
import torch
from PIL import Image

import vadviz
from vadviz.methods import Gaussian, LowRankGaussian
from vadviz.methods.inference import Options

METHODS = ("vad", "vae", "vae-robust", "vad-plus", "vae-masked", "mean", "gaussian")


def paint(count, height, width, seed=0):
    """One blob each, in a colour of its own."""
    rng = np.random.default_rng(seed)
    places = np.indices((height, width)) / np.reshape((height, width), (2, 1, 1))
    blobs = np.exp(-10 * np.square(places - rng.uniform(0.2, 0.8, (count, 2, 1, 1))).sum(axis=1))
    return (blobs[..., None] * rng.random((count, 1, 1, 3))).astype(np.float32)


X = paint(40, 7, 10, seed=1)
OBSERVED = vadviz.random_mask("random", X.shape)


@pytest.fixture(scope="module")
def bundle(train_tiny):
    """It has never seen a whole image."""
    items = paint(400, 7, 10)
    items[~vadviz.random_mask("random", items.shape, seed=5)] = np.nan
    return train_tiny(items, latent_size=8, epochs=25, learning_rate=0.01, corrector_width=8, puzzles=1500)


def test_every_method_learns_colour_from_images_with_gaps(bundle):
    scores = {name: errors["missing"] for name, errors in vadviz.evaluate(bundle, X, OBSERVED).items()}
    floor = scores.pop("mean")
    assert set(scores) == set(METHODS) - {"mean"}
    assert max(scores.values()) < floor and scores["vad"] < floor / 2
    assert scores["vad-plus"] < floor / 20


@pytest.mark.parametrize("method", METHODS)
def test_a_pixel_is_hidden_in_all_its_channels(bundle, method):
    x, observed = X[:4], OBSERVED[:4]
    result = bundle.inpaint(x, observed, method)
    assert np.array_equal(result.filled[observed], x[observed])
    assert (result.std[~observed] > 0).all() and not result.std[observed].any()
    spoilt = np.where(observed[..., None], x, [np.nan, 1, 1]).astype(np.float32)
    assert np.array_equal(bundle.inpaint(spoilt, method=method).filled, result.filled)
    draws = bundle.sample(2, method=method, x=x[0], observed=observed[0])
    assert draws.shape == (2, 7, 10, 3) and (draws[:, observed[0]] == x[0, observed[0]]).all()


@pytest.mark.parametrize("count", [1, 3, 4])
def test_channels_first_go_in_and_come_out(bundle, count):
    x, observed = X[:count], OBSERVED[:count]
    first, wanted = torch.from_numpy(x).permute(0, 3, 1, 2), bundle.inpaint(x, observed, "vad-plus")
    for mask in (observed, observed[:, None], np.repeat(observed[..., None], 3, axis=3)):
        result = bundle.inpaint(first, mask, "vad-plus")
        assert np.array_equal(result.filled, wanted.filled.transpose(0, 3, 1, 2))
        assert np.array_equal(result.std, wanted.std.transpose(0, 3, 1, 2))


def test_one_item_keeps_its_axes_in_steps_and_draws(bundle):
    x, observed = X[0], OBSERVED[0]
    *_, last = bundle.steps(x.transpose(2, 0, 1), observed)
    assert last.decoded == pytest.approx(bundle.inpaint(x, observed).decoded.transpose(2, 0, 1), abs=1e-5)
    draws = bundle.sample(3, x=x.transpose(2, 0, 1), observed=observed)
    assert np.array_equal(draws, bundle.sample(3, x=x, observed=observed).transpose(0, 3, 1, 2))


@pytest.mark.parametrize("axis", [-1, -3])
def test_a_grey_image_may_have_a_channel_axis(tiny, blobs, axis):
    for x in (blobs[:3], blobs[0]):
        observed = vadviz.random_mask("block", x.shape)
        filled = tiny.inpaint(np.expand_dims(x, axis), np.expand_dims(observed, axis), "gaussian").filled
        assert np.array_equal(filled, np.expand_dims(tiny.inpaint(x, observed, "gaussian").filled, axis))


@pytest.mark.parametrize("shape", [(5, 7, 10, 3), (5, 3, 7, 10), (5, 7, 10, 1), (5, 1, 7, 10), (7, 10, 3)])
def test_a_random_mask_has_no_channels(shape):
    grey = (5, 7, 10) if len(shape) == 4 else (7, 10)
    assert np.array_equal(vadviz.random_mask("block", shape), vadviz.random_mask("block", grey))


def test_mistakes_are_explained(bundle, train_tiny):
    first = X[0].transpose(2, 0, 1)
    with pytest.raises(ValueError, match="channels differ"):  # this shape gives three masks
        bundle.inpaint(first, vadviz.random_mask("random", first.shape))
    with pytest.raises(ValueError, match=r"\(40, 7, 10\).*\(N, 7, 10, 3\)"):
        bundle.inpaint(X[..., 0])
    with pytest.raises(ValueError, match=r"\(H, W, 3\).*\(8, 8, 4\)"):
        train_tiny(np.zeros((20, 8, 8, 4)))
    with pytest.raises(ValueError, match="size is for your own images"):
        train_tiny("fashion-mnist", size=16)


@pytest.mark.slow
def test_a_folder_of_photos_trains_at_the_largest_size(tmp_path, train_tiny):
    for row, photo in enumerate(paint(20, 72, 96)):
        (folder := tmp_path / "photos" / "ab"[row % 2]).mkdir(parents=True, exist_ok=True)
        Image.fromarray((255 * photo).astype(np.uint8)).save(folder / f"{row}.jpg")
    trained = train_tiny(str(tmp_path / "photos"), size=64, epochs=2, corrector_width=8, out=tmp_path / "out")
    loaded = vadviz.load(tmp_path / "out")
    assert (loaded.kind.item_shape, loaded.samples.classes) == ((64, 64, 3), ("a", "b"))
    assert sum(file.stat().st_size for file in (tmp_path / "out").iterdir()) < 12_000_000
    x, observed = loaded.samples.items, vadviz.random_mask("strokes", (64, 64, 3))
    for method in METHODS:
        before, after = (one.inpaint(x, observed, method, max_steps=10) for one in (trained, loaded))
        assert np.array_equal(before.filled, after.filled) and np.array_equal(before.std, after.std)


def test_the_low_rank_gaussian_is_the_full_one_of_its_covariance():
    x = torch.from_numpy(paint(30, 4, 5)).flatten(1)
    observed = torch.from_numpy(vadviz.random_mask("random", (30, 4, 15))).flatten(1)
    low = LowRankGaussian.fit(x, torch.ones_like(observed), False, [(x, observed, ~observed)])
    (factors,), (noise,) = low.model.factors, low.model.noise
    assert factors.T @ factors == pytest.approx(x.T.cov(correction=0), abs=1e-4)
    full = Gaussian(60, False, ridge=0)
    full.mean, full.covariance = low.model.means[0], factors.T @ factors + noise.square().diag()

    x, observed, options = x[:2].flip(1), observed[:2], Options()
    fill = full.fill(x, observed, options)
    std = full.std(x, observed, fill, options)[~observed]
    assert low.fill(x, observed, options).decoded == pytest.approx(fill.decoded, abs=2e-3)
    assert low.std(x, observed, fill, options)[~observed] == pytest.approx(std, rel=0.01)
    for method in (low, full):
        draws = method.draws(x, observed, 4000, options).view(4000, 2, 60)[:, ~observed]
        assert ((draws.mean(dim=0) - fill.decoded[~observed]) / std).abs().max() < 0.15
        assert draws.std(dim=0) == pytest.approx(std, rel=0.06)
