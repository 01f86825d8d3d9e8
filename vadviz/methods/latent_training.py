"""Training the VAD and the VAE: the paper's epochs, with validation around them."""

import math

import torch
from torch import Tensor

from vadviz.methods.base import round_weights
from vadviz.methods.inference import Options
from vadviz.methods.latent import VAD, VAE
from vadviz.methods.settings import Settings
from vadviz.methods.trainer import Epoch, Split, Stage, Trainer, TrainingContext, generator_for
from vadviz.paper.train import Schedule

VALIDATIONS = 10  # in one run; each costs a VAD a whole inference
UPDATES_APART = 25  # between two of them, at least
VALIDATION_STEPS = 100
MONITORED = 256  # validation items that are inferred while training
MONITORED_VALUES = 400_000  # or fewer, if they are large
ASKED = 0.25  # of the validation values, where they are hidden to choose the best epoch


class LatentTrainer(Trainer):
    """Runs the paper's training, and keeps the weights that validate best."""

    method: VAD

    def __init__(
        self, method: VAD, training: Split, validation: Split, settings: Settings, asked: Tensor | None = None
    ) -> None:
        """With `asked`, validation hides those values and scores their fill, instead of the bound."""
        schedule = Schedule(
            settings.epochs, settings.batch_size, settings.learning_rate, settings.posterior_rate
        )
        self.paper = method.training_type(method, *training, schedule, generator_for(settings.seed, 0))
        super().__init__(method, self.paper.optimiser, settings, settings.epochs, (*training, *validation))
        self.table = getattr(self.paper, "table", None)
        self.validation = validation
        self.asked = None if asked is None or not asked.any() else asked.to(method.device)

    def run_epoch(self, number: int) -> Epoch:
        settings = self.settings
        loss = self.paper.epoch(number - 1, generator_for(settings.seed, number))
        if self._diverged(loss):
            raise FloatingPointError(
                f"The {self.method.label} diverged in epoch {number}. Lower learning_rate "
                f"(now {settings.learning_rate:g}) or raise noise (now {settings.noise:g})."
            )
        updates = math.ceil(len(self.paper.x) / settings.batch_size)
        interval = math.ceil(max(self.epochs / VALIDATIONS, UPDATES_APART / updates))
        due = number == 1 or (self.epochs - number) % interval == 0
        return Epoch(number, loss, self.validate() if due else None)

    def validate(self) -> float:
        """The loss on the validation items. Remembers the weights if it is the best."""
        (x, observed), options = self.validation, Options(max_steps=VALIDATION_STEPS)
        if self.asked is None:
            loss = self.method.bound(x, observed, options)
        else:
            fill = self.method.fill(x * ~self.asked, observed & ~self.asked, options)
            loss = float((fill.decoded - x)[self.asked].square().mean())
        earlier = (epoch.validation for epoch in self.history if epoch.validation is not None)
        if not self.best or loss < min(earlier, default=math.inf):
            self.best = {name: value.clone() for name, value in self.method.state_dict().items()}
        return loss

    def finish(self) -> VAD:
        if not self.history or self.history[-1].validation is None:
            self.validate()
        self.method.load_state_dict(self.best)
        round_weights(self.method)
        self.method.zero_grad()
        return self.method.requires_grad_(False)

    def _diverged(self, loss: float) -> bool:
        """Far worse than an untrained model, or with weights that float16 cannot hold. NaN is both."""
        settings = self.settings
        untrained = 1 / (2 * settings.noise**2) + settings.kl_weight * settings.latent_size
        largest = torch.stack([value.detach().abs().max() for value in self.method.parameters()]).max()
        return not (loss < 1000 * untrained and largest < torch.finfo(torch.half).max)


def _trainers(context: TrainingContext) -> dict[str, Trainer]:
    """A VAD and a VAE of one shape and budget, for each view of the data."""
    kind, settings, trainers = context.data.kind, context.settings, dict[str, Trainer]()
    for suffix, view in context.data.views.items():
        items = view.validation_items[: min(MONITORED, MONITORED_VALUES // kind.size + 1)]
        splits, asked = (
            (view.training.to(context.device), Split(*kind.encode(items).on(context.device))),
            None,
        )
        if kind.defaults.validates_by_fill:
            asked = torch.from_numpy(~kind.draw_mask("random", items, ASKED, settings.seed))
        for name, make in (("vad", VAD), ("vae", VAE)):
            if not context.wants(name + suffix):
                continue
            method = make(settings.architecture(kind.size, kind.bounded), settings.objective())
            method.missing_rate = view.missing_rate
            trainers[name + suffix] = LatentTrainer(method, *splits, settings, asked)
    return trainers


STAGE = Stage("Epoch", _trainers)
