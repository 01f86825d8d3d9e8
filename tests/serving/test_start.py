"""What the two servers print as they start."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from jupyterlab.commands import YARN_PATH

from tests.browser import harness
from tests.serving.conftest import TOUR
from vadviz.serving import server

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs forks")]


def test_jupyterlabs_yarn_runs_under_our_package_json(tmp_path):
    """Lab runs it at each start. Under `"type": "module"`, Node would print its source and fail."""
    shutil.copy(Path(__file__).parents[2] / "package.json", tmp_path)
    (tmp_path / ".venv").mkdir()
    yarn = shutil.copy(YARN_PATH, tmp_path / ".venv")
    done = subprocess.run(["node", yarn, "--version"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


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


def test_serving_on_colabs_versions_is_refused_with_the_remedy(monkeypatch):
    server.check_versions()
    monkeypatch.setattr(server, "version", lambda _: "6.17.1")
    with pytest.raises(ValueError, match=r"needs ipykernel 6\.29 or later, and this is 6\.17\.1\. Run: pip"):
        server.check_versions()
