"""The lessons' browser code, in the form that anywidget can send."""

from pathlib import Path

from vadviz.explorer import assets

STATIC = Path(__file__).parent / "static"


def script(name: str) -> str:
    return assets.widget(name, STATIC)


def styles(name: str) -> str:
    return assets.text("controls.css", STATIC) + assets.text(name, STATIC)
