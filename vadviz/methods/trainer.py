"""How a method is trained: what it is given, and what it offers to whoever runs its epochs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vadviz.kinds.kind import Data, Kind
from vadviz.methods.base import Method
from vadviz.methods.settings import Settings
from vadviz.paper.train import PosteriorTable


class Split(NamedTuple):
    x: Tensor  # [N, D]
    observed: Tensor  # [N, D]

    def to(self, device: torch.device) -> "Split":
        return Split(self.x.to(device), self.observed.to(device))


class View(NamedTuple):
    """The training data with one set of gaps."""

    training: Split
    validation_items: np.ndarray  # with the same sort of gaps as `training`
    missing_rate: float
    labels: np.ndarray | None = None  # of the training items


@dataclass(frozen=True)
class TrainingData:
    kind: Kind  # fitted to these items
    views: dict[str, View]  # by the suffix that its models' names get
    fullest: str  # the suffix of the view with the most observed values
    held_out: Data  # the validation items, before any values were hidden from them


class Epoch(NamedTuple):
    number: int  # from 1
    training: float  # the loss
    validation: float | None = None


class Trainer(ABC):
    """Between two epochs it can be saved, or left. Its attributes are all that a checkpoint holds."""

    table: PosteriorTable | None = None  # of a method that learns something for each item

    def __init__(
        self,
        method: Method,
        optimiser: torch.optim.Optimizer,
        settings: Settings,
        epochs: int,
        data: Sequence[Tensor],
    ) -> None:
        self.method, self.optimiser, self.settings, self.epochs = method, optimiser, settings, epochs
        self.data = data  # what a resumed run must have too
        self.history: list[Epoch] = []
        self.best: dict[str, Tensor] = {}  # the weights that have validated best, if it validates

    def advance(self) -> None:
        self.history.append(self.run_epoch(len(self.history) + 1))

    @abstractmethod
    def run_epoch(self, number: int, /) -> Epoch: ...

    @abstractmethod
    def finish(self) -> Method:
        """The method as it stands, frozen and ready for a bundle."""


@dataclass(frozen=True)
class TrainingContext:
    data: TrainingData
    settings: Settings
    device: torch.device
    trainers: dict[str, Trainer] = field(default_factory=dict)  # of the stages that have begun
    methods: Collection[str] | None = None  # to train; None is all

    def wants(self, method: str) -> bool:
        return self.methods is None or method in self.methods


class Stage(NamedTuple):
    """Methods that train together, taking turns."""

    title: str  # of one of its epochs
    trainers: Callable[[TrainingContext], dict[str, Trainer]]
    names: Callable[[TrainingContext], Sequence[str]] = lambda _: ()  # that an earlier stop leaves out


def generator_for(seed: int, epoch: int) -> torch.Generator:
    """Each epoch has a stream of its own, so a resumed run needs no saved random state."""
    return torch.Generator().manual_seed(int(np.random.SeedSequence([seed, epoch]).generate_state(1)[0]))
