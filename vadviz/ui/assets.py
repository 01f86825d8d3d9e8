"""The browser's code, in the form that anywidget can send."""

import base64
import gzip
import re
from functools import cache
from importlib.resources import files
from pathlib import Path

STATIC = Path(__file__).parent / "static"


@cache
def module(name: str) -> str:
    """A module with its imports inlined: anywidget loads it from a blob, where `./x.js` means nothing."""

    def inline(match: re.Match[str]) -> str:
        encoded = base64.b64encode(module(match[2]).encode()).decode()
        return f'{match[1]} "data:text/javascript;base64,{encoded}";'

    return re.sub(r'^(import .* from) "\./([\w-]+\.js)";$', inline, text(name), flags=re.MULTILINE)


def text(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


@cache
def plotly_js() -> bytes:
    """plotly.js from the installed package, gzipped to about a third."""
    return gzip.compress((files("plotly") / "package_data" / "plotly.min.js").read_bytes(), 3)
