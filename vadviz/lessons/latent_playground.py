"""`vadviz.playground`: the widget that shows a VAD's whole latent space, and its face to Python."""

import threading
from collections import deque
from collections.abc import Callable
from typing import Any

import anywidget
import numpy as np
import traitlets
from torch import nn

from vadviz.checks import check_choice, check_count
from vadviz.explorer.frames import pack
from vadviz.explorer.scene import display_of
from vadviz.explorer.stage import Stage
from vadviz.lessons import browser
from vadviz.lessons.descent import Descent
from vadviz.lessons.landscape import Landscape, shipped_landscape


class Playground(anywidget.AnyWidget):
    """The kernel finds the landscape and the path. The browser decodes, so the probe waits for nothing."""

    _esm = browser.script("playground.js")
    # All of the explorer's, in its order: a part alone would arrive last, and override the rest.
    _css = Stage._css + browser.styles("playground.css")

    # Python never reads these back.
    world = traitlets.Dict().tag(sync=True)
    gallery = traitlets.Dict().tag(sync=True)
    frame = traitlets.Dict().tag(sync=True)

    def __init__(self) -> None:
        self.failures: deque[Exception] = deque(maxlen=20)  # the latest that the widget has shown
        self._descent = Descent(shipped_landscape())
        self._lock = threading.RLock()  # the browser's messages may arrive on a thread of their own
        self._acknowledged = 0
        # All that a view needs opens with the widget: on a running page, a view can come before an update.
        super().__init__(world=_world(self._descent.landscape), **self._state())
        self.on_msg(lambda _, message, buffers: self._receive(message, buffers))

    @property
    def index(self) -> int:
        """The item's place in the gallery."""
        return self._descent.index

    @index.setter
    def index(self, index: int) -> None:
        self._change(self._descent.select, index)

    @property
    def observed(self) -> np.ndarray:
        return self._descent.observed.copy()

    @observed.setter
    def observed(self, observed: Any) -> None:
        self._change(self._descent.set_mask, observed)

    @property
    def start(self) -> np.ndarray:
        """Assign two numbers, or None for near zero."""
        return self.path[0]

    @start.setter
    def start(self, latent: Any) -> None:
        self._change(self._descent.start_at, latent)

    @property
    def path(self) -> np.ndarray:
        """The VAD's latent at each step, [steps, 2]."""
        with self._lock:
            return self._descent.path.latents.copy()

    @property
    def loss(self) -> np.ndarray:
        """The landscape's height at each step."""
        with self._lock:
            return self._descent.path.losses.copy()

    def close(self) -> None:
        if self.comm is not None:
            self.layout.close()
        super().close()

    def __repr__(self) -> str:
        return "<vadviz playground: it shows in JupyterLab, Notebook or Voila>"

    def _change(self, command: Callable[[Any], None], value: Any) -> None:
        with self._lock:
            command(value)
            self._show()

    def _receive(self, message: Any, buffers: list[Any]) -> None:
        with self._lock:
            try:
                if not isinstance(message, dict):
                    raise ValueError(f"A command must be an object; got {type(message).__name__}.")
                number = check_count("number", message.get("number"), 0, 2**52)
                self._acknowledged = max(self._acknowledged, number)
                _obey(self._descent, message, bytes(buffers[0]) if buffers else b"")
            except ValueError as error:
                self.failures.append(error)
                self._show(str(error))
            else:
                self._show()

    def _show(self, message: str = "") -> None:
        for name, value in self._state(message).items():
            setattr(self, name, value)  # one that is as it was is not sent

    def _state(self, message: str = "") -> dict[str, Any]:
        frame = {**_frame(self._descent), "acknowledged": self._acknowledged, "message": message}
        return {"gallery": _gallery_page(self._descent), "frame": frame}


def _obey(descent: Descent, message: dict[str, Any], content: bytes) -> None:
    """Any visitor can send a command, so every value is checked."""
    value: Any = message.get("value")
    shape = descent.observed.shape

    def paint() -> None:
        if len(content) != descent.observed.size:
            raise ValueError(
                f"The mask has {len(content)} values, not {descent.observed.size}. Paint it again."
            )
        descent.set_mask(np.frombuffer(content, np.uint8).reshape(shape) > 0, str(value))

    commands: dict[str, Callable[[], None]] = {
        "paint": paint,
        "clear": lambda: descent.set_mask(np.ones(shape, bool)),
        "undo": descent.undo,
        "redo": descent.redo,
        "select": lambda: descent.select(value),
        "turn": lambda: descent.gallery.turn(value),
        "start": lambda: descent.start_at(value),
        "reseed": descent.reseed,
        "walk": lambda: descent.walk_to(value),
    }
    commands[check_choice("command", message.get("type"), commands)]()


def _world(landscape: Landscape) -> dict[str, Any]:
    """What never changes: the decoder, and where each class lies."""
    bundle, model = landscape.bundle, landscape.model
    assert bundle.samples is not None
    latents, labels = bundle.sample_latents["vad"].numpy(), bundle.samples.labels
    return {
        "kind": display_of(bundle).description,
        "reach": landscape.reach,
        "colour": model.colour,
        "trained": model.trained_on,
        "noise": model.objective.noise,
        "klWeight": model.objective.kl_weight,
        "layers": [
            {"weight": pack(layer.weight.numpy()), "bias": pack(layer.bias.numpy())}
            for layer in model.decoder.layers
            if isinstance(layer, nn.Linear)
        ],
        "classes": [
            {"name": name, "latent": np.median(latents[labels == label], axis=0).tolist()}
            for label, name in enumerate(bundle.samples.classes)
        ],
    }


def _entry(descent: Descent, index: int) -> dict[str, Any]:
    item = descent.gallery.items[index]
    name, window = descent.gallery.name(index), descent.display.window(item)
    return {"index": index, "name": name, "item": pack(item), "window": window}


def _gallery_page(descent: Descent) -> dict[str, Any]:
    return {
        "kind": descent.display.description,
        "items": [_entry(descent, index) for index in descent.gallery.visible.tolist()],
        "selected": descent.index,
        "note": descent.gallery.note,
    }


def _frame(descent: Descent) -> dict[str, Any]:
    path = descent.path
    return {
        "run": descent.revision,
        "observed": pack(descent.observed),
        "undoable": bool(descent.history.past),
        "grid": pack(path.grid),
        "lowest": descent.landscape.lowest(path.grid).tolist(),
        "path": path.latents.tolist(),
        "losses": pack(path.losses),
        "stuck": path.stuck,
        "ends": [
            {**_entry(descent, index), "latent": descent.home(index).tolist()}
            for index in (descent.index, descent.destination)
        ],
    }


def playground() -> Playground:
    """The loss of a small FashionMNIST VAD, whose latent has two dimensions, as a landscape to play on."""
    return Playground()
