"""The lessons' browser code, in the form that anywidget can send."""

import base64
from pathlib import Path

from vadviz.ui import assets

STATIC = Path(__file__).parent / "static"


def script(name: str) -> str:
    """A module that loads the real one only when a view is drawn.

    anywidget 0.11 gives a module two seconds to load, and past that drops every message from the kernel
    for good. On a busy page, a tree of imports can take longer.
    """
    encoded = base64.b64encode(assets.module(name, STATIC).encode()).decode()
    loaded = f'(await import("data:text/javascript;base64,{encoded}")).default'
    return f"export default {{ render: async (context) => {loaded}.render(context) }};"


def styles(name: str) -> str:
    return assets.text("controls.css", STATIC) + assets.text(name, STATIC)
