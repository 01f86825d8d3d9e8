import gc
import threading
import weakref

import numpy as np
import pytest

import vadviz
from tests.explorer.widgets import Browser
from vadviz.lessons import Classroom, Tour
from vadviz.lessons import tour as open_tour
from vadviz.lessons.facts import OF_METHOD, OF_SCENE
from vadviz.lessons.lesson import ASTRAY, NO_GAP
from vadviz.widgets.widget import View


def errors(explorer):
    measured = vadviz.evaluate(explorer.bundle, explorer.item, explorer.observed)
    return {name: float(scores["missing"]) for name, scores in measured.items()}


def test_the_tour_leaves_the_explorer_alone_until_it_starts(explorer):
    explorer.index = 7
    before = explorer.scene
    tour = Tour(explorer)
    assert (tour.step, tour.explanation, explorer.scene) == (None, "", before)
    tour.close()


def test_a_step_sets_its_whole_scene_whatever_came_before(tour, explorer, verdict):
    tour.step = 1
    opening = explorer.scene
    explorer.scene = {"baseline": "mean", "view": "error", "options": {"learning_rate": 3, "start": "prior"}}
    explorer.pair = "plus"
    assert (tour.explanation, verdict()["problem"]) == ("", ASTRAY)
    tour.step = 1
    assert (explorer.scene, verdict()["problem"]) == (opening, "")


def test_with_no_gap_there_are_no_numbers_to_quote(tour, explorer, verdict):
    tour.step = 3
    explorer.scene = {"mask": "none", "pair": "masked"}
    assert (tour.explanation, verdict()["problem"]) == ("", NO_GAP)


def test_a_view_drives_the_tour_and_python_reads_the_same_explanation():
    classroom = Classroom(vadviz.explore())
    scene, lesson = Browser(classroom), Browser(classroom, "tour")
    assert scene.ask("hello")["parts"]["tour"]["short"] == 6
    opening = scene.ask("draft", over=scene.saved, saved=lesson.ask("lesson", step=1))
    scene.edit(**opening["saved"])
    lesson.sync(state={"step": 1, "played": False, "seen": {}})
    assert (classroom.tour.step, classroom.tour.explanation, opening["playing"]) == (1, "", False)
    lesson.sync(state={"step": 1, "played": True, "seen": {}})
    assert "fell too" in classroom.tour.explanation
    classroom.tour.step = np.int64(3)
    assert lesson.sync()["state"] == {"step": 3, "played": False, "seen": {}}
    classroom.close()


def test_an_observer_of_the_explorer_may_read_the_tour(tour, explorer):
    def read(_):
        heard.append(tour.explanation)

    tour.step, heard = 3, []
    explorer.observe(read, "pair")
    explorer.pair = "masked"
    explorer.unobserve(read, "pair")
    assert "the masked VAE" in heard[0]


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


def test_a_classroom_shows_a_picture_and_closing_it_frees_the_threads_and_the_bundle():
    threads, classroom = set(threading.enumerate()), open_tour()
    assert classroom._repr_mimebundle_()[0]["image/png"].startswith(b"\x89PNG")
    assert Browser(classroom, "tour").ask("explain", step=1, saved={}, played=True, seen={})["answer"]
    bundle = weakref.ref(classroom.explorer.bundle)
    classroom.close()
    gc.collect()
    assert (classroom.comm, classroom.explorer.comm, bundle()) == (None, None, None)
    assert set(threading.enumerate()) <= threads


def test_the_shipped_tour_opens_on_its_bundle_when_that_is_passed_in(fashion):
    classroom = open_tour(bundle=fashion)
    assert (classroom.explorer.dataset, classroom.explorer.scene["view"]) == ("own", "decoded")
    classroom.close()


def test_a_step_may_choose_its_own_panels(explorer, tour_file):
    panels = 'scene = { methods = ["vad", ["vad", { learning_rate = 1 }]], mask = "block" }\n'
    file = tour_file('"mask"\nexplain = "You hid {hidden}."', '"options"\nexplain = "{second.name}"', panels)
    tour = Tour(explorer, file)
    tour.step = 2
    assert (explorer.pair, tour.explanation) == (None, "")
    explorer.scene = {"options": {"learning_rate": 0.5}}
    assert tour.explanation == "VAD, rate 1"
    widget = View(explorer.host, tour)
    for step in (1, 2):
        saved = {"methods": ["mean"]}
        verdict = Browser(widget, "tour").ask("explain", step=step, saved=saved, played=False, seen={})
        assert verdict["problem"] == ASTRAY
    widget.close()
    tour.close()

    tour = Tour(explorer, tour_file('"mask"', '{ pair = "plus" }', panels))
    tour.step = 2
    explorer.pair = "plus"
    assert "You hid" in tour.explanation
    tour.close()


@pytest.mark.parametrize("name", ["second.error", "latent_size"])
def test_a_number_needs_its_panel(explorer, tour_file, name):
    with pytest.raises(ValueError, match=f"step 2 .*{name}.*panel"):
        Tour(explorer, tour_file("hidden", name, 'scene = { methods = ["mean"] }'))
