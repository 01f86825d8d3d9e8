import pytest

import vadviz
from tests.explorer.widgets import Browser
from vadviz.lessons import Playground, Tour
from vadviz.widgets.widget import View

HEAD = 'format = "vadviz-tour"\nversion = 1\ntitle = "Mine"\n'
STEP = """
[[step]]
title = "Paint"
say = "Look."
ask = "Paint it."
until = "mask"
explain = "You hid {hidden}."
"""


@pytest.fixture(scope="module")
def explorer():
    explorer = vadviz.explore()
    yield explorer
    assert not explorer.failures
    explorer.close()


@pytest.fixture
def tour(explorer):
    tour = Tour(explorer)
    yield tour
    assert not tour.failures
    tour.close()


@pytest.fixture
def verdict(tour, explorer):
    """What a view is told about the open step and the scene."""
    widget = View(explorer.host, tour)
    scene, lesson = Browser(widget), Browser(widget, "tour")
    yield lambda played=False, **seen: lesson.ask(
        "explain", step=tour.step, saved=scene.saved, played=played, seen=seen
    )
    widget.close()


@pytest.fixture
def playground():
    playground = Playground()
    yield playground
    playground.close()


@pytest.fixture
def tour_file(tmp_path):
    """Writes a tour of two steps. `old` becomes `new` in the second, and `more` follows it."""

    def write(old="", new="", more="", head=HEAD):
        file = tmp_path / "mine.toml"
        file.write_text(head + STEP + STEP.replace("Paint", "Again", 1).replace(old, new) + more, "utf-8")
        return file

    return write
