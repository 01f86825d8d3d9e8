import gc
import threading

import ipywidgets as w
import numpy as np
import pytest

import vadviz
from tests.explorer.widgets import PATIENCE
from vadviz.lessons import Classroom, Tour
from vadviz.lessons import tour as open_tour
from vadviz.lessons.facts import OF_METHOD, OF_SCENE
from vadviz.lessons.lesson import ASTRAY, NO_GAP

ACTIONS = [
    {"step": 1000},
    {"mask": {"kind": "block", "rate": 0.3, "seed": 1}},
    {"pair": "incomplete"},
    {"step": 1000},
    {"view": "uncertainty"},
    {"mask": {"kind": "random", "rate": 0.5, "seed": 1}},
]


@pytest.fixture
def tour(explorer):
    tour = Tour(explorer)
    yield tour
    assert not tour.failures
    tour.close()


def errors(explorer):
    measured = vadviz.evaluate(explorer.bundle, explorer.item, explorer.observed)
    return {name: float(scores["missing"]) for name, scores in measured.items()}


def test_the_tour_leaves_the_explorer_alone_until_it_starts(explorer):
    explorer.index = 7
    before = explorer.scene
    tour = Tour(explorer)
    assert (tour.step, tour.explanation, explorer.scene) == (None, "", before)
    tour.close()


def test_each_step_waits_for_its_action_and_then_makes_its_point(tour, explorer):
    points = [
        "fell too",
        "zero means black",
        "The encoder has gained",
        "is the amortisation gap",
        "yellow ring",
        "The Gaussian wins",
    ]
    for number, (action, point) in enumerate(zip(ACTIONS, points, strict=True), 1):
        tour.step = number
        assert tour.explanation == ""
        explorer.scene = action
        assert point in tour.explanation
        assert [step["done"] for step in tour.page["steps"]] == [at < number for at in range(6)]


def test_the_numbers_are_the_librarys_and_the_verdict_follows_the_winner(tour, explorer):
    tour.step, verdicts = 6, set()
    for kind, rate in [("random", 0.1), ("random", 0.9), ("half", 0.5), ("block", 0.5)]:
        explorer.observed = vadviz.random_mask(kind, (28, 28), rate, seed=2)
        text, error = tour.explanation, errors(explorer)
        assert all(f"{error[name]:#.3g}" in text for name in ("vad", "vae", "gaussian"))
        winner = min(("vad", "vae", "gaussian"), key=error.get)
        assert ("The Gaussian wins" in text, "The VAD wins" in text) == (
            winner == "gaussian",
            winner == "vad",
        )
        verdicts.add(winner)
    assert verdicts >= {"vad", "gaussian"}


def test_a_gap_in_the_black_background_is_not_held_against_the_encoder(tour, explorer):
    tour.step = 2
    explorer.observed = np.tile(np.arange(28) > 1, (28, 1))
    assert "nearly black" in tour.explanation


def test_a_step_sets_its_whole_scene_whatever_came_before(tour, explorer):
    tour.step = 1
    opening = explorer.scene
    explorer.scene = {"baseline": "mean", "view": "error", "options": {"learning_rate": 3, "start": "prior"}}
    explorer.pair = "plus"
    assert (tour.explanation, tour.page["problem"]) == ("", ASTRAY)
    tour.step = 1
    assert (explorer.scene, tour.page["problem"]) == (opening, "")


def test_with_no_gap_there_are_no_numbers_to_quote(tour, explorer):
    tour.step = 6
    explorer.scene = {"mask": "none"}
    assert (tour.explanation, tour.page["problem"]) == ("", NO_GAP)


def test_the_action_is_noticed_without_being_asked(tour, explorer):
    answered = threading.Event()
    tour.step = 3
    tour.observe(lambda change: change.new["answer"] and answered.set(), "page")
    explorer.pair = "incomplete"
    assert answered.wait(PATIENCE)


def test_an_observer_of_the_explorer_that_drives_the_tour_is_told_and_does_not_hang(tour, explorer):
    def read(_):
        return tour.explanation

    tour.step = 1
    explorer.observe(read, "index")
    explorer.index = 5
    explorer.unobserve(read, "index")
    assert "from a cell" in str(explorer.failures.pop())


def test_every_number_can_be_quoted(explorer, tour_file):
    names = [*OF_SCENE, *(f"{who}.{what}" for who in ("first", "mean") for what in OF_METHOD)]
    text = "{{<b>}}|" + "|".join(f"{{ {name} }}" for name in names)
    tour = Tour(explorer, tour_file("You hid {hidden}.", text, 'scene = { pair = "amortisation" }'))
    tour.step = 2
    explorer.scene = {"mask": {"kind": "block", "rate": 0.25}}
    literal, *values = tour.explanation.split("|")
    said = dict(zip(names, values, strict=True))
    assert (literal, said["hidden"], said["hidden_share"]) == ("{<b>}", "196", "25%")
    assert (said["first.name"], said["mean.name"]) == ("Optimised VAE", "Mean")
    assert said["mean.error"] == f"{errors(explorer)['mean']:#.3g}"
    assert said["truth.brightness"] == f"{explorer.item[~explorer.observed].mean():.2f}"
    assert said["steps"] == str(len(explorer.trajectory.loss) - 1)
    tour.close()


def test_a_bundle_that_the_shipped_tour_does_not_suit_goes_without_it(tiny, tour_file):
    classroom = Classroom(vadviz.explore(tiny))
    assert classroom.tour is None
    classroom.close()
    with pytest.raises(ValueError, match=r"step 1 .*Unknown data set 'fashion-mnist'"):
        open_tour(bundle=tiny)
    with pytest.raises(ValueError, match=r"step 2 .*needs the method vad-incomplete"):
        open_tour(tour_file("{hidden}", "{vad-incomplete.error}"), tiny)


def test_the_playground_is_built_on_first_use_and_closing_leaves_nothing(tiny, tour_file):
    gc.collect()
    before = set(w.widgets.widget._instances)
    classroom = open_tour(tour_file(), tiny)
    assert (classroom.tour.step, classroom.playground) == (1, None)
    classroom._door._handle_custom_msg({}, [])
    assert classroom.playground in classroom.children
    classroom.close()
    assert set(w.widgets.widget._instances) <= before


def test_the_shipped_tour_opens_on_its_bundle_when_that_is_passed_in(fashion):
    classroom = open_tour(bundle=fashion)
    assert (classroom.explorer.dataset, classroom.explorer.scene["view"]) == ("own", "decoded")
    classroom.close()
