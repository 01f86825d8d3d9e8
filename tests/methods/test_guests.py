"""Models from other bundles, samplers, and a function's own options."""

import math

import numpy as np
import pytest

import vadviz


@pytest.fixture(scope="module")
def other_faces(train_tiny):
    """It places faces in a frame of its own."""
    return train_tiny(vadviz.load("menpo").samples.items[:200] * np.float32([1.1, 1]), methods=["vad"])


def test_a_guest_answers_as_at_home(other_faces, tmp_path):
    menpo = vadviz.load("menpo")
    both = menpo.with_method("mine", other_faces.model("vad"))
    face, observed = menpo.samples.items[0], vadviz.random_mask("mouth", (39, 2))
    short = {"max_steps": 20}
    here, home = both.inpaint(face, observed, "mine", **short), other_faces.inpaint(face, observed, **short)
    assert np.array_equal(here.filled, home.filled) and np.array_equal(here.posterior_std, home.posterior_std)
    assert here.calibrated and not home.calibrated
    assert np.array_equal(both.sample(2, method="mine"), other_faces.sample(2))
    assert both.bounds(face, observed, "mine", draws=5, **short) == other_faces.bounds(
        face, observed, draws=5, **short
    )
    assert other_faces.model("vad").label == "VAD" and "mine" not in menpo.methods

    explorer = vadviz.explore(both, methods=[("mine", short), ("vad", short)], scene={"mask": "mouth"})
    explorer.item = face
    assert explorer.trajectory.decoded[-1] == pytest.approx(home.decoded, abs=1e-3)
    assert explorer.scene["checksums"] == vadviz.explore(menpo).scene["checksums"]
    with pytest.raises(ValueError, match="another bundle's"):
        both.save(tmp_path / "both")


def test_a_guest_must_fill_the_same_items(fashion, tiny):
    with pytest.raises(ValueError, match=r"shape \(8, 10\), and this bundle has images of shape \(28, 28\)"):
        fashion.with_method("mine", tiny.model("vad"))
    with pytest.raises(ValueError, match="are for a function"):
        tiny.with_method("mine", tiny.model("vad"), draws=True)


def test_only_the_named_methods_are_trained(blobs, train_tiny, same_weights, tmp_path):
    trained = set()
    watch = {"epochs": 2, "watch": lambda progress: trained.update(progress.trainers)}
    alone = train_tiny(blobs, methods=["vad"], **watch)
    assert alone.methods == ("vad",) and trained == {"vad"}
    assert same_weights(alone, train_tiny(blobs, epochs=2, puzzles=0))
    assert list(vadviz.explore(alone).results) == ["vad"]
    rival = train_tiny(blobs, methods=["vae-masked", "mean"], out=tmp_path / "rival", **watch)
    assert rival.methods == ("vae-masked", "mean") and trained == {"vad", "vae-masked"}
    assert same_weights(rival, vadviz.load(tmp_path / "rival"))
    with pytest.raises(ValueError, match="Unknown method for this data 'vad-incomplete'"):
        train_tiny(blobs, methods=["vad-incomplete"])


def normal_draws(x, observed, count, seed=0, spread=0.1):
    """Its seed depends on the item, so that no two have the same noise."""
    rng = np.random.default_rng([seed, int(1e6 * np.nansum(x))])
    return rng.normal(0.5, spread, (count, *x.shape))


def test_a_sampler(tiny, blobs):
    bundle, observed = tiny.with_method("normal", normal_draws, draws=True), blobs[0] > 0.3
    draws = bundle.sample(16, method="normal", x=blobs[0], observed=observed)
    result = bundle.inpaint(blobs[0], observed, "normal")
    assert result.filled == pytest.approx(draws.mean(axis=0), abs=1e-6) and result.calibrated
    assert result.posterior_std == pytest.approx(draws.std(axis=0), abs=1e-6)
    with pytest.raises(ValueError, match=r"Return `count` draws like x, \(16, 8, 10\)"):
        tiny.with_method("one", lambda x, observed, count: np.zeros_like(x), draws=True).inpaint(
            blobs[0], None, "one"
        )
    with pytest.raises(ValueError, match="Add `count`"):
        tiny.with_method("one", lambda x, observed: x, draws=True)


def test_a_sampler_may_yield_its_chains_as_they_go(tiny, blobs):
    def chains(x, observed, count):
        for level in (0.1, 0.2):
            yield level * np.arange(count)[:, None, None] / (count - 1) + np.zeros(x.shape)

    steps = tiny.with_method("chains", chains, draws=True).steps(blobs[0], None, "chains")
    assert [step.decoded[0, 0] for step in steps] == pytest.approx([0.05, 0.1])


def test_a_function_has_options_of_its_own(tiny, blobs):
    def flat(x, observed, level=0.1, tolerance=0.0):
        return np.full_like(x, level + tolerance)

    def level(bundle, **options):
        return bundle.inpaint(blobs[0], None, "flat", **options).decoded[0, 0]

    bundle, brighter = tiny.with_method("flat", flat), tiny.with_method("flat", flat, level=0.5)
    found = [
        level(bundle),
        level(bundle, level=0.3, tolerance=0.1),
        level(brighter),
        level(brighter, level=0),
    ]
    assert found == pytest.approx([0.1, 0.4, 0.5, 0])
    methods = ["mean", "flat", ("flat", {"level": 0.7})]
    table = vadviz.compare(bundle, blobs[:1], np.zeros((8, 10), bool), methods, level=0.2)
    assert [table.filled[name][0, 0, 0] for name in ("flat", "flat-2")] == pytest.approx([0.2, 0.7])

    explorer = vadviz.explore(bundle, methods=methods)
    again = vadviz.explore(bundle, scene=explorer.scene)
    assert again.methods == methods and again.results["flat-2"].decoded[0, 0] == pytest.approx(0.7)
    with pytest.raises(ValueError, match="Unknown option 'level'"):
        bundle.inpaint(blobs[0], None, "vad", level=1)
    with pytest.raises(ValueError, match="Unknown option of 'flat' 'levle'"):
        tiny.with_method("flat", flat, levle=1)
    with pytest.raises(ValueError, match="must be a number or some text"):
        explorer.methods = [("flat", {"level": [1]})]


@pytest.mark.parametrize("draws", [2, 8])
def test_the_energy_score_and_the_coverage_have_their_closed_forms(tiny, draws):
    """For draws and truths from one N(m, s² I) in d values, the score is s Γ((d+1)/2) / Γ(d/2)."""
    truth = np.random.default_rng(1).normal(0.5, 0.1, (1500, 8, 10)).clip(0, 1)
    observed = np.arange(80).reshape(8, 10) >= 5
    bundle = tiny.with_method("right", normal_draws, draws=True)
    bundle = bundle.with_method("middle", lambda x, observed: np.full_like(x, 0.5))
    methods = ["right", ("right", {"spread": 0.01}), "middle"]
    table = vadviz.compare(bundle, truth, observed, methods, draws=draws)
    assert table.energy["right"].mean() == pytest.approx(0.1 * math.gamma(3) / math.gamma(2.5), rel=0.03)
    assert table.energy["middle"] == pytest.approx(np.linalg.norm(truth[:, 0, :5] - 0.5, axis=1))
    assert table.energy["right"].mean() < table.energy["right-2"].mean()
    assert table.mean["right"] > table.mean["right-2"]  # squared error prefers the one that is too sure
    assert table.coverage["right"].mean() == pytest.approx(0.9, abs=0.015)
    assert table.coverage["right-2"].mean() < 0.5 and np.isnan(table.coverage["middle"]).all()
    assert "energy score" in repr(table)
