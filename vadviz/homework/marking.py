"""Running a student's code for a check, and saying what is wrong with it."""

import linecache
import random
import textwrap
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from vadviz.device import torch_defaults

LIBRARIES = {"contextlib", "numpy", "torch", "vadviz"}
NO_GRADIENT = "Look for `torch.normal`, `.detach()`, `.item()`, NumPy or `no_grad` on the way to the loss."
# What torch's most common complaints mean here.
HINTS = {
    "scalar outputs": "The loss has a number for each item. Add them up before `backward`.",
    "non-leaf": "An optimiser needs the tensors themselves. Scale first, and call `.requires_grad_()` last.",
    "does not require grad": "Create `mean` and `log_std` with `requires_grad=True`, and do not detach them.",
    "inplace operation": "A tensor is changed in place, perhaps in `negative_elbo`. Use `torch.where`.",
    "a second time": "Compute the loss afresh at every step, with a new draw of z.",
    "unexpected keyword argument 'generator'": "Use `torch.randn(mean.shape, generator=generator)`.",
}


class Mistake(Exception):
    """What is wrong with a part of the homework, and what to look at."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback, which would point into the check."""
        return [textwrap.fill(f"Not yet. {self}", 88)]


def require(condition: Any, message: str) -> None:
    if not condition:
        raise Mistake(message)


def described(value: Any) -> str:
    if isinstance(value, torch.Tensor):
        return f"a tensor of shape {list(value.shape)}"
    return "None" if value is None else f"a value of type {type(value).__name__}"


def seeded(seed: int = 0) -> torch.Generator:
    return torch.Generator().manual_seed(seed)


@contextmanager
def marking(name: str, answer: Any) -> Iterator[None]:
    """Around a whole check of the function or class `name`."""
    require(callable(answer), f"The check needs `{name}` itself, without brackets; got {described(answer)}.")
    with torch_defaults(), _borrowed_random_state():
        try:
            yield
        except Mistake:
            raise
        except Exception as error:
            raise Mistake(_explain(name, error)) from error


@contextmanager
def _borrowed_random_state() -> Iterator[None]:
    """An answer may draw from any global generator. So they are seeded for it, and put back afterwards."""
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002
        try:
            yield
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])  # noqa: NPY002


def _explain(name: str, error: Exception) -> str:
    """An exception, by the last line of the student's own that led to it."""
    places = traceback.walk_tb(error.__traceback__)
    own = [at for at in places if at[0].f_globals.get("__name__", "").split(".")[0] not in LIBRARIES]
    what = f"{type(error).__name__}: {str(error).rstrip('.')}."
    if not own:
        return (
            f"The check could not use `{name}`. {what} Keep the names and arguments that the notebook gave."
        )
    frame, number = own[-1]
    name, line = frame.f_code.co_qualname, linecache.getline(frame.f_code.co_filename, number).strip()
    if isinstance(error, NotImplementedError) and not str(error):
        return (
            f"`{name}` is not written yet. Put your code in place of its "
            "`raise NotImplementedError`, run that cell, and then this one again."
        )
    hints = [hint for words, hint in HINTS.items() if words in str(error)]
    return " ".join([f"In `{name}`, the line `{line}` raised {what}", *hints])
