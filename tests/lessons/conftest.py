import pytest

import vadviz
from vadviz.lessons import Playground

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
