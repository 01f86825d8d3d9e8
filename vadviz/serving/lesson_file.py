"""A Python file that builds the bundle to serve. It is named on the command line, and nowhere else."""

import os
import sys
import traceback
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import ipywidgets
import torch

from vadviz.bundle import Bundle
from vadviz.bundle.choices import Choice

_siblings: dict[str, Path] = {}  # the modules that files have imported from their own folders


class Surroundings(NamedTuple):
    """As a file left them. A fork loses both, and its methods may still open files and import modules."""

    folder: Path
    import_path: list[str]

    def restore(self) -> None:
        os.chdir(self.folder)
        sys.path[:] = dict.fromkeys([*self.import_path, *sys.path])


class Offer(NamedTuple):
    bundle: Bundle
    methods: Sequence[Choice] | None = None  # of the panels that it opens with
    surroundings: Surroundings | None = None


def read_lesson(file: Path, folder: Path) -> Offer:
    """The variables `bundle` and `methods`, once the file has run in that working folder."""
    if isinstance(variables := _run_once(file, folder), ValueError):
        raise variables
    if not isinstance(bundle := variables.get("bundle"), Bundle):
        found = f"it is of type {type(bundle).__name__}" if "bundle" in variables else "it does not"
        raise ValueError(
            f"{file.name} must set the variable `bundle` to a Bundle, but {found}. Write, say, "
            '`bundle = vadviz.load().with_method("mine", my_fill)`, outside any `if __name__ == "__main__":`.'
        )
    return Offer(bundle, variables.get("methods"), Surroundings(Path.cwd(), [*sys.path]))


@cache
def _run_once(file: Path, folder: Path) -> dict[str, Any] | ValueError:
    """As `python file` would, but under another `__name__`. A failure is kept, since a run may be long."""
    source, module = file.read_bytes(), ModuleType(f"vadviz_lesson_{file.stem}")
    module.__file__ = str(file)
    os.chdir(folder)
    _import_from(file.parent)
    known, arguments, threads = set(sys.modules), sys.argv, torch.get_num_threads()
    sys.modules[module.__name__], sys.argv = module, [str(file)]
    try:
        exec(compile(source, file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        return _failure(file, error)
    finally:
        sys.argv = arguments
        torch.set_num_threads(threads)  # a fork would wait for ever on a pool of them
        _siblings.update(
            (name, file.parent) for name in sys.modules.keys() - known if _is_in(name, file.parent)
        )
        ipywidgets.Widget.close_all()  # such as its own explorer, which visitors could otherwise talk to
    return vars(module)


def _import_from(folder: Path) -> None:
    """Two lessons may each have a `model.py` beside them."""
    for name in [name for name, home in _siblings.items() if home != folder]:
        sys.modules.pop(name, None)
        del _siblings[name]
    sys.path.insert(0, str(folder))


def _is_in(name: str, folder: Path) -> bool:
    """Not a package that is only installed somewhere below it, as in its `.venv`."""
    top, file = name.partition(".")[0], getattr(sys.modules[name], "__dict__", {}).get("__file__") or ""
    return top != "vadviz" and (Path(file) == folder / f"{top}.py" or Path(file).is_relative_to(folder / top))


def _failure(file: Path, error: BaseException) -> ValueError:
    """With the user's traceback as a note, which survives the way to the server's process."""
    own = error.__traceback__ and error.__traceback__.tb_next  # from the file's first frame
    cause = f"raised {type(error).__name__}" if own else "is not valid Python"
    failure = ValueError(f"{file.name} {cause}. Correct it, and serve it again.")
    failure.add_note("".join(traceback.format_exception(type(error), error, own)).rstrip())
    return failure
