"""The ipywidgets around the stage. Each hands a command to the worker and returns."""

import math
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as w

from vadviz.explorer.lineup import AMORTISATION, PAIRS, WRAPPED, Lineup
from vadviz.explorer.player import SPEEDS, VIEWS, Player
from vadviz.explorer.plots import paper_figures
from vadviz.explorer.scene import Scene
from vadviz.explorer.stage import Stage

Command = Callable[[Player], object]
VIEW_LABELS = ("Filled", "Decoder output", "Error", "Uncertainty")  # in the order of VIEWS
MASK_LABELS = {"random": "Scattered"}
START_LABELS = {"zero": "Near zero", "prior": "A draw from the prior", "encoder": "The encoder's answer"}
PAIR_LABELS = {  # each with its tooltip
    "complete": ("Complete data", "The paper's VAD and VAE, trained on complete data"),
    "incomplete": ("Incomplete data", "The paper's VAD and VAE, trained on data with values missing"),
    "plus": ("VAD+", "The best fill that optimises, beside the best one-pass method"),
    WRAPPED: ("Your model", "The VAD's optimisation, on your own decoder"),
    AMORTISATION: ("Amortisation gap", "Optimise on the VAE's own decoder, from its encoder's answer"),
}


def box(css: str, *children: w.Widget) -> w.Box:
    return w.Box(children).add_class(f"vv-{css}")


def close_tree(widget: w.Widget) -> None:
    """ipywidgets keeps every open widget alive, and closing one closes nothing inside it."""
    for part in (
        *getattr(widget, "children", ()),
        getattr(widget, "layout", None),
        getattr(widget, "style", None),
    ):
        if isinstance(part, w.Widget):
            close_tree(part)
    widget.close()


class Controls:
    def __init__(self, stage: Stage, post: Callable[[Command], object]) -> None:
        self._stage, self._post = stage, post
        self._showing: threading.Thread | None = None  # set while `show` writes to the controls
        self._shown: tuple = ()
        self._lined_up: tuple = ()
        self.tool = w.ToggleButtons(options=["Brush"])
        self.view = view = w.ToggleButtons(options=VIEW_LABELS)
        self.sets = self._on(w.ToggleButtons(), lambda p, value: p.catalog.open(value))
        self.parts = box("parts")
        brush = w.IntSlider(stage.brush, min=1, max=12, description="Size")
        self.links = [
            w.jslink((self.tool, "index"), (stage, "tool")),
            w.jslink((view, "index"), (stage, "view")),
            w.jslink((brush, "value"), (stage, "brush")),
        ]
        self.classes = self._on(w.Dropdown(description="Class"), lambda p, value: p.scene.filter(value))
        self.undo = self._button("Undo", lambda p: p.scene.undo())
        self.redo = self._button("Redo", lambda p: p.scene.redo())
        edits = (
            self._button("Clear", lambda p: p.scene.clear()),
            self._button("Invert", lambda p: p.scene.invert()),
        )
        self.pair = self._on(w.ToggleButtons(description="Pair"), lambda p, value: p.scene.set_pair(value))
        self.baseline = self._on(
            w.Dropdown(description="Baseline"), lambda p, value: p.scene.set_baseline(value)
        )
        speed = self._on(w.Dropdown(options=list(SPEEDS), value="1×", description="Speed"), Player.set_speed)
        papers = [("This run", ""), *((f"Paper: {title}", title) for title in paper_figures())]
        self.charts = charts = self._on(
            w.Dropdown(options=papers, description="Charts"), lambda p, value: setattr(p, "paper", value)
        )

        def open_view(player: Player, label: str) -> None:
            player.view = VIEWS[VIEW_LABELS.index(label)]

        self._on(view, open_view)
        self.boxes = [
            box("sets", self.sets),
            box("browse", self.classes, self._button("Shuffle", lambda p: p.scene.shuffle())),
            box(
                "tools",
                self.tool,
                brush,
                box("row", self.undo, self.redo, *edits),
                *self._randomizer(),
                self._optimiser(),
            ),
            box("compare", view, self.pair, self.baseline),
            box("speed", speed, charts),
        ]

    def _randomizer(self) -> list[w.Widget]:
        self.mask_kind = w.Dropdown(description="Mask")
        rate = w.FloatSlider(0.5, min=0.05, max=0.95, step=0.05, description="Rate", readout_format=".0%")
        seed = w.BoundedIntText(0, min=0, max=999_999, description="Seed")

        def draw(player: Player, *_: Any) -> None:
            player.scene.draw_mask(self.mask_kind.value, rate.value, seed.value)

        for control in (self.mask_kind, rate, seed):
            self._on(control, draw)
        again = w.Button(description="Randomize", tooltip="Draw a mask from the next seed")
        again.on_click(lambda _: setattr(seed, "value", (seed.value + 1) % seed.max))
        return [box("random", self.parts, box("row", self.mask_kind, again), box("row", rate, seed))]

    def _optimiser(self) -> w.Widget:
        self.options = {
            "learning_rate": w.FloatLogSlider(
                min=-3, max=1, step=0.1, description="Learning rate", readout_format=".2g"
            ),
            "max_steps": w.IntSlider(min=1, max=1000, description="Step limit"),
            "start": w.Dropdown(description="Start"),
            "kl_weight": w.FloatSlider(
                1, min=0, max=10, step=0.1, description="KL weight", readout_format=".1f"
            ),
            "sampling_noise": w.FloatSlider(
                1, min=0, max=3, step=0.1, description="Sampling noise", readout_format=".1f"
            ),
        }

        def tune(name: str, player: Player, value: Any) -> None:
            player.scene.set_options(**{name: value})
            if name != "start":
                self.options[name].continuous_update = True  # see `_slide`

        for name, control in self.options.items():
            self._on(control, partial(tune, name))
        return w.Accordion([box("optimiser", *self.options.values())], titles=["Optimiser"])

    def show(self, player: Player) -> None:
        """Make the controls agree with the scene, without their taking that for the user's doing."""
        catalog, scene = player.catalog, player.scene
        self.charts.disabled = player.view == "uncertainty"  # its draws take the charts' place
        self.undo.disabled, self.redo.disabled = not scene.history.past, not scene.history.future
        self._showing = threading.current_thread()
        try:
            if self._shown != (scene, scene.gallery):
                self._shown = (scene, scene.gallery)
                _offer(self.sets, [(title, name) for name, title in catalog.titles.items()], catalog.name)
                self._show_scene(scene)
                self.view.index = self._stage.view = VIEWS.index(player.view)
            if self._lined_up != (scene, scene.lineup.pair):
                self._lined_up = (scene, scene.lineup.pair)
                self._show_lineup(scene.lineup)
        finally:
            self._showing = None

    def close(self) -> None:
        for link in self.links:
            link.close()

    def _show_scene(self, scene: Scene) -> None:
        self._show_parts(scene.kind.parts)
        if self.tool.options != scene.tools:
            self.tool.options, self.tool.index = scene.tools, 0
        classes = [("All", None), *((name, label) for label, name in scene.gallery.classes.items())]
        masks = [(MASK_LABELS.get(kind, kind.capitalize()), kind) for kind in scene.kind.mask_kinds]
        _offer(self.classes, classes, scene.gallery.label)
        _offer(self.mask_kind, masks, masks[0][1])

    def _show_lineup(self, lineup: Lineup) -> None:
        models = lineup.bundle.models
        self.pair.tooltips = [PAIR_LABELS[pair][1] for pair in lineup.pairs]
        _offer(self.pair, [(_pair_label(lineup, pair), pair) for pair in lineup.pairs], lineup.pair)
        _offer(self.baseline, [(models[name].label, name) for name in lineup.baselines], lineup.baseline)
        starts = [(START_LABELS[start], start) for start in lineup.starts]
        _offer(self.options["start"], starts, lineup.options.start)
        for name, control in self.options.items():
            if name != "start":
                _slide(control, getattr(lineup.options, name))

    def _show_parts(self, names: tuple[str, ...]) -> None:
        """Buttons that still apply are kept: a click on one that is being replaced would be lost."""
        old = self.parts.children
        if [button.description.lower() for button in old] != list(names):
            self.parts.children = [self._part(name) for name in names]
            for button in old:
                close_tree(button)

    def _part(self, name: str) -> w.Button:
        return self._button(name.capitalize(), lambda player: player.scene.draw_mask(name))

    def _button(self, label: str, command: Command) -> w.Button:
        button = w.Button(description=label)
        button.on_click(lambda _: self._post(command))
        return button

    def _on(self, control: w.Widget, command: Callable[..., object]) -> w.Widget:
        def changed(change: dict[str, Any]) -> None:
            if self._showing is not threading.current_thread():
                self._post(lambda player: command(player, change["new"]))

        control.observe(changed, "value")
        return control


def _offer(control: w.Widget, options: list[tuple[str, Any]], value: Any) -> None:
    if list(control.options) != options:
        control.options = options
    control.index = [offered for _, offered in options].index(value)
    control.disabled = len(options) < 2


def _slide(slider: w.Widget, value: float) -> None:
    """A live slider sends back the notch nearest to a value that it is given, as if the user had moved it."""
    place = math.log10(value) if isinstance(slider, w.FloatLogSlider) else value
    notches = (place - slider.min) / slider.step
    if abs(notches - round(notches)) > 1e-9:
        slider.continuous_update = False
    slider.value = value


def _pair_label(lineup: Lineup, pair: str) -> str:
    rate = lineup.bundle.model(PAIRS[pair][0]).missing_rate
    return f"{rate:.0%} missing" if rate and pair in ("complete", "incomplete") else PAIR_LABELS[pair][0]
