"""The lines of code behind each part of the bound, read from the source that runs."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from functools import cache
from typing import Any

from vadviz.host.wire import Reply
from vadviz.methods.damaged import Damaged
from vadviz.paper.infer import search
from vadviz.paper.model import Encoder, Objective, Posterior

SHOWN = 4  # lines, of which the part's own is the last but one, or else the last


@cache
def listing(misfit: Callable[..., Any]) -> Reply:
    """With the `misfit` of the likelihood in use."""
    return {
        "loss": _excerpt(Objective.loss, "return "),
        "reconstruction": _excerpt(misfit, "residual = " if misfit is Damaged.misfit else "return "),
        "kl": _excerpt(Posterior.kl, "return "),
        "draw": _excerpt(Posterior.sample, "return "),
        "decoder": _excerpt(Objective.loss, "decoded = "),
        "gradient": _excerpt(search, ".backward("),
        "encoder": _excerpt(Encoder.forward, "inputs = "),
    }


def _excerpt(function: Callable[..., Any], phrase: str) -> Reply:
    """The statements round the last line that holds `phrase`, with their numbers in the file."""
    source, start = inspect.getsourcelines(function)
    (definition,) = ast.parse(text := textwrap.dedent("".join(source))).body
    assert isinstance(definition, ast.FunctionDef)
    lines = list(enumerate(text.splitlines(), start))
    if ast.get_docstring(definition):
        del lines[definition.body[0].lineno - 1 : definition.body[0].end_lineno]
    own = max(at for at, (_, line) in enumerate(lines) if phrase in line)
    return {
        "file": f"{function.__module__.replace('.', '/')}.py",
        "name": function.__qualname__,
        "lines": lines[: own + 2][-SHOWN:],
        "own": lines[own][0],
    }
