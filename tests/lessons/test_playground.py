import numpy as np
import pytest
import torch

import vadviz
from vadviz.bundle import shipped_names
from vadviz.lessons.descent import Descent
from vadviz.lessons.landscape import GRID, MODEL, shipped_landscape


def send(playground, kind, value=None, content=None):
    number = playground.frame["acknowledged"] + 1
    playground._handle_custom_msg(
        {"type": kind, "value": value, "number": number}, [content] if content else []
    )
    assert playground.frame["acknowledged"] == number
    return playground.frame


def test_the_model_is_small_has_two_dimensions_and_is_no_data_set():
    bundle = vadviz.load(MODEL)
    assert bundle.model("vad").architecture.latent_size == 2
    assert sum(file.stat().st_size for file in MODEL.iterdir()) < 2e6
    assert "Zalando" in (MODEL / "README.md").read_text("utf-8")
    assert not {MODEL.name, "playground"} & set(shipped_names())


@pytest.mark.parametrize("rate", [0, 0.4, 1])
def test_the_landscape_is_the_models_own_loss(rate):
    landscape = shipped_landscape()
    item, observed = landscape.bundle.samples.items[3] / 255, vadviz.random_mask("strokes", (28, 28), rate)
    model, latents = landscape.model, torch.from_numpy(landscape.latents)
    misfit = model.objective.misfit(
        model.decoder(latents), torch.tensor(item.ravel()), torch.tensor(observed.ravel())
    )
    grid = landscape.grid(np.where(observed, item, np.nan), observed)
    np.testing.assert_allclose(grid.ravel(), misfit + latents.square().sum(dim=1) / 2, atol=0.02)
    assert landscape.latents.reshape(GRID, GRID, 2)[0, -1].tolist() == [landscape.reach, -landscape.reach]


def test_the_path_is_the_vads_own_and_runs_downhill(playground):
    playground.index, playground.start = 4, (1.0, -0.5)
    playground.observed = observed = vadviz.random_mask("block", (28, 28), 0.3)
    bundle = vadviz.load(MODEL)
    steps = bundle.steps(bundle.samples.items[4] / 255, observed, start=[1.0, -0.5])
    np.testing.assert_allclose(playground.path, [step.latent for step in steps], atol=1e-3)
    assert playground.start.tolist() == [1.0, -0.5]
    assert playground.loss[-1] < playground.loss[0]
    assert playground.frame["path"] == playground.path.tolist()


def test_a_start_can_trap_the_vad_and_the_lowest_point_does_not():
    descent = Descent(shipped_landscape())
    trapped = []
    for start in [(-2, -2), (-2, 2), (2, -2), (2, 2)]:
        descent.start_at(start)
        trapped.append(descent.path.stuck)
    assert any(trapped)
    descent.start_at(descent.landscape.lowest(descent.path.grid))
    assert not descent.path.stuck


def test_a_walk_ends_where_each_item_fits_best(playground):
    own, other = send(playground, "walk", 3)["ends"]
    assert (own["index"], other["index"]) == (9, 3)
    landscape = shipped_landscape()
    items = landscape.bundle.samples.items[[9, 3]].reshape(2, 1, -1) / 255
    decoded = landscape.model.decoder(torch.tensor([own["latent"], other["latent"]])).numpy()
    assert np.square(items - decoded).mean(axis=2).argmin(axis=1).tolist() == [0, 1]
    assert [end["index"] for end in send(playground, "select", 3)["ends"]] == [3, 9]


def test_a_stroke_is_one_step_of_history(playground):
    opening, before = playground.observed, playground.frame["grid"]
    mask = opening.copy()
    for row in (20, 21):
        mask[row] = False
        assert send(playground, "paint", "stroke", mask.tobytes())["grid"] != before
    assert send(playground, "undo")["grid"] == before
    send(playground, "redo")
    assert (playground.observed == mask).all()


def test_with_all_hidden_the_landscape_is_the_priors_bowl(playground):
    playground.observed = np.zeros((28, 28), bool)
    assert playground.frame["lowest"] == pytest.approx([0, 0], abs=1e-6)
    assert playground.path.tolist() == [[0, 0]]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (("start", [0, 99]), "got 99"),
        (("start", [float("nan"), 0]), "got nan"),
        (("start", "ab"), "two numbers"),
        (("select", 500), "0 to 499"),
        (("walk", None), "got None"),
        (("paint", "stroke", b"\1\1"), "has 2 values"),
        (("dance",), "Unknown command"),
    ],
)
def test_a_bad_command_is_shown_and_changes_nothing(playground, command, cause):
    before = playground.frame
    after = send(playground, *command)
    assert cause in after["message"]
    assert (after["run"], after["path"], after["ends"]) == (before["run"], before["path"], before["ends"])
