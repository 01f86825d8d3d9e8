"""The homework's pictures, from flat tensors."""

from collections.abc import Mapping

import numpy as np
from torch import Tensor

from vadviz.figure import Column, Figure
from vadviz.homework.marking import described
from vadviz.kinds.images import Images
from vadviz.methods.function import Function

SHAPE, PICTURED = (28, 28), 3


def picture(x: Tensor, answers: Mapping[str, Tensor], truth: Tensor) -> Figure:
    """A row for each of the first three images: `x` with NaN in its gaps, each answer, and the truth."""

    def images(name: str, flat: Tensor) -> np.ndarray:
        if not isinstance(flat, Tensor) or flat.shape != (len(x), np.prod(SHAPE)):
            raise ValueError(f"{name} is {described(flat)}. Pass a tensor of shape [{len(x)}, 784].")
        return flat[:PICTURED].detach().cpu().reshape(-1, *SHAPE).numpy()

    columns = [Column(title, Function.colour, images(repr(title), flat)) for title, flat in answers.items()]
    return Figure(Images(SHAPE), images("x", x), columns, images("truth", truth))
