"""Damage in an explorer's scene, and the preset of the best VAD."""

import json

import numpy as np
import pytest

import vadviz
from vadviz import Damage
from vadviz.scene import links


def test_it_is_assigned_saved_and_taken_away(tiny):
    explorer, heard = vadviz.explore(tiny, scene={"index": 2}), []
    explorer.observe(lambda change: heard.append(change.new), "damage")
    clean, before = explorer.scene, explorer.results["vad"].filled
    explorer.damage = damage = Damage(blur=1, noise=0.1)
    expected = tiny.inpaint(damage.apply(explorer.item, seed=2), explorer.observed, damage=damage)
    assert np.array_equal(explorer.results["vad"].filled, expected.filled)
    whole = np.square(expected.filled - explorer.item).mean()
    assert explorer.trajectory.hidden_error[-1] == pytest.approx(whole, rel=1e-3)

    saved = json.loads(json.dumps(explorer.scene))
    assert (saved["version"], clean["version"]) == (4, 1)
    assert vadviz.explore(tiny, scene=links.from_query(explorer.link())).damage == damage
    explorer.scene = {"index": 2}
    assert explorer.damage == damage
    explorer.scene = clean
    assert heard == [damage, None] and np.array_equal(explorer.results["vad"].filled, before)


def test_a_refused_damage_changes_nothing(tiny):
    explorer = vadviz.explore(tiny, damage=Damage(shrink=2))
    for damage in ({"blur": 99}, {"fog": 1}, {"operator": True}, "blur"):
        with pytest.raises(ValueError, match=r"damage|blur must be"):
            explorer.scene = {"damage": damage}
    assert explorer.damage == Damage(shrink=2)


def test_an_operator_stays_with_its_explorer(tiny):
    explorer = vadviz.explore(tiny, damage=(damage := Damage(operator=lambda images: images.flip(2))))
    saved = json.loads(json.dumps(explorer.scene))
    explorer.damage = None
    explorer.scene = saved
    assert explorer.damage == damage
    with pytest.raises(ValueError, match="is in no file or link"):
        vadviz.explore(tiny, scene=saved)


def test_the_best_vad_is_a_preset_that_leaves_the_others_alone(tiny):
    explorer = vadviz.explore(tiny)
    explorer.pair = "best"
    assert explorer.methods == [("vad", {"prior": "learned", "searches": 8}), "vad", "gaussian"]
    assert vadviz.explore(tiny, scene=explorer.scene).pair == "best"
    explorer.scene = {"options": {"searches": 3}}
    assert explorer.pair is None and explorer.methods[0] == ("vad", {"prior": "learned", "searches": 3})
    explorer.pair = "masked"
    assert explorer.methods == ["vad", "vae-masked", "gaussian"]
