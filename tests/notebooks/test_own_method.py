import base64
from xml.etree import ElementTree

import pytest

pytestmark = pytest.mark.slow


def test_own_method(open_notebook, tmp_path):
    student = open_notebook("own-method")
    student.run(last="explore")
    assert student.value("list(explorer.results)") == ["vad", "mine", "vae"]
    student.check_explorer()
    for cell in ("compare", "worst"):
        (output,) = student.do(student.cells[cell])
        assert base64.b64decode(output.data["image/png"]).startswith(b"\x89PNG")
        assert len(output.data["text/plain"]) < 300
    assert "Ankle boot" in student.run(first="classes")

    # What its text claims.
    mean = student.value("table.mean")
    assert student.value("table.wins['mine']") == pytest.approx(0.25, abs=0.07)
    assert 1.7 < mean["mine"] / mean["vad"] < 2
    assert {"Ankle boot", "Trouser"} <= {
        *student.value("[samples.classes[i] for i in samples.labels[worst]]")
    }

    texts = {element.text for element in ElementTree.parse(tmp_path / "where-it-fails.svg").iter()}
    assert {"mine", *map(str, student.value("worst"))} <= texts
    assert len((tmp_path / "errors.csv").read_text("utf-8").splitlines()) == 101
