import json
from dataclasses import astuple, replace

import numpy as np
import pytest
import torch

import vadviz
from tests.released.test_stored import STORED
from vadviz.datasets import named
from vadviz.kinds.kind import Data
from vadviz.scene.scene import checksum
from vadviz.training.priors import add_priors


def same(first, second):
    return all(map(torch.equal, astuple(first), astuple(second)))


@pytest.fixture
def as_named(monkeypatch):
    """Puts these items in FashionMNIST's place."""

    def install(items):
        source = replace(named.DATASETS["fashion-mnist"], load=lambda *_: Data(items))
        monkeypatch.setitem(named.DATASETS, "fashion-mnist", source)

    return install


@pytest.mark.parametrize("method", ["vad", "vae"])
def test_draws_from_the_learned_prior_vary_more_like_the_items(tiny, blobs, method):
    def miss(prior):
        drawn = tiny.sample(1000, method=method, prior=prior)
        return np.abs(np.cov(drawn.reshape(1000, -1).T) - np.cov(blobs.reshape(len(blobs), -1).T)).mean()

    assert miss(None) == miss("learned") < 0.8 * miss("standard")


def test_priors_have_files_of_their_own_and_change_no_checksum(tiny, tmp_path):
    tiny.save(tmp_path)
    loaded = vadviz.load(tmp_path)
    assert loaded.model("vad-plus").prior is loaded.model("vad").prior
    assert all(same(loaded.model(name).prior, tiny.model(name).prior) for name in ("vad", "vae"))
    assert np.array_equal(*(bundle.sample(4, 1, prior="learned") for bundle in (tiny, loaded)))
    weights = (tmp_path / "vad.safetensors").read_bytes()
    for name in ("vad", "vae", "vad-plus", "vae-masked"):
        loaded.model(name).prior = None
    loaded.save(tmp_path, overwrite=True)
    assert not list(tmp_path.glob("*prior*")) and (tmp_path / "vad.safetensors").read_bytes() == weights
    assert checksum(vadviz.load(tmp_path)) == checksum(tiny)


def test_a_prior_in_a_later_format_asks_for_an_upgrade(tiny, tmp_path):
    tiny.save(tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_bytes())
    manifest["methods"]["vae"]["extras"]["prior"]["version"] = 2
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(ValueError, match=r"^The prior of vae in .* Upgrade vadviz\.$"):
        vadviz.load(tmp_path)


def test_a_released_bundle_has_none_and_says_so():
    bundle = vadviz.load(STORED / "bundles" / "grey")
    assert bundle.model("vad").prior is None
    assert np.array_equal(bundle.sample(3), bundle.sample(3, prior="standard"))
    with pytest.raises(ValueError, match=r"'vad' has no learned prior.*prior='standard'"):
        bundle.sample(3, prior="learned")
    with pytest.raises(ValueError, match=r"Unknown prior 'learnt'.*standard, learned"):
        bundle.sample(3, prior="learnt")
    with pytest.raises(ValueError, match="cannot be found again"):
        add_priors(bundle)


def test_ten_items_are_enough_and_tables_get_none(blobs, train_tiny):
    quick = {"epochs": 1, "puzzles": 0}
    few = train_tiny(blobs[:10], latent_size=16, **quick)
    assert np.isfinite(few.sample(5, prior="learned")).all() and few.sample(0, prior="learned").size == 0
    assert train_tiny(blobs[:10], priors=False, **quick).model("vad").prior is None
    assert train_tiny(blobs[:30, 0], **quick).model("vad").prior is None


def test_the_incomplete_pairs_priors_never_see_what_was_hidden(blobs, train_tiny, as_named):
    items = blobs[:60]
    as_named(items)
    bundle = train_tiny("fashion-mnist", epochs=2, puzzles=0, priors=False)
    weights = checksum(bundle)
    add_priors(bundle)
    before = {name: model.prior for name, model in bundle.models.items() if name.startswith("va")}
    observed = np.empty(items.shape, bool)
    observed[np.random.default_rng(0).permutation(60)] = bundle.kind.draw_mask("random", items, 0.5, 0)
    as_named(np.where(observed, items, 1 - items))
    add_priors(bundle)
    unchanged = [name for name, prior in before.items() if same(prior, bundle.model(name).prior)]
    assert unchanged == ["vad-incomplete", "vae-incomplete"] and checksum(bundle) == weights
    gaps = bundle.model("vad-incomplete").gaps
    assert bundle.model("vad").gaps is None and gaps.whole == 0
    assert all((observed == mask).all(axis=(1, 2)).any() for mask in gaps.observed.numpy())
