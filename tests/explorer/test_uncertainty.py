import threading

import numpy as np
import pytest

import vadviz
from tests.explorer.widgets import PATIENCE, open_view, send, settle, stage, uncertainty
from vadviz.explorer import uncertainty as spread
from vadviz.explorer.uncertainty import UncertaintyWorker


def unpack(packed):
    return np.frombuffer(packed["buffer"], packed["dtype"]).reshape(packed["shape"])


@pytest.fixture
def faces(monkeypatch):
    monkeypatch.delenv("VADVIZ_DATA", raising=False)
    explorer = vadviz.explore("faces-68")
    open_view(explorer, "Uncertainty")
    yield explorer
    explorer.close()


@pytest.mark.parametrize(("pair", "method"), [("complete", "vad"), ("plus", "vad-plus")])
def test_the_view_shows_the_librarys_spreads_and_draws(explorer, fashion, pair, method):
    explorer.pair = pair
    open_view(explorer, "Uncertainty")
    known, item, observed = uncertainty(explorer), explorer.item, explorer.observed
    for shown, result in zip(known["spreads"], explorer.results.values(), strict=True):
        assert unpack(shown["std"]) == pytest.approx(result.std)
        assert shown["held"] == np.mean((np.abs(result.filled - item) <= 1.645 * result.std)[~observed])
    draws = np.array([unpack(draw) for draw in known["draws"]])
    assert draws == pytest.approx(fashion.sample(6, method=method, x=item, observed=observed), abs=1e-6)
    assert known["spot"] == explorer.results[method].std.argmax()


def test_an_ellipse_holds_a_point_by_both_its_coordinates(faces):
    shown, result = uncertainty(faces)["spreads"][2], faces.results["gaussian"]
    hidden = ~faces.observed
    squares = np.square((faces.item - result.filled)[hidden] / result.std[hidden]).sum(axis=1)
    assert 0 < shown["held"] == np.mean(squares <= -2 * np.log(0.1)) < 1


def test_revealing_the_spot_is_one_step_of_history(faces):
    before, spot = faces.observed, uncertainty(faces)["spot"]
    send(faces, {"type": "reveal", "value": spot, "number": 1})
    assert np.flatnonzero(faces.observed != before).tolist() == [spot]
    assert not faces.observed[uncertainty(faces)["spot"]]
    send(faces, {"type": "undo", "number": 2})
    assert np.array_equal(faces.observed, before)


def test_only_a_spot_with_a_truth_is_marked_or_revealed(faces):
    item, spot = faces.item.copy(), uncertainty(faces)["spot"]
    item[spot] = np.nan
    faces.item = item
    assert uncertainty(faces)["spot"] not in (spot, None)
    assert "no known truth" in send(faces, {"type": "reveal", "value": spot, "number": 1})["message"]
    assert "0 to 67" in send(faces, {"type": "reveal", "value": -1, "number": 2})["message"]
    send(faces, {"type": "drag", "value": "a", "number": 3}, [np.array([0, *item[0] + 3], "<f8").tobytes()])
    known = uncertainty(faces)
    assert (known["spot"], known["spreads"][0]["held"], len(known["draws"])) == (None, None, 6)


@pytest.mark.parametrize("pair", ["complete", "plus", "amortisation"])
@pytest.mark.parametrize("hidden", [False, True])
def test_nothing_hidden_has_no_spot_and_everything_hidden_has_one(explorer, pair, hidden):
    explorer.pair, explorer.observed = pair, np.full((28, 28), not hidden)
    open_view(explorer, "Uncertainty")
    assert (uncertainty(explorer)["spot"] is not None) == hidden
    assert not explorer.failures


def test_nothing_is_worked_out_until_the_view_opens(explorer, monkeypatch):
    wanted = []
    monkeypatch.setattr(UncertaintyWorker, "want", lambda _, run: wanted.append(run))
    explorer.step = 10_000
    settle(explorer)
    assert not any(wanted)
    open_view(explorer, "Uncertainty")
    settle(explorer)
    assert any(wanted)


def test_slow_draws_hold_up_no_frame_and_are_dropped_when_the_mask_has_changed(explorer, monkeypatch):
    started, release, draws, sent = threading.Event(), threading.Event(), spread.draws, []

    def held_back(run):
        started.set()
        assert release.wait(PATIENCE)
        return draws(run)

    monkeypatch.setattr(spread, "draws", held_back)
    stage(explorer).observe(lambda change: sent.append(change.new), "uncertainty")
    open_view(explorer, "Uncertainty")
    assert started.wait(PATIENCE)
    old = settle(explorer)["run"]
    explorer.observed = observed = ~explorer.observed
    frame = send(explorer, {"type": "seek", "value": 5, "number": 1})
    assert (frame["run"], frame["position"]) == (old + 1, 5)
    release.set()
    assert np.array_equal(unpack(uncertainty(explorer)["spreads"][0]["std"]) == 0, observed)
    assert [known["run"] for known in sent if known["draws"]] == [old + 1]
    assert not explorer.failures


def test_a_failing_spread_is_shown_once_and_the_next_mask_works(explorer, fashion, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(fashion.model("vae"), "std", lambda *_: 1 / 0)
        open_view(explorer, "Uncertainty")
        assert len(uncertainty(explorer)["spreads"]) == 1
    assert "ZeroDivisionError" in settle(explorer)["message"]
    explorer.index = 1
    assert (len(uncertainty(explorer)["spreads"]), len(explorer.failures)) == (3, 1)
