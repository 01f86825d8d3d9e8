import json
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest
from vadviz.explorer.player import Player

from vadviz.explorer import frames, plots
from vadviz.explorer.catalog import Catalog


@pytest.fixture
def scene(player):
    return player.scene


@pytest.fixture
def player(fashion):
    player = Player(Catalog(fashion, None))
    player.sync()
    return player


def rows(count):
    return np.broadcast_to(np.arange(28)[:, None] >= count, (28, 28))


def test_a_stroke_undoes_as_one_and_a_new_edit_drops_the_redo(scene):
    opening = scene.mask
    for count, gesture in [(1, "a"), (2, "a"), (3, "b")]:
        scene.set_mask(rows(count), gesture)
    scene.undo()
    assert np.array_equal(scene.mask, rows(2))
    scene.undo()
    scene.undo()
    assert np.array_equal(scene.mask, opening)
    scene.redo()
    scene.invert()
    scene.redo()
    assert np.array_equal(scene.mask, ~rows(2))


def test_the_gallery_filters_shuffles_and_wraps(scene):
    scene.filter(7)
    first = scene.gallery.visible
    scene.gallery.turn(-1)
    scene.gallery.turn(1)
    assert np.array_equal(scene.gallery.visible, first)
    scene.shuffle()
    assert not np.array_equal(scene.gallery.visible, first)
    assert set(scene.gallery.labels[scene.gallery.visible]) == {7}
    assert scene.index == scene.gallery.visible[0]


def positions(player, seconds):
    shown = []
    for frame in range(60 * seconds + 1):
        player.tick(frame / 60)
        shown.append(player.position)
    return shown


def test_playback_shows_every_early_step_and_stops_on_the_last(player):
    player.run.finish()
    shown = positions(player, 20)
    assert all(shown.count(step) >= 5 for step in range(5))
    assert (player.playing, player.status) == (False, f"step {player.last}, converged")
    player.play()
    player.set_speed("Full")
    assert positions(player, 1)[30] > 5 * shown[30]


def test_seeking_pauses_and_a_new_mask_restarts(player):
    player.seek(12)
    player.nudge(-1)
    assert set(positions(player, 1)) == {11}
    assert player.status == "step 11, paused"
    old = player.run
    player.scene.invert()
    player.sync()
    assert player.run is not old
    assert player.status == "step 0, converging"


def test_the_pair_switch_swaps_both_models_and_the_map(player):
    def first_class():
        return plots.figures(player.run)[1]["data"][0]["x"]

    before = first_class()
    player.scene.set_pair("incomplete")
    player.sync()
    shown = frames.frame(player, 0, "")["panels"]
    assert [panel["trained"] for panel in shown] == [f"trained with {rate}% missing" for rate in (50, 50, 0)]
    assert first_class() != before


def test_the_star_goes_to_the_lowest_error_whoever_has_it(player):
    player.scene.draw_mask("random", 0.1, 0)
    player.seek(3)
    panels = frames.frame(player, 0, "")["panels"]
    assert [panel["label"] for panel in panels if panel["best"]] == ["Gaussian"]


def test_nothing_hidden_shows_no_gap_error_and_everything_hidden_the_prior(player):
    player.scene.clear()
    player.seek(5)
    assert [panel["error"] for panel in frames.frame(player, 0, "")["panels"]] == [None] * 3
    assert [trace["name"] for trace in plots.figures(player.run)[0]["data"]] == ["VAD, observed", "now"]
    player.scene.invert()
    player.sync()
    assert player.status == "step 0, nothing observed: the prior's answer"


def test_figures_are_valid_plotly_and_strict_json_even_when_the_error_diverges(player):
    player.seek(5)
    player.run.answers[3] = replace(player.run.answers[3], errors={"incomplete": np.inf, "missing": np.nan})
    for figure in json.loads(json.dumps(plots.figures(player.run), allow_nan=False)):
        assert go.Figure(figure).data


def test_class_names_stay_text_in_the_map(fashion, player, monkeypatch):
    monkeypatch.setattr(fashion, "samples", replace(fashion.samples, classes=("<a href='x'>y</a>",) * 10))
    assert "<" not in json.dumps(plots.figures(player.run))


def test_vad_plus_borrows_the_robust_vaes_first_pass_and_counts_its_cost(fashion, player, monkeypatch):
    player.scene.set_pair("plus")
    answer = fashion.inpaint(player.scene.item, player.scene.observed, "vad-plus", std=False)
    corrected, calls = type(fashion.model("vad-plus").corrected), []
    first_pass = corrected.first_pass
    monkeypatch.setattr(corrected, "first_pass", lambda *given: calls.append(1) or first_pass(*given))
    player.seek(10_000)
    assert len(calls) == 1
    assert player.run.steps[-1].decoded == pytest.approx(answer.decoded, abs=1e-4)
    assert player.run.answers[0].seconds > player.run.others[0].seconds
