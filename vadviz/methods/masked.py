"""`vae-masked`, the VAD's fair rival: an encoder for its own frozen decoder, trained under fresh masks.

Both maximise the same bound on the observed values. So they differ only in how they find the posterior.
"""

import math
from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor

from vadviz.gaussians.full import column_moments
from vadviz.methods.base import round_weights
from vadviz.methods.latent import VAD, VAE
from vadviz.methods.muon import Muon, schedule
from vadviz.methods.trainer import Epoch, Stage, Trainer, TrainingContext, generator_for
from vadviz.paper.model import Posterior, initialise, normal

NAME = "vae-masked"
MASKS = 4000  # that are drawn for a pass over the items, since strokes are slow to draw
# The rest was chosen on validation items.
EPOCHS_PER_PASS = 30  # so that a long run makes several passes in each epoch, and a quick one stays quick
WEIGHT_DECAY = 0.03


class Recipe(NamedTuple):
    learning_rate: float
    gain: float  # which gives the inputs about unit size
    scattered: float  # the share of further masks of scattered values, where an encoder lags most


RECIPES = {"images": Recipe(3e-3, gain=3, scattered=0.3), "landmarks": Recipe(1e-2, gain=1, scattered=0)}


class MaskedVAE(VAE):
    """The paper's encoder in all but its training."""

    label, colour = "Masked VAE", "#c2418f"
    training_masks = "random masks"


class MaskedTrainer(Trainer):
    """It has the VAD's own items. Until it finishes, its encoder reads centred values."""

    method: MaskedVAE

    def __init__(self, vad: VAD, context: TrainingContext) -> None:
        view, settings = context.data.views[""], context.settings
        method = MaskedVAE(vad.architecture, vad.objective)
        method.missing_rate = view.missing_rate
        method.decoder.requires_grad_(False).load_state_dict(vad.decoder.state_dict())
        initialise(method.encoder, generator_for(settings.seed, 0))
        optimiser = Muon(method.to(context.device).encoder.parameters(), WEIGHT_DECAY, torch.float32)
        super().__init__(method, optimiser, settings, settings.epochs, view.training)
        self.kind, self.training, self.recipe = (
            context.data.kind,
            view.training,
            RECIPES[context.data.kind.name],
        )
        self.centre = column_moments(*view.training)[0].to(context.device)

    def posterior(self, x: Tensor, observed: Tensor) -> Posterior:
        return self.method.encoder(self.recipe.gain * (x - self.centre), observed)

    def run_epoch(self, number: int) -> Epoch:
        method, generator = self.method, generator_for(self.settings.seed, number)
        rng, passes = (
            np.random.default_rng([self.settings.seed, number]),
            round(self.epochs / EPOCHS_PER_PASS),
        )
        order = np.concatenate([rng.permutation(len(self.training.x)) for _ in range(passes or 1)])
        masks = self._masks(self._items(order[:MASKS]), rng)
        batches = np.array_split(np.arange(len(order)), math.ceil(len(order) / self.settings.batch_size / 2))
        loss, values = 0.0, 0
        for position, places in enumerate(batches):
            # Values are hidden before they are encoded, so that a face is placed from what is left of it.
            shown = self.kind.hide(self._items(order[places]), masks[places % len(masks)])
            x, observed = self.kind.encode(shown).on(method.device)
            q = self.posterior(x, observed)
            losses = method.objective.loss(
                method.decoder, q, x, observed, normal(q.mean.shape, generator, x.device)
            )
            progress = (number - 1 + (position + 0.5) / len(batches)) / self.epochs
            self.optimiser.param_groups[0]["lr"] = self.recipe.learning_rate * schedule(progress)
            self.optimiser.zero_grad()
            # Or else the items with little left, whose losses are small, would hardly count.
            (losses / (observed.float().mean(dim=1) + 0.5)).sum().backward()
            torch.nn.utils.clip_grad_norm_(method.encoder.parameters(), 1, foreach=True)
            self.optimiser.step()
            loss, values = loss + float(losses.detach().sum()), values + int(observed.sum())
        if not math.isfinite(loss):
            raise FloatingPointError(f"The {method.label} diverged. Leave {NAME!r} out of `methods`.")
        return Epoch(number, loss / max(values, 1))

    @torch.no_grad()
    def finish(self) -> MaskedVAE:
        """Centring is linear in the values and the mask, so it goes into the first layer."""
        method = deepcopy(self.method)
        weight, bias, *_ = method.encoder.parameters()
        of_values, of_gaps = weight.chunk(2, dim=1)
        of_values *= self.recipe.gain
        of_gaps += of_values * self.centre
        bias.sub_(of_values @ self.centre)
        for matrix in [*method.encoder.parameters()][::2]:
            matrix.copy_(_in_8_bits(matrix))
        round_weights(method)
        method.zero_grad()
        return method.requires_grad_(False)

    def _items(self, rows: np.ndarray) -> np.ndarray:
        x, observed = (part[rows] for part in self.training)
        return self.kind.generated(torch.where(observed, x, torch.nan))

    def _masks(self, items: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        masks = self.kind.training_masks(items, rng)
        sort, rate = rng.random((2, len(masks)) + (1,) * (masks.ndim - 1))
        return np.where(sort < self.recipe.scattered, rng.random(masks.shape) > 0.97 * rate, masks)


def _in_8_bits(weights: Tensor) -> Tensor:
    """It costs about 1% of the error, and halves the encoder in a page. float16 holds each level exactly."""
    share, power = math.frexp(float(weights.abs().max()) / 127)
    step = math.ldexp(math.ceil(16 * share), power - 4)
    return (weights / step).round() * step


def _names(context: TrainingContext) -> Sequence[str]:
    return [NAME] if context.data.kind.name in RECIPES and context.wants(NAME) else []


def _trainers(context: TrainingContext) -> dict[str, Trainer]:
    return {
        name: MaskedTrainer(cast(VAD, context.trainers["vad"].finish()), context) for name in _names(context)
    }


STAGE = Stage("The masked VAE: epoch", _trainers, _names)
