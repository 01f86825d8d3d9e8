import io
import json

import numpy as np
import pytest
from PIL import Image
from vadviz.explorer.player import Player

import vadviz
from tests.explorer.widgets import control, open_view, send, settle, stage, uncertainty
from vadviz.explorer import exchange, exports, images, links, snapshot
from vadviz.explorer.catalog import Catalog
from vadviz.formats.pictures import mask_png, picture_png, read_picture


@pytest.fixture
def player(tiny):
    """Its images are 8 by 10."""
    return Player(Catalog(tiny))


def upload(scene, **files):
    exchange.upload(scene, [[name, len(file)] for name, file in files.items()], b"".join(files.values()))


def square_on_white():
    picture = np.ones((80, 20))
    picture[10:30, 5:15] = 0.2
    return picture_png(picture)


def test_a_thing_on_a_plain_background_is_kept_whole_and_a_scene_is_cropped(player):
    scene, mask = player.scene, player.scene.mask
    stripes = np.tile(np.repeat([0.0, 0.2, 1.0], 100), (80, 1))
    upload(scene, thing=square_on_white(), view=picture_png(stripes))
    thing, cropped = scene.gallery.items
    assert np.argwhere(thing < 0.8).tolist() == [[1, 4], [1, 5], [2, 4], [2, 5]]
    assert (thing[:, :4] == 1).all()
    assert cropped[:, 2:8] == pytest.approx(0.2)
    assert (scene.name, scene.gallery.note, scene.mask is mask) == ("thing", "2 files", True)


def test_a_light_background_is_pointed_out_until_it_is_inverted(player):
    scene = player.scene
    upload(scene, light=square_on_white(), dark=picture_png(scene.item))
    light = scene.item
    assert images.backgrounds(scene) == {"light": False, "clashes": True}
    images.negate(scene)
    assert scene.item == pytest.approx(1 - light, abs=1e-6)
    assert (scene.name, images.backgrounds(scene)["clashes"]) == ("light, inverted", False)
    scene.undo()
    assert (scene.index, images.backgrounds(scene)["clashes"]) == (0, True)
    scene.select(1)
    assert not images.backgrounds(scene)["clashes"]


def test_a_model_of_light_backgrounds_gets_a_light_canvas_and_no_offer(blobs, train_tiny):
    scene = Catalog(train_tiny(1 - blobs, epochs=1)).scene
    upload(scene, light=square_on_white())
    assert images.backgrounds(scene) == {"light": True, "clashes": False}
    images.blank(scene)
    assert scene.item.min() > 0.9


def test_a_bad_upload_loses_nothing(player):
    scene, revision, good = player.scene, player.scene.revision, square_on_white()
    for files, cause in [
        ({"good": good, "cut": good[:60]}, "cut is damaged"),
        ({"none": b""}, "none is empty"),
        ({}, "no files"),
        ({str(number): good for number in range(25)}, "limit is 24"),
    ]:
        with pytest.raises(ValueError, match=cause):
            upload(scene, **files)
    assert (scene.revision, scene.gallery) == (revision, scene.home)


def test_a_drawing_undoes_by_the_stroke_and_survives_a_look_at_another_item(explorer):
    mask = explorer.observed
    send(explorer, {"type": "blank", "number": 1})
    assert (explorer.index, explorer.item.max(), explorer.observed.all()) == (None, 0, True)
    cover = np.zeros((28, 28), np.uint8)
    for row in (5, 6):  # the first row is sent twice, and inked once
        cover[row] = 51
        frame = send(explorer, {"type": "stroke", "value": "one", "number": row}, [b"\xff" + cover.tobytes()])
    drawing = cover / np.float32(255)
    assert frame["name"] == "Your drawing"
    explorer.index = 3
    other = explorer.item
    assert other.sum() != drawing.sum()
    for expected in (drawing, 0 * drawing, other):
        control(explorer, "Undo").click()
        settle(explorer)
        assert np.array_equal(explorer.item, expected)
    assert (explorer.index, np.array_equal(explorer.observed, mask)) == (3, True)


def test_a_stroke_changes_only_what_it_covers_and_closes_the_images_own_gaps(player):
    scene, item = player.scene, player.scene.item.copy()
    item[:2] = np.nan
    scene.set_item(item)
    images.stroke(scene, bytes([51] + [255] * 10 + [0] * 70), "one")
    item[0] = 0.2
    assert np.array_equal(scene.item, item, equal_nan=True)
    assert scene.name == "Your item, edited"


def test_bad_drawings_and_masks_are_messages(explorer):
    before = explorer.scene
    for command, content, cause in [
        ("stroke", bytes(10), "10 values, not 785"),
        ("open mask", mask_png(np.ones((30, 28), bool)), "30 high, but the image is 28"),
        ("open mask", b"text", "a.png is damaged"),
    ]:
        assert cause in send(explorer, {"type": command, "value": "a.png", "number": 1}, [content])["message"]
    assert explorer.scene == before
    black = send(explorer, {"type": "open mask", "number": 2}, [mask_png(np.ones((28, 28), bool))])
    assert "has no white" in black["message"]


def test_faces_cannot_be_drawn():
    scene = Catalog("menpo").scene
    assert "Pen" not in scene.tools
    with pytest.raises(ValueError, match="not images"):
        images.blank(scene)


@pytest.mark.parametrize("inverted", [False, True])
def test_an_uploaded_image_travels_in_a_link_and_in_python(fashion, inverted):
    player, other = Player(Catalog(fashion)), Player(Catalog(fashion))
    upload(player.scene, secret=picture_png(np.random.default_rng(0).random((28, 28))))  # the longest link
    if inverted:
        images.negate(player.scene)
    saved = snapshot.capture(player)
    assert "secret" not in json.dumps(saved)
    assert snapshot.restore(other, links.from_query(links.to_query(saved))) == ""
    assert other.scene.item.tobytes() == player.scene.item.tobytes()
    exec(exports.python(player), names := {})
    assert names["explorer"].item.tobytes() == player.scene.item.tobytes()
    names["explorer"].close()


def test_the_filled_image_is_the_first_methods_answer(player):
    player.sync()
    name, content = exchange.download(player.scene, player.run)
    filled = player.scene.bundle.inpaint(player.scene.item, player.scene.observed, "vad").filled
    assert read_picture(content, name) == pytest.approx(filled, abs=0.003)


def test_colour_images_have_a_range_for_each_channel_and_save_as_scenes(tinted):
    explorer = vadviz.explore(tinted)
    Image.new("RGB", (40, 30), (255, 51, 0)).save(file := io.BytesIO(), "PNG")
    send(explorer, {"type": "upload", "value": [["a", file.tell()]], "number": 1}, [file.getvalue()])
    assert explorer.item == pytest.approx(np.full((8, 10, 3), (1, 0.2, 0)))
    explorer.scene = links.from_file("a.json", links.to_file(explorer.scene))
    assert (explorer.index, stage(explorer).gallery["note"]) == (0, "a")
    send(explorer, {"type": "home", "number": 2})
    open_view(explorer, "Uncertainty")
    result = explorer.results["gaussian"]
    within = np.abs(result.filled - explorer.item) <= 1.645 * result.std
    assert uncertainty(explorer)["spreads"][2]["held"] == pytest.approx(within[~explorer.observed].mean())
    assert not explorer.failures
    explorer.close()


def test_a_red_mask_is_read_and_its_reading_is_said(explorer):
    gap = np.eye(28, dtype=bool)
    red = picture_png(gap[..., None] * np.array([1.0, 0, 0]))
    frame = send(explorer, {"type": "open mask", "number": 1, "value": "a.png"}, [red])
    assert np.array_equal(explorer.observed, ~gap) and "colour part of a.png" in frame["message"]


def test_a_twelve_bit_upload_is_not_black(player):
    Image.fromarray(np.full((28, 28), 3072, np.uint16)).save(file := io.BytesIO(), "TIFF")
    images.upload(player.scene, [("a.tif", file.getvalue())], "")
    assert player.scene.item == pytest.approx(0.75, abs=0.01)
