"""In a notebook, a user's function that a cell defines again takes the place of the old one."""

import inspect
from collections.abc import Callable
from typing import Any

from vadviz.bundle import Bundle
from vadviz.methods.function import Function


def named_functions(bundle: Bundle) -> dict[str, Function]:
    """The bundle's methods whose functions still go by their own names. Any other is meant to differ."""
    methods = {name: method for name, method in bundle.models.items() if isinstance(method, Function)}
    return {name: method for name, method in methods.items() if _latest(method.function) is method.function}


def renewed(bundle: Bundle, followed: dict[str, Function]) -> Bundle:
    """The same bundle, unless one of these has been defined again."""
    for name, method in followed.items():
        latest = _latest(method.function)
        if latest is not None and latest is not method.function:
            ways = {"batch": method.takes_batch, "draws": method.has_draws}
            bundle = bundle.with_method(name, latest, **ways, **method.options)
    return bundle


def _latest(function: Callable[..., Any]) -> Callable[..., Any] | None:
    defined = inspect.unwrap(function)  # under a decorator such as torch.no_grad()
    latest = getattr(defined, "__globals__", {}).get(getattr(defined, "__name__", ""))
    return latest if inspect.isfunction(latest) else None
