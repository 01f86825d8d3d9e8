import shutil
import zipfile

import numpy as np
import pytest

import vadviz
from tests.data.downloads import menpo2d
from vadviz.cli import main
from vadviz.datasets import downloads
from vadviz.formats.landmarks import pts


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.fixture(scope="module")
def faces():
    return {
        points: vadviz.load(name).samples.items[:60].round(2)
        for points, name in [(39, "menpo"), (68, "faces-68")]
    }


@pytest.mark.parametrize("form", ["pts", "list"])
@pytest.mark.parametrize(("name", "points"), [("menpo", 39), ("menpo-68", 68)])
@pytest.mark.slow
def test_the_official_download_trains_and_scores_in_both_layouts(faces, tmp_path, capsys, form, name, points):
    root = tmp_path / "latest download"
    write(root / "README.txt", "Menpo 2D, 39 and 68 points\n")
    for size, items in faces.items():
        for split, part in {"train": items[:50], "test": items[50:]}.items():
            if form == "pts":
                for index, face in enumerate(part):
                    write(root / f"Menpo{split.title()}set" / f"{size}_{index:02}.pts", pts.write(face))
            else:
                rows = [f"image/a b.jpg {'1 ' * 14}{' '.join(map(str, face.flat))}\r\n" for face in part]
                write(root / split.title() / f"Menpo2D_{size}_{split}.TXT", "".join(rows))
    assert vadviz.load_data(name, "test", root).items == pytest.approx(faces[points][50:], abs=1e-3)
    out = str(tmp_path / "bundle")
    assert main(["train", name, "--folder", str(root), "--epochs", "2", "--width", "16", "-o", out]) == 0
    assert main(["evaluate", out, "--folder", str(root), "--items", "2"]) == 0
    assert "| `vad-incomplete` |" in capsys.readouterr().out
    shown = vadviz.load(out).samples
    assert "Synthetic" in shown.note
    assert not np.isclose(shown.items[:, None], faces[points], atol=0.5).all(axis=(2, 3)).any()


@pytest.mark.parametrize("state", ["packed", "unpacked", "both", "packed in a folder"])
@pytest.mark.parametrize("given", ["VADVIZ_DATA", "folder"])
@pytest.mark.parametrize("pointed_at", ["the download", "the folder above"])
def test_menpo2d_works_as_it_comes(faces, tmp_path, monkeypatch, state, given, pointed_at):
    download = menpo2d(tmp_path / "Menpo2D.zip", faces)
    if state in ("unpacked", "both"):
        shutil.unpack_archive(download, tmp_path)
    if state == "unpacked":
        download.unlink()
        download = tmp_path / "Menpo2D"
    if state == "packed in a folder":
        (tmp_path / "menpo").mkdir()
        download = download.rename(tmp_path / "menpo" / "Menpo2D (1).zip").parent
    place = download if pointed_at == "the download" else tmp_path
    monkeypatch.setenv("VADVIZ_DATA", str(place) if given == "VADVIZ_DATA" else "")
    for name, points in [("menpo", 39), ("menpo-68", 68)]:
        for split, wanted in [("train", faces[points][:50]), ("test", faces[points][50:])]:
            found = vadviz.load_data(name, split, place if given == "folder" else None).items
            np.testing.assert_allclose(found, wanted, atol=1e-3)


def test_a_zip_of_pts_files_with_no_split_serves_for_both_with_a_warning(faces, tmp_path):
    with zipfile.ZipFile(tmp_path / "faces.zip", "w") as archive:
        for name, face in {"b": faces[39][1], "a": faces[39][0], "c": faces[68][0]}.items():
            archive.writestr(f"{name}.pts", pts.write(face))
    with pytest.warns(UserWarning, match="may be training faces"):
        found = vadviz.load_data("menpo", "test", tmp_path / "faces.zip").items
    np.testing.assert_allclose(found, faces[39][:2], atol=1e-3)


def test_a_download_that_is_cut_off_or_too_large_is_named(faces, tmp_path, monkeypatch):
    download = menpo2d(tmp_path / "Menpo2D.zip", faces)
    monkeypatch.setattr(downloads, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match=r"profile_train\.txt has .* bytes, and the limit is 1,000"):
        vadviz.load_data("menpo", "train", tmp_path)
    download.write_bytes(download.read_bytes()[:5000])
    with pytest.raises(ValueError, match=r"Menpo2D\.zip is cut off.*Download it again"):
        vadviz.load_data("menpo", "train", tmp_path)


@pytest.mark.parametrize("packed", [None, "xztar", "zip"])
def test_merl_ravs_sign_rule(tmp_path, monkeypatch, packed):
    labels = tmp_path / "unpacked" / "merl_rav_labels"
    write(labels / "left/testset/labels/a.pts", "-1 -1\n-11 -21\n" + "31 41\n" * 66)
    write(labels / "left/trainset/labels/b.pts", "5 5\n" * 68)
    if packed:
        shutil.make_archive(str(tmp_path / "MERL-RAV_dataset-master"), packed, labels.parent)
    monkeypatch.setenv("VADVIZ_DATA", str(tmp_path if packed else labels.parent))
    for _ in range(2):  # the second time from the cache
        data = vadviz.load_data("faces-68", "test")
        assert np.array_equal(data.items[:, :3], [[[np.nan] * 2, [10, 20], [30, 40]]], equal_nan=True)
        assert data.classes[data.labels[0]] == "Left"


@pytest.mark.parametrize(
    ("name", "home"), [("menpo", "jiankangdeng/MenpoBenchmark"), ("faces-68", "abhi1kumar/MERL-RAV_dataset")]
)
def test_without_the_data_the_error_says_how_to_get_it(name, home, monkeypatch):
    monkeypatch.delenv("VADVIZ_DATA", raising=False)
    with pytest.raises(FileNotFoundError, match=f"https://github.com/{home}.*set VADVIZ_DATA"):
        vadviz.load_data(name)


def test_a_cut_off_list_file_is_named(tmp_path):
    write(tmp_path / "train.txt", f"a.jpg\t{'1 ' * 82}\nb.jpg\t1 2 3")
    with pytest.raises(ValueError, match=r"train\.txt, line 2: 3 numbers where 82"):
        vadviz.load_data("menpo", "train", tmp_path)
