import ast

import nbformat
import pytest

from tests.notebooks.student import NOTEBOOKS, ROOT
from vadviz.datasets.faces import MENPO_HOME

FILES = sorted([*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("solutions/*.ipynb")])


def name(file):
    return file.relative_to(NOTEBOOKS).with_suffix("").as_posix()


@pytest.mark.parametrize("file", FILES, ids=name)
def test_a_notebook_holds_no_assertion_and_a_test_runs_it(file):
    cells = [cell.source for cell in nbformat.read(file, 4).cells if cell.cell_type == "code"]
    assert not [node for node in ast.walk(ast.parse("\n".join(cells))) if isinstance(node, ast.Assert)]
    tests = (test.read_text("utf-8") for test in (ROOT / "tests" / "notebooks").glob("test_*.py"))
    assert any(f'open_notebook("{name(file)}"' in test for test in tests)


def test_the_notebook_on_faces_links_to_menpo():
    assert f"(https://{MENPO_HOME})" in (NOTEBOOKS / "train-landmarks.ipynb").read_text("utf-8")
