"""A scene as Python code."""

import numpy as np

from tests.explorer.widgets import Browser


def python(explorer):
    view = Browser(explorer)
    return view.ask("python", saved=view.saved)


def test_the_python_for_an_own_folder_runs_and_its_name_stays_text(
    opened, tiny, blobs, tmp_path, monkeypatch
):
    monkeypatch.setattr(tiny, "samples", None)
    tiny.save(folder := tmp_path / 'it\'s "mine"')
    explorer = opened(folder, blobs[:3], scene={"index": 2, "step": 4})
    exec(python(explorer), names := {})
    names["explorer"].close()
    assert names["step"] == 4
    assert np.array_equal(names["run"].decoded, explorer.trajectory.decoded)
    assert str(tmp_path) not in python(opened({"mine": folder}, blobs[:3]))


def test_the_python_names_a_shipped_bundle_however_it_was_opened(opened, fashion, tiny, monkeypatch):
    assert "bundle = 'fashion-mnist'\n" in python(opened({"clothes": fashion}))
    monkeypatch.setitem(tiny.about, "data", "fashion-mnist")
    assert "bundle = 'own'  # put the bundle" in python(opened(tiny))


def test_an_uploaded_image_travels_in_a_link_and_in_python(explorer, view, opened, fashion):
    levels = np.random.default_rng(0).integers(0, 256, (28, 28))  # the longest link
    view.edit(index=None, item={"dtype": "uint8", "values": levels.tolist()})
    (other := opened(fashion)).open_link(explorer.link())
    exec(python(explorer), names := {})
    names["explorer"].close()
    expected = levels.astype(np.float32) / 255
    assert other.item.tobytes() == names["explorer"].item.tobytes() == expected.tobytes()
