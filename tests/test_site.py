from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

import vadviz
from vadviz.cli import main
from vadviz.page import export_site

TOUR = """format = "vadviz-tour"
version = 1
title = "<b>Faces</b>"
""" + "".join(
    f'[[step]]\ntitle = "{title}"\nsay = "S"\nask = "A"\nuntil = "mask"\nexplain = "E"\nscene = {scene}\n'
    for title, scene in {
        "<i>Mouth</i>": '{ mask = "mouth" }',
        "Profile": '{ dataset = "menpo" }',
        "Plus": '{ dataset = "menpo", pair = "plus" }',
        "Shirt": '{ dataset = "fashion-mnist" }',
    }.items()
)


def names(folder):
    return sorted(file.name for file in folder.iterdir())


@pytest.mark.slow
def test_each_step_links_to_the_page_of_its_data_and_the_rest_are_named(tmp_path):
    (tour := tmp_path / "faces.toml").write_text(TOUR)
    with pytest.warns(
        UserWarning, match="2 steps.*“Plus”, needs the method vad-plus.*“Shirt”, is about"
    ) as caught:
        file = export_site(tmp_path / "site", ["faces-68", "menpo"], tour=tour)
    assert caught[0].filename == __file__
    assert names(file.parent) == ["faces-68.html", "index.html", "menpo.html"]
    index = BeautifulSoup(file.read_text("utf-8"), "html.parser")
    assert (index.h1.text, index.i) == ("<b>Faces</b>", None)
    assert [(link.span.text, link["href"]) for link in index.select("li a")] == [
        ("<i>Mouth</i>", "faces-68.html#lesson=1"),
        ("Profile", "menpo.html#lesson=2"),
    ]
    assert "needs the method vad-plus" in index.select(".absent")[0].text


@pytest.mark.slow
def test_any_titles_make_files_that_every_host_can_serve(tmp_path):
    faces = replace(vadviz.load("menpo"), about={})
    index = export_site(tmp_path, {"Index": faces, "../<b>Mine": faces, "b mine": faces, "顔": faces})
    assert names(tmp_path) == ["b-mine-2.html", "b-mine.html", "data.html", "index-2.html", "index.html"]
    page = BeautifulSoup(index.read_text("utf-8"), "html.parser")
    assert [title.text for title in page.select("h3")][:4] == ["Index", "../<b>Mine", "b mine", "顔"]
    assert not page.select(".start, li")


@pytest.mark.slow
def test_a_second_build_replaces_only_what_the_first_wrote(tmp_path, capsys):
    (tmp_path / "notes.html").write_text("mine")
    assert main(["site", str(tmp_path), "menpo"]) == 0
    assert str(tmp_path / "index.html") in capsys.readouterr().out
    (tmp_path / "copy.html").write_bytes(page := (tmp_path / "menpo.html").read_bytes())
    export_site(tmp_path, "faces-68")
    assert names(tmp_path) == ["copy.html", "faces-68.html", "index.html", "notes.html"]
    assert ((tmp_path / "notes.html").read_text(), (tmp_path / "copy.html").read_bytes()) == ("mine", page)

    index = tmp_path / "index.html"
    index.write_bytes(edited := index.read_bytes().replace(b"Explore", b"Week 1"))
    with pytest.raises(FileExistsError, match=r"would replace index\.html"):
        export_site(tmp_path, "menpo")
    assert index.read_bytes() == edited and "menpo.html" not in names(tmp_path)


@pytest.mark.parametrize("name", ["index.html", "menpo.html"])
def test_a_file_of_the_users_is_never_replaced(tmp_path, name):
    (file := tmp_path / name).write_text("mine")
    with pytest.raises(FileExistsError, match=f"would replace {name}"):
        export_site(tmp_path)
    with pytest.raises(FileExistsError, match="is a file"):
        export_site(file)
    assert names(tmp_path) == [name] and file.read_text() == "mine"


@pytest.mark.parametrize(
    ("bundles", "reason"),
    [([], "at least one"), (3, "must be a list"), (["menpo", "fashion"], "neither a shipped")],
)
def test_bad_bundles_write_nothing(tmp_path, bundles, reason):
    with pytest.raises((ValueError, FileNotFoundError), match=reason):
        export_site(tmp_path / "site", bundles)
    assert not names(tmp_path)
