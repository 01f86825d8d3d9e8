"""What the view is sent. web/types.d.ts has the same shapes, and the page's engine sends them too."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from vadviz.bundle import Bundle
from vadviz.checks import check_count
from vadviz.experiments import figures, results
from vadviz.explorer import amortisation, snapshot, uncertainty, uploads
from vadviz.explorer.gallery import Gallery
from vadviz.explorer.lineup import Entry, Lineup
from vadviz.explorer.projection import latent_map_of
from vadviz.explorer.run import Answer, Run
from vadviz.explorer.scene import Scene, checksums, display_of
from vadviz.explorer.uncertainty import Spread
from vadviz.explorer.wire import Reply, explain, number, pack
from vadviz.formats.pictures import to_8_bits
from vadviz.kinds.kind import Display
from vadviz.methods.inference import Options
from vadviz.plotting import Figure
from vadviz.training.evaluation import SQUARED

MAX_ITEMS = 48  # in one reply


def world(dataset: str, bundle: Bundle, gallery: Gallery) -> Reply:
    """All about a data set that no scene changes."""
    return shelf(bundle, gallery) | {
        "dataset": dataset,
        "checksums": checksums(bundle, gallery),
        "background": uploads.usual_background(bundle, gallery),
        "papers": list(paper()),
        **panels(Lineup(bundle)),
    }


def shelf(bundle: Bundle, gallery: Gallery) -> Reply:
    kind, display = bundle.kind, display_of(bundle)
    return {
        "kind": display.description | {"edit": display.edit_tool, "unit": kind.unit},
        "masks": kind.mask_kinds,
        "parts": kind.parts,
        "gallery": {
            "count": len(gallery.items),
            "labels": [] if gallery.labels is None else gallery.labels.tolist(),
            "classes": gallery.classes,
            "note": gallery.note,
            "own": gallery.own,
        },
    }


def panels(lineup: Lineup) -> Reply:
    bundle, pairs = lineup.bundle, []
    for name in lineup.pairs:
        (fresh := Lineup(bundle)).set_pair(name)
        pairs.append(
            {
                "name": name,
                "panels": [panel(bundle, entry) for entry in fresh.paired],
                "family": fresh.model.label,
                "rate": fresh.model.missing_rate,
                "options": options(fresh.options),
                "starts": fresh.starts,
            }
        )
    baselines = [panel(bundle, lineup.entry(name, Options())) for name in lineup.baselines]
    return {"pairs": pairs, "baselines": baselines}


def panel(bundle: Bundle, entry: Entry) -> Reply:
    method = bundle.model(entry.method)
    about = {"trained": method.trained_on, "cost": method.cost, "calibrated": method.calibrated}
    return {"name": entry.name, "method": entry.method, "label": entry.label, "colour": entry.colour, **about}


def items(display: Display, gallery: Gallery, indices: Sequence[int]) -> list[Reply]:
    check_count("The number of items", len(indices), 0, MAX_ITEMS)
    rows = [check_count("index", index, 0, len(gallery.items) - 1) for index in indices]
    return [uploads.entry(display, gallery.items[row], gallery.name(row)) | {"index": row} for row in rows]


def scene(shown: Scene, step: int, playing: bool) -> Reply:
    saved = snapshot.capture(shown, step)
    window = shown.display.window(shown.original)
    return {"saved": saved | {"options": options(shown.lineup.options)}, "window": window, "playing": playing}


def options(chosen: Options) -> Reply:
    return vars(chosen) | {"seed": str(chosen.seed)}  # JavaScript would round a large one


def steps(run: Run, first: int) -> Reply:
    """Images go as 8-bit levels, which is all that a screen shows. Their errors are exact."""
    bounded, ended = run.bundle.kind.bounded, run.finished and not run.failure
    batch = [
        _answer(answer, pack(to_8_bits(answer.decoded), "uint8") if bounded else pack(answer.decoded))
        | {"latent": pack(step.latent), "loss": number(step.loss)}
        for step, answer in zip(run.steps[first:], run.answers[first:], strict=False)
    ]
    return {
        "steps": batch,
        "others": [] if first else [_answer(other, pack(other.decoded)) for other in run.others],
        "ending": "stopped"
        if run.failure
        else ""
        if not ended
        else "converged"
        if run.converged
        else "limit",
        "message": explain(run.failure) if run.failure else run.doubt,
        "bounds": [*map(number, amortisation.bounds(run))] if ended and run.from_encoder else None,
    }


def _answer(answer: Answer, decoded: Reply) -> Reply:
    return {
        "decoded": decoded,
        "hidden": number(answer.errors["missing"]),
        "observed": number(answer.errors["incomplete"]),
        "field": {size: number(share) for size, share in answer.errors.items() if size not in SQUARED},
        "milliseconds": 1000 * answer.seconds,
    }


def latent_map(bundle: Bundle, method: str) -> Reply:
    plane, points = latent_map_of(bundle, method)
    samples = bundle.samples if len(points) else None
    labels, classes = (samples.labels, samples.classes) if samples else (None, ())
    return scatter(points, labels, classes) | {"plane": pack(plane)}


def scatter(points: np.ndarray, labels: np.ndarray | None, classes: Sequence[str]) -> Reply:
    return {"points": pack(points), "labels": [] if labels is None else labels.tolist(), "classes": classes}


def spread(run: Run, found: Spread) -> Reply:
    return {
        "centre": pack(found.centre),
        "std": pack(found.std),
        "reach": uncertainty.reach(run),
        "held": number(found.held),
        "spot": uncertainty.least_certain(run, found),
    }


def draws(fills: np.ndarray) -> Reply:
    return {"draws": [pack(fill) for fill in fills]}


@cache
def paper() -> dict[str, list[Figure]]:
    """For each data set with shipped results, error against missing rate in both experiments."""
    rows = results.read()
    shown = [("same-rate", "missing"), *figures.EXPERIMENTS["experiment-2"]]
    return {
        title: [figures.chart(rows, dataset, *chart) for chart in shown]
        for dataset, title in figures.TITLES.items()
        if any(row.dataset == dataset for row in rows)
    }
