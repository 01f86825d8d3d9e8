"""The notebooks on a student's own pictures, model and table."""

import numpy as np
import pytest
from PIL import Image

import vadviz

pytestmark = pytest.mark.slow


@pytest.mark.torchvision
@pytest.mark.real_data("fashion-mnist")
def test_own_images(open_notebook, tmp_path, torchvision_download):
    student = open_notebook("own-images")
    student.run()
    assert student.value("small.kind.item_shape, small.samples.classes[-1]") == [[20, 20], "Ankle boot"]
    assert student.value("bundle.samples.classes") == ["day", "dusk"]
    errors = student.value("errors")
    assert errors["vad-plus"] < errors["mean"] / 3
    student.check_explorer()
    student.do('bundle.save("my-bundle")')
    assert vadviz.load(tmp_path / "my-bundle").samples.items.shape == (60, 15, 20, 3)


@pytest.mark.torchvision
@pytest.mark.parametrize(
    "pictures",
    [
        '"grey"',
        'np.load("gapped.npy")',
        "torch.utils.data.TensorDataset(torch.rand(40, 3, 8, 10, generator=torch.manual_seed(0)))",
    ],
    ids=["folder", "array", "dataset"],
)
def test_own_images_takes_the_students_pictures(open_notebook, blobs, tmp_path, pictures):
    (tmp_path / "grey").mkdir()
    for number, blob in enumerate(blobs[:40]):
        Image.fromarray((255 * blob).astype(np.uint8)).save(tmp_path / "grey" / f"{number}.png")
    np.save(tmp_path / "gapped.npy", np.where(np.arange(10) < 2, np.nan, blobs[:40]))
    student = open_notebook("own-images")
    student.edit("draw", "range(300)", "range(1)")
    student.edit("train", "pictures = landscapes", f"import torch; pictures = {pictures}")
    student.run(last="explore")
    assert student.value("len(held_out), np.isfinite(filled).all()") == [4, True]
    assert len(list((tmp_path / "grey").iterdir())) == 40


def test_own_model(open_notebook):
    student = open_notebook("own-model")
    student.run()
    assert student.value("model.training")  # as the student left it
    errors = student.errors()
    assert errors["vad"] < 0.7 * min(errors["vae"], errors["mean"])
    student.check_explorer()
    student.do("explorer.pair = 'amortisation'")
    losses = student.value("explorer.trajectory.loss")
    assert np.mean(losses[-10:]) < losses[0]
    assert student.value("table.mean['mine'] / table.mean['mean']") < 0.7


def test_own_table(open_notebook):
    student = open_notebook("own-table")
    student.run()
    assert student.value("filled.notna().all(axis=None) and filled.mask(gaps).equals(table)")
    assert student.value("errors['VADImputer'] / errors['mean']") < 0.8
    assert 0.8 < student.value("held") < 0.98
    student.do("again = vadviz.VADImputer.load(folder).transform(table)")
    assert student.value("again.notna().all(axis=None) and again.mask(gaps).equals(table)")
    assert student.value("((again - filled) / table.std()).abs().where(gaps).mean().mean()") < 0.3
    assert student.value("accuracy") > 0.8

    student.do("""
x = np.random.default_rng(1).normal(size=80)
mine = pd.DataFrame({"x": x, "name": "text", "same": 1, "empty": np.nan, "twice": 2 * x})
mine.loc[:5, "twice"] = np.nan
""")
    student.edit("load", "truth = wines", "truth = mine")
    student.edit("pipeline", "cv=3", "cv=2")
    student.run()
    assert student.value("list(filled), filled.notna().all(axis=None)") == [["x", "same", "twice"], True]
    assert student.value("errors['VADImputer'] < errors['mean'] and errors.notna().all()")
