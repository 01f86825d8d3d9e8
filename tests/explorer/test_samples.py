"""What the Samples view is sent: the library's own draws."""

import numpy as np
import pytest
import torch

import vadviz
from tests.explorer.widgets import Browser, Refused
from tests.released.test_stored import STORED
from tests.test_wrapping_vaes import by_label


def asker(opened, bundle):
    view = Browser(opened(bundle))
    return lambda type, **values: view.ask(type, dataset="own", seed=3, **values)


def items(pictures):
    values = np.array([picture["item"] for picture in pictures])
    return values / 255 if values.dtype == np.uint8 else values


def near(expected):
    return pytest.approx(expected.reshape(len(expected), -1), abs=0.0021)  # half of an 8-bit level


@pytest.mark.parametrize("name", ["fashion-mnist", "menpo"])
def test_the_draws_are_the_bundles_and_the_gaps_those_of_training(opened, name):
    bundle = vadviz.load(name)
    models = asker(opened, bundle)("samples")["models"]
    assert [model["method"] for model in models] == ["vad", "vae", "vad-incomplete", "vae-incomplete"]
    for model in models:
        for prior in ("standard", "learned"):
            drawn = bundle.sample(8, 3, method=model["method"], prior=prior)
            assert items(model["draws"][prior]) == near(drawn)
    assert models[0]["gaps"] is None and models[2]["gaps"]["whole"] == 0
    examples = items(models[2]["gaps"]["examples"]).reshape(-1, *bundle.kind.item_shape)
    assert np.array_equal(bundle.kind.observed(examples), bundle.model("vad-incomplete").gaps.observed)


def test_a_walk_decodes_the_line_between_two_draws(opened, fashion):
    walk = items(
        asker(opened, fashion)("walk", method="vae", ends=[["standard", 2], ["learned", 5]])["pictures"]
    )
    model = fashion.model("vae")
    first, last = model.noise(8, 3)[2], model.prior.draw(8, 3)[5]
    line = torch.stack([first, first + (last - first) / 3, last])
    assert walk[[0, 5, 15]] == near(model.decoder(line).numpy())


def test_a_conditional_decoders_walk_ends_in_each_draws_own_class(opened):
    bundle = by_label()
    ask = asker(opened, bundle)
    found, drawn = ask("samples"), bundle.sample(8, 3)
    assert found["wrapped"] and items(found["models"][0]["draws"]["standard"]) == near(drawn)
    walk = items(ask("walk", method="vad", ends=[["standard", 4], ["standard", 2]])["pictures"])
    assert walk[[0, -1]] == near(drawn[[4, 2]])


def test_a_released_bundle_has_only_the_standard_prior(opened):
    ask = asker(opened, vadviz.load(STORED / "bundles" / "colour"))
    assert [list(model["draws"]) for model in ask("samples")["models"]] == [["standard"]] * 2
    with pytest.raises(Refused, match="Unknown prior 'learned'"):
        ask("walk", method="vad", ends=[["learned", 0], ["learned", 1]])
