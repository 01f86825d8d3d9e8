import warnings
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vadviz
from vadviz.kinds.layouts import LAYOUTS


@pytest.fixture(scope="module", params=["menpo", "faces-68"])
def bundle(request):
    return vadviz.load(request.param)


@pytest.fixture(scope="module")
def faces(bundle):
    return bundle.samples.items[:4].astype(float)


@settings(max_examples=8)
@given(
    shift=st.floats(-1e5, 1e5),
    scale=st.floats(0.002, 500),
    angle=st.floats(-3.14, 3.14),
    mirror=st.sampled_from(["no", "coordinates", "and indices"]),
    rate=st.sampled_from([0.3, 0.88]),
)
@pytest.mark.parametrize("method", ["vad", "vae", "gaussian", "mean"])
def test_moving_scaling_tilting_or_mirroring_a_face_moves_the_answer(
    bundle, faces, method, shift, scale, angle, mirror, rate
):
    matrix = scale * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    matrix[0] *= 1 if mirror == "no" else -1
    order = list(bundle.kind.layout.swapped or ()) if mirror == "and indices" else []
    order = order or slice(None)
    observed = vadviz.random_mask("random", faces.shape, rate)
    plain = bundle.inpaint(faces, observed, method, max_steps=15)
    moved = bundle.inpaint((faces @ matrix + shift)[:, order], observed[:, order], method, max_steps=15)
    assert moved.decoded == pytest.approx((plain.decoded @ matrix + shift)[:, order], abs=0.05 * scale)
    spreads = [np.linalg.norm(result.std, axis=2) for result in (moved, plain)]
    assert spreads[0] == pytest.approx(scale * spreads[1][:, order], rel=0.01)


def test_hidden_coordinates_do_not_reach_the_pose(bundle, faces):
    observed = vadviz.random_mask("one side", faces.shape)
    poisoned = np.where(observed[..., None], faces, 1e7 - faces)
    first, second = (bundle.kind.encode(bundle.kind.read(x, observed).values) for x in (faces, poisoned))
    assert np.array_equal(first.x, second.x)
    assert np.array_equal(first.restore(first.x), second.restore(first.x))
    assert first.restore(first.x)[observed] == pytest.approx(faces[observed], abs=1e-3)


def test_a_face_with_too_few_distinct_points_is_named_and_the_rest_are_filled(bundle, faces):
    x = faces.copy()
    x[0, 2:] = x[1] = np.nan
    x[2, :] = x[2, 0]
    x[2, 5:] = x[3, 1:8] = x[3, 9:19] = x[3, 20:] = np.nan  # face 3 keeps exactly three
    with pytest.warns(UserWarning, match="item 0 has 2 distinct.*item 1 has 0.*item 2 has 1 "):
        result = bundle.inpaint(x)
    assert np.array_equal(result.filled[:3], x[:3], equal_nan=True)
    assert np.isfinite(result.filled[3]).all()


def test_a_point_with_one_coordinate_is_hidden_whole(bundle, faces):
    half, whole = faces[0].copy(), faces[0].copy()
    half[5, 0] = whole[5] = np.nan
    assert np.array_equal(*(bundle.inpaint(x, method="gaussian").filled for x in (half, whole)))


def test_integer_pixels_get_a_float_answer(bundle, faces):
    observed = vadviz.random_mask("mouth", faces.shape)
    assert bundle.inpaint(faces.astype(np.int16), observed, "mean").filled.dtype == np.float64


def test_another_layout_is_called_out_and_usual_faces_are_not(bundle, faces):
    with pytest.warns(UserWarning, match="item 0 fits the model badly"):
        bundle.inpaint(np.roll(faces[0], 7, axis=0), method="mean")
    with warnings.catch_warnings(action="error"):
        bundle.inpaint(faces, method="mean")


@given(st.floats(0, 1), st.integers(0, 1000), st.sampled_from([39, 68]))
def test_a_random_mask_hides_an_exact_count_and_leaves_three(rate, seed, points):
    observed = vadviz.random_mask("random", (5, points, 2), rate, seed)
    assert observed.shape == (5, points)
    assert set(observed.sum(axis=1)) == {max(3, points - round(rate * points))}


def test_a_random_mask_counts_only_the_points_that_a_face_has(bundle, faces):
    x = faces.copy()
    x[:, 10:] = np.nan
    assert set(bundle.kind.draw_mask("random", x, 0.9, 0)[:, :10].sum(axis=1)) == {3}


def test_errors_are_shares_of_the_faces_size(bundle, faces):
    observed = vadviz.random_mask("nose", faces[:1].shape)
    scores = vadviz.evaluate(bundle, faces[0], observed, "mean")["mean"]
    miss = (bundle.inpaint(faces[:1], observed, "mean").filled - faces[:1])[~observed]
    sides, distance = np.ptp(faces[0], axis=0), np.linalg.norm(miss, axis=1).mean()
    assert scores["missing"] == pytest.approx(np.square(miss / sides.max()).mean())
    assert scores["box diagonal"] == pytest.approx(distance / np.hypot(*sides))
    if len(faces[0]) == 68:
        assert scores["inter-ocular"] == pytest.approx(distance / np.linalg.norm(faces[0, 36] - faces[0, 45]))


def test_the_left_right_swap_maps_each_part_onto_itself():
    layout = LAYOUTS[68]
    swapped = np.array(layout.swapped)
    assert np.array_equal(swapped[swapped], np.arange(68))
    links = {frozenset(link) for line in layout.lines for link in pairwise(line)}
    assert {frozenset(swapped[list(link)]) for link in links} == links


@pytest.mark.real_data("menpo")
def test_on_real_menpo_faces_the_vad_meets_its_target():
    bundle, faces = vadviz.load("menpo"), vadviz.load_data("menpo", "test").items[:300]
    scores = vadviz.evaluate(bundle, faces, vadviz.random_mask("random", faces.shape, 0.5), ["vad", "vae"])
    assert scores["vad"]["missing"] < min(3e-4, scores["vae"]["missing"])


@pytest.mark.real_data("faces-68")
def test_merl_rav_keeps_its_real_gaps():
    faces = vadviz.load_data("faces-68", "test").items
    assert faces.shape == (3865, 68, 2)
    assert 0.1 < np.isnan(faces).mean() < 0.15
