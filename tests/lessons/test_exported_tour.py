"""Which steps of a tour an exported page carries, and what `export` says of the rest."""

import json
import warnings

import pytest
from bs4 import BeautifulSoup

from vadviz.cli import main
from vadviz.lessons.script import read_script
from vadviz.page import export

EIGHTH = "Step 8, “One gap, many answers”, needs the method vad-plus and the Uncertainty view."


def read(file):
    """The numbers of the steps that a page carries, and its footer."""
    page = BeautifulSoup(file.read_text("utf-8"), "html.parser")
    tour = json.loads(page.find(id="contents").string).get("tour")
    return tour and [step["number"] for step in tour["opening"]["steps"]], page.footer.text


def test_the_shipped_tour_goes_by_default_and_its_omissions_are_no_warning(fashion, tmp_path, caplog):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        numbers, footer = read(export(fashion, tmp_path / "page.html"))
    assert numbers == [number for number in range(1, len(read_script().steps) + 1) if number not in (8, 14)]
    assert EIGHTH in footer and EIGHTH in caplog.text


def test_the_command_names_the_steps_that_its_methods_cannot_run(tmp_path, capsys):
    command = [
        "export",
        "fashion-mnist",
        "-o",
        str(file := tmp_path / "page.html"),
        "--methods",
        "vad",
        "vae",
    ]
    assert main(command) == 0
    said, (numbers, _) = capsys.readouterr().err, read(file)
    assert numbers[:3] == [1, 2, 7]
    assert EIGHTH in said and "needs the method vad-incomplete and the method vae-incomplete." in said
    assert main([*command, "--no-tour", "--overwrite"]) == 0
    assert (capsys.readouterr().err, read(file)[0]) == ("", None)


@pytest.mark.parametrize(("name", "own"), [("menpo", [14]), ("faces-68", None)])
def test_a_page_of_faces_has_only_the_steps_about_them(tmp_path, caplog, name, own):
    numbers, footer = read(export(name, tmp_path / "page.html"))
    assert numbers == own and "Step" not in footer and not caplog.text


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("{hidden}", "{vad.spread}", "needs the Uncertainty view"),
        ("{hidden}", "{vad-plus.error}", "needs the method vad-plus"),
        ("{hidden}", "{baseline.name}", "needs the method gaussian"),
        ('"mask"', '{ pair = "plus" }', "needs the method vad-plus"),
        ('"mask"', '"baseline"', "needs the method gaussian and the method mean"),
        ('"mask"', '"options"\ncontrol = "Searches"', "needs searches under a learned prior"),
        ('"mask"', '"mask"\nneeds = ["mean"]', "needs the method mean"),
        ('"mask"', '"mask"\nscene = { dataset = "faces-68" }', "is about the data set faces-68"),
    ],
)
def test_a_teachers_step_that_cannot_run_is_named(tour_file, tmp_path, old, new, reason):
    with pytest.warns(
        UserWarning, match=f"cannot run 1 step of the tour. Step 2, “Again”, {reason}"
    ) as caught:
        file = export("menpo", tmp_path / "page.html", methods=["vad", "vae"], tour=tour_file(old, new))
    numbers, footer = read(file)
    assert (caught[0].filename, numbers) == (__file__, [1]) and reason in footer


def test_a_step_that_a_dashboard_skips_takes_no_number(tour_file, tmp_path):
    last = '[[step]]\ntitle = "Last"\nsay = "S"\nask = "A"\nuntil = "mask"\nexplain = "E"\n'
    tour = tour_file('"mask"', '"mask"\nneeds = ["mine"]', last)
    assert read(export("menpo", tmp_path / "page.html", tour=tour))[0] == [1, 2]


def test_a_mistake_in_a_teachers_tour_is_an_error(tour_file, tmp_path):
    with pytest.raises(ValueError, match=r"mine\.toml, step 2 \(Again\): index must be"):
        export("menpo", tmp_path / "page.html", tour=tour_file('"mask"', '"mask"\nscene = { index = 9999 }'))
    with pytest.raises(FileNotFoundError, match="no tour file"):
        export("menpo", tmp_path / "page.html", tour=tmp_path / "absent.toml")
    assert not (tmp_path / "page.html").exists()
