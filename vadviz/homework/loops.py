"""The checks of parts 2 and 3, inference and training.

Any optimiser will do, so these watch what a loop does on the notebook's own images, and never how it does it.
"""

import math
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cache
from itertools import islice
from numbers import Real
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector

from vadviz.bundle import load
from vadviz.homework.marking import described, marking, require, seeded
from vadviz.homework.watch import Watch
from vadviz.methods import VAD
from vadviz.paper import model as paper
from vadviz.paper.infer import search
from vadviz.paper.model import Architecture, Posterior, initialise, normal
from vadviz.paper.train import Schedule, VADTraining

SEARCHED, STEPS = 6, 200
TRAINED, SMALL = 60, Architecture(784, latent_size=32, width=256, depth=1, bounded=True)
SCHEDULE = Schedule(epochs=50, batch_size=20, learning_rate=0.003, posterior_rate=0.1)
# Of the fall in the loss that `vadviz.paper` achieves. Plain SGD at a good rate reaches these.
SEARCH_SHARE, TRAINING_SHARE = 0.9, 0.7
NEAR = 1.25  # times our loss, above which a pass comes with advice
DRAWS = 8
UNSEEN = slice(400, 410)  # pixels that are hidden in every item
ORDER = "The order is `zero_grad()`, `backward()`, `step()`."


class Task(NamedTuple):
    """Images with NaN in their gaps, and the model that is to fit them. The last is hidden altogether."""

    model: paper.VAD
    x: Tensor
    observed: Tensor

    def arguments(self, decoder: nn.Module) -> tuple[Any, ...]:
        """Those of `infer` and of `Trainer`."""
        size, noise = self.model.architecture.latent_size, self.model.objective.noise
        return decoder, self.x.clone(), self.observed.clone(), size, noise, seeded()

    def posterior(self, source: str, mean: Any, log_std: Any) -> Posterior:
        """A copy of the student's, which goes on changing."""
        shape = [len(self.x), self.model.architecture.latent_size]
        for name, part in {"mean": mean, "log_std": log_std}.items():
            require(
                isinstance(part, Tensor) and list(part.shape) == shape,
                f"The `{name}` {source} is {described(part)}. Each item has a posterior of its own, so here "
                f"it should be a tensor of shape {shape}, which is [len(x), latent_size].",
            )
        return Posterior(mean.detach().float().clone(), log_std.detach().float().clone())

    def start(self) -> Posterior:
        mean = self.x.new_zeros(len(self.x), self.model.architecture.latent_size)
        return Posterior(mean, mean + paper.START_LOG_STD)

    @torch.no_grad()
    def loss(self, decoder: nn.Module, q: Posterior) -> float:
        """The paper's, for each item on average."""
        draws = normal((DRAWS, *q.mean.shape), seeded(), q.mean.device)
        losses = [self.model.objective.loss(decoder, q, self.x, self.observed, each) for each in draws]
        return float(torch.stack(losses).mean())


def check_inference(infer: Callable[..., Any]) -> None:
    """Check the generator `infer(decoder, x, observed, latent_size, noise, generator, steps)`."""
    with marking("infer", infer):
        task = _task(SEARCHED)
        watch = Watch(task.model)
        path = _path(task, infer(*task.arguments(watch.decoder), steps=STEPS))
        require(
            _same_weights(watch.decoder, task.model.decoder),
            "The decoder changed during inference. It would bend to this item and forget the rest. Give the "
            "optimiser only `mean` and `log_std`.",
        )
        _check_leak(watch)
        _check_descent(task, watch, path[0], path[-1])
        ours = task.loss(watch.decoder, search(task.model, task.x, task.observed, seeded(), STEPS))
        start, end = (task.loss(watch.decoder, q) for q in (task.start(), path[-1]))
        require(
            start - end >= SEARCH_SHARE * (start - ours),
            f"In {len(path)} steps the loss only gets from {start:,.0f} to {end:,.0f}, where ours reaches "
            f"{ours:,.0f}. Create the posterior and the optimiser once, before the loop, and try another "
            "learning rate: about 0.1 suits Adam.",
        )
    _report("Part 2 is right: your search", start, end, ours)


def check_training(trainer_type: Callable[..., Any]) -> None:
    """Check the class `Trainer(decoder, x, observed, latent_size, noise, generator)`."""
    with marking("Trainer", trainer_type):
        task = _task(TRAINED)
        task = task._replace(model=paper.VAD(SMALL, task.model.objective))
        initialise(task.model, seeded())
        _check_rows(task, trainer_type)
        watch = Watch(task.model)
        trainer = trainer_type(*task.arguments(watch.decoder))
        first, generator = _table(task, trainer), seeded()
        for _ in range(SCHEDULE.epochs):
            for rows in torch.randperm(TRAINED, generator=generator).split(SCHEDULE.batch_size):
                trainer.step(rows)
        last = _table(task, trainer)
        _check_descent(task, watch, first, last)
        require(
            not _same_weights(watch.decoder, task.model.decoder),
            "The decoder does not train. Give an optimiser `decoder.parameters()` too, and step it.",
        )
        start, end = task.loss(task.model.decoder, task.start()), task.loss(watch.decoder, last)
        ours = _trained_loss(task)
        require(
            start - end >= TRAINING_SHARE * (start - ours),
            f"In {SCHEDULE.epochs} epochs the loss only gets from {start:,.0f} to {end:,.0f}, where ours "
            f"reaches {ours:,.0f}. Create the optimiser once, in `__init__`, and try other learning rates: "
            "with Adam, about 0.003 for the decoder and 0.03 for the posteriors.",
        )
    _report("Part 3 is right: your training", start, end, ours)


def _report(subject: str, start: float, end: float, ours: float) -> None:
    print(f"{subject} takes the loss from {start:,.0f} to {end:,.0f}. Ours: {ours:,.0f}.")
    if end > NEAR * ours:
        print("It could get lower. Look at each learning rate, and see that an optimiser is made only once.")


@cache
def _task(count: int) -> Task:
    bundle = load("fashion-mnist", device="cpu")
    model = bundle.model("vad")
    assert bundle.samples and isinstance(model, VAD)
    images = bundle.encode(bundle.samples.items[:count]).x
    observed = torch.rand(images.shape, generator=seeded(), dtype=torch.float32) < 0.5
    observed[:, UNSEEN] = observed[-1] = False
    return Task(model, torch.where(observed, images, math.nan), observed)


def _path(task: Task, steps: Any) -> list[Posterior]:
    require(
        isinstance(steps, Iterator),
        f"`infer` returns {described(steps)}. It should be a generator, so that the explorer can play it: "
        "end each turn of the loop with `yield mean, log_std`.",
    )
    path = []
    for step in islice(steps, STEPS + 2):
        require(
            isinstance(step, tuple | list) and len(step) == 2,
            f"`infer` yields {described(step)}. Yield the pair `mean, log_std`.",
        )
        path.append(task.posterior("that `infer` yields", *step))
    require(len(path) > 1, "`infer` yields once at most. Put the `yield` inside the loop.")
    require(len(path) <= STEPS + 1, f"`infer` goes on after `steps={STEPS}` steps. Loop over `range(steps)`.")
    return path


def _table(task: Task, trainer: Any) -> Posterior:
    parts = (getattr(trainer, name, None) for name in Posterior._fields)
    return task.posterior("that a `Trainer` keeps in `self`", *parts)


def _check_rows(task: Task, trainer_type: Callable[..., Any]) -> None:
    """On a new trainer, in which no momentum from an earlier batch can move a row."""
    watch = Watch(task.model)
    trainer = trainer_type(*task.arguments(watch.decoder))
    rows, before = torch.tensor([41, 7, 23, 30, 12]), torch.cat(_table(task, trainer), dim=1)
    losses = [trainer.step(rows) for _ in range(3)]
    for loss in losses:
        require(
            isinstance(loss, Real) or (isinstance(loss, Tensor) and loss.ndim == 0),
            f"`step` returns {described(loss)}. Return the batch's mean loss, as one number.",
        )
    _check_leak(watch)
    moved = (torch.cat(_table(task, trainer), dim=1) - before).norm(dim=1)
    changed = (moved > 0.1 * moved[rows].min()).nonzero().flatten().tolist()  # less is weight decay
    strangers = sorted({*changed} - {*rows.tolist()})
    require(
        not strangers,
        f"The wrong rows are updated: a step on the rows {rows.tolist()} also moves "
        f"{len(strangers)} other posteriors, such as {strangers[:3]}. Use `self.mean[rows]` and "
        "`self.log_std[rows]`, and nothing else of them.",
    )
    require(
        not watch.fitted[~task.observed[rows].any(dim=0)].any(),
        "The posteriors are fitted to the wrong images. Take the same `rows` of `x` and of `observed`.",
    )
    told, typical = torch.as_tensor(losses[0]).item(), task.loss(task.model.decoder, task.start())
    require(
        not typical * len(rows) / 2 < told < typical * len(rows) * 2,
        f"`step` returns the sum of its {len(rows)} losses, it seems: {told:,.0f}, where one image has about "
        f"{typical:,.0f}. Return their mean, so that batches of any size can be compared.",
    )


def _check_leak(watch: Watch) -> None:
    require(
        not watch.fitted[UNSEEN].any(),
        "The hidden pixels have a gradient, so what stands in the gaps of x leaks in. Pass `x` and "
        "`observed` to `negative_elbo` as they are, and check part 1 again.",
    )


def _check_descent(task: Task, watch: Watch, first: Posterior, last: Posterior) -> None:
    require(
        not watch.piled_up,
        "Gradients pile up: `backward` adds to those of the step before. Call `zero_grad()` at every step, "
        "on every optimiser.",
    )
    require(
        all(part.isfinite().all() for part in last),
        "The posterior becomes NaN or infinite. If part 1 passes its check, lower the learning rate.",
    )
    require(
        task.loss(watch.decoder, last) <= task.loss(task.model.decoder, first),
        "The loss rises. It is the negative ELBO already, so it needs no minus sign. Also see that `mean` "
        "always comes before `log_std`, and try a lower learning rate.",
    )
    require(
        not torch.equal(first.mean, last.mean),
        f"The posteriors do not train: `mean` never moves. It needs `requires_grad=True`, and an optimiser "
        f"must hold that very tensor. {ORDER}",
    )
    require(
        not torch.equal(first.log_std, last.log_std),
        "`mean` moves, but `log_std` never does. It too needs `requires_grad=True`, and a place in the "
        "optimiser.",
    )
    before, after = (float(q.kl()[-1]) for q in (first, last))
    require(
        before < 1 or after < before,
        "An item with nothing observed should drift towards the prior, and it does not. Either the loop's "
        "loss has no KL term, or σ stands in for log σ: pass and yield `log_std` itself, without `.exp()`.",
    )


def _same_weights(first: nn.Module, second: nn.Module) -> bool:
    return torch.equal(parameters_to_vector(first.parameters()), parameters_to_vector(second.parameters()))


def _trained_loss(task: Task) -> float:
    model, generator = deepcopy(task.model), seeded()
    training = VADTraining(model, task.x, task.observed, SCHEDULE, generator)
    for done in range(SCHEDULE.epochs):
        training.epoch(done, generator)
    return task.loss(model.decoder, Posterior(*training.table.values.chunk(2, dim=1)))
