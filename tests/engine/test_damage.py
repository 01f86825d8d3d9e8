"""Damage and the masked VAE in a page, against Python."""

from dataclasses import replace

import numpy as np
import pytest

import vadviz
from tests.engine.node import Engine, Refused, differences, floats
from vadviz.host.survey import Cases

METHODS = [["vad", {"max_steps": 40}], "vae-masked", "vae", "gaussian"]
BLOCK = {"kind": "block", "rate": 0.2}
BLUR = {"blur": 2, "noise": 0.02}
# A page keeps its solve from one stroke to the next. These add bands, then erase a new one and an old one.
STROKES = [
    ["#" * 28 if row // 3 in bands else "." * 28 for row in range(28)]
    for bands in ({6, 4}, {6, 4, 2, 8}, {6, 4, 8}, {6, 8})
]
SCENES = {
    "fashion-mnist": [
        {"mask": BLOCK},
        *({"mask": mask, "damage": BLUR} for mask in [BLOCK, *STROKES]),
        {"mask": "none", "damage": {"blur": 1}},
        {"mask": BLOCK, "damage": {"shrink": 5, "noise": 0.02}},
        {"mask": "random", "damage": {"noise": 0.3}},
        {"mask": {"kind": "random", "rate": 1}, "damage": {"blur": 1, "shrink": 2}},
    ],
    "menpo": [{"mask": "mouth"}, {"mask": "mouth", "damage": {"noise": 0.02}}],
    "tinted": [{"mask": BLOCK, "damage": {"blur": 1, "shrink": 3, "noise": 0.1}}],
}


@pytest.mark.parametrize("name", SCENES)
def test_the_page_agrees_with_python(name, request):
    bundle = request.getfixturevalue(name) if name == "tinted" else vadviz.load(name)
    latents = {method: values[:4] for method, values in bundle.sample_latents.items()}
    with Engine(replace(bundle, samples=bundle.samples.take(slice(4)), sample_latents=latents)) as engine:
        for scene in SCENES[name]:
            page, python = engine.runs({"index": 3, "methods": METHODS, **scene})
            found = differences(page, python)
            assert max(found["others"], found["last"], found["early loss"]) < 2e-3, (scene, found)
            errors = [step["hidden"] for step in (page["last"], *page["others"])]
            assert errors == pytest.approx(
                [own.answers[-1].errors["missing"] for own in python.tracks], rel=2e-3
            )
            if python.damage:
                assert floats(page["damaged"]) == pytest.approx(python.damaged.ravel(), rel=1e-5, abs=1e-5)


def test_a_sweep_of_the_amount_agrees_too(tiny):
    given = {"methods": ["gaussian"], "mask": "none", "damage": {"noise": 0.1}}
    plan = {"count": 2, "kind": None, "damage": "blur", "rates": [0.5, 2], "seed": 0}
    with Engine(tiny) as engine:
        saved, scores = engine.restore(given)["saved"], []
        while len(scores) < 4:
            scores += engine.ask("survey", saved=saved, plan=plan, firsts=[len(scores)])["tracks"][0][
                "scores"
            ]
        scene = engine.in_python(given)
    ours = Cases(scene, plan).score(scene.panels.entries[0], range(4))
    assert np.array(scores) == pytest.approx(np.array([ours[case] for case in range(4)]), rel=1e-3)
    assert scores[0][0] < scores[1][0]


def test_a_scene_keeps_its_damage_until_a_whole_one_has_none(tiny):
    with Engine(tiny) as engine:
        saved = engine.restore({"damage": {"blur": 1}})["saved"]
        assert (saved["version"], saved["damage"]) == (4, {"blur": 1, "shrink": 1, "noise": 0})
        assert engine.ask("draft", over=saved, saved={"index": 1})["saved"]["damage"] == saved["damage"]
        assert "damage" not in engine.ask("draft", over=saved, saved=engine.opening)["saved"]
        for damage, message in [
            ({"blur": 99}, "from 0 to 16"),
            ({"operator": True}, "cannot run"),
            (2, "object"),
        ]:
            with pytest.raises(Refused, match=message):
                engine.restore({"damage": damage})
