"""Fitting a prior to the training latents of each VAD and VAE, whose decoders stay as they are."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch

from vadviz.bundle import CHUNK, Bundle
from vadviz.datasets.named import load_data
from vadviz.datasets.read import is_name
from vadviz.device import torch_defaults
from vadviz.kinds.kind import Kind
from vadviz.methods import VAD
from vadviz.methods.inference import Options
from vadviz.methods.noise import MAX_SIZE, Noise
from vadviz.methods.prior import Prior, TrainingGaps
from vadviz.methods.trainer import Split, Trainer, TrainingData
from vadviz.paper.model import Posterior
from vadviz.paper.train import PosteriorTable
from vadviz.training.data import encode

ITEMS = 20_000  # that a prior learns from, at most
ITEMS_PER_VALUE = 25  # are enough for the noise's covariance
EXAMPLES = 8  # of the training items' gaps, that a bundle keeps
STEPS = 100  # of the search for an item's latent
POLISHING_STEPS = 10  # enough from where training left it, which may suit a later decoder than the best


@torch.no_grad()
def fit_priors(bundle: Bundle, data: TrainingData, trainers: Mapping[str, Trainer]) -> None:
    """Each model learns from the items that it was trained on, with the gaps that they had then."""
    for suffix, view in data.views.items():
        split = Split(*(part[:ITEMS] for part in view.training))
        gaps = _gaps(bundle.kind, view.training)
        for name in (f"vad{suffix}", f"vae{suffix}"):
            if isinstance(model := bundle.models.get(name), VAD):
                table = trainers[name].table if name in trainers else None
                posteriors = training_posteriors(model, split, table)
                model.prior, model.gaps = Prior.fit(posteriors), gaps
                model.residuals = fit_noise(model, bundle.kind, split, posteriors)
    fitted = [model for model in bundle.models.values() if isinstance(model, VAD) and model.prior]
    for model in bundle.models.values():
        if isinstance(model, VAD):  # a method that has copied another's decoder gets its prior too
            model.prior = next((other.prior for other in fitted if model.same_decoder(other)), None)


def training_posteriors(model: VAD, split: Split, table: PosteriorTable | None) -> Posterior:
    found = []
    for rows in torch.arange(len(split.x)).split(CHUNK):
        start = table and Posterior(*table.values[rows].chunk(2, dim=1))
        options = Options(max_steps=POLISHING_STEPS if table else STEPS, start=start)
        found.append(model.infer(*Split(split.x[rows], split.observed[rows]).to(model.device), options))
    return Posterior(*map(torch.cat, zip(*found, strict=True)))


def fit_noise(model: VAD, kind: Kind, split: Split, posteriors: Posterior) -> Noise | None:
    if kind.size > MAX_SIZE:
        return None
    rows = slice(ITEMS_PER_VALUE * kind.size)
    decoded = model.decoder(posteriors.mean[rows]).cpu()
    return Noise.fit(decoded, split.x[rows], split.observed[rows], kind.pose_errors())


def _gaps(kind: Kind, training: Split) -> TrainingGaps | None:
    if (whole := training.observed.all(dim=1)).all():
        return None
    counts = Counter(row.tobytes() for row in training.observed[~whole][:ITEMS].numpy())
    commonest = torch.tensor([list(row) for row, _ in counts.most_common(EXAMPLES)], dtype=torch.bool)
    items = kind.generated(training.x.new_zeros(commonest.shape).where(commonest, torch.nan))
    return TrainingGaps(torch.tensor(kind.observed(items)), whole.float().mean())


@torch_defaults()
def add_priors(bundle: Bundle, folder: str | Path | None = None) -> None:
    """For a bundle that was trained without. `folder` says where its data set is."""
    fit_priors(bundle, training_data(bundle, folder), {})


def training_data(bundle: Bundle, folder: str | Path | None = None) -> TrainingData:
    """The items and gaps that `vadviz train NAME` gave the bundle, drawn again from its seed."""
    name, record = bundle.about.get("data", ""), bundle.about.get("training")
    if record and is_name(name):
        seed = record["settings"]["seed"]
        source = load_data(name, "train", folder)
        if (
            source.other_style is not None
            and len(source.items) != record["items"] + record["validation_items"]
        ):
            source = source.take(np.flatnonzero(source.labels != source.other_style))  # it learned one style
        data = encode(source, bundle.kind, None, "random", seed, None, both_pairs=True, fit_kind=False)
        rates = {key: model.missing_rate for key, model in bundle.models.items()}
        same_gaps = all(rates.get(f"vad{suffix}") == view.missing_rate for suffix, view in data.views.items())
        if same_gaps and len(data.views[data.fullest].training.x) == record["items"]:
            return data
    raise ValueError(
        f"The training items of {bundle.title!r} cannot be found again: it did not learn from the whole of a "
        "named data set, with its usual gaps. Train it again, which also fits its priors."
    )
