"""A page's one file: the markup, styles, scripts and contents together."""

import json
import warnings
from collections.abc import Sequence
from html import escape
from os import PathLike
from pathlib import Path
from string import Template

from vadviz import __version__
from vadviz.bundle import Bundle, load
from vadviz.device import torch_defaults
from vadviz.explorer import assets
from vadviz.explorer.scene import display_of
from vadviz.lessons.landscape import shipped_landscape
from vadviz.page import models, prose
from vadviz.page.contents import contents
from vadviz.writing import check_writable, replace_file


def export(
    bundle: Bundle | str | PathLike[str],
    out: str | PathLike[str],
    *,
    overwrite: bool = False,
    methods: Sequence[str] | None = None,
) -> Path:
    """Write the explorer and the playground as a page that runs in any browser, with no server.

    `bundle` is a shipped name, a folder or a `Bundle`. `methods` chooses what the page carries, from the
    paper's pairs and the baselines. Whoever has the page has their weights and the bundle's sample items.
    Returns the page's path.
    """
    if not isinstance(out, str | PathLike):
        raise ValueError(f"out must be a file's path, such as 'page.html'; got {type(out).__name__}.")
    if isinstance(methods, str) or not isinstance(methods, Sequence | None):
        raise ValueError(f"methods must be a list of names, such as ['vad', 'vae']; got {methods!r:.60}.")
    file = Path(out).expanduser()
    _check_target(file, overwrite)
    page = render(bundle if isinstance(bundle, Bundle) else load(bundle, device="cpu"), methods)
    _check_target(file, overwrite)  # a file may have appeared meanwhile
    file.parent.mkdir(parents=True, exist_ok=True)
    replace_file(file, page.encode(errors="replace"))
    return file


@torch_defaults()
def render(bundle: Bundle, methods: Sequence[str] | None = None) -> str:
    display_of(bundle, "A page")
    carried = models.choose(bundle, methods)
    given = contents(bundle, carried)
    if left := [name for name in methods or () if name not in carried]:
        warnings.warn(f"A page cannot run {', '.join(left)}, so it has only the rest.", stacklevel=4)
    gallery, playground = given["world"]["gallery"], shipped_landscape().bundle
    return Template(assets.text("page.html")).substitute(
        version=__version__,
        title=escape(bundle.title),
        absent=prose.absent(bundle, carried),
        verdict=prose.verdict(bundle, carried),
        scores=prose.scores(bundle, carried),
        samples=escape(f"{gallery['note'] or 'Sample items'}: {gallery['count']} are in this page."),
        terms=prose.terms(bundle, playground),
        style=assets.text("built/widget.css") + assets.text("built/page.css"),
        contents=_inert(given),
        scripts=_inert({"worker": assets.text("built/worker.js"), "plotly": assets.plotly()}),
        script=assets.text("built/page.js"),
    )


def _inert(value: object) -> str:
    """With no "<" in it, no class name can end the script element."""
    return json.dumps(value, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")


def _check_target(file: Path, overwrite: bool) -> None:
    if file.is_dir() or (file.exists() and not file.is_file()):
        raise FileExistsError(f"{file} exists and is not a plain file. Name one, such as page.html.")
    if not overwrite and (file.exists() or file.is_symlink()):
        raise FileExistsError(
            f"{file} already exists. Choose another name, or pass overwrite=True (--overwrite)."
        )
    check_writable(file)
