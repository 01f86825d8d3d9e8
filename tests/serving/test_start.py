"""What the two servers print as they start."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.browser import harness
from tests.serving.conftest import TOUR
from tests.serving.visitor import Visitor

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs forks and sh")]


def test_lab_starts_quietly_where_yarn_cannot_run(tmp_path):
    node = tmp_path / "bin" / "node"
    node.parent.mkdir()
    node.write_text("#!/bin/sh\necho 'minified source' >&2\nexit 1\n")
    node.chmod(0o755)
    env = {"PATH": f"{node.parent}{os.pathsep}{os.environ['PATH']}"}
    with (
        harness.server(["vadviz", "lab", "notebooks"], tmp_path, env) as (address, _),
        Visitor(address) as user,
    ):
        assert user.request(f"lab?token={harness.TOKEN}").ok
    (log,) = tmp_path.glob("server-*.log")
    assert "minified source" not in log.read_text() and "yarn configuration" not in log.read_text()


def test_a_failed_preload_is_reported_with_its_cause(tmp_path, tiny):
    tiny.save(tmp_path / "blobs")
    (tmp_path / "ours.toml").write_text(TOUR)
    copy = tmp_path / "vadviz"  # found first, in the server's own folder
    shutil.copytree(Path(__file__).parents[2] / "vadviz", copy)
    shutil.copytree(Path(__file__).parents[2] / "notebooks", copy / "notebooks")
    (copy / "serving" / "warm.py").write_text("import a_missing_package")
    with harness.server(["vadviz", "serve", "blobs", "--tour", "ours.toml"], tmp_path):
        (log,) = tmp_path.glob("server-*.log")
        (line,) = (line for line in log.read_text().splitlines() if "its own torch" in line)
    assert line.startswith("vadviz: ") and "No module named 'a_missing_package'" in line


def test_a_preload_that_works_gives_no_warning(school):
    (log,) = school.folder.glob("server-*.log")
    assert "its own torch" not in log.read_text()
