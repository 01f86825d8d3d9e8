import gc
import threading
import weakref

import ipywidgets
import numpy as np
import pytest
from ipywidgets.widgets.widget import _instances

import vadviz
from tests.explorer.widgets import control, open_view, send, settle, uncertainty


def test_python_sets_the_scene_and_gets_the_librarys_answers(explorer, fashion):
    assert isinstance(explorer, ipywidgets.Widget)
    explorer.index = 5
    explorer.observed = observed = vadviz.random_mask("half", (28, 28))
    assert np.array_equal(explorer.observed, observed)
    assert explorer.item == pytest.approx(fashion.samples.items[5] / 255)
    assert list(explorer.results) == ["vad", "vae", "gaussian"]
    answer = fashion.inpaint(explorer.item, observed)
    assert np.array_equal(explorer.results["vad"].filled, answer.filled)
    trajectory = explorer.trajectory
    assert trajectory.decoded[-1] == pytest.approx(answer.decoded, abs=1e-6)
    assert trajectory.hidden_error[-1] == pytest.approx(
        np.square(answer.filled - explorer.item)[~observed].mean()
    )
    assert trajectory.latent.shape == (len(trajectory.loss), 64)
    assert not explorer.failures


def test_observers_hear_changes_and_may_call_back(explorer):
    heard = []
    explorer.observe(
        lambda change: heard.append((change.new.sum(), len(explorer.trajectory.loss))), "observed"
    )
    control(explorer, "Clear").click()
    settle(explorer)
    explorer.index = 3
    assert [pixels for pixels, _ in heard] == [784]
    assert not explorer.failures


def test_an_items_own_gaps_count_as_hidden_and_are_not_scored(explorer):
    item = explorer.item.copy()
    item[:5] = np.nan
    explorer.item = item
    explorer.observed = np.ones((28, 28), bool)
    assert explorer.index is None
    assert (~explorer.observed).sum() == 5 * 28
    assert [panel["error"] for panel in settle(explorer)["panels"]] == [None] * 3


def test_a_bad_assignment_raises_and_loses_nothing(explorer):
    before = explorer.observed
    with pytest.raises(ValueError, match="boolean"):
        explorer.observed = np.zeros((28, 28))
    with pytest.raises(ValueError, match="0 to 499"):
        explorer.index = 500
    with pytest.raises(ValueError, match="read-only"):
        explorer.observed[0] = False
    assert explorer.observed is before


@pytest.mark.parametrize(
    "message",
    [
        "x",
        {"type": "exec"},
        {"type": "select", "value": "1"},
        {"type": "seek", "value": -1},
        {"type": "paint"},
    ],
)
def test_a_bad_message_is_shown_and_the_next_command_works(explorer, message):
    assert send(explorer, {**message, "number": 1} if isinstance(message, dict) else message)["message"]
    frame = send(explorer, {"type": "seek", "value": 4, "number": 2})
    assert (frame["message"], frame["position"], frame["acknowledged"]) == ("", 4, 2)
    assert len(explorer.failures) == 1


def test_a_failing_method_is_shown_and_the_explorer_recovers(explorer, fashion, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(fashion.model("vae"), "fill", lambda *_: 1 / 0)
        explorer.index = 1
        frame = settle(explorer)
    assert "ZeroDivisionError" in frame["message"]
    assert frame["panels"][0]["decoded"] is None
    explorer.index = 2
    frame = settle(explorer)
    assert not frame["message"]
    assert frame["panels"][0]["decoded"]


def test_a_failing_observer_is_shown(explorer):
    explorer.observe(lambda change: change.missing_name, "index")
    explorer.index = 1
    assert "missing_name" in settle(explorer)["message"]


@pytest.mark.parametrize(
    ("description", "value"),
    [
        ("Learning rate", 0.01),
        ("Step limit", 10),
        ("Start", "prior"),
        ("KL weight", 5),
        ("Sampling noise", 0),
    ],
)
def test_each_optimiser_control_changes_the_run(explorer, description, value):
    before = explorer.trajectory.loss
    control(explorer, description).value = value
    assert not np.array_equal(explorer.trajectory.loss, before)


def test_playback_waits_for_a_view(explorer):
    assert len(explorer.trajectory.loss) > 10
    assert explorer.step == 0
    moved = threading.Event()
    explorer.observe(lambda _: moved.set(), "step")
    send(explorer, {"type": "shown", "number": 1})
    assert moved.wait(30)


def test_two_explorers_are_independent(explorer, fashion):
    other = vadviz.explore(fashion, data=fashion.samples.items[:3])
    before = explorer.observed
    control(other, "Invert").click()
    other.index = 2
    assert np.array_equal(other.observed, ~before)
    other.close()
    explorer.step = 3
    assert (explorer.index, explorer.step, explorer.observed is before) == (0, 3, True)


def test_closing_frees_the_widgets_the_threads_and_the_bundle():
    widgets, threads = set(_instances), set(threading.enumerate())
    explorer = vadviz.explore()
    send(explorer, {"type": "shown", "number": 1})
    open_view(explorer, "Uncertainty")
    uncertainty(explorer)
    references = [weakref.ref(explorer), weakref.ref(explorer.bundle)]
    explorer.close()
    explorer.close()
    assert set(_instances) == widgets
    assert set(threading.enumerate()) <= threads
    with pytest.raises(RuntimeError, match="closed"):
        explorer.index = 1
    gc.collect()
    assert references[1]() is None
    del explorer
    gc.collect()
    assert references[0]() is None
