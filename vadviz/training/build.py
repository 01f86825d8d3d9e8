"""`vadviz.train`: from data to a bundle."""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from vadviz.bundle import Bundle
from vadviz.bundle.storage import check_target
from vadviz.checks import changed, check_choice, check_count, check_seed
from vadviz.datasets.named import DATASETS, load_data
from vadviz.datasets.read import Size, gather
from vadviz.device import resolve_device, torch_defaults
from vadviz.kinds.kind import Kind
from vadviz.methods import VAD, VAE, Gaussian, Mean, Method, VADPlus
from vadviz.methods.inference import Options
from vadviz.methods.low_rank import FULL_SIZE, LowRankGaussian
from vadviz.methods.plus.training import CorrectorTrainer, CorrectorTraining
from vadviz.methods.settings import DEFAULTS, PRESETS, RECIPES, Settings
from vadviz.methods.trainer import MONITORED, Split, Trainer
from vadviz.training.checkpoint import Checkpoint, discard, exclusive
from vadviz.training.data import TrainingData, View, kind_for, prepare
from vadviz.writing import check_writable

SAMPLES = 500
ASKED = 0.25  # of a table's validation values, which are hidden to choose the best epoch
MONITORED_VALUES = 400_000  # fewer large items are inferred while training


@dataclass(frozen=True)
class Progress:
    """What a watcher gets after each epoch."""

    epoch: int
    epochs: int
    trainers: dict[str, Trainer]
    material: TrainingData
    practising: bool = False  # in the second stage, whose epochs are rounds of `vae-robust` and `vad-plus`


class Diverged(FloatingPointError):
    """Training blew up. `bundle` holds the best models from before that, if an epoch was completed."""

    bundle: Bundle | None = None


@torch_defaults()
def train(
    data: Any = "fashion-mnist",
    *,
    size: Size = None,
    preset: str = "full",
    missing_rate: float | None = None,
    mask: str = "random",
    out: str | Path | None = None,
    overwrite: bool = False,
    checkpoints: str | Path | None = None,
    folder: str | Path | None = None,
    items: int | None = None,
    seed: int = 0,
    device: str = "auto",
    progress: bool = True,
    watch: Callable[[Progress], bool | None] | None = None,
    on_resume: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> Bundle:
    """Train every method on a named data set or on your own: an array or `.npy` file with NaN in its gaps,
    a folder of images, or a torch Dataset.

    `size`, a side or `(height, width)`, crops and resizes your images. Without it they must all have one
    size, of at most 64 pixels a side.

    `missing_rate` hides that share of each item for good, under masks of the kind `mask`, and every
    method then learns from what is left. Without it, a named set trains all that its shipped bundle holds.

    `preset` is `full`, `quick` or `tiny`.
    `out` is the folder to save to. Each epoch is checkpointed in `checkpoints`, by default beside `out`,
    and the same call resumes from there. `folder` says where a named set is, and `items` uses only that
    many of them. `watch` is called after each epoch, and stops training by returning true. `on_resume` is
    called when a stage has been read from checkpoints, even if it has no epoch left to run.
    `settings` are the fields of `vadviz.methods.settings.Settings`.
    """
    target = resolve_device(device)
    changed(Settings(), settings)  # a typo fails now, before the data is loaded
    out = None if out is None else Path(out).expanduser().resolve()
    store = (
        Path(checkpoints).expanduser().resolve()
        if checkpoints
        else out and out.with_name(f"{out.name}.checkpoints")
    )
    if store:
        check_writable(store)
    if out and store:
        if store.is_relative_to(out):
            raise ValueError(f"checkpoints ({store}) is inside out. Put it beside the bundle's folder.")
        # A stopped run's bundle gives way to the run that resumes it.
        stopped = check_target(out, overwrite=True).get("about", {}).get("training", {}).get("stopped")
        overwrite = overwrite or bool(stopped and any(store.glob("*.safetensors")))
        check_target(out, overwrite)
    presets = PRESETS[check_choice("preset", preset, PRESETS)]
    if not isinstance(data, str) or data not in DATASETS:
        most = presets["images"].get("items") if items is None else check_count("items", items, 1)
        data = gather(data, size, most, check_seed(seed), progress)
    elif size is not None:
        raise ValueError(f"size is for your own images, and {data} keeps its own. Leave it out.")
    limit = presets[kind_for(data).profile].get("items") if items is None else items
    material = prepare(data, missing_rate, mask, check_seed(seed), folder, limit)
    reduced = {name: value for name, value in presets[material.kind.profile].items() if name != "items"}
    chosen = changed(DEFAULTS[material.kind.profile], {**reduced, **settings, "seed": seed})
    trainers = _trainers(material, chosen, target)
    correctors: dict[str, CorrectorTrainer] = {}
    saves: dict[str, Checkpoint] = {}

    def stage(learners: Mapping[str, Trainer | CorrectorTrainer], epochs: int, practising: bool) -> bool:
        if store:
            for name, learner in learners.items():
                saves[name] = Checkpoint(store / f"{name}.safetensors", learner)
                saves[name].resume()
        done = min(len(learner.history) for learner in learners.values())
        if done and on_resume:
            on_resume(Progress(done, epochs, trainers, material, practising))

        def stops(epoch: int) -> bool:
            return bool(watch and watch(Progress(epoch, epochs, trainers, material, practising)))

        return _run(learners, done, epochs, saves, progress, stops)

    def assemble() -> Bundle:
        bundle = _assemble(material, trainers | correctors, data, folder, target)
        unfinished = [name for name, trainer in trainers.items() if len(trainer.history) < chosen.epochs]
        if chosen.puzzles and not (correctors and all(trainer.done for trainer in correctors.values())):
            unfinished += ["vae-robust", "vad-plus"]
        flags = {
            "size": size,
            "preset": None if preset == "full" else preset,
            "missing_rate": missing_rate,
            "mask": None if mask == "random" else mask,
            "items": items,
        }
        bundle.about["training"] = {
            "command": _command(data, {**flags, **settings, "seed": seed or None}),
            "settings": asdict(chosen),
            "items": len(material.baselines.training.x),
            "validation_items": len(material.held_out.items),
            "stopped": unfinished,
        }
        return bundle

    try:
        with exclusive(store):
            if stage(trainers, chosen.epochs, practising=False) and chosen.puzzles:
                view = material.baselines
                vad = next(trainers[f"vad{pair}"] for pair in material.pairs if material.pairs[pair] is view)
                practice = CorrectorTraining(
                    material.kind, view, vad.finish(), chosen, RECIPES[material.kind.profile], target
                )
                correctors |= practice.trainers
                stage(correctors, practice.rounds, practising=True)
    except FloatingPointError as error:
        correctors.clear()
        advice = f" To try other settings, first delete {store}." if store else ""
        rescued = assemble() if all(trainer.best for trainer in trainers.values()) else None
        if rescued and out and not (beside := out.with_name(f"{out.name}-before-divergence")).exists():
            rescued.save(beside)
            advice += f" The best models from before are in {beside}."
        failure = Diverged(f"{error}{advice}")
        failure.bundle = rescued
        raise failure from None
    bundle = assemble()
    if out is not None:
        bundle.save(out, overwrite=overwrite)
        if store and not checkpoints and not bundle.about["training"]["stopped"]:
            discard(store, saves.values())
    return bundle


def _trainers(material: TrainingData, settings: Settings, device: torch.device) -> dict[str, Trainer]:
    trainers = {}
    architecture = settings.architecture(material.kind.size, material.kind.bounded)
    count = min(MONITORED, MONITORED_VALUES // material.kind.size + 1)
    for suffix, view in material.pairs.items():
        items = view.validation_items[:count]
        monitored, asked = material.kind.encode(items), None
        if RECIPES[material.kind.profile].stops_by_fill:
            asked = torch.from_numpy(~material.kind.draw_mask("random", items, ASKED, settings.seed))
        for name, make in (("vad", VAD), ("vae", VAE)):
            method = make(architecture, settings.objective())
            method.missing_rate = view.missing_rate
            validation = Split(monitored.x, monitored.observed)
            trainers[name + suffix] = Trainer(method, view.training, validation, settings, device, asked)
    return trainers


def _run(
    trainers: Mapping[str, Trainer | CorrectorTrainer],
    done: int,
    epochs: int,
    saves: dict[str, Checkpoint],
    progress: bool,
    stops: Callable[[int], bool],
) -> bool:
    """The models take turns, so that they have had the same budget whenever training is stopped.

    Returns whether to go on.
    """
    with tqdm(
        desc=", ".join(trainers), total=epochs, initial=done, unit="epoch", disable=not progress
    ) as bar:
        for epoch in range(done + 1, epochs + 1):
            for name, trainer in trainers.items():
                if len(trainer.history) < epoch:
                    next(trainer.epochs())
                    if name in saves:
                        saves[name].save()
            bar.update()
            if stops(epoch):
                return False
    return True


def _assemble(
    material: TrainingData,
    trainers: Mapping[str, Trainer | CorrectorTrainer],
    data: Any,
    folder: str | Path | None,
    device: torch.device,
) -> Bundle:
    kind = material.kind
    models: dict[str, Method] = {name: trainer.finish() for name, trainer in trainers.items()}
    models |= {name: method.to(device) for name, method in baselines(kind, material.baselines).items()}
    bundle = Bundle(kind, models)
    if not kind.pictured:  # so it needs no gallery
        return bundle
    examples = kind.stand_ins(*material.baselines.training, SAMPLES)
    if isinstance(data, str):
        bundle.about = {"title": DATASETS[data].title, "data": data, "terms": DATASETS[data].terms}
        examples = examples or load_data(data, "test", folder)
    examples = examples or replace(material.held_out, note="Items held out from training")
    bundle.samples = examples.take(slice(SAMPLES))
    batch = kind.encode(kind.read(bundle.samples.items).values)
    for name, method in models.items():
        if isinstance(method, VAD | VADPlus):
            posterior = method.infer(batch.x.to(device), batch.observed.to(device), Options(max_steps=100))
            bundle.sample_latents[name] = posterior.mean.half().float().cpu()
    return bundle


def baselines(kind: Kind, view: View) -> dict[str, Method]:
    items = view.validation_items[: max(10, 39_000_000 // kind.size**2)]  # a solve gets slow as items grow
    known = kind.encode(items)
    puzzles = []
    for make_mask in kind.test_masks().values():
        shown = torch.from_numpy(~np.isnan(kind.hide(items, make_mask(items)))).flatten(1)
        puzzles.append((known.x, known.observed & shown, known.observed & ~shown))
    methods: dict[str, Method] = {
        "mean": Mean.fit(*view.training),
        "gaussian": Gaussian.fit(*view.training, kind.bounded, puzzles, kind.slack())
        if kind.size <= FULL_SIZE
        else LowRankGaussian.fit(*view.training, kind.bounded, puzzles),
    }
    for method in methods.values():
        method.missing_rate = view.missing_rate
    return methods


def _command(data: Any, arguments: dict[str, Any]) -> str:
    given = {name: value for name, value in arguments.items() if value is not None}
    if not isinstance(data, str):
        return (
            f"vadviz.train({', '.join(['items', *(f'{name}={value!r}' for name, value in given.items())])})"
        )
    flags = [part for name, value in given.items() for part in (f"--{name.replace('_', '-')}", str(value))]
    return shlex.join(["vadviz", "train", data, *flags, "-o", "FOLDER"])
