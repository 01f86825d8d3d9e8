"""Training `vae-robust` and `vad-plus`: both predict known values that are hidden from them.

They get the same puzzles, in the same order, under masks that are drawn afresh each round.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from vadviz.device import quick_dtype
from vadviz.gaussians.mixture import Guess, Mixture
from vadviz.impute.tables import fit_ensemble as committee
from vadviz.impute.tables.ensemble import Draft, TableEnsemble, take
from vadviz.kinds.kind import Kind
from vadviz.methods import RobustVAE, VADPlus
from vadviz.methods.base import LatentMethod
from vadviz.methods.inference import Options
from vadviz.methods.plus import fit_mixture as clusters
from vadviz.methods.plus.batches import COVERED, HALF_WIDTH, MaskedBatch, calibrate, make_puzzles
from vadviz.methods.plus.muon import Muon
from vadviz.methods.settings import Recipe, Settings
from vadviz.methods.trainer import Epoch, Split, generator_for
from vadviz.models.networks import initialise
from vadviz.training.data import View

ROUND = 4000  # puzzles between two checkpoints
ROUND_VALUES = 6_000_000  # large items come in smaller rounds, which bounds the memory
CHUNK = 500
ENCODING_ITEMS = 12_000
ENCODING_VALUES = 12_000_000


class CorrectorTraining:
    def __init__(
        self,
        kind: Kind,
        view: View,
        vad: LatentMethod,
        settings: Settings,
        recipe: Recipe,
        device: torch.device,
    ) -> None:
        self.kind, self.view, self.settings, self.recipe = kind, view, settings, recipe
        total = min(settings.puzzles, math.ceil(recipe.share * settings.epochs * len(view.training.x)))
        self.most = min(ROUND, ROUND_VALUES // kind.size + 1)  # puzzles in memory at once
        self.rounds = math.ceil(total / self.most)
        self.round_size = math.ceil(total / self.rounds)
        mixture: Mixture | TableEnsemble
        folds: Sequence[Mixture | TableEnsemble]
        x, observed = view.training
        if kind.thrifty:  # a table may have few rows, so its first guess learns from all
            held = kind.encode(view.validation_items)
            x, observed = torch.cat([x, held.x]), torch.cat([observed, held.observed])
        if recipe.committee:
            mixture, folds = committee.fit(x, observed, recipe, settings.seed)
        else:
            mixture, folds = clusters.fit(x, observed, kind, recipe, settings.seed)
        self.mixture, self.folds = mixture.to(device), [fold.to(device) for fold in folds]
        plus = VADPlus(vad.architecture, vad.objective, kind, mixture.shape, settings.corrector_width)
        plus.decoder.requires_grad_(False).load_state_dict(vad.decoder.state_dict())
        plus.encoding = _encoding(vad, view.training)
        self.trainers: dict[str, CorrectorTrainer] = {}
        robust = RobustVAE(kind, mixture.shape, settings.corrector_width)
        for name, method in (("vae-robust", robust), ("vad-plus", plus)):
            method.corrected.mixture.load_state_dict(mixture.state_dict())
            method.missing_rate = view.missing_rate
            self.trainers[name] = CorrectorTrainer(method, self, device)
        self.puzzles = lru_cache(1)(self._puzzles)

    def _puzzles(self, number: int) -> MaskedBatch:
        """Each round takes the next items in turn, and has a random stream of its own."""
        rng = np.random.default_rng([self.settings.seed, number])
        rows = (number * self.round_size + np.arange(self.round_size)) % len(self.view.training.x)
        x, observed = (part[rows] for part in self.view.training)
        items = self.kind.generated(torch.where(observed, x, torch.nan))
        return make_puzzles(self.kind, items, rng, self.folds, rows % len(self.folds))

    @cached_property
    def validation(self) -> MaskedBatch:
        items = self.view.validation_items
        rows = np.arange(min(self.round_size * self.rounds // 4 + 1, self.most)) % len(items)
        rng = np.random.default_rng([self.settings.seed, self.rounds])
        if self.kind.thrifty:
            which = (len(self.view.training.x) + rows) % len(self.folds)
            return make_puzzles(self.kind, items[rows], rng, self.folds, which)
        return make_puzzles(self.kind, items[rows], rng, [self.mixture], 0 * rows)


class CorrectorTrainer:
    """Has the parts of a `Trainer` that a checkpoint saves. Its epochs are the rounds."""

    table = None

    def __init__(
        self, method: RobustVAE | VADPlus, practice: CorrectorTraining, device: torch.device
    ) -> None:
        self.practice, self.settings, self.training = practice, practice.settings, practice.view.training
        self.validation: tuple[Tensor, ...] = ()
        for network in method.corrected.networks:
            initialise(network, generator_for(self.settings.seed, 0))
            for value in network.get_submodule("last").parameters():
                value.detach().zero_()  # so that training starts from the mixture's guess
        self.method, self.dtype = method.to(device), quick_dtype(device)
        self.network = method.corrected.networks[-1]  # the one that this trainer moves
        self.optimiser = Muon(self.network.parameters(), practice.recipe.weight_decay, self.dtype)
        self.history: list[Epoch] = []
        self.best: dict[str, Tensor] = {}

    @property
    def done(self) -> bool:
        return len(self.history) == self.practice.rounds

    def epochs(self) -> Iterator[Epoch]:
        for number in range(len(self.history), self.practice.rounds):
            self.history.append(Epoch(number + 1, self._run_round(number), None))
            yield self.history[-1]

    def finish(self) -> RobustVAE | VADPlus:
        """Calibrated, frozen, and rounded to float16."""
        shared = self.practice.trainers["vae-robust"].method.corrected.networks[0]
        self.method.corrected.networks[0].load_state_dict(shared.state_dict())
        puzzles = self.practice.validation
        self.method.corrected.networks.half().float()
        decoded = self._decode(puzzles, self.practice.rounds)
        calibrate(self.method.corrected, puzzles, decoded, self.practice.recipe.relative)
        self.method.zero_grad()
        return self.method.requires_grad_(False)

    def _run_round(self, number: int) -> float:
        puzzles, recipe = self.practice.puzzles(number), self.practice.recipe
        x, decoded = puzzles.x, self._decode(puzzles, number)
        generator = generator_for(self.settings.seed, number + 1)
        order = torch.randperm(len(x), generator=generator)
        jitter = recipe.jitter * torch.randn(x.shape, generator=generator, dtype=torch.float32).to(x)
        batches, total = order.split(recipe.batch_size), 0.0
        for position, rows in enumerate(batches):
            progress = (number + (position + 0.5) / len(batches)) / self.practice.rounds
            self.optimiser.param_groups[0]["lr"] = recipe.learning_rate * min(
                progress / 0.02, 1, (1 - progress) / 0.8
            )
            guess = take(puzzles.guess, rows)
            with torch.enable_grad():
                with self._quickly():
                    answer = self.method.corrected(
                        x[rows],
                        puzzles.observed[rows],
                        guess,
                        None if decoded is None else decoded[rows],
                        jitter[rows],
                    )
                loss = (puzzles.weight[rows] * self._losses(answer, guess, puzzles.truth[rows])).sum()
                self.optimiser.zero_grad()
                (loss / recipe.batch_size).backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1, foreach=True)
            self.optimiser.step()
            total += float(loss.detach())
        if not math.isfinite(total):
            raise FloatingPointError(f"{self.method.label} diverged. Train without it, with puzzles=0.")
        return total / len(x)

    def _losses(self, answer: Guess, guess: Draft, truth: Tensor) -> Tensor:
        """The mean's squared error, and a quantile loss for the spread that leaves the mean alone."""
        error = answer.mean - truth
        if self.practice.kind.bounded:
            fit, error = 50 * error.square(), answer.mean.clamp(0, 1) - truth
        else:  # on faces hard and easy gaps differ a hundredfold, and all real values have outliers
            unit, delta = (guess.std, 3) if self.practice.recipe.relative else (0.5, 8)
            fit = functional.huber_loss(error / unit, torch.zeros_like(error), reduction="none", delta=delta)
        excess = ((error.detach().abs() + 0.01 * guess.std) / (HALF_WIDTH * answer.std)).log()
        return fit + 0.2 * torch.maximum(COVERED * excess, (COVERED - 1) * excess)

    def _decode(self, puzzles: MaskedBatch, number: int) -> Tensor | None:
        if not isinstance(self.method, VADPlus):
            return None
        x = puzzles.x
        decoded = torch.empty_like(x)
        with self._quickly():
            for first in range(0, len(x), CHUNK):
                rows, options = slice(first, first + CHUNK), Options(seed=number * ROUND + first)
                guess = take(puzzles.guess, rows)
                decoded[rows] = self.method.settle(x[rows], puzzles.observed[rows], guess, options)[1]
        return decoded

    def _quickly(self) -> torch.autocast:
        return torch.autocast(self.method.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16)


def _encoding(vad: LatentMethod, training: Split) -> Tensor:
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
    return torch.cat([slopes, (wanted - items @ slopes).mean(dim=0, keepdim=True)]).half().float()
