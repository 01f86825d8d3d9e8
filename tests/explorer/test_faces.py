import numpy as np
import pytest

import vadviz
from tests.explorer.widgets import Browser, Refused
from vadviz.formats.landmarks import LandmarkSet, pts
from vadviz.host.catalog import Catalog
from vadviz.host.wire import pack


@pytest.fixture
def points(faces):
    return faces.widget.bundle.samples.items[:3].astype(float)


def test_without_the_data_the_gallery_says_that_it_is_synthetic(faces):
    assert faces.ask("open", dataset="faces-68")["gallery"]["note"].startswith("Synthetic faces")
    assert "jiankangdeng/MenpoBenchmark" in faces.ask("open", dataset="menpo")["gallery"]["home"]


@pytest.mark.real_data("menpo")
def test_with_the_data_the_gallery_shows_real_test_faces():
    gallery = Catalog("menpo").opening("menpo").gallery
    assert np.array_equal(gallery.items, vadviz.load_data("menpo", "test").items)


def test_each_data_set_keeps_its_scene(opened):
    explorer = opened("fashion-mnist")
    explorer.index = 7
    explorer.dataset = "menpo"
    assert (explorer.item.shape, explorer.observed.shape, explorer.index) == ((39, 2), (39,), 0)
    assert explorer.trajectory.decoded.shape[1:] == (39, 2)
    explorer.dataset = "fashion-mnist"
    assert (explorer.index, list(explorer.failures)) == (7, [])


@pytest.mark.parametrize("pair", ["complete", "plus", "amortisation"])
def test_the_gap_follows_a_drag_at_once_and_has_no_truth(faces, pair):
    faces.widget.scene = {"mask": "mouth", "pair": pair}
    before, chin = faces.run()["steps"][-1], faces.widget.item[8] + (0, 25)
    drag = {"dragged": [[8, *chin.tolist()]], "warm_start": before["latent"].tolist()}
    tracks = faces.ask("run", saved=faces.saved | drag, least=20)["tracks"]
    after = tracks[0]["steps"][20]
    assert after["decoded"].reshape(68, 2)[57, 1] > before["decoded"].reshape(68, 2)[57, 1] + 1  # lower lip
    assert [track["steps"][-1]["hidden"] for track in tracks] == [None] * 3


def test_too_few_points_is_a_message_and_no_failure(opened):
    explorer = opened("menpo")
    explorer.observed = np.arange(39) < 2
    explorer.step = 5
    with pytest.raises(ValueError, match="has 2 distinct observed points"):
        _ = explorer.trajectory
    assert "has 2 distinct observed points" in Browser(explorer).run()["message"]
    explorer.observed = np.arange(39) % 2 == 0
    assert len(explorer.trajectory.loss) > 1
    assert not explorer.failures


def test_an_upload_keeps_its_gaps_and_a_face_with_too_few_points_is_named(faces, points):
    points[0] = points[1, 2:] = points[2, :17] = np.nan
    read = faces.upload({"mine.csv": LandmarkSet(points, ("ann", "bo", "cy")).encode(".csv")})
    assert read["notice"].startswith("Cannot be filled: ann has 0 distinct")
    assert ([entry["name"] for entry in read["entries"]], read["first"]) == (["ann", "bo", "cy"], 2)
    assert read["entries"][2]["item"] == pytest.approx(points[2].ravel(), nan_ok=True)


def test_one_bad_file_is_named_and_the_others_are_read(faces, points):
    read = faces.upload(
        {"a.pts": pts.write(points[0]), "b.pts": b"1 2\n" * 39, "c.pts": pts.write(points[2])}
    )
    assert read["notice"].startswith("Left out: b.pts, line 39")
    assert np.array([entry["item"] for entry in read["entries"]]) == pytest.approx(points[::2].reshape(2, -1))


def test_a_bad_upload_is_refused(faces):
    with pytest.raises(Refused, match=r"a\.pts, line 39: .*39 points, but 68"):
        faces.upload({"a.pts": b"1 2\n" * 39})
    with pytest.raises(Refused, match="limit is 8,000,000"):
        faces.upload({"a.pts": bytes(8_000_001)})
    with pytest.raises(Refused, match="not images"):
        faces.ask("read mask", b"", saved=faces.saved, name="a.png")


@pytest.mark.parametrize(("pair", "method"), [("complete", "vad"), ("plus", "vad-plus")])
def test_fill_completes_each_faces_own_gaps_whatever_the_scene_hides(faces, points, pair, method):
    points[0, 2:] = points[1, 48:] = points[2, :17] = np.nan
    saved = faces.saved | {"pair": pair, "mask": "eyes", "options": {"seed": "3", "max_steps": 20}}
    fills = faces.ask("fill", saved=saved, items=[pack(face, "float64") for face in points])["fills"]
    fills = np.reshape(fills, points.shape)
    expected = faces.widget.bundle.inpaint(points, method=method, warn=False, seed=3, max_steps=20).filled
    assert fills == pytest.approx(expected, nan_ok=True)
    assert np.isfinite(fills[1:]).all()
    assert np.array_equal(fills[~np.isnan(points)], points[~np.isnan(points)])
    (alone,) = faces.ask("fill", saved=saved, items=[pack(points[0], "float64")])["fills"]
    np.testing.assert_equal(alone, points[0].ravel())


def test_own_faces_with_gaps_open_unmasked_and_keep_their_gaps_apart(opened, points):
    points[0, :17] = np.nan
    explorer = opened("faces-68", points)
    assert np.flatnonzero(~explorer.observed).tolist() == list(range(17))
    Browser(explorer).edit(index=1, item=None)
    assert explorer.observed.all()
