import base64
import json
import threading
import zlib

import numpy as np
import pytest

import vadviz
from tests.explorer.widgets import PATIENCE, control, open_view, send, settle, stage
from vadviz.explorer import links, snapshot
from vadviz.explorer.catalog import Catalog
from vadviz.explorer.explorer import Explorer

SCENE = {
    "index": 77,
    "mask": {"kind": "strokes", "rate": 0.3, "seed": 2},
    "pair": "plus",
    "baseline": "mean",
    "view": "error",
    "options": {"seed": 2**60 + 1, "learning_rate": 0.037, "max_steps": 25},
    "step": 9,
}


@pytest.fixture
def opened():
    explorers = []

    def open_explorer(*arguments, **options):
        served = isinstance(arguments[0], dict)
        explorers.append(Explorer(Catalog(*arguments)) if served else vadviz.explore(*arguments, **options))
        return explorers[-1]

    yield open_explorer
    for explorer in explorers:
        explorer.close()


def assert_same(first, second):
    assert first.scene == second.scene
    assert first.item.dtype == second.item.dtype
    for name, rows in vars(first.trajectory).items():
        assert np.array_equal(rows, getattr(second.trajectory, name), equal_nan=True)


def token(text):
    return "scene=" + base64.urlsafe_b64encode(zlib.compress(text.encode())).decode()


def test_a_scene_comes_back_from_a_file_and_a_link_with_its_controls(explorer, fashion, opened, tmp_path):
    explorer.scene = SCENE
    assert np.array_equal(explorer.observed, vadviz.random_mask("strokes", (28, 28), 0.3, 2))
    (file := tmp_path / "scene.json").write_bytes(links.to_file(explorer.scene))
    assert_same(explorer, opened(fashion, scene=file))
    (other := opened(fashion)).open_link(explorer.link("http://127.0.0.1/class/?theme=dark") + "#top")
    assert_same(explorer, other)
    assert (settle(other)["status"], settle(other)["message"]) == ("step 9, paused", "")
    shown = [control(other, name).value for name in ("Pair", "Baseline", "Learning rate")]
    assert (shown, stage(other).view) == (["plus", "mean", 0.037], 2)
    assert 77 in [item["index"] for item in stage(other).gallery["items"]]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_an_assigned_item_travels_with_its_gaps(explorer, fashion, opened, dtype):
    item = np.sqrt(explorer.item.astype(dtype))
    item[:3] = np.nan
    explorer.item = item
    other = opened(fashion, scene=json.loads(json.dumps(explorer.scene, allow_nan=False)))
    assert other.item.tobytes() == item.tobytes()
    assert_same(explorer, other)


def test_a_dragged_face_of_the_users_comes_back_with_its_warm_start(opened):
    bundle = vadviz.load("faces-68")
    faces = bundle.samples.items[:2].astype(float) + 1 / 3
    faces[1, 0] = np.nan
    explorer = opened(bundle, faces, scene={"index": 1, "mask": "mouth", "step": 30})
    send(explorer, {"type": "drag", "number": 1}, [np.array([8, *faces[1, 8] + 20]).tobytes()])
    explorer.step = 21
    saved = json.loads(links.to_file(explorer.scene))
    assert_same(explorer, opened(bundle, faces, scene=saved))
    stranger = opened(bundle, bundle.samples.items[5:9], scene=saved)
    assert (stranger.index, settle(stranger)["message"]) == (None, "")
    stranger.scene = {"view": "decoded"}
    assert np.array_equal(stranger.trajectory.latent, explorer.trajectory.latent)
    assert np.isnan(stranger.trajectory.hidden_error).all()
    stranger.scene = {"warm_start": None}
    assert not np.array_equal(stranger.trajectory.latent[0], explorer.trajectory.latent[0])


def test_a_partial_scene_changes_only_its_keys_plays_from_the_start_and_undoes(explorer):
    explorer.scene = SCENE
    before = explorer.scene
    explorer.scene = {"mask": "none", "options": {"seed": 1}}
    changes = {"mask": ["." * 28] * 28, "options": before["options"] | {"seed": 1}, "step": 0}
    assert explorer.scene == before | changes
    assert settle(explorer)["playing"]
    control(explorer, "Undo").click()
    assert explorer.scene["mask"] == before["mask"]


def test_observers_hear_every_change_but_the_play_position(explorer):
    heard = []
    explorer.observe(lambda change: heard.append((change.new["index"], change.new["view"])), "scene")
    explorer.step = 5
    explorer.scene = {"step": 2}
    explorer.index = 4
    open_view(explorer, "Error")
    settle(explorer)
    assert heard == [(4, "filled"), (4, "error")]


def test_a_stroke_is_answered_before_the_scene_is_described(explorer, monkeypatch):
    explorer.open_link("")
    order, capture = [], snapshot.capture
    monkeypatch.setattr(snapshot, "capture", lambda player: order.append("scene") or capture(player))
    stage(explorer).observe(lambda _: order.append("frame"), "frame")
    settle(explorer)
    send(explorer, {"type": "paint", "number": 1}, [bytes([1] * 700 + [0] * 84)])
    assert order[order.index("scene") - 1] == "frame"
    assert order[0] == "frame"


def test_a_bad_scene_raises_and_changes_nothing(explorer):
    before, good = explorer.scene, {"index": 3, "mask": "none", "options": {"seed": 5}}
    for bad, cause in [
        ({"version": 2}, "Upgrade"),
        ({"format": "other"}, "no scene"),
        ({"masc": "none"}, "Unknown scene key"),
        ({"dataset": "pretrained/menpo"}, "Unknown data set"),
        ({"index": 500}, "0 to 499"),
        ({"item": [[0, 1], [0]]}, "rows of one length"),
        ({"mask": ["#."]}, "28 row"),
        ({"mask": {"kind": "mouth"}}, "Unknown mask"),
        ({"dragged": []}, "cannot be dragged"),
        ({"options": {"max_steps": 10**9}}, "max_steps"),
        ({"options": {"learning_rate": 10**400}}, "wrong sort"),
        ({"options": {"start": [0]}}, "Unknown start"),
        ({"warm_start": [0]}, "64 numbers"),
        ({"view": None}, "Unknown view"),
        ({"step": -1}, "step"),
    ]:
        with pytest.raises(ValueError, match=cause):
            explorer.scene = good | bad
        assert explorer.scene == before
    assert control(explorer, "Undo").disabled


def test_other_weights_or_another_gallery_are_pointed_out(explorer, fashion, opened):
    other = opened(fashion, fashion.samples.items[9:20], scene=explorer.scene)
    assert "another gallery, so item 0" in settle(other)["message"]
    explorer.scene = explorer.scene | {"checksums": {"bundle": "0"}}
    assert "other weights" in settle(explorer)["message"]


def test_a_bad_link_gives_the_default_scene_and_a_message_that_a_new_view_sees(explorer):
    good, before = links.to_query(explorer.scene | {"index": 3}), explorer.scene
    for link, cause in [
        (good[:-9], "damaged"),
        (good[:60] + good[60:].swapcase(), "damaged"),
        ("scene=", "damaged"),
        ("scene=é", "damaged"),
        (token("[" * 100_000), "damaged"),
        (token("{" + " " * 2_000_000 + "}"), "damaged"),
        ("scene=" + "A" * 7001, "limit is 7,000"),
        (token(json.dumps({"view": "x" * 50_000})), "Choose one of: filled"),
    ]:
        explorer.open_link(link)
        assert explorer.scene == before
        assert cause in (message := settle(explorer)["message"])
        assert len(message) < 700
    assert "this is the default scene" in send(explorer, {"type": "shown", "number": 1})["message"]


def test_a_link_names_a_served_bundle_and_never_a_path(fashion, tiny, opened, tmp_path):
    tiny.save(folder := tmp_path / "blobs")
    explorer = opened({"clothes": fashion, "mine": folder, "lost": tmp_path / "lost"})
    for link in (f"dataset={folder}", token(json.dumps({"dataset": str(folder)})), "dataset=menpo"):
        explorer.open_link(link)
        assert "Choose one of: clothes, mine, lost" in settle(explorer)["message"]
    explorer.open_link("dataset=lost")
    assert "'lost' cannot be opened" in settle(explorer)["message"]
    assert str(tmp_path) not in settle(explorer)["message"]
    explorer.open_link("?dataset=mine")
    assert explorer.item.shape == (8, 10)
    assert opened(folder, scene=explorer.scene | {"index": 2}).index == 2


def test_the_address_follows_a_change_and_lets_go_of_a_scene_that_is_too_large(explorer):
    shown, moved = stage(explorer), threading.Semaphore(0)
    shown.observe(lambda _: moved.release(), "query")
    explorer.open_link("theme=dark")
    explorer.scene = SCENE
    assert moved.acquire(timeout=PATIENCE)
    assert links.from_query(shown.query) == explorer.scene
    explorer.item = np.random.default_rng(0).random((28, 28))
    assert moved.acquire(timeout=PATIENCE)
    assert shown.query == ""
    with pytest.raises(ValueError, match="Save the scene as a file"):
        explorer.link()


def test_a_scene_file_reads_as_people_save_it(explorer):
    text = links.to_file(explorer.scene).decode().replace("\n", " \r\n")
    for encoding in ("utf-8-sig", "utf-16", "utf-16-le"):
        assert links.from_file("a.json", text.encode(encoding)) == explorer.scene
    for content, cause in [
        (text[:99].encode(), "not JSON"),
        (b"{}", "no scene"),
        (b" " * 1_000_001, "limit"),
    ]:
        with pytest.raises(ValueError, match=rf"a\.json .*{cause}"):
            links.from_file("a.json", content)
