"""Training `vae-robust` and `vad-plus`: both predict known values that are hidden from them.

They get the same items, in the same order, under masks that are drawn afresh each round.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property, lru_cache
from typing import cast

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from vadviz.device import quick_dtype
from vadviz.gaussians.mixture import Guess
from vadviz.methods.base import as_float16, round_weights
from vadviz.methods.inference import Options
from vadviz.methods.latent import VAD
from vadviz.methods.muon import Muon, schedule
from vadviz.methods.plus.batches import COVERED, HALF_WIDTH, MaskedBatch, calibrate, mask_items
from vadviz.methods.plus.corrected import take
from vadviz.methods.plus.methods import RobustVAE, VADPlus
from vadviz.methods.plus.recipe import recipe_for, repeats
from vadviz.methods.trainer import Epoch, Split, Stage, Trainer, TrainingContext, View, generator_for
from vadviz.paper.model import initialise

NAMES = ("vae-robust", "vad-plus")
ROUND = 4000  # masked items between two checkpoints
ROUND_VALUES = 6_000_000  # large items come in smaller rounds, which bounds the memory
CHUNK = 500
ENCODING_ITEMS = 12_000
ENCODING_VALUES = 12_000_000


class CorrectorTraining:
    """What the two share: the first guess, and each round's masked items."""

    def __init__(self, context: TrainingContext) -> None:
        data, settings, device = context.data, context.settings, context.device
        kind, view = data.kind, data.views[data.fullest]
        recipe, vad = recipe_for(kind), cast(VAD, context.trainers[f"vad{data.fullest}"].finish())
        self.kind, self.view, self.settings, self.recipe = kind, view, settings, recipe
        total = min(settings.puzzles, math.ceil(recipe.share * settings.epochs * len(view.training.x)))
        self.most = min(ROUND, ROUND_VALUES // kind.size + 1)  # masked items in memory at once
        self.rounds = math.ceil(total / self.most)
        self.round_size = math.ceil(total / self.rounds)
        x, observed = view.training
        if kind.defaults.fits_on_validation:  # a table may have few rows, so its first guess learns from all
            held = kind.encode(view.validation_items)
            x, observed = torch.cat([x, held.x]), torch.cat([observed, held.observed])
        apart = _in_style(view, data.held_out.other_style)
        self.order = _order(len(view.training.x), apart, settings.seed)
        mixture, folds = recipe.fit(x, observed, kind, settings.seed, apart)
        self.mixture, self.folds = mixture.to(device), [fold.to(device) for fold in folds]
        shape = kind, asdict(mixture.shape), settings.corrector_width
        robust, plus = RobustVAE(*shape), VADPlus(vad.architecture, vad.objective, *shape)
        plus.decoder.requires_grad_(False).load_state_dict(vad.decoder.state_dict())
        plus.encoding = _encoding(vad, view.training)
        for method in (robust, plus):
            method.corrected.mixture.load_state_dict(mixture.state_dict())
            method.missing_rate = view.missing_rate
        self.first_network = robust.corrected.networks[0]  # which `vad-plus` has too
        self.trainers = CorrectorTrainer(robust, self, device), PlusTrainer(plus, self, device)
        self.masked = lru_cache(1)(self._masked)

    def _masked(self, number: int) -> MaskedBatch:
        """Each round takes the next items in turn, and has a random stream of its own."""
        rng = np.random.default_rng([self.settings.seed, number])
        rows = self.order[(number * self.round_size + np.arange(self.round_size)) % len(self.order)]
        x, observed = (part[rows] for part in self.view.training)
        items = self.kind.generated(torch.where(observed, x, torch.nan))
        return mask_items(self.kind, items, rng, self.folds, rows % len(self.folds))

    @cached_property
    def validation(self) -> MaskedBatch:
        items = self.view.validation_items
        rows = np.arange(min(self.round_size * self.rounds // 4 + 1, self.most)) % len(items)
        rng = np.random.default_rng([self.settings.seed, self.rounds])
        if self.kind.defaults.fits_on_validation:
            which = (len(self.view.training.x) + rows) % len(self.folds)
            return mask_items(self.kind, items[rows], rng, self.folds, which)
        return mask_items(self.kind, items[rows], rng, [self.mixture], 0 * rows)


class CorrectorTrainer(Trainer):
    """Moves a method's last network. Its epochs are the rounds."""

    method: RobustVAE | VADPlus

    def __init__(self, method: RobustVAE | VADPlus, shared: CorrectorTraining, device: torch.device) -> None:
        for network in method.corrected.networks:
            initialise(network, generator_for(shared.settings.seed, 0))
            for value in network.get_submodule("last").parameters():
                value.detach().zero_()  # so that training starts from the mixture's guess
        self.shared, self.dtype = shared, quick_dtype(device)
        self.network = method.to(device).corrected.networks[-1]
        optimiser = Muon(self.network.parameters(), shared.recipe.weight_decay, self.dtype)
        super().__init__(method, optimiser, shared.settings, shared.rounds, shared.view.training)

    def finish(self) -> RobustVAE | VADPlus:
        """Calibrated, frozen, and rounded to float16."""
        self.method.corrected.networks[0].load_state_dict(self.shared.first_network.state_dict())
        masked = self.shared.validation
        round_weights(self.method.corrected.networks)
        decoded = self._decode(masked, self.shared.rounds)
        calibrate(self.method.corrected, masked, decoded)
        self.method.zero_grad()
        return self.method.requires_grad_(False)

    def run_epoch(self, epoch: int) -> Epoch:
        number = epoch - 1
        masked, recipe = self.shared.masked(number), self.shared.recipe
        x, decoded = masked.x, self._decode(masked, number)
        generator = generator_for(self.settings.seed, epoch)
        order = torch.randperm(len(x), generator=generator)
        jitter = recipe.jitter * torch.randn(x.shape, generator=generator, dtype=torch.float32).to(x)
        batches, total = order.split(recipe.batch_size), 0.0
        for position, rows in enumerate(batches):
            progress = (number + (position + 0.5) / len(batches)) / self.shared.rounds
            self.optimiser.param_groups[0]["lr"] = recipe.learning_rate * schedule(progress)
            guess, own = take(masked.guess, rows), None if decoded is None else decoded[rows]
            with self._quickly():
                answer = self.method.corrected(x[rows], masked.observed[rows], guess, own, jitter[rows])
            loss = (masked.weight[rows] * self._losses(answer, guess, masked.truth[rows])).sum()
            self.optimiser.zero_grad()
            (loss / recipe.batch_size).backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1, foreach=True)
            self.optimiser.step()
            total += float(loss.detach())
        if not math.isfinite(total):
            raise FloatingPointError(f"{self.method.label} diverged. Train without it, with puzzles=0.")
        return Epoch(epoch, total / len(x))

    def _losses(self, answer: Guess, guess: Guess, truth: Tensor) -> Tensor:
        """The mean's squared error, and a quantile loss for the spread that leaves the mean alone."""
        error = answer.mean - truth
        if self.shared.recipe.pixels:
            fit, error = 50 * error.square(), answer.mean.clamp(0, 1) - truth
        else:  # on faces hard and easy gaps differ a hundredfold, and all real values have outliers
            unit, delta = (guess.std, 3) if self.shared.recipe.relative else (0.5, 8)
            fit = functional.huber_loss(error / unit, torch.zeros_like(error), reduction="none", delta=delta)
        excess = ((error.detach().abs() + 0.01 * guess.std) / (HALF_WIDTH * answer.std)).log()
        return fit + 0.2 * torch.maximum(COVERED * excess, (COVERED - 1) * excess)

    def _decode(self, masked: MaskedBatch, number: int) -> Tensor | None:
        """What the network reads beside the first guess."""
        return None

    def _quickly(self) -> torch.autocast:
        """With no cache of cast weights: inside a caller's own autocast, it would outlive their updates."""
        enabled = self.dtype == torch.bfloat16
        return torch.autocast(self.method.device.type, torch.bfloat16, enabled, cache_enabled=False)


class PlusTrainer(CorrectorTrainer):
    method: VADPlus

    def _decode(self, masked: MaskedBatch, number: int) -> Tensor:
        x = masked.x
        decoded = torch.empty_like(x)
        with self._quickly():
            for first in range(0, len(x), CHUNK):
                rows, options = slice(first, first + CHUNK), Options(seed=number * ROUND + first)
                guess = take(masked.guess, rows)
                decoded[rows] = self.method.settle(x[rows], masked.observed[rows], guess, options)[1]
        return decoded


def _in_style(view: View, style: int | None) -> Tensor | None:
    """Which training items are of that class, if any is."""
    if style is None or view.labels is None or style not in view.labels:
        return None
    return torch.from_numpy(view.labels == style)


def _order(count: int, apart: Tensor | None, seed: int) -> np.ndarray:
    """The rows that one pass over the items takes."""
    rows = np.arange(count)
    if apart is None:
        return rows
    return np.random.default_rng(seed).permutation(rows.repeat(np.where(apart.numpy(), repeats(apart), 1)))


def _encoding(vad: VAD, training: Split) -> Tensor:
    """Ridge regression from items, with their gaps filled by the VAD, to the latents that it finds."""
    inputs, latents = [], []
    count = min(ENCODING_ITEMS, max(2000, ENCODING_VALUES // training.x.shape[1]))
    for pair in zip(*(part[:count].split(CHUNK) for part in training), strict=True):
        x, observed = Split(*pair).to(vad.device)
        fill = vad.fill(x, observed, Options(learning_rate=0.2, max_steps=50))
        assert fill.posterior is not None
        inputs.append(torch.where(observed, x, fill.decoded).cpu().double())
        latents.append(fill.posterior.mean.cpu().double())
    items, wanted = torch.cat(inputs), torch.cat(latents)
    centred = items - items.mean(dim=0)
    wide = len(centred) < centred.shape[1]  # the same slopes then come from the smaller, dual system
    gram = centred @ centred.T if wide else centred.T @ centred
    gram.diagonal().add_(0.03 * gram.trace() / centred.shape[1] + 1e-6)
    if wide:
        slopes = centred.T @ torch.linalg.solve(gram, wanted - wanted.mean(dim=0))
    else:
        slopes = torch.linalg.solve(gram, centred.T @ wanted)
    return as_float16(torch.cat([slopes, (wanted - items @ slopes).mean(dim=0, keepdim=True)]))


def _names(context: TrainingContext) -> Sequence[str]:
    """`vad-plus` begins with the network of `vae-robust`."""
    wanted = NAMES if context.wants(NAMES[1]) else NAMES[:1] if context.wants(NAMES[0]) else ()
    return wanted if context.settings.puzzles else ()


STAGE = Stage(
    "VAD+ and the inpainting network: round",
    lambda context: (
        dict(zip(_names(context), CorrectorTraining(context).trainers, strict=False))
        if _names(context)
        else {}
    ),
    _names,
)
