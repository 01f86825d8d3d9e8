import os
import shutil
import subprocess
import sys

import pytest
from nbclient.exceptions import CellExecutionError

from tests.notebooks.student import NOTEBOOKS, ROOT


def test_nbval_runs_the_solution(tmp_path):
    """A check raises if its part is wrong. No outputs are stored, so none are compared."""
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, "-m", "pytest", "--nbval-lax", "--nbval-current-env", "homework.ipynb"]
    shutil.copy(NOTEBOOKS / "solutions" / "homework.ipynb", tmp_path)
    variables = os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": "1"}
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert done.returncode == 0 and " 12 passed" in done.stdout, done.stdout + done.stderr


def test_the_blank_notebook_stops_at_the_first_check_with_a_message_and_no_traceback(open_notebook):
    student = open_notebook("homework")
    student.run(last="answer-bound")
    with pytest.raises(CellExecutionError) as caught:
        student.run(first="check-bound")
    assert "Not yet. `negative_elbo` is not written yet." in caught.value.traceback
    assert "Traceback" not in caught.value.traceback


def test_the_solution_plays_in_the_explorer_and_bears_out_its_text(open_notebook):
    student = open_notebook("solutions/homework")
    printed = student.run(last="compare")
    assert all(f"Part {part} is right" in printed for part in (1, 2, 3))
    assert student.value("list(explorer.results)") == ["vad", "my search", "vae"]
    for method in ("my search", "my VAD"):
        student.do(f"explorer.bundle = mine; explorer.methods = [{method!r}]")
        student.check_explorer()
        assert student.value("len(explorer.trajectory.decoded)") == 200

    mean = student.value("table.mean")
    assert mean["vad"] < mean["vae-incomplete"] < mean["my VAD"] < mean["vae"] / 2

    student.do("block = vadviz.random_mask('block', images.shape, rate=0.25)")
    mean = student.value("vadviz.compare(mine, images, block, ['my VAD', 'vae-incomplete']).mean")
    assert mean["my VAD"] < mean["vae-incomplete"] / 2
