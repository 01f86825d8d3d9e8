"""The notebooks on shipped models."""

import base64

import numpy as np
import pytest

import vadviz
from vadviz.formats.landmarks import pts

pytestmark = pytest.mark.slow


def meddle(student, explorer):
    """Yields after each of the things that a student does to an explorer between two cells."""
    student.in_view(explorer, "edit(mask='none')")
    assert student.value(f"{explorer}.observed.all()")
    yield
    student.upload(explorer, "notes.png", b"not a picture")
    assert "notes.png" in student.value(f"str({explorer}.failures[-1])")
    yield
    student.in_view(explorer, f"edit(index=None, item={np.eye(28).tolist()})")
    assert student.value(f"{explorer}.item.sum()") == pytest.approx(28)
    yield
    student.do(f"{explorer}.dataset = 'menpo'")
    yield
    student.do(f"{explorer}.dataset = 'menpo'")
    student.do(f"{explorer}.observed = [False] * 39")  # too few points for any answer
    yield


def test_quick_start(open_notebook):
    student = open_notebook("quick-start")
    student.run()
    student.check_explorer()
    hidden_error = student.value("run.hidden_error")
    assert hidden_error[-1] < hidden_error[0] / 2
    assert student.value("(result.filled[observed] == images[observed]).all()")
    errors = student.errors()
    assert errors["gaussian"] < errors["vad"] < errors["mean"]
    assert errors["vae-incomplete"] < errors["vae"] / 3

    for _ in meddle(student, "explorer"):
        student.run("drive", "drive")
        assert student.value("run.hidden_error") == pytest.approx(hidden_error)

    for old, new in [("rate=0.5", "rate=0.9"), ('"random"', '"block"')]:
        student.edit("fill", old, new)
        student.run("fill")
        assert sorted(errors, key=student.errors().get) != sorted(errors, key=errors.get)
        student.edit("fill", new, old)


def test_a_cell_leaves_a_picture_and_a_recording_of_its_last_change(open_notebook):
    student = open_notebook("quick-start")
    (output,) = student.do("import vadviz; explorer = vadviz.explore(); explorer.index = 2; explorer")
    assert base64.b64decode(output.data["image/png"]).startswith(b"\x89PNG")
    assert "application/vnd.jupyter.widget-view+json" in output.data
    index = "explorer.recording['sync']['state']['saved']['index']"
    assert student.value(index) == 2
    assert student.do("explorer.index = 3; explorer.index = 4") == []
    assert student.value(index) == 4


def test_lessons(open_notebook):
    student = open_notebook("lessons")
    printed = student.run(last="drive")
    assert "and the masked VAE" in printed
    ends = [float(line.split()[-1]) for line in student.run("playground").splitlines()]
    assert len(ends) == 4 and max(ends) > 1.5 * min(ends)
    assert not student.value("any([playground.failures, lessons.tour.failures, lessons.explorer.failures])")
    for _ in meddle(student, "lessons.explorer"):
        assert student.run("drive", "drive") == printed


def test_fill_landmarks(open_notebook, tmp_path):
    student = open_notebook("fill-landmarks")
    assert "Missing in all: 26." in student.run()
    assert student.value("distance") < 25
    assert student.value("np.array_equal(result.filled[~gaps], faces.points[~gaps])")
    shown = student.value("next(iter(explorer.results.values())).filled")
    assert shown == pytest.approx(np.array(student.value("result.filled[0]")), abs=1e-3)
    student.check_explorer()
    student.upload("explorer", "notes.pts", b"not a face")
    student.run("save")
    saved = vadviz.read_landmarks(tmp_path / "results" / "example-faces-completed.csv")
    assert saved.points == pytest.approx(np.array(student.value("result.filled")))

    truth = vadviz.load("menpo").samples.items[:2]
    (tmp_path / "mine").mkdir()
    for number, face in enumerate(truth):
        gapped = np.where(np.arange(39)[:, None] == 30, np.nan, face)
        (tmp_path / "mine" / f"{number}.pts").write_bytes(pts.write(gapped))
    student.edit("read", "path = example", 'path = "mine"')
    assert "from the truth" not in student.run("read")
    saved = vadviz.read_landmarks(tmp_path / "results" / "mine-completed.csv")
    assert saved.points == pytest.approx(truth, abs=5)
