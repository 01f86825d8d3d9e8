"""A page's one file: the markup, styles, scripts and contents together."""

import json
from html import escape
from os import PathLike
from pathlib import Path
from string import Template

from vadviz import __version__
from vadviz.bundle import Bundle, load
from vadviz.device import torch_defaults
from vadviz.explorer import assets
from vadviz.page import prose
from vadviz.page.contents import contents, paper_pair
from vadviz.writing import check_writable, replace_file

STATIC = Path(__file__).parent / "static"


def export(
    bundle: Bundle | str | PathLike[str], out: str | PathLike[str], *, overwrite: bool = False
) -> Path:
    """Write a page on which the bundle's VAD and VAE fill gaps, in any browser and with no server.

    `bundle` is a shipped name, a folder or a `Bundle`. Whoever has the page has those two methods' weights
    and the bundle's sample items. Returns the page's path.
    """
    if not isinstance(out, str | PathLike):
        raise ValueError(f"out must be a file's path, such as 'page.html'; got {type(out).__name__}.")
    file = Path(out).expanduser()
    _check_target(file, overwrite)
    page = render(bundle if isinstance(bundle, Bundle) else load(bundle, device="cpu"))
    _check_target(file, overwrite)  # a file may have appeared meanwhile
    file.parent.mkdir(parents=True, exist_ok=True)
    replace_file(file, page.encode(errors="replace"))
    return file


@torch_defaults()
def render(bundle: Bundle) -> str:
    given, pair = contents(bundle), paper_pair(bundle)
    samples = given["samples"]
    return Template(assets.text("page.html", STATIC)).substitute(
        version=__version__,
        title=escape(bundle.title),
        verdict=prose.verdict(bundle, pair),
        scores=prose.scores(bundle, pair),
        samples=escape(f"{samples['note'] or 'Sample items'}: {len(samples['names'])} are in this page."),
        terms=prose.terms(bundle),
        style=assets.text("explorer.css") + assets.text("page.css", STATIC),
        # With no "<" in it, no class name can end the script element.
        contents=json.dumps(given, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c"),
        worker=assets.address("worker.js", STATIC),
        script=assets.address("page.js", STATIC),
    )


def _check_target(file: Path, overwrite: bool) -> None:
    if file.is_dir() or (file.exists() and not file.is_file()):
        raise FileExistsError(f"{file} exists and is not a plain file. Name one, such as page.html.")
    if not overwrite and (file.exists() or file.is_symlink()):
        raise FileExistsError(
            f"{file} already exists. Choose another name, or pass overwrite=True (--overwrite)."
        )
    check_writable(file)
