import base64
import json
import zlib

import numpy as np
import pytest

import vadviz
from tests.explorer.widgets import Browser
from vadviz.scene import links

SCENE = {
    "index": 77,
    "mask": {"kind": "strokes", "rate": 0.3, "seed": 2},
    "pair": "plus",
    "baseline": "mean",
    "view": "error",
    "options": {"seed": 2**60 + 1, "learning_rate": 0.037, "max_steps": 25},
    "step": 9,
}


def assert_same(first, second):
    assert first.scene == second.scene
    assert first.item.dtype == second.item.dtype
    for name, rows in vars(first.trajectory).items():
        assert np.array_equal(rows, getattr(second.trajectory, name), equal_nan=True)


def token(text):
    return "scene=" + base64.urlsafe_b64encode(zlib.compress(text.encode())).decode()


def test_a_scene_comes_back_from_a_file_and_a_link(explorer, fashion, opened, tmp_path):
    explorer.scene = SCENE
    assert np.array_equal(explorer.observed, vadviz.random_mask("strokes", (28, 28), 0.3, 2))
    (file := tmp_path / "scene.json").write_text(json.dumps(explorer.scene))
    assert_same(explorer, opened(fashion, scene=file))
    (other := opened(fashion)).open_link(explorer.link("http://127.0.0.1/class/?theme=dark") + "#top")
    assert_same(explorer, other)
    view = Browser(other)
    assert (view.saved["step"], view.state["playing"], view.notice) == (9, False, "")


def test_a_view_lays_a_file_or_part_of_a_scene_over_its_own(explorer, view):
    over, file = view.saved | {"index": 5}, json.dumps(SCENE | {"format": "vadviz-scene"}).encode()
    part = view.ask("draft", over=over, saved={"mask": "none"})
    assert (part["saved"], part["playing"]) == (over | {"mask": ["." * 28] * 28}, True)
    whole = view.ask("draft", file, over=over, name="a.json")
    assert "a.json is not JSON" in view.send("draft", file[:20], over=over, name="a.json")["error"]
    explorer.scene = SCENE
    assert (whole["saved"], whole["playing"]) == (view.saved, False)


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
    start = explorer.trajectory.latent[30].tolist()
    Browser(explorer).edit(dragged=[[8, *faces[1, 8] + 20]], warm_start=start)
    explorer.step = 21
    saved = json.loads(json.dumps(explorer.scene, allow_nan=False))
    assert_same(explorer, opened(bundle, faces, scene=saved))
    stranger = opened(bundle, bundle.samples.items[5:9], scene=saved)
    assert (stranger.index, Browser(stranger).notice) == (None, "")
    stranger.scene = {"view": "decoded"}
    assert np.array_equal(stranger.trajectory.latent, explorer.trajectory.latent)
    assert np.isnan(stranger.trajectory.hidden_error).all()
    stranger.scene = {"warm_start": None}
    assert not np.array_equal(stranger.trajectory.latent[0], explorer.trajectory.latent[0])


def test_a_partial_scene_changes_only_its_keys_and_plays_from_the_start(explorer):
    explorer.scene = SCENE
    before = explorer.scene
    explorer.scene = {"mask": "none", "options": {"seed": 1}}
    changes = {"mask": ["." * 28] * 28, "options": before["options"] | {"seed": 1}, "step": 0}
    assert explorer.scene == before | changes
    assert Browser(explorer).state["playing"]


def test_observers_hear_every_change_but_the_play_position(explorer):
    heard = []
    explorer.observe(lambda change: heard.append((change.new["index"], change.new["view"])), "scene")
    explorer.step = 5
    explorer.scene = {"step": 2}
    explorer.index = 4
    (view := Browser(explorer)).edit(view="error")
    view.sync(position=[3, True])
    assert heard == [(4, "filled"), (4, "error")]


def test_a_bad_scene_raises_and_changes_nothing(explorer):
    before, good = explorer.scene, {"index": 3, "mask": "none", "options": {"seed": 5}}
    for bad, cause in [
        ({"version": 5}, "Upgrade"),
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
    assert explorer.news == {"explorer": 0}


def test_other_weights_or_another_gallery_are_pointed_out(explorer, fashion, opened):
    other = opened(fashion, fashion.samples.items[9:20], scene=explorer.scene)
    assert "another gallery, so item 0" in Browser(other).notice
    explorer.scene = explorer.scene | {"checksums": {"bundle": "0"}}
    assert "other weights" in Browser(explorer).notice


def test_a_bad_link_gives_the_default_scene_and_a_message_that_a_new_view_sees(explorer):
    good, before = links.to_query(explorer.scene | {"index": 3}), explorer.scene
    explorer.open_link("scene=")
    assert "this is the default scene" in Browser(explorer).notice
    for link, cause in [
        (good[:-9], "damaged"),
        (good[:60] + good[60:].swapcase(), "damaged"),
        ("scene=é", "damaged"),
        (token("[" * 100_000), "damaged"),
        (token("{" + " " * 2_000_000 + "}"), "damaged"),
        ("scene=" + "A" * 7001, "limit is 7,000"),
        (token(json.dumps({"view": "x" * 50_000})), "Choose one of: filled"),
    ]:
        explorer.open_link(link)
        assert explorer.scene == before
        assert cause in (message := Browser(explorer).notice)
        assert len(message) < 700


def test_a_link_names_a_served_bundle_and_never_a_path(fashion, tiny, opened, tmp_path):
    tiny.save(folder := tmp_path / "blobs")
    explorer = opened({"clothes": fashion, "mine": folder, "lost": tmp_path / "lost"})
    for link in (f"dataset={folder}", token(json.dumps({"dataset": str(folder)})), "dataset=menpo"):
        explorer.open_link(link)
        assert "Choose one of: clothes, mine, lost" in Browser(explorer).notice
    explorer.open_link("dataset=lost")
    assert "'lost' cannot be opened" in Browser(explorer).notice
    assert str(tmp_path) not in Browser(explorer).notice
    explorer.open_link("?dataset=mine")
    assert explorer.item.shape == (8, 10)
    assert opened(folder, scene=explorer.scene | {"index": 2}).index == 2


def test_a_link_lets_the_address_follow_and_a_scene_too_large_for_one_says_so(explorer, view):
    assert not view.ask("hello")["parts"]["explorer"]["linked"]
    explorer.open_link("theme=dark")
    assert view.ask("hello")["parts"]["explorer"]["linked"]
    explorer.item = np.random.default_rng(0).random((28, 28))
    with pytest.raises(ValueError, match="Save the scene as a file"):
        explorer.link()


def test_a_scene_file_reads_as_people_save_it(explorer):
    text = json.dumps(explorer.scene, indent=2).replace("\n", " \r\n")
    for encoding in ("utf-8-sig", "utf-16", "utf-16-le"):
        assert links.from_file("a.json", text.encode(encoding)) == explorer.scene
    for content, cause in [
        (text[:99].encode(), "not JSON"),
        (b"{}", "no scene"),
        (b" " * 1_000_001, "limit"),
    ]:
        with pytest.raises(ValueError, match=rf"a\.json .*{cause}"):
            links.from_file("a.json", content)
