"""The solution's three answers as a student's, changed by replacing pieces of their text."""

import json
import linecache
from pathlib import Path

import torch

from vadviz import homework

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
BLANK, SOLUTION = NOTEBOOKS / "homework.ipynb", NOTEBOOKS / "solutions" / "homework.ipynb"
PARTS = {
    "bound": ("negative_elbo", homework.check_bound),
    "infer": ("infer", homework.check_inference),
    "train": ("Trainer", homework.check_training),
}


def cells(file):
    return {cell["id"]: "".join(cell["source"]) for cell in json.loads(file.read_bytes())["cells"]}


def check(part, edits=None, *, own="", file=SOLUTION):
    """`edits` maps old text to new in the part's cell. `own` is a further cell, run after them."""
    sources = {name: cells(file)[f"answer-{name}"] for name in PARTS}
    for old, new in (edits or {}).items():
        assert old in sources[part]
        sources[part] = sources[part].replace(old, new)
    text, variables = "\n".join([*sources.values(), own]), {"torch": torch, "__name__": "__main__"}
    linecache.cache["a cell"] = len(text), None, text.splitlines(keepends=True), "a cell"  # as IPython does
    exec(compile(text, "a cell", "exec"), variables)
    name, checker = PARTS[part]
    checker(variables[name])
