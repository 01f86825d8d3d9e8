"""A teacher's file: what it can say, and what a mistake in it is told."""

import re
from pathlib import Path

import pytest

from tests.lessons.conftest import HEAD
from vadviz.lessons import Tour
from vadviz.lessons.facts import OF_METHOD, OF_SCENE, OF_SEARCH, SEEN
from vadviz.lessons.script import MAX_BYTES, NEWER_KEYS, SHIPPED, read_script

MANUAL = Path(__file__).parents[2] / "docs" / "lessons.md"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    file = tmp_path / SHIPPED.name
    file.write_bytes(SHIPPED.read_text("utf-8").replace("\n", " \t\r\n").encode(encoding))
    assert read_script(file) == read_script()


@pytest.mark.parametrize("line", ["{} = 1", "[{}]", "scene = {{ {} = 1 }}"])
@pytest.mark.parametrize("part", ["a", ' "a\\".b" ', "'a b'"])
def test_a_key_of_many_dotted_parts_is_refused_before_it_is_parsed(tmp_path, line, part):
    (tmp_path / "tour.toml").write_text("\n" + line.format(".".join([part] * 500)))
    with pytest.raises(ValueError, match="Line 2 has a key of more than 12 dotted parts"):
        read_script(tmp_path / "tour.toml")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('ask = "Paint it."', "", "`ask` is missing"),
        ("explain", "explian", "Unknown key 'explian'"),
        ('"Look."', "3", "`say` must be text"),
        ("Look.", "x" * 1001, "the limit is 1,000"),
        ("Look.", "{hidden}", "Put placeholders in `explain`"),
        ('"mask"', '"paint"', "`until` must be one of played, mask"),
        ('"mask"', '"drag"', "images cannot be dragged"),
        ('"mask"', '{ pair = "worst" }', "Unknown pair 'worst'"),
        ('"mask"', '{ view = "filled" }', "holds as soon as the step opens"),
        ("{hidden}", "{hiden}", "no number called 'hiden'"),
        ("{hidden}", "{1 + 1}", "no number called '1 + 1'"),
        ("{hidden}", "{vad.error.real}", "no number called"),
        ("{hidden}", "{hidden:9d}", "no number called"),
        ("{hidden}", "{hidden", "has no partner"),
        ("{hidden}", "{bound.gap}", 'needs pair = "amortisation"'),
        ("until", "scene = { index = 900 }\nuntil", "0 to 499; got 900"),
        ("until", "scene = { mask = { kind = 'blob' } }\nuntil", "Unknown mask 'blob'"),
        ("until", "scene = { dataset = '../mine' }\nuntil", "Unknown data set"),
        ("until", "scene = { options = 3 }\nuntil", "options must be a dict"),
        ("until", "case = [{ less = ['winner', 1], say = 'a' }]\nuntil", "only numbers can be compared"),
        ("until", "case = [{ less = ['hidden'], say = 'a' }]\nuntil", "needs two or more"),
        ("until", "case = [{ say = 'a' }, { say = 'b' }]\nuntil", "must be the last"),
    ],
)
def test_a_mistake_names_the_step_and_the_cause(explorer, tour_file, old, new, cause):
    before = explorer.scene
    with pytest.raises(ValueError, match=rf"^mine.toml, step 2 \(Again\): .*{re.escape(cause)}"):
        Tour(explorer, tour_file(old, new))
    assert explorer.scene == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"old": '"Look."', "new": "Look."}, r"line 14.*in step 2"),
        ({"old": '"Look."', "new": "\u201cLook.\u201d"}, "straight quotes"),
        ({"head": ""}, "This is no tour"),
        ({"head": HEAD.replace("1", "4")}, "version 4.*Upgrade"),
        ({"more": "#" * MAX_BYTES}, "the limit is 200,000"),
        ({"more": "[[step]]\n" * 29}, "1 to 30 steps"),
        ({"more": "scene = " + "[" * 5000}, "nested too deeply"),
    ],
)
def test_a_file_that_is_no_tour_is_refused(tour_file, change, cause):
    with pytest.raises(ValueError, match=cause):
        read_script(tour_file(**change))


def test_a_missing_file_says_where_to_start(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"copy of .*tour\.toml"):
        read_script(tmp_path / "absent.toml")


def test_the_manual_lists_every_number_and_its_example_runs(explorer, tmp_path):
    manual = MANUAL.read_text("utf-8")
    assert [
        name for name in (*OF_SCENE, *OF_METHOD, *OF_SEARCH, *SEEN, *NEWER_KEYS) if f"`{name}`" not in manual
    ] == []
    (tmp_path / "example.toml").write_text(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1], "utf-8")
    tour = Tour(explorer, tmp_path / "example.toml")
    tour.step = 1
    explorer.scene = {"mask": {"kind": "block", "rate": 0.1}}
    assert re.search(r"\d", tour.explanation)
    tour.close()
