"""Every name, argument and flag in the docs and notebooks of both releases still works."""

import inspect
import pkgutil
from operator import attrgetter

import numpy as np
import pytest

import vadviz
from tests.released import record
from tests.released.test_stored import ITEMS, SECOND_SURFACE, STORED, SURFACE

SETTINGS = {
    "latent_size": 2, "width": 8, "depth": 1, "epochs": 1, "batch_size": 16, "learning_rate": 0.01,
    "posterior_rate": 0.1, "noise": 0.1, "kl_weight": 0.5, "log_variance": -3.0, "puzzles": 0,
    "corrector_width": 8,
}  # fmt: skip
OPTIONS = {
    "learning_rate": 0.2, "max_steps": 3, "start": "prior", "kl_weight": 0, "sampling_noise": 0,
    "tolerance": 0,
}  # fmt: skip


def assert_has(thing, names):
    attrgetter(*names.split())(thing)


def released(part):
    return [
        pytest.param(*each, id=each[0]) for own in (SURFACE, SECOND_SURFACE) for each in own[part].items()
    ]


@pytest.mark.parametrize(("name", "then"), released("parameters"))
def test_arguments_keep_their_names_places_and_defaults(name, then):
    needed = {each[0] for each in then if each[2] is None}  # which may have gained a default
    now = [[*each[:2], None] if each[0] in needed else each for each in record.parameters(name)]
    positional = [each for each in then if each[1] == "POSITIONAL_OR_KEYWORD"]
    assert now[: len(positional)] == positional
    assert [each for each in then if each not in now] == []
    required = [each[0] for each in then if each[2] is None and not each[1].startswith("VAR")]
    inspect.signature(pkgutil.resolve_name(name)).bind(**dict.fromkeys(required))


@pytest.mark.parametrize(("command", "then"), released("flags"))
def test_no_flag_is_gone(command, then):
    assert set(then) <= set(record.flags(command))


def test_the_notebooks_imports_work():
    exec("\n".join(SURFACE["imports"] + SECOND_SURFACE["imports"]), {})


def test_settings_options_and_masks_keep_their_names():
    bundle = vadviz.train(ITEMS["grey"], progress=False, **SETTINGS)
    assert SETTINGS.items() <= bundle.about["training"]["settings"].items()
    for kind in ("random", "block", "half", "stripes", "strokes"):
        observed = vadviz.random_mask(kind, (6, 8))
        assert len(list(bundle.steps(ITEMS["grey"][0], observed, **OPTIONS))) == 4
    for part in ("mouth", "eyes", "nose", "contour", "face mask", "sunglasses", "one side"):
        assert not vadviz.random_mask(part, (68, 2)).all()


def test_what_the_functions_return_keeps_its_members(fashion, tmp_path):
    x, observed = fashion.samples.items[0], vadviz.random_mask("half", (28, 28))
    assert_has(fashion, "methods samples.items samples.labels samples.classes samples.take")
    assert_has(fashion.model("vad"), "missing_rate trained_on")
    assert_has(fashion.inpaint(x, observed, "mean"), "filled decoded std")
    assert_has(next(fashion.steps(x, observed)), "index latent decoded loss converged last")
    assert set(vadviz.evaluate(fashion, x, observed, ["mean"])["mean"]) == {"incomplete", "missing", "full"}
    assert_has(vadviz.VADImputer.load(STORED / "bundles" / "imputer"), "bundle_ modelled_ fit_transform")
    np.save(tmp_path / "faces.npy", ITEMS["landmarks"])
    assert_has(vadviz.read_landmarks(tmp_path / "faces.npy"), "points names with_points save")


def test_the_widgets_keep_their_members():
    lessons, playground = vadviz.tour(), vadviz.playground()
    assert_has(lessons.tour, "step explanation failures")
    assert_has(playground, "index start observed path loss failures")
    assert_has(lessons.explorer, "results bundle failures link open_link observe close")
    assert_has(lessons.explorer.trajectory, "latent decoded loss observed_error hidden_error")
    for name in ("dataset", "index", "item", "observed", "pair", "step", "scene", "presenter"):
        assert lessons.explorer.has_trait(name)
    lessons.close()
    playground.close()
    training = vadviz.watch_training(ITEMS["grey"], **SETTINGS)
    assert "vad" in training.result().methods
    training.stop()
    training.close()
