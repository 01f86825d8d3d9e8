"""A shipped notebook in a real kernel, run and edited a cell at a time, as a student would."""

import ast
import json
from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[2]
NOTEBOOKS = ROOT / "notebooks"


class Student:
    def __init__(self, client, name):
        self.client = client
        cells = nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4).cells
        self.cells = {cell.id: cell.source for cell in cells if cell.cell_type == "code"}

    def run(self, first=None, last=None):
        """The cells from one id to another, by default all. Returns what they printed."""
        ids = list(self.cells)
        chosen = ids[ids.index(first or ids[0]) : ids.index(last or ids[-1]) + 1]
        return "".join(output.get("text", "") for name in chosen for output in self.do(self.cells[name]))

    def edit(self, cell, old, new):
        assert self.cells[cell].count(old) == 1
        self.cells[cell] = self.cells[cell].replace(old, new)

    def do(self, code):
        """Run a cell of the student's own. Returns its outputs, and raises if it does."""
        self.client.nb.cells = [nbformat.v4.new_code_cell(code)]
        return self.client.execute_cell(self.client.nb.cells[0], 0).outputs

    def value(self, expression):
        outputs = self.do(f"__import__('json').dumps(({expression}), default=lambda array: array.tolist())")
        (result,) = (output for output in outputs if output.output_type == "execute_result")
        return json.loads(ast.literal_eval(result.data["text/plain"]))

    def errors(self):
        """Each method's error in the gaps, from the notebook's table of scores."""
        return {method: scores["missing"] for method, scores in self.value("errors").items()}

    def in_view(self, explorer, action):
        """Call a method of a stand-in view of the explorer."""
        self.do(f"from tests.explorer.widgets import Browser; Browser({explorer}).{action};")

    def upload(self, explorer, name, content):
        files = [[name, len(content)]]
        self.in_view(explorer, f"send('read', {content!r}, dataset={explorer}.dataset, files={files})")

    def check_explorer(self):
        """It has shown no failure, and its search gets closer to what it can see."""
        errors = self.value("explorer.trajectory.observed_error")
        assert errors[-1] < errors[0]
        assert self.value("[str(error) for error in explorer.failures]") == []
