"""What the dashboard shows: an explorer under its tour, with the playground a click away."""

from os import PathLike

import anywidget
import ipywidgets as w
import traitlets

from vadviz.bundle import Bundle
from vadviz.explorer.controls import box, close_tree
from vadviz.explorer.explorer import Explorer, explore
from vadviz.lessons import browser
from vadviz.lessons.guide import Tour
from vadviz.lessons.latent_playground import Playground
from vadviz.lessons.script import SHIPPED


class Door(anywidget.AnyWidget):
    """The button between the explorer and the playground. It brings the classroom's styles with it."""

    _esm = browser.script("door.js")
    _css = browser.styles("classroom.css")

    through = traitlets.Bool(False).tag(sync=True)


class Classroom(w.Box):
    """`tour` is None if no file was given and the explorer does not offer the shipped tour's data set."""

    def __init__(self, explorer: Explorer, tour_file: str | PathLike[str] | None = None) -> None:
        self.explorer = explorer
        self.tour = _tour(explorer, tour_file)
        self.playground: Playground | None = None  # until it is first opened
        self._door = Door()
        self._door.on_msg(lambda *_: self._cross())
        self._lobby = box("lobby", *filter(None, [self.tour]), self._door)
        super().__init__([self._lobby, explorer])
        self.add_class("vv-classroom")

    def close(self) -> None:
        """Close the tour, the playground and the explorer."""
        if self.comm is not None:
            close_tree(self._lobby)
            for widget in filter(None, [self.explorer, self.playground, self.layout]):
                widget.close()
        super().close()

    def __repr__(self) -> str:
        return "<vadviz lessons: they show in JupyterLab, Notebook or Voila>"

    def _cross(self) -> None:
        """Both stay on the page, so each comes back as it was left."""
        self._door.through = not self._door.through
        (self.add_class if self._door.through else self.remove_class)("vv-playing")
        if self.playground is None:  # once the explorer is hidden, so that its charts leave the page free
            self.playground = Playground()
            self.children = (self._lobby, self.explorer, self.playground)


def _tour(explorer: Explorer, file: str | PathLike[str] | None) -> Tour | None:
    try:
        return Tour(explorer, file)
    except ValueError:
        if file is not None:
            raise
        return None


def tour(
    file: str | PathLike[str] | None = None, bundle: Bundle | str | PathLike[str] = "fashion-mnist"
) -> Classroom:
    """An explorer with a guided tour open at its first step. `file` is a tour of your own, in TOML."""
    explorer = explore(bundle)
    try:
        classroom = Classroom(explorer, SHIPPED if file is None else file)
    except Exception:
        explorer.close()
        raise
    assert classroom.tour is not None
    classroom.tour.step = 1
    return classroom
