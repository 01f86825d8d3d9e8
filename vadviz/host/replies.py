"""What the view is sent. web/types/common.d.ts has the same shapes, and the page's engine sends them too."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, takewhile

import numpy as np

from vadviz.bundle import Bundle
from vadviz.bundle.choices import Entry
from vadviz.checks import check_count
from vadviz.datasets.named import DATASETS
from vadviz.experiments import figures, results
from vadviz.host import amortisation, uncertainty, uploads
from vadviz.host.answers import Answer
from vadviz.host.projection import latent_map_of
from vadviz.host.run import Run, Track, UserTrack
from vadviz.host.uncertainty import Spread
from vadviz.host.wire import Reply, explain, number, pack, pack_items
from vadviz.kinds.kind import Display
from vadviz.methods.inference import ENCODER, Options
from vadviz.plotting import Figure
from vadviz.scene.gallery import Gallery
from vadviz.scene.panels import FIXED, Panels
from vadviz.scene.saved import capture, mask_rows
from vadviz.scene.scene import Scene, checksums, display_of
from vadviz.scoring.evaluation import SQUARED
from vadviz.shared import LIMITS

MAX_ITEMS = LIMITS["reply_items"]
MAX_BYTES = 4_000_000  # of one panel's steps in one reply
PAPER = {  # the charts, by condition and error. A full error would flatter the Gaussian, which copies
    (
        "same-rate",
        "missing",
    ): "Each model learns from data with this share missing, and fills the same share.",
    ("test-only", "missing"): "Each learns from whole items, so the encoder meets its first gap in the test.",
    (
        "train-only",
        "full",
    ): "The test items are whole, so this is over all values. The Gaussian would only copy.",
}


def dataset_info(dataset: str, bundle: Bundle, gallery: Gallery) -> Reply:
    """All about a data set that no scene changes."""
    return items_info(bundle, gallery) | {
        "dataset": dataset,
        "checksums": checksums(bundle, gallery),
        "background": uploads.usual_background(bundle, gallery),
        "mask": mask_rows(display_of(bundle).opening_mask),
        "view": display_of(bundle).opening_view,
        "papers": list(paper()),
        **panel_choices(Panels(bundle)),
    }


def items_info(bundle: Bundle, gallery: Gallery) -> Reply:
    kind, display, source = bundle.kind, display_of(bundle), DATASETS.get(bundle.about.get("data", ""))
    home = source and source.home  # where the real items are
    return {
        "kind": display.description | {"edit": display.edit_tool, "unit": kind.unit},
        "masks": kind.mask_kinds,
        "parts": kind.parts,
        "gallery": {
            "count": len(gallery.items),
            "labels": [] if gallery.labels is None else gallery.labels.tolist(),
            "classes": gallery.classes,
            "note": gallery.note,
            "home": home if home and gallery.note.startswith("Synthetic faces") else "",
            "own": gallery.own,
        },
    }


def panel_choices(panels: Panels) -> Reply:
    pairs = [
        {"name": name, "methods": [entry.name for entry in panels.preset(name, "")], "fixed": FIXED.get(name)}
        for name in panels.pairs
    ]
    methods = [offer(panels, entry) for entry in panels.available]
    return {"methods": methods, "pairs": pairs, "baselines": panels.baselines}


def offer(panels: Panels, entry: Entry) -> Reply:
    method = panels.bundle.model(entry.method)
    encodes = method.starts(Options(start=ENCODER)) == [ENCODER]
    optimised = encodes and entry.options.from_encoder
    return entry._asdict() | {
        "options": options(entry.options),
        "starts": panels.starts(entry),
        "priors": method.priors(entry.options),
        "family": method.label,
        "rate": method.missing_rate,
        "summary": "A search from the encoder's answer" if optimised else method.summary,
        "encodes": encodes,
        "knows_gaps": None if method.origin else method.met_gaps,
        "trained": method.trained_on,
        "cost": method.cost,
        "calibrated": panels.bundle.calibrates(entry.method),
        "user_defined": method.user_defined,
        "has_draws": method.has_draws,
        "knows_damage": method.knows_damage(entry.options),
    }


def items(display: Display, gallery: Gallery, indices: Sequence[int]) -> list[Reply]:
    check_count("The number of items", len(indices), 0, MAX_ITEMS)
    rows = [check_count("index", index, 0, len(gallery.items) - 1) for index in indices]
    return [uploads.entry(display, gallery.items[row], gallery.name(row)) | {"index": row} for row in rows]


def scene(shown: Scene, step: int, playing: bool) -> Reply:
    saved = capture(shown, step)
    for chosen in [own for _, own in saved.get("methods", [])] or [saved["options"]]:
        chosen["seed"] = str(chosen["seed"])
    window = shown.display.window(shown.original)
    return {"saved": saved, "window": window, "playing": playing, "edition": shown.edition}


def options(chosen: Options) -> Reply:
    return vars(chosen) | {"seed": str(chosen.seed)}  # JavaScript would round a large one


def tracks(run: Run, have: Sequence[int], limit: float = MAX_BYTES) -> Reply:
    """Each panel's steps beyond those that the view has: until they pass `limit` bytes."""
    found = [
        _track(track, first, run.bundle.kind.bounded, limit)
        for track, first in zip(run.tracks, have, strict=True)
    ]
    damaged = {"damaged": pack(run.damaged)} if run.damage and not any(have) else {}
    return {"tracks": found, "message": run.doubt, **damaged}


def bounds(run: Run) -> Reply:
    """Of the amortisation gap, if that is on show."""
    if not run.from_encoder:
        return {"bounds": None}
    return {"bounds": [*map(number, amortisation.bounds(run))], "steps": amortisation.STEPS}


def _track(track: Track | UserTrack, first: int, bounded: bool, limit: float) -> Reply:
    """The steps of an image go as 8-bit levels, which is all that a screen shows. Their errors are exact."""
    finished = track.finished and not track.broken_off  # read first, since a job may still add answers
    answers = [*track.answers]
    if not finished and answers and track.answers.thinned(answers[-1]) is not answers[-1]:
        answers.pop()  # it keeps its pictures only if it turns out to be the last
    sizes = takewhile(lambda size: size < limit, accumulate(answer.nbytes for answer in answers[first:]))
    end = first + len([*sizes]) + 1
    sent, finished = answers[first:end], finished and end >= len(answers)
    ending = ""
    if finished and (track.failure or not answers):
        ending = "stopped"
    elif finished:
        ending = "limit" if answers[-1].step.last and not answers[-1].step.converged else "converged"
    levels = bounded and not (finished and len(answers) == 1)
    message = explain(track.failure) if finished and track.failure else ""
    return {"steps": [_step(answer, levels) for answer in sent], "ending": ending, "message": message}


def _step(answer: Answer, levels: bool) -> Reply:
    step, pictures = answer.step, {}
    if step.decoded.size:
        pictures["decoded"] = pack_items(step.decoded, levels)
    if answer.searches:
        latents, decoded, weights = answer.searches
        packed = pack(decoded, "uint8" if decoded.dtype == np.uint8 else "float32")
        pictures["searches"] = {"latents": pack(latents), "decoded": packed, "weights": pack(weights)}
    return pictures | {
        "index": step.index,
        "latent": pack(step.latent),
        "loss": number(step.loss),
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
    calibrated = {
        "centre": pack(found.centre),
        "std": pack(found.std),
        "reach": uncertainty.reach(run),
        "held": number(found.held),
        "spot": uncertainty.least_certain(run, found),
    }
    posterior = {"std": pack(found.posterior_std), "held": number(found.posterior_held)}
    return calibrated | {"posterior": calibrated | posterior}


def draws(fills: np.ndarray) -> Reply:
    return {"draws": [pack(fill) for fill in fills]}


@cache
def paper() -> dict[str, list[Figure]]:
    """For each data set with shipped results, error against missing rate in both experiments."""
    rows = results.read()
    return {
        title: [figures.chart(rows, dataset, *chart) | {"caption": text} for chart, text in PAPER.items()]
        for dataset, title in figures.TITLES.items()
        if any(row.dataset == dataset for row in rows)
    }
