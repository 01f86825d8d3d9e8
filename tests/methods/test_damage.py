"""Damage other than a gap, against closed forms that are written out here with dense matrices."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import vadviz
from vadviz import Damage
from vadviz.methods import baselines
from vadviz.methods.damaged import Measurement, Precision

SHAPE, LATENT, S = (8, 10), 3, 0.05
RNG = np.random.default_rng(0)
WEIGHTS = torch.tensor(RNG.normal(0, 0.05, (LATENT, 80)), dtype=torch.float32)
GAP = np.ones(SHAPE, bool)
GAP[1:6, 2:7] = False


def shifted(images):
    return 0.1 + 0.4 * (images + images.roll(1, 2))


DAMAGES = [
    Damage(noise=0.2),
    Damage(blur=1.5, noise=0.02),
    Damage(shrink=3, noise=0.02),
    Damage(blur=1, shrink=2, noise=0.05),
    Damage(operator=shifted, noise=0.02),
]


def linear_decoder(latent):
    return (0.5 + latent @ WEIGHTS).unflatten(1, SHAPE)


@pytest.fixture(scope="module")
def linear():
    return vadviz.wrap(linear_decoder, LATENT, SHAPE, noise=S)


def written_out(damage, observed, seen):
    """A, its offset and y, with a row for each block that has an observed pixel."""
    quiet = replace(damage, noise=0)
    offset = quiet.apply(np.zeros(SHAPE)).ravel()
    matrix = (quiet.apply(np.eye(80).reshape(80, *SHAPE)).reshape(80, 80) - offset).T
    blocks = np.ravel_multi_index(np.indices(SHAPE) // damage.shrink, SHAPE).ravel()
    rows = np.flatnonzero(observed)[np.unique(blocks[observed.ravel()], return_index=True)[1]]
    return matrix[rows].astype(float), offset[rows], seen.ravel()[rows]


@pytest.mark.parametrize("observed", [np.ones(SHAPE, bool), GAP], ids=["whole", "gap"])
@pytest.mark.parametrize("damage", DAMAGES, ids=["noise", "blur", "shrink", "all", "operator"])
def test_the_search_reaches_the_closed_form(linear, damage, observed):
    seen = damage.apply(linear_decoder(torch.tensor([[1.0, -1.5, 0.5]]))[0], seed=1)
    matrix, offset, y = written_out(damage, observed, seen)
    covariance = S**2 * matrix @ matrix.T + damage.noise**2 * np.eye(len(y))
    slopes, residual = matrix @ WEIGHTS.numpy().T, y - offset - matrix.sum(axis=1) / 2
    evidence = covariance + slopes @ slopes.T
    latent = slopes.T @ np.linalg.solve(evidence, residual)
    *_, last = linear.steps(seen, observed, damage=damage, tolerance=0)
    assert last.latent == pytest.approx(latent, abs=0.02)
    assert np.abs(latent).max() > 0.3

    exact = -(residual @ np.linalg.solve(evidence, residual) + np.linalg.slogdet(2 * np.pi * evidence)[1]) / 2
    bounds = linear.bounds(seen, observed, damage=damage, max_steps=200, draws=60)
    assert bounds.iwae == pytest.approx(exact, abs=0.3)


@pytest.mark.parametrize("damage", DAMAGES, ids=["noise", "blur", "shrink", "all", "operator"])
def test_the_gaussian_is_exact(tiny, blobs, damage):
    seen, gaussian = damage.apply(blobs[0]), tiny.model("gaussian")
    matrix, offset, y = written_out(damage, GAP, seen)
    mean, prior = gaussian.mean.numpy(), np.linalg.inv(gaussian.precision.numpy())
    gain = np.linalg.solve(matrix @ prior @ matrix.T + damage.noise**2 * np.eye(len(y)), matrix @ prior).T
    result = tiny.inpaint(seen, GAP, "gaussian", damage=damage)
    assert result.filled.ravel() == pytest.approx(
        (mean + gain @ (y - offset - matrix @ mean)).clip(0, 1), abs=1e-3
    )
    std = np.sqrt((prior - gain @ matrix @ prior).diagonal())
    assert result.posterior_std.ravel() == pytest.approx(std, rel=0.01)
    draws = tiny.sample(2000, method="gaussian", x=seen, observed=GAP, damage=damage).reshape(2000, -1)
    clear = (result.filled.ravel() > 3 * std) & (result.filled.ravel() < 1 - 3 * std)  # of the clipping
    assert draws.std(axis=0)[clear] == pytest.approx(std[clear], rel=0.1) and clear.any()


def test_a_gaussian_of_large_colour_images_restores_them(tinted, blobs):
    items = blobs[..., None] * np.float32([1, 0.6, 0.3])
    x = torch.from_numpy(items).flatten(1)
    seen = x > -1
    low_rank = baselines.LowRankGaussian.fit(x, seen, True, [(x[:5], x[:5] < 0.5, x[:5] >= 0.5)])
    bundle = replace(tinted, models=tinted.models | {"gaussian": low_rank})
    damage = Damage(blur=1.5, noise=0.01)
    table = vadviz.compare(bundle, items[:6], GAP, ["gaussian", "mean"], damage=damage, draws=30)
    assert table.mean["gaussian"] < 0.1 * table.mean["mean"]
    assert table.energy["gaussian"].mean() < 0.3 * table.energy["mean"].mean()
    result = bundle.inpaint(damage.apply(items[:6]), GAP, "gaussian", damage=damage)
    assert (np.abs(result.filled - items[:6]) < 1.645 * result.std).mean() > 0.85


@pytest.mark.parametrize("side", [8, 33], ids=["written out", "too large for that"])
def test_a_gap_in_a_blurred_image_is_marginalised(side):
    measure = Measurement(Damage(blur=1, noise=0.05), (side, side), 1)
    matrix, _, variances = measure.linear
    residual = torch.randn(side**2, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    known = torch.arange(side**2) % 3 > 0
    covariance = (0.2**2 * matrix @ matrix.T + variances.diag())[known][:, known]
    found = Precision(measure, 0.2)(residual[None, None], known[None])[0, 0]
    torch.testing.assert_close(found[known], torch.linalg.solve(covariance, residual[known]))


def test_apply(fashion):
    images = fashion.samples.items[:3]
    small = Damage(shrink=4, noise=0.1).apply(images, seed=2)
    blocks = small.reshape(3, 7, 4, 7, 4)
    noise = blocks[:, :, 0, :, 0] - (images / 255).reshape(3, 7, 4, 7, 4).mean(axis=(2, 4))
    assert (blocks == blocks[:, :, :1, :, :1]).all() and noise.std() == pytest.approx(0.1, rel=0.2)
    assert small.min() < 0 and small.dtype == np.float32
    assert np.array_equal(small[0], Damage(shrink=4, noise=0.1).apply(images[0], seed=2))
    assert not np.array_equal(small, Damage(shrink=4, noise=0.1).apply(images, seed=3))

    spot = np.zeros((21, 21))
    spot[10, 10] = 1
    spread = Damage(blur=1.5).apply(spot).sum(axis=0)
    assert np.sqrt(spread @ (np.arange(21) - 10) ** 2) == pytest.approx(1.5, rel=0.01)
    assert np.isnan(Damage(blur=1).apply(np.where(spot, np.nan, 0.5))).sum() == 7 * 7

    colour = RNG.random((2, 8, 10, 3))
    first = Damage(blur=1, noise=0.1).apply(colour.transpose(0, 3, 1, 2))
    assert np.array_equal(first.transpose(0, 2, 3, 1), Damage(blur=1, noise=0.1).apply(colour))
    assert Damage(blur=1).apply(colour[0])[..., 1] == pytest.approx(Damage(blur=1).apply(colour[0, ..., 1]))


def test_no_damage_gives_the_usual_answers(tiny, blobs):
    for method in tiny.methods:
        usual, same = (tiny.inpaint(blobs[:2], GAP, method, **given) for given in ({}, {"damage": Damage()}))
        assert np.array_equal(usual.filled, same.filled) and np.array_equal(usual.std, same.std)


def test_only_the_damaged_item_reaches_a_method(tiny, blobs):
    given, damage = [], Damage(blur=1, noise=0.3)

    def spy(x, observed, damage):
        given.append((x, damage))
        return np.nan_to_num(x)

    bundle = tiny.with_method("spy", spy)
    table = vadviz.compare(bundle, blobs[:2], GAP, seed=4, damage=damage)
    seen = np.where(GAP, damage.apply(blobs[:2], seed=4), np.nan)
    assert np.array_equal([x for x, _ in given], seen, equal_nan=True) and given[0][1] == damage
    scores = vadviz.evaluate(bundle, blobs[:2], GAP, seed=4, damage=damage)
    for method, filled in table.filled.items():
        assert np.array_equal(filled, bundle.inpaint(seen, None, method, 4, damage=damage).filled)
        whole = np.square(filled - blobs[:2]).mean()
        assert [table.mean[method], scores[method]["missing"], scores[method]["full"]] == pytest.approx(
            [whole] * 3
        )
    assert "all values" in table.figure().note


def test_an_item_does_not_depend_on_its_batch(tiny, blobs):
    damage, observed = DAMAGES[1], vadviz.random_mask("block", blobs[:3].shape, 0.3)
    seen = damage.apply(blobs[:3])
    for method in ("vad", "gaussian"):
        together = tiny.inpaint(seen, observed, method, damage=damage, max_steps=30).filled
        alone = tiny.inpaint(seen[2], observed[2], method, damage=damage, max_steps=30).filled
        assert together[2] == pytest.approx(alone, abs=1e-4)


def test_the_vad_restores_what_the_encoders_cannot(fashion):
    names = ["vad", ("vad", {"prior": "learned", "searches": 2}), "vae", "vae-masked"]
    table = vadviz.compare(
        fashion, fashion.samples.items[:6], None, names, damage=Damage(shrink=4, noise=0.02)
    )
    assert max(table.mean["vad"], table.mean["vad-2"]) < 0.65 * min(
        table.mean["vae"], table.mean["vae-masked"]
    )


@pytest.mark.filterwarnings("error")
def test_shaky_faces_are_steadied_at_any_size():
    bundle, damage = vadviz.load("faces-68"), Damage(noise=0.02)
    faces = bundle.samples.items[:8] * np.float32([[[0.01]], [[7]]] * 4)
    scores = vadviz.compare(bundle, faces, None, ["vad", "gaussian"], damage=damage).mean
    assert max(scores.values()) < 0.55 * damage.noise**2
    with pytest.raises(ValueError, match="noise, and no other damage"):
        bundle.inpaint(faces, damage=Damage(blur=1))


def test_an_operator_that_has_changed_is_measured_again(tiny, blobs):
    gain = torch.tensor(1.0)
    damage, errors = Damage(operator=lambda images: gain * images, noise=0.01), []
    for value in (1, 0.3):
        gain.fill_(value)
        errors.append(vadviz.compare(tiny, blobs[:3], None, "gaussian", damage=damage).mean["gaussian"])
    assert max(errors) < 1e-3


@pytest.mark.parametrize(
    ("amounts", "message"),
    [
        ({"blur": -1}, "blur must be a number from 0 to 16"),
        ({"blur": float("nan")}, "blur must be"),
        ({"shrink": 2.5}, "shrink must be a whole number from 1 to 16"),
        ({"noise": 30}, "noise must be a number from 0 to 1"),
        ({"operator": "blur"}, "operator must be a function"),
        ({"operator": lambda x: x.detach()}, "no gradient"),
        ({"operator": lambda x: (x > 0.5).float()}, "no gradient"),
        ({"operator": torch.round}, "no gradient"),
        ({"operator": lambda x: x.numpy()}, "Write it in torch"),
        ({"operator": lambda x: x[:, ::2]}, r"returned shape \(2, 4, 10\)"),
        ({"operator": lambda x: 255 * x}, "Keep its values near"),
    ],
)
def test_bad_damage_is_refused(tiny, blobs, amounts, message):
    with pytest.raises(ValueError, match=message):
        tiny.inpaint(blobs[0], method="vae", damage=Damage(**amounts))


def test_damage_needs_its_class_and_an_item(tiny, blobs):
    with pytest.raises(ValueError, match=r"must be a vadviz\.Damage"):
        tiny.inpaint(blobs[0], damage={"blur": 1})
    with pytest.raises(ValueError, match="`damage` arrived without `x`"):
        tiny.sample(2, damage=Damage(blur=1))
