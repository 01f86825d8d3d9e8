import numpy as np
import pytest
from vadviz.explorer.player import Player

import vadviz
from vadviz.explorer import exchange, frames
from vadviz.explorer.catalog import Catalog
from vadviz.formats.landmarks import LandmarkSet, parse_landmarks


@pytest.fixture
def player(monkeypatch):
    monkeypatch.delenv("VADVIZ_DATA", raising=False)
    player = Player(Catalog("faces-68", None))
    player.sync()
    return player


def test_without_the_data_the_gallery_says_that_it_is_synthetic(player):
    assert player.scene.gallery.note.startswith("Synthetic faces")
    assert "jiankangdeng/MenpoBenchmark" in Catalog("menpo").scene.gallery.note


@pytest.mark.real_data("menpo")
def test_with_the_data_the_gallery_shows_real_test_faces():
    assert np.array_equal(Catalog("menpo", None).scene.gallery.items, vadviz.load_data("menpo", "test").items)


def test_each_data_set_keeps_its_scene():
    explorer = vadviz.explore()
    explorer.index = 7
    explorer.dataset = "menpo"
    assert (explorer.item.shape, explorer.observed.shape, explorer.index) == ((39, 2), (39,), 0)
    assert explorer.trajectory.decoded.shape[1:] == (39, 2)
    explorer.dataset = "fashion-mnist"
    assert (explorer.index, list(explorer.failures)) == (7, [])
    explorer.close()


def test_the_gap_follows_a_drag_at_once_has_no_truth_and_undoes(player):
    scene, original = player.scene, player.scene.item
    scene.draw_mask("mouth")
    player.seek(300)
    before = player.run.steps[-1]
    for pixels in (10, 25):
        scene.drag(8, original[8] + (0, pixels), "one gesture")  # the chin, downwards
        player.sync()
        shown = player.run.steps[player.position].decoded
    assert shown[57, 1] > before.decoded[57, 1] + 1  # the lower lip
    assert [panel["error"] for panel in frames.frame(player, 0, "")["panels"]] == [None] * 3
    with pytest.raises(ValueError, match="Only an observed point"):
        scene.drag(57, (0, 0))
    scene.undo()
    assert scene.item is original
    assert not scene.observed[48:].any()


def test_too_few_points_is_a_message_and_no_failure():
    explorer = vadviz.explore("menpo")
    explorer.observed = np.arange(39) < 2
    with pytest.raises(ValueError, match="has 2 distinct observed points"):
        _ = explorer.trajectory
    explorer.observed = np.arange(39) % 2 == 0
    assert len(explorer.trajectory.loss) > 1
    assert not explorer.failures
    explorer.close()


def upload(scene, name, content):
    return exchange.upload(scene, [[name, len(content)]], content)


def test_an_upload_is_completed_and_a_face_with_too_few_points_is_named(player):
    scene = player.scene
    points = scene.gallery.items[:3].astype(float)
    points[0, 2:] = points[1, 48:] = points[2, :17] = np.nan
    message = upload(scene, "mine.csv", LandmarkSet(points, ("ann", "bo", "cy")).encode(".csv"))
    assert message.startswith("Cannot be filled: ann has 2 distinct")
    player.sync()
    assert (scene.name, frames.frame(player, 0, "")["unscored"]) == ("bo", "no truth to score on")
    name, content = exchange.download(scene, player.run)
    completed = parse_landmarks([(name, content)])
    assert (name, completed.names) == ("mine-completed.csv", ("ann", "bo", "cy"))
    assert completed.points == pytest.approx(
        scene.bundle.inpaint(points, warn=False).filled, abs=0.5, nan_ok=True
    )


def test_a_bad_upload_loses_nothing(player):
    scene, revision = player.scene, player.scene.revision
    with pytest.raises(ValueError, match=r"a\.pts, line 39: .*39 points, but 68"):
        upload(scene, "a.pts", b"1 2\n" * 39)
    with pytest.raises(ValueError, match="limit is 8,000,000"):
        upload(scene, "a.pts", bytes(8_000_001))
    assert (scene.revision, scene.gallery) == (revision, scene.home)


def test_own_faces_open_unmasked_keep_their_gaps_apart_and_all_download(player):
    points = player.scene.gallery.items[:2].astype(float)
    points[0, :17] = np.nan
    player = Player(Catalog("faces-68", points))
    player.scene.paint(player.scene.observed, "a stroke that ends where it began")
    player.scene.select(1)
    player.sync()
    completed = parse_landmarks([exchange.download(player.scene, player.run)]).points
    assert np.isfinite(completed).all()
    assert np.array_equal(completed[~np.isnan(points)], points[~np.isnan(points)])
