"""`vadviz.train`: from data to a bundle."""

import shlex
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from vadviz.bundle import Bundle
from vadviz.checks import changed, check_choice, check_count, check_seed
from vadviz.datasets.named import DATASETS, load_data
from vadviz.datasets.read import Size, is_name, read_data
from vadviz.device import resolve_device, torch_defaults
from vadviz.kinds import kind_of
from vadviz.kinds.images import Images
from vadviz.kinds.kind import Kind
from vadviz.methods import BASELINES, FITS, ON_A_VAD, STAGES
from vadviz.methods.base import Method, as_float16
from vadviz.methods.settings import Settings
from vadviz.methods.trainer import TrainingContext
from vadviz.training.data import encode
from vadviz.training.destination import Destination
from vadviz.training.priors import fit_priors
from vadviz.training.stages import OnResume, Watch, run_stages

PRESETS = ("full", "quick", "tiny")
SAMPLES = 500


class Diverged(FloatingPointError):
    """Training blew up. `bundle` holds the best models from before that, if an epoch was completed."""

    bundle: Bundle | None = None


@torch_defaults()
def train(
    data: Any = "fashion-mnist",
    *,
    size: Size = None,
    kind: str | None = None,
    preset: str = "full",
    methods: Iterable[str] | None = None,
    missing_rate: float | None = None,
    mask: str = "random",
    out: str | Path | None = None,
    overwrite: bool = False,
    with_items: bool = False,
    checkpoints: str | Path | None = None,
    folder: str | Path | None = None,
    items: int | None = None,
    priors: bool = True,
    seed: int = 0,
    device: str = "auto",
    progress: bool = True,
    watch: Watch | None = None,
    on_resume: OnResume | None = None,
    **settings: Any,
) -> Bundle:
    """Train every method on a named data set or on your own: an array with NaN in its gaps, a file or folder
    of images or landmarks, or a torch Dataset. `kind` is `images`, `landmarks` or `table`, for data that
    could be read in two ways.

    `methods` names the only ones that the bundle is to have.

    `size`, a side or `(height, width)`, crops and resizes your images. Without it they must all have one
    size, of at most 64 pixels a side.

    `missing_rate` hides that share of each item for good, under masks of the kind `mask`, and every
    method then learns from what is left. Without it, a named set trains all that its shipped bundle holds.

    `preset` is `full`, `quick` or `tiny`. `priors=False` saves the work of fitting a prior to the training
    latents of each VAD and VAE. Tables get none.
    `out` is the folder to save to, and `with_items` keeps a table's rows there. Each epoch is checkpointed
    in `checkpoints`, by default beside `out`, and the same call resumes from there. `folder` says where a
    named set is, and `items` uses only that many of them. `watch` is called after each epoch, and stops
    training by returning true. `on_resume` is called when a stage has been read from checkpoints, even if it
    has no epoch left to run.
    `settings` are the fields of `vadviz.methods.settings.Settings`.
    """
    target = resolve_device(device)
    changed(Settings(), settings)  # a typo fails now, before the data is loaded
    destination = Destination(out, checkpoints, overwrite, with_items)
    check_choice("preset", preset, PRESETS)
    count = None if items is None else check_count("items", items, 1)

    def limit(kind: Kind | type[Images]) -> int | None:
        return count or kind.defaults.presets.get(preset, {}).get("items")

    # Read, choose the kind, encode. Only pictures are slow to read, so theirs is the limit on reading.
    name = data if is_name(data) else None
    source = read_data(data, size, limit(Images), check_seed(seed), progress, folder, kind)
    found = kind_of(source.items.shape, source.columns)
    encoded = encode(
        source, found, missing_rate, mask, seed, limit(found), bool(name) and missing_rate is None
    )
    del source  # its shuffled copy has taken its place

    defaults = encoded.kind.defaults
    reduced = {key: value for key, value in defaults.presets.get(preset, {}).items() if key != "items"}
    chosen = changed(Settings(), {**defaults.settings, **reduced, **settings, "seed": seed})
    context = TrainingContext(encoded, chosen, target)
    named = None if methods is None else _named(methods, context)
    if named:
        vads = [
            "vad" if name == "vae-masked" else f"vad{encoded.fullest}" for name in named if name in ON_A_VAD
        ]
        context = replace(context, methods={*named, *vads})
    flags = {
        "size": size,
        "kind": kind,
        "preset": None if preset == "full" else preset,
        "methods": named,
        "missing_rate": missing_rate,
        "mask": None if mask == "random" else mask,
        "items": items,
    }
    command = _command(name, {**flags, **settings, "seed": seed or None})

    def assemble(context: TrainingContext) -> Bundle:
        bundle = _assemble(context, name, folder, named)
        bundle.about["training"] = _record(context, command)
        return bundle

    try:
        run_stages(context, destination.checkpoints, progress, watch, on_resume)
    except FloatingPointError as error:
        before = _before_divergence(context)
        best = assemble(before) if before else None
        failure = Diverged(f"{error}{destination.rescue(best)}")
        failure.bundle = best
        raise failure from None
    bundle = assemble(context)
    if priors and bundle.kind.display:
        fit_priors(bundle, encoded, context.trainers)
    destination.save(bundle, context.trainers)
    return bundle


def _named(methods: Any, context: TrainingContext) -> list[str]:
    paired = [f"{name}{suffix}" for suffix in context.data.views for name in ("vad", "vae")]
    possible = [*paired, *_later_methods(context), *BASELINES]
    names = [*methods] if isinstance(methods, Iterable) and not isinstance(methods, str) else [methods]
    if not names:
        raise ValueError(f"methods is empty. Name at least one of: {', '.join(possible)}.")
    return [check_choice("method for this data", name, possible) for name in names]


def _later_methods(context: TrainingContext) -> list[str]:
    """Those that are trained after the VADs and VAEs."""
    return [method for stage in STAGES for method in stage.names(context)]


def _before_divergence(context: TrainingContext) -> TrainingContext | None:
    """The trainers that have best weights to go back to, which those of the later stages do not keep."""
    first = {
        name: trainer for name, trainer in context.trainers.items() if name not in _later_methods(context)
    }
    return replace(context, trainers=first) if all(trainer.best for trainer in first.values()) else None


def _record(context: TrainingContext, command: str) -> dict[str, Any]:
    """What the model card says of the training."""
    cut = [method for method, trainer in context.trainers.items() if len(trainer.history) < trainer.epochs]
    return {
        "command": command,
        "settings": asdict(context.settings),
        "items": len(context.data.views[context.data.fullest].training.x),
        "validation_items": len(context.data.held_out.items),
        "stopped": cut + [method for method in _later_methods(context) if method not in context.trainers],
    }


def _assemble(
    context: TrainingContext, name: str | None, folder: str | Path | None, named: list[str] | None
) -> Bundle:
    kind, view = context.data.kind, context.data.views[context.data.fullest]
    models: dict[str, Method] = {method: trainer.finish() for method, trainer in context.trainers.items()}
    for fit in FITS if any(map(context.wants, BASELINES)) else ():
        models |= {method: fitted.to(context.device) for method, fitted in fit(kind, view).items()}
    # Those that the others begin from go again, unless training was stopped before any other.
    models = {method: model for method, model in models.items() if not named or method in named} or models
    bundle = Bundle(kind, models)
    if not (display := kind.display):  # so it needs no gallery
        return bundle
    examples = display.synthetic(*view.training, SAMPLES)
    if name:
        bundle.about = {"title": DATASETS[name].title, "data": name, "terms": DATASETS[name].terms}
        examples = examples or load_data(name, "test", folder)
    examples = examples or replace(context.data.held_out, note="Items held out from training")
    bundle.samples = examples.take(slice(SAMPLES))
    batch = bundle.encode(bundle.samples.items)
    for method, model in models.items():
        if (latents := model.gallery_latents(batch)) is not None:
            bundle.sample_latents[method] = as_float16(latents).cpu()
    return bundle


def _command(data: str | None, arguments: dict[str, Any]) -> str:
    given = {name: value for name, value in arguments.items() if value is not None}
    if not data:
        return (
            f"vadviz.train({', '.join(['items', *(f'{name}={value!r}' for name, value in given.items())])})"
        )
    flags = []
    for name, value in given.items():
        flags += [f"--{name.replace('_', '-')}", *(value if isinstance(value, list) else [str(value)])]
    return shlex.join(["vadviz", "train", data, *flags, "-o", "FOLDER"])
