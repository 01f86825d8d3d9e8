"""A run's answers side by side as a PNG, drawn with no browser."""

import numpy as np

from vadviz.figure import Column, Figure, error_note
from vadviz.host.run import Run
from vadviz.scene.scene import Scene


def comparison(scene: Scene, run: Run) -> bytes:
    columns = []
    for entry, track in zip(run.entries, run.tracks, strict=True):
        filled, error = run.shown, np.nan  # for a method that has failed, or not yet answered
        if track.answers:
            answer = track.answers[-1]
            filled = np.where(np.isnan(run.shown) | bool(run.damage), answer.step.decoded, run.shown)
            error = answer.errors["missing"]
        columns.append(Column(entry.label, entry.colour, filled[None], np.array([error])))
    note = error_note(scene.kind, len(columns), bool(run.damage))
    return Figure(scene.kind, run.shown[None], columns, run.truth[None], note=note).png(zoom=1)
