import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vadviz import random_mask
from vadviz.kinds.masks import IMAGE_MASKS


@given(st.sampled_from(list(IMAGE_MASKS)), st.floats(0, 1), st.integers(0, 2**32), st.integers(16, 32))
def test_a_mask_is_seeded_and_hides_about_its_rate(kind, rate, seed, width):
    observed = random_mask(kind, (2, 28, width), rate, seed)
    assert (observed.shape, observed.dtype) == ((2, 28, width), bool)
    assert np.array_equal(observed, random_mask(kind, (2, 28, width), rate, seed))
    assert (~observed).mean(axis=(1, 2)) == pytest.approx(rate, abs=0.05)


@pytest.mark.parametrize("kind", IMAGE_MASKS)
def test_masks_vary_and_reach_both_extremes(kind):
    assert len(np.unique(random_mask(kind, (20, 28, 28)), axis=0)) > 2
    assert not np.array_equal(*(random_mask(kind, (20, 28, 28), seed=seed) for seed in (0, 1)))
    assert random_mask(kind, (28, 28), 0).all()
    assert not random_mask(kind, (28, 28), 1).any()


def test_a_quarter_block_is_14_by_14():
    hidden = ~random_mask("block", (28, 28), 0.25)
    assert (hidden.any(axis=0).sum(), hidden.any(axis=1).sum(), hidden.sum()) == (14, 14, 196)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("blob", (28, 28)), "'blob'.*block"),
        (("block", (784,)), r"\(784,\)"),
        (("block", (28, 28), 50), "0 to 1; got 50"),
        (("block", (28, 28), float("nan")), "got nan"),
        (("block", (28, 28), 0.5, -1), "seed"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        random_mask(*arguments)
