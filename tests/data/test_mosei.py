import h5py
import numpy as np
import pytest

import vadviz
from vadviz.datasets import mosei

WIDTHS = {"TimestampedWordVectors": 300, "VisualFacet42": 35, "COVAREP": 74}


@pytest.fixture
def folder(tmp_path):
    """Twelve videos of two sentences. Frame t of video v holds v + t, and a little noise beyond column 1."""
    rng = np.random.default_rng(0)
    for name, width in {"Labels": 7, **WIDTHS}.items():
        with h5py.File(tmp_path / f"CMU_MOSEI_{name}.csd", "w") as file:
            file.create_group(f"{name}/metadata")
            for video in range(12):
                if (name, video) == ("VisualFacet42", 1):
                    continue
                intervals = np.array([[0, 2], [2, 4]] if name == "Labels" else [[t, t + 1] for t in range(5)])
                features = video + np.arange(len(intervals))[:, None] + np.zeros(width)
                features[:, 2:] += rng.normal(0, 0.1, features[:, 2:].shape)
                if name == "COVAREP":
                    features[0, 0] = features[:, 1] = -np.inf
                group = file.create_group(f"{name}/data/video{video:02}")
                group["features"], group["intervals"] = features, intervals
    return tmp_path


def test_a_row_is_the_sentences_means_with_non_finite_values_missing(folder):
    rows, videos = mosei.load(folder)
    assert rows.shape == (24, 409)
    assert videos[:4].tolist() == [0, 0, 1, 1]
    assert rows[:2, [0, 300, 335]].tolist() == [[0.5, 0.5, 1], [2.5, 2.5, 2.5]]
    assert np.isnan(rows[:, 336]).all()
    assert np.isnan(rows[2:4, 300:335]).all()
    assert np.isnan(rows).sum() == 24 + 2 * 35


@pytest.mark.slow
def test_the_experiments_run_on_it(folder, tmp_path, small_plan):
    done = vadviz.reproduce(tmp_path / "out", quick=True, datasets=["mosei"], folder=folder, progress=False)
    assert not done.failures
    assert len(done.rows) == 12
    assert all(np.isfinite(row.full) for row in done.rows)


def test_a_cut_off_or_absent_file_is_named(folder):
    file = folder / "CMU_MOSEI_COVAREP.csd"
    file.write_bytes(file.read_bytes()[:5000])
    with pytest.raises(ValueError, match=r"COVAREP\.csd is cut off"):
        mosei.load(folder)
    file.unlink()
    with pytest.raises(FileNotFoundError, match="acoustic"):
        mosei.load(folder)
