"""A spread that matches a fill's errors.

A posterior's own spread is far too narrow: it knows one answer to a gap that has several, and nothing of
how wrong its model is. But if a reference method's mean m and spread s are right, then any fill f has the
expected squared error s² + (f − m)². That needs no training, so it serves every bundle.
"""

from collections.abc import Iterable

import numpy as np

from vadviz.kinds.kind import Encoded
from vadviz.methods.base import Method
from vadviz.methods.inference import Options

# A Gaussian gives a plain background some of the object's spread. This was chosen on validation images.
PICTURE_WIDENING = 1.15


def reference_among(methods: Iterable[Method], damaged: bool = False) -> Method | None:
    """One that was trained to know its errors, or else a Gaussian. Only that knows them under damage."""
    references = [method for method in methods if method.reference and not method.guest]
    references = [method for method in references if not damaged or method.knows_damage(Options())]
    return max(references, key=lambda method: method.calibrated, default=None)


def expected_error(reference: Method, batch: Encoded, decoded: np.ndarray) -> np.ndarray:
    """The root of each value's expected squared error, in the items' units."""
    mean, std = reference.answer(batch, Options(), std=True)
    assert std is not None
    if batch.kind.bounded and not reference.calibrated:
        std = PICTURE_WIDENING * std
    return np.hypot(std, decoded - mean)
