"""What the tests and the notebooks share: real data, and the notebooks' reduced form."""

import os
import tempfile
from functools import cache

import pytest

from vadviz.data import fashion
from vadviz.paths import data_folder

NOTEBOOK_DATA = {"train-images.ipynb": "fashion-mnist", "train-landmarks.ipynb": "menpo"}
_scratch = tempfile.TemporaryDirectory(prefix="vadviz-tests-")
os.environ |= {"VADVIZ_PRESET": "tiny", "VADVIZ_RESULTS": _scratch.name, "XDG_CACHE_HOME": _scratch.name}


@cache
def is_here(name):
    if name == "fashion-mnist":  # asking for it would start a download
        return bool(fashion.find("train", [data_folder(), fashion.DEBIAN_FOLDER]))
    prefix = {"menpo": "menpo", "faces-68": "merl"}[name]
    return bool(
        data_folder()
        and any(
            data_folder().glob(
                f"{prefix}*",
            )
        )
    )


def pytest_runtest_setup(item):
    names = [mark.args[0] for mark in item.iter_markers("real_data")]
    for name in filter(None, [*names, NOTEBOOK_DATA.get(item.path.name)]):
        if not is_here(name):
            reason = f"needs the real {name} data: see docs/data.md"
            (pytest.fail if os.environ.get("VADVIZ_REQUIRE_DATA") else pytest.skip)(reason)


def pytest_unconfigure():
    _scratch.cleanup()
