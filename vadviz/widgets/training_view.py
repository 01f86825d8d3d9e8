"""What the training panel shows after an epoch."""

from typing import Any

import numpy as np
import torch

from vadviz.host import replies
from vadviz.host.projection import components, plane
from vadviz.host.wire import pack
from vadviz.methods.inference import Options
from vadviz.plotting import Figure, layout, log_axis, numbers
from vadviz.training.stages import Progress

EXAMPLES = 8
MAPPED = 600  # training items on the latent map


class TrainingView:
    """The examples, their masks and the map's target stay fixed, so that only the learning moves."""

    def __init__(self, progress: Progress) -> None:
        self.kind, view = progress.data.kind, progress.data.views[""]
        self.items = self.kind.read(progress.data.held_out.items[:EXAMPLES]).values
        shown = self.kind.hide(self.items, self.kind.draw_mask("random", self.items, 0.5, 0))
        self.observed, self.batch = self.kind.observed(shown), self.kind.encode(shown)
        self.components = components(view.training.x[:MAPPED])
        self.labels = None if view.labels is None else view.labels[:MAPPED]
        self.classes = progress.data.held_out.classes

    def pictures(self, progress: Progress) -> dict[str, Any]:
        return self._examples(progress) | {"map": self._map(progress)}

    def charts(self, progress: Progress) -> dict[str, Any]:
        return {"curves": _curves(progress)}

    def _examples(self, progress: Progress) -> dict[str, Any]:
        if not (display := self.kind.display):
            return {}
        rows = []
        for trainer in progress.trainers.values():
            method = trainer.method
            decoded = method.answer(self.batch, Options(max_steps=60), std=False)[0]
            row = {"label": method.label, "trained": method.trained_on, "colour": method.colour}
            rows.append(row | {"decoded": [pack(item) for item in decoded]})
        examples = [
            {"item": pack(item), "observed": pack(observed, "uint8"), "window": display.window(item)}
            for item, observed in zip(self.items, self.observed, strict=True)
        ]
        return {"kind": display.description, "examples": examples, "rows": rows}

    def _map(self, progress: Progress) -> dict[str, Any] | None:
        table = progress.trainers["vad"].table if "vad" in progress.trainers else None
        if table is None:
            return None
        latents: torch.Tensor = table.values[:MAPPED].chunk(2, dim=1)[0].cpu()
        points = latents.numpy() @ plane(latents, self.components)
        return replies.scatter(points, self.labels, self.classes)


def _curves(progress: Progress) -> Figure:
    traces: list[Figure] = []
    for name, trainer in progress.trainers.items():
        colour, second_pair = trainer.method.colour, name.endswith("-incomplete")
        label = f"{trainer.method.label}, {trainer.method.missing_rate:.0%} missing"
        validated = [epoch for epoch in trainer.history if epoch.validation is not None]
        traces += [
            {
                "name": label,
                "x": [epoch.number for epoch in trainer.history],
                "y": numbers(epoch.training for epoch in trainer.history),
                "mode": "lines",
                "line": {"color": colour, "dash": "dot" if second_pair else "solid"},
                "legendgroup": name,
            },
            {
                "name": f"{label}, validation",
                "x": [epoch.number for epoch in validated],
                "y": numbers(epoch.validation or np.nan for epoch in validated),
                "mode": "markers",
                "marker": {"color": colour, "size": 7, "symbol": "circle-open" if second_pair else "circle"},
                "legendgroup": name,
                "showlegend": False,
            },
        ]
    y_axis = log_axis(value for trace in traces for value in trace["y"])
    title, x_axis = "Loss by epoch: lines train, dots validate", {"range": [0, progress.epochs * 1.02]}
    return {"data": traces, "layout": layout(title, x_axis, y_axis)}
