"""Masks that depend on the values."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import vadviz
from vadviz import random_mask
from vadviz.kinds.images import Images

RNG = np.random.default_rng(0)
GREY, COLOUR, FACES = RNG.random((3, 6, 8)), RNG.random((3, 6, 8, 3)), 100 * RNG.random((3, 20, 2))
# Two close pairs, a loose point, and one far out.
FACE = np.array([[0, 0], [1, 0], [10, 10], [10, 12], [0, 9], [60, 60]], float)


def hidden(kind, x, rate=0.5, seed=0):
    return ~random_mask(kind, x.shape, rate, seed, items=x)


@given(st.sampled_from([("brightest", 1), ("darkest", -1)]), st.floats(0, 1), st.booleans())
def test_each_image_loses_exactly_its_own_extreme_pixels(kind, rate, colour):
    (name, sign), x = kind, COLOUR if colour else GREY
    for gap, scores in zip(hidden(name, x, rate), sign * (x.mean(axis=3) if colour else x), strict=True):
        assert gap.sum() == round(48 * rate)
        assert scores[gap].min(initial=np.inf) > scores[~gap].max(initial=-np.inf)


def test_the_seed_breaks_ties_and_changes_nothing_else():
    x = np.zeros((8, 8), np.uint8)
    x[0] = 255
    first, again, second = (hidden("brightest", x, 0.25, seed) for seed in (0, 0, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, second)
    assert first[0].all() and second[0].all() and first.sum() == second.sum() == 16
    assert first[4:].any()  # not simply the first in reading order


def test_colours_that_are_as_bright_tie_despite_rounding():
    levels = RNG.multinomial(250, [1 / 3] * 3, (8, 8))
    grey = np.ones((8, 8))
    assert np.array_equal(hidden("darkest", (levels / 255).astype(np.float32)), hidden("darkest", grey))


def test_torchs_order_of_axes_gives_the_same_mask():
    first = torch.from_numpy(COLOUR).permute(0, 3, 1, 2)
    assert np.array_equal(hidden("brightest", first), hidden("brightest", COLOUR))
    assert np.array_equal(hidden("brightest", GREY[:, None]), hidden("brightest", GREY))


@pytest.mark.parametrize("kind", ["brightest", "darkest"])
def test_the_rate_is_a_share_of_the_pixels_that_an_image_has(kind):
    x = COLOUR.copy()
    x[:, :2, :, 1] = np.nan
    drawn = ~Images(x.shape[1:]).draw_mask(kind, x, 0.25, 0)
    assert drawn[:, 2:].sum(axis=(1, 2)).tolist() == [8, 8, 8] and not drawn[:, :2].any()
    assert np.array_equal(hidden(kind, x, 0.25), drawn | np.isnan(x).any(axis=3))


def test_a_face_loses_its_crowded_or_outermost_points_in_any_pose():
    moved = 3 * FACE @ np.array([[0.6, 0.8], [-0.8, 0.6]]) + 500
    for face in (FACE, moved):
        assert np.flatnonzero(hidden("crowded", face, 1 / 3)).tolist() == [0, 1]
        assert np.flatnonzero(hidden("outermost", face, 1 / 6)).tolist() == [5]


@pytest.mark.parametrize("kind", ["crowded", "outermost"])
def test_a_face_keeps_three_of_the_points_that_it_has(kind):
    x = FACES.copy()
    x[0, 10:, 0], x[1, 1:], x[2] = np.nan, np.nan, np.nan
    assert (~hidden(kind, x, 1)).sum(axis=1).tolist() == [3, 1, 0]


def test_other_masks_do_not_read_the_items_and_an_empty_batch_has_an_empty_mask():
    assert np.array_equal(~hidden("block", GREY), random_mask("block", GREY.shape))
    assert hidden("darkest", GREY[:0]).shape == (0, 6, 8) and hidden("crowded", FACES[:0]).shape == (0, 20)


@pytest.mark.parametrize(
    ("kind", "shape", "items", "message"),
    [
        ("brightest", (6, 8), None, r"depends on the values.*items=x"),
        ("crowded", (68, 2), None, r"depends on the values.*items=x"),
        ("darkest", (6, 8), GREY, r"\(3, 6, 8\), but shape is \(6, 8\)"),
        ("darkest", (6, 8), "boot", "items must be a numeric array"),
        ("brightest", FACES.shape, FACES, "'brightest'.*crowded"),
    ],
)
def test_bad_arguments(kind, shape, items, message):
    with pytest.raises(ValueError, match=message):
        random_mask(kind, shape, items=items)


def test_a_scene_draws_the_mask_on_its_own_item(tiny):
    explorer = vadviz.explore(tiny, scene={"index": 3, "mask": {"kind": "brightest", "rate": 0.2}})
    assert np.array_equal(~explorer.observed, hidden("brightest", explorer.item, 0.2))
    explorer.close()


def test_losing_the_brightest_pixels_costs_more_than_losing_as_many_at_random(fashion):
    x = fashion.samples.items[:20]
    mcar, mnar = (
        vadviz.evaluate(fashion, x, ~hidden(kind, x, 0.3), ["gaussian"])["gaussian"]["missing"]
        for kind in ("random", "brightest")
    )
    assert mnar > 3 * mcar
