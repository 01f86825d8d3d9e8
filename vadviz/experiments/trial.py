"""One independent run: train one method at one missing rate, then score it."""

import hashlib
import json
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch

from vadviz.device import resolve_device, torch_defaults
from vadviz.experiments.tables import Table
from vadviz.formats.pictures import to_8_bits
from vadviz.gaussians.full import column_moments
from vadviz.kinds.kind import mean_of_known
from vadviz.kinds.masks import random_mask
from vadviz.methods import VAD, VAE, Gaussian, Mean
from vadviz.methods.base import Model
from vadviz.methods.inference import Options
from vadviz.methods.latent_training import MONITORED, LatentTrainer
from vadviz.methods.settings import Settings
from vadviz.methods.trainer import Split

PICTURES = 8
PICTURE_RATES = {"random": 0.5, "block": 0.25}
_SPLITS = ("train", "validation", "test", "tuning")


@dataclass(frozen=True)
class Trial:
    method: str  # vad, vae, mean or gaussian
    train_rate: float
    seed: int
    settings: Settings | None = None  # of a VAD or a VAE
    test_rates: tuple[float, ...] = ()  # none in a search, which never sees the test rows
    mask: str = "random"
    pictures: bool = False

    def name(self, table: Table) -> str:
        """Changes with anything that would change the result."""
        digest = hashlib.sha256(json.dumps([asdict(self), table.digest]).encode()).hexdigest()[:10]
        return f"{table.name}-{self.method}-rate{self.train_rate}-seed{self.seed}-{digest}"


def observed_for(
    table: Table, split: str, shape: tuple[int, ...], mask: str, rate: float, seed: int
) -> np.ndarray:
    """Every method gets the same masks. Under `random`, each value or landmark goes independently."""
    rng = np.random.default_rng([seed, _SPLITS.index(split), round(1000 * rate)])
    if mask != "random" and table.image_shape:
        images = (shape[0], *table.image_shape)
        return random_mask(mask, images, rate, int(rng.integers(2**32))).reshape(shape)
    return (rng.random((shape[0], shape[1] // table.group), np.float32) >= rate).repeat(table.group, axis=1)


@torch_defaults()
def perform(trial: Trial, table: Table, device: str) -> dict[str, Any]:
    def shown(split: str, mask: str, rate: float, count: int | None = None) -> Split:
        rows = getattr(table, split)[:count]
        known = observed_for(table, split, rows.shape, mask, rate, trial.seed) & ~np.isnan(rows)
        return Split(torch.from_numpy(np.where(known, rows, 0)), torch.from_numpy(known))

    training = shown("train", trial.mask, trial.train_rate)
    centre, spread = column_moments(*training)
    if table.image_shape:
        centre, spread = torch.zeros_like(centre), torch.ones_like(spread)
    spread = spread.where(spread > 0, 1)

    def scaled(split: Split) -> Split:
        return Split(torch.where(split.observed, (split.x - centre) / spread, 0), split.observed)

    validation = scaled(shown("validation", trial.mask, trial.train_rate))
    target = resolve_device(device)
    options = Options(trial.seed, trial.settings.posterior_rate) if trial.settings else Options()
    method, loss = _fit(trial, table, scaled(training), validation, options, target)

    def answer(split: Split) -> np.ndarray:
        return (method.fill(*scaled(split).to(target), options).decoded.cpu() * spread + centre).numpy()

    record: dict[str, Any] = {"validation": loss, "errors": []}
    for rate in trial.test_rates:
        test = shown("test", trial.mask, rate)
        squares, known = np.square((answer(test) - table.test) / table.unit), test.observed.numpy()
        sets = {"incomplete": squares[known], "missing": squares[~known], "full": squares}
        errors = {name: mean_of_known(part) for name, part in sets.items()}
        record["errors"].append({"test_rate": rate, **errors})
    if trial.pictures:
        fills = {mask: answer(shown("test", mask, rate, PICTURES)) for mask, rate in PICTURE_RATES.items()}
        record["pictures"] = {mask: to_8_bits(fill).astype(int).tolist() for mask, fill in fills.items()}
    return record


def _fit(
    trial: Trial, table: Table, training: Split, validation: Split, options: Options, device: torch.device
) -> tuple[Model, float | None]:
    """The method and, if it has a bound, its loss on the observed validation values."""
    bounded, size = table.image_shape is not None, training.x.shape[1]
    if trial.method == "mean":
        return Mean.fit(*training).to(device), None
    if trial.method == "gaussian":
        x, known = (part[: 50_000 // size] for part in validation)
        # Its ridge is tuned by hiding more of what validation observes: a fifth, or half if that is all.
        keep = observed_for(table, "tuning", x.shape, "random", 0.2 if trial.train_rate else 0.5, trial.seed)
        test = (x, known & torch.from_numpy(keep), known & torch.from_numpy(~keep))
        return Gaussian.fit(*training, bounded, [test]).to(device), None
    assert trial.settings is not None
    network = VAD if trial.method == "vad" else VAE
    method = network(trial.settings.architecture(size, bounded), trial.settings.objective())
    monitored = Split(*(part[:MONITORED] for part in validation))
    trainer = LatentTrainer(method, training.to(device), monitored.to(device), trial.settings)
    for _ in range(trainer.epochs):
        trainer.advance()
    return trainer.finish(), method.bound(*validation.to(device), options)
