"""A user's function or generator as a method."""

import inspect
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np

from vadviz import cancelling
from vadviz.checks import check_choice
from vadviz.kinds.kind import Encoded, as_array
from vadviz.kinds.pixels import FAR
from vadviz.methods.base import Method, Step
from vadviz.methods.inference import Options

MAX_STEPS = 300  # of a generator, unless `max_steps` says otherwise
DRAWS = 16  # that a sampler's answer is the mean of, unless its `count` has a default
USUAL = vars(Options())


class MethodError(ValueError):
    """A user's method raised, or its answer cannot be used."""


class Function(Method):
    """With `draws` it is a sampler: it returns `count` fills, and their mean is its answer."""

    colour, cost, origin = "#8a63d2", "your code", "your own method"
    unstorable = "Save the bundle without it, and add it again after loading."
    user_defined = True
    function: Callable[..., Any]

    def __init__(
        self, name: str, function: Callable[..., Any], batch: bool, draws: bool, options: dict[str, Any]
    ) -> None:
        """`options` take the place of the function's defaults."""
        super().__init__()
        if not callable(function):
            raise ValueError(
                f"The method {name!r} must be a function of (x, observed), or a model from "
                f"`bundle.model`; got {function!r:.60}."
            )
        self.label, self.takes_batch, self.has_draws, self.options = name, batch, draws, options
        self.__dict__["function"] = function  # so that a torch module does not become a part of this one
        parameters = [*inspect.signature(function).parameters.values()]
        named = [part for part in parameters if part.kind not in (part.VAR_POSITIONAL, part.VAR_KEYWORD)]
        if draws and len(named) == len(parameters) < 3:
            raise ValueError(f"The sampler {name!r} must be a function of (x, observed, count). Add `count`.")
        self._defaults = {part.name: part.default for part in named[2 + draws :]}
        for option in options:
            check_choice(f"option of {name!r}", option, self._defaults)
        self._defaults |= options
        self.own_options = tuple(name for name in self._defaults if name not in (*USUAL, "damage"))
        count = named[2].default if draws and len(named) > 2 else None
        self.count = count if isinstance(count, int) and count > 0 else DRAWS

    def resolve(self, options: Options) -> Options:
        for name in ("learning_rate", "max_steps"):
            with suppress(ValueError):  # it has no default, or none that a slider could show
                options = options.completed(**{name: self._defaults.get(name)})
        return options.completed(max_steps=MAX_STEPS if inspect.isgeneratorfunction(self.function) else None)

    def knows_damage(self, options: Options) -> bool:
        return "damage" in self._defaults

    def takes(self, options: Options) -> set[str]:
        return {"seed", "max_steps", *self._defaults}

    def answer(self, batch: Encoded, options: Options, std: bool) -> tuple[np.ndarray, np.ndarray | None]:
        drawn = self._final(batch, options, self.count)
        return drawn.mean(axis=0), drawn.std(axis=0) if std and self.has_draws else None

    def fills(self, batch: Encoded, count: int, options: Options) -> np.ndarray | None:
        return self._final(batch, options, max(count, 1))[:count] if self.has_draws else None

    def steps(self, batch: Encoded, options: Options) -> Iterator[Step] | None:
        if batch.refused:
            return iter([_step(0, np.full_like(batch.items[None], np.nan), True, options)])
        output = self._begin(batch, [0], options, self.count)
        if not isinstance(output, Iterator):
            return None
        answers = pairwise(chain(self._answers(batch, [0], output, self.count), [None]))
        limited = enumerate(islice(answers, _limit(options) + 1))
        return (_step(index, now, later is None, options) for index, (now, later) in limited)

    def progress(self, batch: Encoded, options: Options) -> Iterator[Step]:
        """Each step as soon as it is yielded, and so before it is known whether another follows.

        It leaves its latest draws with the batch, since the function may not give the same ones again.
        """
        answers = self._answers(batch, [0], self._begin(batch, [0], options, self.count), self.count)
        for index, drawn in enumerate(islice(answers, _limit(options) + 1)):
            batch.cache[self, options] = drawn[:, 0]
            yield _step(index, drawn, False, options)

    def _final(self, batch: Encoded, options: Options, count: int) -> np.ndarray:
        drawn = np.full((count if self.has_draws else 1, *batch.items.shape), np.nan, batch.items.dtype)
        rows = [row for row in range(len(batch.items)) if row not in batch.refused]
        for part in [rows] if self.takes_batch and rows else [[row] for row in rows]:
            outputs = self._answers(batch, part, self._begin(batch, part, options, count), count)
            (drawn[:, part],) = deque(islice(outputs, _limit(options) + 1), maxlen=1)
        return drawn

    def _begin(self, batch: Encoded, rows: list[int], options: Options, count: int) -> Any:
        x = batch.items[rows]  # a copy, with NaN in its gaps
        arrays = [array if self.takes_batch else array[0] for array in (x, batch.kind.observed(x))]
        changed = {name: getattr(options, name) for name in USUAL}
        changed = {name: value for name, value in changed.items() if not np.array_equal(value, USUAL[name])}
        given = {"seed": options.seed, "damage": batch.damage} | self.options | changed | options.own
        given = {name: value for name, value in given.items() if name in self._defaults}
        return self._guarded(lambda: self.function(*arrays, *[count] * self.has_draws, **given))

    def _answers(self, batch: Encoded, rows: list[int], output: Any, count: int) -> Iterator[np.ndarray]:
        """[draws, rows, *item_shape]. Copies, since a generator's next step may change them in place."""
        outputs, end, answer = output if isinstance(output, Iterator) else iter([output]), object(), None
        try:
            while (output := self._guarded(lambda: next(outputs, end))) is not end:
                yield (answer := self._checked(output, batch, rows, count))
                cancelling.check()
        finally:
            if isinstance(outputs, Generator):  # or a traceback would keep its files open and its locks held
                self._guarded(outputs.close)
        if answer is None:
            raise MethodError(f"The method {self.label!r} ended with no answer. Yield at least one.")

    def _guarded(self, call: Callable[[], Any]) -> Any:
        try:
            with cancelling.only_while(lambda: True):  # the user's code may call vadviz, which checks
                return call()
        except Exception as error:
            raise MethodError(f"The method {self.label!r} raised {type(error).__name__}: {error}") from error

    def _checked(self, output: Any, batch: Encoded, rows: list[int], count: int) -> np.ndarray:
        subject, shape = f"The answer of the method {self.label!r}", (len(rows), *batch.kind.item_shape)
        answer, wanted = as_array(subject, output), shape if self.takes_batch else shape[1:]
        wanted, what = (
            ((count, *wanted), "`count` draws like x") if self.has_draws else (wanted, "the shape of x")
        )
        if answer.shape != wanted:
            raise MethodError(f"{subject} has shape {answer.shape}. Return {what}, {wanted}.")
        if not np.isfinite(answer).all():
            raise MethodError(f"{subject} holds NaN or infinity. The gaps of x are NaN: replace them first.")
        if batch.kind.bounded and np.abs(answer).max() > FAR:
            raise MethodError(f"{subject} reaches {np.abs(answer).max():g}. Return floats in [0, 1].")
        answer = answer.astype(batch.items.dtype).reshape(-1, *shape)
        return answer.clip(0, 1) if batch.kind.bounded else answer


def _limit(options: Options) -> int:
    return options.max_steps or MAX_STEPS


def _step(index: int, drawn: Any, ended: bool, options: Options) -> Step:
    return Step(index, np.empty(0), drawn.mean(axis=0)[0], np.nan, ended, ended or index == _limit(options))
