"""The browser's code, in the form that anywidget can send."""

import base64
import gzip
import re
from functools import cache
from importlib.resources import files
from pathlib import Path

STATIC = Path(__file__).parent / "static"
IMPORT = re.compile(r'^(import .* from|\} from) "(\.[\w./-]+\.js)";$', re.MULTILINE)


@cache
def module(name: str, folder: Path = STATIC) -> str:
    """A module with its imports inlined: anywidget loads it from a blob, where `./x.js` means nothing."""

    def inline(match: re.Match[str]) -> str:
        file = (folder / name).parent.joinpath(match[2]).resolve()
        return f'{match[1]} "{address(file.name, file.parent)}";'

    return IMPORT.sub(inline, text(name, folder))


def widget(name: str, folder: Path = STATIC) -> str:
    """A widget's module, which loads the real one only when a view is drawn.

    anywidget 0.11 gives a module two seconds to load, and past that drops every message from the kernel
    for good. On a busy page, a tree of imports can take longer.
    """
    loaded = f'(await import("{address(name, folder)}")).default'
    return f"export default {{ render: async (context) => {loaded}.render(context) }};"


def address(name: str, folder: Path) -> str:
    return f"data:text/javascript;base64,{base64.b64encode(module(name, folder).encode()).decode()}"


def text(name: str, folder: Path = STATIC) -> str:
    return (folder / name).read_text(encoding="utf-8")


@cache
def plotly_js() -> bytes:
    """plotly.js from the installed package, gzipped to about a third."""
    return gzip.compress((files("plotly") / "package_data" / "plotly.min.js").read_bytes(), 3)
