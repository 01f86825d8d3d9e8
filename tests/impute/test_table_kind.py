import numpy as np
import pytest
import torch

import vadviz
from vadviz.impute.tables.kind import MAX_COLUMNS, Table


def fitted(x):
    return Table(x.shape[1]).fitted(x)


def test_only_a_sign_or_a_pile_bounds_a_fill():
    rng = np.random.default_rng(0)
    kind = fitted(np.stack([rng.normal(size=200), 5 + rng.random(200), rng.integers(1, 6, 200)], axis=1))
    assert kind.low.tolist() == [-np.inf, 0, 1] and kind.high.tolist() == [np.inf, np.inf, 5]


@pytest.mark.parametrize("shape", [(28, 28, 1), (28, 20, 1), (20, 28, 1), (28, 28, 3)])
def test_flattened_pictures_are_recognised(shape):
    images = vadviz.load().samples.items[:, : shape[0], : shape[1], None] * np.linspace(1, 0.6, shape[2])
    x = images.reshape(len(images), -1)
    rng = np.random.default_rng(0)
    x[rng.random(x.shape) < 0.5] = np.nan
    assert fitted(x).grid == shape
    shuffled = fitted(x[:, rng.permutation(x.shape[1])])
    assert shuffled.bounded and not shuffled.grid


def test_masks_hide_known_values():
    x = np.where(np.arange(600).reshape(100, 6) % 5, 1.0, np.nan)
    assert (~Table(6).draw_mask("random", x, 0.25, 0) & ~np.isnan(x)).sum() == 120
    assert (~Table(6).training_masks(x, np.random.default_rng(0)) & ~np.isnan(x)).any(axis=1).all()


def test_limits():
    with pytest.raises(ValueError, match="number of columns"):
        vadviz.train(np.zeros((3, MAX_COLUMNS + 1)))
    with pytest.raises(ValueError, match="reaches 1e"):
        vadviz.train(np.full((3, 2), 1e200))


def test_among_pixels_a_constant_column_keeps_its_value_and_an_empty_one_gets_zero():
    x = vadviz.load().samples.items.reshape(-1, 784).astype(float)
    x[:, 400], x[:, 401] = 200, np.nan
    assert fitted(x).generated(torch.full((1, 784), 0.4))[0, 399:402] == pytest.approx([102, 200, 0])
