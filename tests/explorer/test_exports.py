import csv
import io

import numpy as np
import pytest
from PIL import Image
from vadviz.explorer.player import Player

from vadviz.explorer import exports
from vadviz.explorer.catalog import Catalog


def started(*arguments):
    player = Player(Catalog(*arguments))
    player.sync()
    return player


def png(colour, size=(20, 10)):
    Image.new("RGB", size, colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def test_the_curves_are_the_runs_and_an_unscored_gap_is_empty(fashion):
    player = started(fashion)
    run = exports.finished_run(player)
    rows = list(csv.DictReader(io.StringIO(exports.curves(run).decode())))
    assert [float(row["vad_hidden_error"]) for row in rows] == run.trajectory().hidden_error.tolist()
    assert {float(row["gaussian_hidden_error"]) for row in rows} == {run.others[1].errors["missing"]}
    player.scene.clear()
    assert exports.curves(exports.finished_run(player)).splitlines()[1].endswith(b",,,")


def test_the_python_for_an_own_folder_runs_and_its_name_stays_text(tiny, blobs, tmp_path, monkeypatch):
    monkeypatch.setattr(tiny, "samples", None)
    tiny.save(folder := tmp_path / 'it\'s "mine"')
    player = started(folder, blobs[:3])
    player.scene.select(2)
    player.seek(4)
    exec(exports.python(player), names := {})
    names["explorer"].close()
    assert names["step"] == 4
    assert np.array_equal(names["run"].decoded, exports.finished_run(player).trajectory().decoded)
    assert str(tmp_path) not in exports.python(started({"mine": folder}, blobs[:3]))


def test_the_python_names_a_shipped_bundle_however_it_was_opened(fashion, tiny, monkeypatch):
    assert "bundle = 'fashion-mnist'\n" in exports.python(started({"clothes": fashion}))
    monkeypatch.setitem(tiny.about, "data", "fashion-mnist")
    assert "bundle = 'own'  # put the bundle" in exports.python(started(tiny))


@pytest.mark.parametrize("limit", [1, 35, 36, 37, 300])
def test_a_film_runs_from_the_first_step_to_the_last_without_repeats(tiny, limit):
    player = started(tiny)
    player.scene.set_options(max_steps=limit, tolerance=0)
    film, pictures = exports.film(player)
    steps = [shot["position"] for shot in film["shots"]]
    assert (steps[:2], steps[-1], len(set(steps))) == ([0, 1], limit, min(limit + 1, 36))
    assert pictures[-1] == player.run.steps[-1].decoded.tobytes()


def test_a_gif_keeps_its_frames_and_refuses_what_is_no_small_png():
    files = [png("red"), png("blue")]
    gif = Image.open(io.BytesIO(exports.gif(list(map(len, files)), b"".join(files))))
    gif.seek(1)
    assert (gif.n_frames, gif.convert("RGB").getpixel((0, 0))) == (2, (0, 0, 255))
    for file in (b"text", files[0][:45], png("red", (1401, 1))):
        with pytest.raises(ValueError, match="must be a PNG"):
            exports.gif([len(file)], file)
    with pytest.raises(ValueError, match="1 to 36 pictures"):
        exports.gif([1] * 37, files[0])
