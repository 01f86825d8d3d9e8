"""What users saved with c9909d1 still opens, and gives the answers that it gave then."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import vadviz
from tests.released import record
from vadviz.host import catalog

STORED = Path(__file__).parent / "stored"
FACES = Path(__file__).parent / "faces-68"  # a copy of that release's, since the shipped one has trained on
ITEMS = dict(np.load(STORED / "items.npz"))
SURFACE = json.loads((STORED / "surface.json").read_bytes())
SECOND = Path(__file__).parent / "second"  # of d171851
SECOND_SURFACE = json.loads((SECOND / "surface.json").read_bytes())
ADDED = "vae-masked"  # which neither release shipped or trained


def load_released(name, **options):
    return vadviz.load(FACES if name == "faces-68" else name, **options)


def assert_as_released(name, found, tolerance=2e-3, folder=STORED):
    """Another processor rounds otherwise, so the tolerance is a share of each array's own spread."""
    released = np.load(folder / "answers" / f"{name}.npz")
    assert {key for key in found if not key.startswith(ADDED)} == set(released)
    for key, then in released.items():
        margin = tolerance * np.std(then) + 1e-5 * np.abs(then).max()
        np.testing.assert_allclose(found[key], then, rtol=0, atol=margin, err_msg=key)


@pytest.mark.parametrize("kind", record.KINDS)
def test_a_bundle_gives_the_same_answers_before_and_after_saving_it_again(kind, tmp_path):
    bundle = vadviz.load(STORED / "bundles" / kind)
    assert_as_released(kind, record.answers(bundle, ITEMS[kind]))
    again = shutil.copytree(STORED / "bundles" / kind, tmp_path / kind)
    bundle.save(again, overwrite=True, with_items=True)
    assert_as_released(kind, record.answers(vadviz.load(again), ITEMS[kind]))


@pytest.mark.parametrize("name", record.SHIPPED)
def test_a_shipped_bundle_gives_the_same_answers(name):
    bundle = load_released(name)
    assert_as_released(name, record.answers(bundle, bundle.samples.items, prior="standard"))


@pytest.mark.parametrize(
    ("stage", "remaining", "tolerance"),
    [
        ("first", [3, 4], 0.02),
        # Some processors train the second stage in bfloat16.
        pytest.param("second", [2], 0.2, marks=pytest.mark.slow),
    ],
)
def test_a_checkpoint_resumes_where_it_stopped(stage, remaining, tolerance, tmp_path):
    folder, epochs = shutil.copytree(STORED / f"{stage}-stage", tmp_path / "run"), []
    bundle = record.train_in(folder, ITEMS["grey"], stage, lambda at: epochs.append(at.epoch))
    assert epochs == [*remaining, 1, 2, 3, 4]  # and then those of the added method
    assert_as_released(f"{stage}-stage", record.answers(bundle, ITEMS["grey"], prior="standard"), tolerance)


def open_scene(name, form):
    file = STORED / f"{name}.scene.json"
    explorer = vadviz.explore(scene=file if form == "file" else None)
    if form == "link":
        explorer.open_link(SURFACE["links"][name])
    return explorer, json.loads(file.read_bytes())


@pytest.mark.parametrize("form", ["file", "link"])
@pytest.mark.parametrize("name", record.SCENES)
def test_a_scene_opens_whole(name, form, monkeypatch):
    monkeypatch.delenv("VADVIZ_DATA", raising=False)  # it was saved with the synthetic faces
    monkeypatch.setattr(catalog, "load", load_released)
    explorer, saved = open_scene(name, form)
    assert {key: explorer.scene[key] for key in saved} == saved
    assert_as_released(name, record.shown(explorer))
    explorer.close()


@pytest.mark.parametrize("form", ["file", "link"])
def test_a_face_scene_opens_whole_on_the_retrained_bundle(form, monkeypatch):
    monkeypatch.delenv("VADVIZ_DATA", raising=False)
    explorer, saved = open_scene("face", form)
    assert explorer.scene["checksums"]["gallery"] == saved.pop("checksums")["gallery"]
    assert {key: explorer.scene[key] for key in saved} == saved
    then, shown = np.load(STORED / "answers" / "face.npz"), explorer.observed
    for name, result in explorer.results.items():
        np.testing.assert_allclose(result.filled[shown], then[name][shown], atol=1e-3)
    assert np.array_equal(explorer.bundle.samples.items, vadviz.load(FACES).samples.items)
    explorer.close()


def test_a_tour_says_the_same():
    assert record.explanations(STORED / "tour.toml") == SURFACE["explanations"]


def test_a_sweep_needs_no_new_run(tmp_path):
    shutil.copytree(STORED / "sweep" / "runs", tmp_path / "runs")
    assert vadviz.reproduce(tmp_path, quick=True, progress=False).performed == 0
    for name in ("results.csv", "settings.json"):
        assert (tmp_path / name).read_text() == (STORED / "sweep" / name).read_text()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_pickled_pipeline_and_a_saved_imputer_give_the_same_answers():
    pipeline, table = pickle.loads((STORED / "pipeline.pickle").read_bytes()), ITEMS["table"]
    for imputer in (pipeline[0], vadviz.VADImputer.load(STORED / "bundles" / "imputer")):
        found = {"predicted": pipeline.predict(table), "filled": imputer.transform(table)}
        assert_as_released("pipeline", found)
