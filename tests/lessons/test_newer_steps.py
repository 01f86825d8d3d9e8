"""What version 2 of a tour adds: maths, predictions, other views, and the numbers that only a view knows."""

import re

import pytest

from tests.lessons.conftest import HEAD
from vadviz.lessons import Tour, training_lab
from vadviz.lessons.script import read_script

NEWER = HEAD.replace("1", "2")
CHOICES = 'predict = "Who?"\nchoices = ["VAD", "VAE"]\n'


def test_a_formula_is_typeset_and_its_braces_are_no_placeholders(explorer, tour_file):
    text = r"'$\frac{a}{hidden}$ of {hidden} costs $$5'"
    file = tour_file('"You hid {hidden}."', text, head=NEWER)
    (tree,) = read_script(file).steps[1].formulas.values()
    assert (tree[0], tree[2][2][0]) == ("math", "mfrac")
    tour = Tour(explorer, file)
    tour.step, explorer.scene = 2, {"mask": {"kind": "block", "rate": 0.25}}
    assert tour.explanation == r"$\frac{a}{hidden}$ of 196 costs $5"
    tour.close()


def test_a_formula_carries_no_link_or_style(tour_file):
    text = r"'$\href{https://a.example}{x} \color{red} y$'"
    formulas = read_script(tour_file('"Look."', text, head=NEWER)).steps[1].formulas
    assert not re.search("example|red", str(list(formulas.values())))


def test_in_version_1_a_dollar_is_a_dollar(tour_file):
    step = read_script(tour_file("Look.", "From $5 to $$6.")).steps[1]
    assert (step.say, step.formulas) == ("From $5 to $$6.", {})
    with pytest.raises(ValueError, match="version = 3"):
        read_script(tour_file(more='show = "inside"'))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Look.", "It costs $5.", "has no partner. For a dollar sign"),
        ('"Look."', r"'$\frac{a}$'", "cannot be typeset"),
        ('"Look."', r"'$\sigm$'", r"\sigm is unknown"),
        ("until", 'predict = "Who?"\nuntil', "needs `choices`"),
        ("until", 'choices = ["a", "b"]\nuntil', "`predict` is missing"),
        ("until", 'predict = "Who?"\nchoices = ["a", "a"]\nuntil', "different texts"),
        ("until", CHOICES + 'case = [{ say = "a", right = "vad" }]\nuntil', "one of the step's `choices`"),
        ("until", 'show = "charts"\nuntil', "Unknown `show` 'charts'"),
        ("until", 'show = "lab"\nuntil', "'hidden' is a number of the explorer"),
        ("{hidden}", "{lab.vad}", "is a number of the lab"),
        ("until", "lab = { width = 8 }\nuntil", 'Add show = "lab"'),
        ("until", 'show = "lab"\nlab = { width = 800 }\nuntil', "2 to 64; got 800"),
        ("until", 'keep = ["mean"]\nuntil', "`keep` names 'mean'"),
        ("until", 'terms = true\nscene = { methods = ["mean"] }\nuntil', "needs a panel that searches"),
        ("{hidden}", "{second.kl}", "needs a panel that searches"),
        ('"mask"', '"used"', "waits for a control"),
    ],
)
def test_a_mistake_names_the_step_and_the_cause(explorer, tour_file, old, new, cause):
    with pytest.raises(ValueError, match=rf"^mine.toml, step 2 \(Again\): .*{re.escape(cause)}"):
        Tour(explorer, tour_file(old, new, head=NEWER))


def test_tex_in_double_quotes_is_told_which_quotes_to_use(tour_file):
    with pytest.raises(ValueError, match="single quotes"):
        read_script(tour_file("Look.", r"$\sigma$", head=NEWER))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"widht": 8}, "Unknown lab setting 'widht'"),
        ({"train_missing": 30}, "0 to 1; got 30"),
        ({"data": "moons"}, "Unknown data 'moons'"),
        ({"drawing": [[0, 1]]}, "list of strokes"),
        ({"drawing": [[[0, 0]] * 401]}, "the limit is 400"),
        ({"drawing": [[[0, 0]]], "data": "ring"}, "only one of them"),
    ],
)
def test_a_bad_setting_of_the_lab_is_named(settings, cause):
    with pytest.raises(ValueError, match=cause):
        training_lab(**settings)
