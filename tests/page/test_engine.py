"""The tolerances here are those that docs/page.md states."""

import copy
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch

import vadviz
from tests.page.engine import differences, drive, fill, floats, varied_masks
from vadviz.kinds.kind import Data
from vadviz.methods import VAD, VAE
from vadviz.page.contents import _stored, contents
from vadviz.paper.model import Architecture, Objective, initialise
from vadviz.training.evaluation import errors

TOLERANCE = 1e-5
PARTED = 1e-2  # of a run that rounding has sent another way


@cache
def shipped(name):
    """With fewer samples, which are slow to frame."""
    bundle = vadviz.load(name)
    return replace(bundle, samples=bundle.samples.take(slice(12)))


def assert_agrees(bundle, masks):
    found = differences(bundle, masks)
    assert found["vae"].max() < TOLERANCE and found["early loss"].max() < TOLERANCE
    assert ((found["last"] > TOLERANCE) | (found["steps"] > 0)).sum() <= len(masks) // 8, found
    assert found["last"].max() < PARTED


@pytest.mark.parametrize("name", ["fashion-mnist", "faces-68", "menpo"])
def test_the_shipped_pairs_answer_as_in_python(name):
    assert_agrees(shipped(name), varied_masks(shipped(name), 10))


@pytest.mark.parametrize(
    ("depth", "objective"),
    [(0, Objective(0.1)), (1, Objective(0.2, kl_weight=0, log_variance=-6)), (3, Objective(0.05, 2.5))],
)
def test_any_depth_and_objective_with_nothing_or_everything_hidden(tiny, depth, objective):
    shape = Architecture(tiny.kind.size, 3, 16, depth, bounded=True)
    models = {"vad": VAD(shape, objective), "vae": VAE(shape, objective)}
    for seed, model in enumerate(models.values()):
        initialise(model, torch.Generator().manual_seed(seed))
        model.half().float().requires_grad_(False)
    whole = np.ones(tiny.kind.mask_shape, bool)
    assert_agrees(replace(tiny, models=models), [whole, ~whole, *varied_masks(tiny, 6)])


def test_weights_finer_than_float16_move_the_answers_only_a_little(tiny):
    finer = copy.deepcopy(tiny)
    for name in ("vad", "vae"):
        for weights in finer.model(name).requires_grad_(False).parameters():
            weights *= 1.01
    found = differences(finer, varied_masks(finer, 5))
    assert TOLERANCE < found["vae"].max() < PARTED and found["last"].max() < PARTED


def test_every_finite_float16_is_read_exactly(tiny):
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    values = values[np.isfinite(values)]
    (read,) = drive("read", contents(tiny), [_stored(values, "float16")])
    np.testing.assert_array_equal(read, values.astype(float))


@pytest.mark.parametrize("name", ["fashion-mnist", "faces-68"])
def test_errors_are_the_librarys_and_hidden_values_change_no_answer(name):
    bundle = shipped(name)
    kind, (mask,) = bundle.kind, varied_masks(bundle, 1)
    truth = kind.read(bundle.samples.items[:1]).values
    truth[0, 5] = np.nan  # the item's own gap
    observed = mask & kind.observed(truth)[0]
    other = np.where(np.isnan(kind.hide(truth, observed[None])), truth / 3 + 0.5, truth)
    first, second = (fill(replace(bundle, samples=Data(items)), [mask])[0] for items in (truth, other))
    assert first["loss"] == second["loss"]
    for method in ("last", "vae"):
        answer = first[method]
        assert answer["decoded"] == second[method]["decoded"] and answer["hidden"] != second[method]["hidden"]
        scored = errors(kind, floats(answer["decoded"]).reshape(truth.shape), truth, observed[None])
        assert [answer["hidden"], answer["observed"]] == pytest.approx(
            [scored["missing"], scored["incomplete"]]
        )


@pytest.mark.parametrize("name", ["faces-68", "menpo"])
def test_a_face_is_placed_as_in_python_however_it_lies(name):
    bundle, rng = shipped(name), np.random.default_rng(0)
    kind, faces = bundle.kind, []
    for index in range(60):
        face = bundle.samples.items[index % 12] * (rng.choice([-1, 1]), 1)
        if kind.layout.swapped and index % 3 == 0:
            face = face[list(kind.layout.swapped)]
        along, across = 10 ** rng.uniform(-2, 2) * rng.normal(size=2)
        face = (face + rng.normal(0, 300, 2)) @ np.array([[along, across], [-across, along]])
        face[rng.permutation(len(face))[rng.choice([3, 4, 6, 12, 30, 68]) :]] = np.nan
        faces.append(face.astype(np.float32))
    batch, decoded = kind.encode(np.stack(faces)), torch.from_numpy(rng.normal(size=(60, kind.size)))
    cases = [
        {"face": np.where(np.isnan(face), None, face).ravel().tolist(), "decoded": values.tolist()}
        for face, values in zip(faces, decoded, strict=True)
    ]
    found = drive("place", contents(bundle), cases)
    x, restored = (floats([face[key] for face in found]) for key in ("x", "restored"))
    np.testing.assert_allclose(x, torch.where(batch.observed, batch.x, torch.nan), atol=TOLERANCE)
    wanted = batch.restore(decoded)
    misses = (restored - wanted.reshape(60, -1)) / kind.error_unit(wanted)[:, 0]
    assert np.abs(misses).max() < TOLERANCE


def test_three_points_in_two_places_are_refused():
    face = [1, 2, 1, 2, 5, 6, *[None] * 72]
    (found,) = drive("place", contents(shipped("menpo")), [{"face": face, "decoded": []}])
    assert "needs 3 distinct observed points, and this has 2" in found["refusal"]
