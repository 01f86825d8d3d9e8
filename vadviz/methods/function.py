"""A user's function or generator as a method."""

import inspect
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from vadviz.kinds.kind import Encoded, as_array
from vadviz.methods.base import Method, Step
from vadviz.methods.inference import Options

MAX_STEPS = 300  # of a generator, unless `max_steps` says otherwise
FAR = 10  # beyond [0, 1], a pixel is no overshoot but in other units


class MethodError(ValueError):
    """A user's method raised, or its answer cannot be used."""


class Function(Method):
    colour, cost, origin = "#8a63d2", "your code", "your own method"
    unstorable = "Save the bundle without it, and add it again after loading."

    def __init__(self, name: str, function: Callable[..., Any], batch: bool) -> None:
        super().__init__()
        if not callable(function):
            raise ValueError(
                f"The method {name!r} must be a function of (x, observed); got {function!r:.60}."
            )
        self.label, self.takes_batch = name, batch
        self._call = partial(function)  # so that a torch module does not become a part of this one
        self._options = {"seed", "learning_rate"} & {*inspect.signature(function).parameters}

    def answer(self, batch: Encoded, options: Options, std: bool) -> tuple[np.ndarray, None]:
        answers = np.full_like(batch.items, np.nan)
        rows = [row for row in range(len(answers)) if row not in batch.refused]
        for part in [rows] if self.takes_batch and rows else [[row] for row in rows]:
            output = self._begin(batch, part, options)
            outputs = output if isinstance(output, Iterator) else iter([output])
            answers[part] = deque(self._answers(batch, part, outputs, options), maxlen=1)[0][0]
        return answers, None

    def steps(self, batch: Encoded, options: Options) -> Iterator[Step] | None:
        if batch.refused:
            return iter([Step(0, np.empty(0), np.full_like(batch.items[0], np.nan), np.nan, True, True)])
        outputs = self._begin(batch, [0], options)
        if not isinstance(outputs, Iterator):
            return None
        return (
            Step(index, np.empty(0), answer[0], np.nan, ended, last)
            for index, (answer, ended, last) in enumerate(self._answers(batch, [0], outputs, options))
        )

    def _begin(self, batch: Encoded, rows: list[int], options: Options) -> Any:
        x = batch.items[rows]  # a copy, with NaN in its gaps
        arrays = [array if self.takes_batch else array[0] for array in (x, batch.kind.observed(x))]
        given = {name: value for name in self._options if (value := getattr(options, name)) is not None}
        return self._guarded(lambda: self._call(*arrays, **given))

    def _answers(
        self, batch: Encoded, rows: list[int], outputs: Iterator[Any], options: Options
    ) -> Iterator[tuple[np.ndarray, bool, bool]]:
        """Each answer, whether the generator ends with it, and whether it is the last to be asked for."""
        limit, end = options.max_steps or MAX_STEPS, object()
        if (output := self._guarded(lambda: next(outputs, end))) is end:
            raise MethodError(f"The method {self.label!r} ended with no answer. Yield at least one.")
        for index in range(limit + 1):
            answer = self._checked(output, batch, rows)  # before its next step can change it in place
            output = self._guarded(lambda: next(outputs, end))
            yield answer, output is end, output is end or index == limit
            if output is end:
                return

    def _guarded(self, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except Exception as error:
            raise MethodError(f"The method {self.label!r} raised {type(error).__name__}: {error}") from error

    def _checked(self, output: Any, batch: Encoded, rows: list[int]) -> np.ndarray:
        subject, shape = f"The answer of the method {self.label!r}", (len(rows), *batch.kind.item_shape)
        answer, wanted = as_array(subject, output), shape if self.takes_batch else shape[1:]
        if answer.shape != wanted:
            raise MethodError(f"{subject} has shape {answer.shape}. Return the shape of x, {wanted}.")
        if not np.isfinite(answer).all():
            raise MethodError(f"{subject} holds NaN or infinity. The gaps of x are NaN: replace them first.")
        if batch.kind.bounded and np.abs(answer).max() > FAR:
            raise MethodError(f"{subject} reaches {np.abs(answer).max():g}. Return floats in [0, 1].")
        answer = answer.astype(batch.items.dtype).reshape(shape)
        return answer.clip(0, 1) if batch.kind.bounded else answer
