"""300-W: its forms and splits, and training on two styles of labelling."""

import shutil
from pathlib import PurePath

import numpy as np
import pytest
import torch

import vadviz
from tests.data.test_faces import write
from tests.released.test_stored import FACES
from vadviz.datasets import ibug
from vadviz.formats.landmarks import pts
from vadviz.kinds.kind import Data
from vadviz.training.priors import training_data

NAME = "faces-68"
LINE = np.arange(136).reshape(68, 2)
SPLITS = ("train", "validation", "test")
OFFICIAL_TESTS = ("helen/testset/7_1", "lfpw/testset/image_0001", "ibug/image_092 _01")
TRAINING = (
    *(f"afw/{picture}_{face}" for picture in range(100, 112) for face in (1, 12)),
    *(f"helen/trainset/{picture}_1" for picture in range(200, 206)),
    *(f"lfpw/trainset/image_{picture:04}" for picture in range(1, 7)),
)


def numbers(faces):
    return faces[:, 0, 0].round().astype(int).tolist()


@pytest.fixture
def unpacked(tmp_path, monkeypatch):
    """The official layout. A face's first coordinate is its place in the list of names."""
    monkeypatch.setenv("VADVIZ_DATA", str(tmp_path))
    for number, name in enumerate((*TRAINING, *OFFICIAL_TESTS)):
        write(tmp_path / "300W" / f"{name}.pts", pts.write(number + LINE))
        write(tmp_path / "300W" / f"{name}.jpg", b"\xff\xd8")
    write(tmp_path / "300W" / "afw/100_1_mirror.pts", pts.write(999 + LINE))
    return tmp_path / "300W"


def test_a_pictures_faces_stay_together_and_official_test_faces_stay_test_faces(unpacked):
    found = {split: numbers(ibug.load(split, None)) for split in SPLITS}
    side = {number: split for split in SPLITS for number in found[split]}
    assert sorted(np.concatenate([*found.values()])) == [*range(len(TRAINING) + len(OFFICIAL_TESTS))]
    assert all(side[number] == side[number + 1] for number in range(0, 24, 2))
    assert {side[number] for number in range(len(TRAINING))} == set(SPLITS)
    assert {side[len(TRAINING) + number] for number in range(len(OFFICIAL_TESTS))} == {"test"}
    assert ibug.split_of(PurePath("300W/01_Indoor/indoor_001.pts")) == "test"


@pytest.mark.parametrize("form", ["zips", "zips beside their files", "one tar"])
def test_packing_changes_neither_the_splits_nor_the_order(unpacked, form):
    before = [numbers(ibug.load(split, None)) for split in SPLITS]
    if form == "one tar":
        shutil.make_archive(str(unpacked.with_name("300w_labels")), "xztar", unpacked)
        shutil.rmtree(unpacked)
    else:
        for source in list(unpacked.iterdir()):
            shutil.make_archive(str(source), "zip", source)
            if form == "zips":
                shutil.rmtree(source)
    assert ibug.at_hand()
    assert [numbers(ibug.load(split, None)) for split in SPLITS] == before


def test_pictures_that_were_uploaded_together_stay_together():
    albums = [
        {ibug.split_of(PurePath(f"helen/{album}{picture}_1.pts")) for picture in (100_200, 104_321, 990_000)}
        for album in range(1840, 1870)
    ]
    assert {len(sides) for sides in albums} == {1}
    assert set.union(*albums) == set(SPLITS)


def test_its_training_faces_join_merl_ravs_where_both_are_at_hand(unpacked, tmp_path, monkeypatch):
    with pytest.raises(FileNotFoundError, match="no MERL-RAV labels"):
        vadviz.load_data(NAME)
    write(tmp_path / "merl-rav/left/trainset/labels/a.pts", "501 501\n" * 68)
    write(tmp_path / "merl-rav/left/testset/labels/b.pts", "601 601\n" * 68)
    training = numbers(ibug.load("train", None))
    assert numbers(vadviz.load_data(NAME).items) == [500, *training]

    monkeypatch.delenv("VADVIZ_DATA")
    data = vadviz.load_data(NAME, folder=tmp_path)
    assert numbers(data.items) == [500, *training]
    assert [data.classes[label] for label in data.labels] == ["Left", *["300-W"] * len(training)]
    assert data.classes[data.other_style] == "300-W"
    assert numbers(vadviz.load_data(NAME, "test", tmp_path).items) == [600]
    assert numbers(vadviz.load_data(NAME, folder=tmp_path / "merl-rav").items) == [500]

    monkeypatch.setenv("VADVIZ_DATA", str(tmp_path))
    shutil.rmtree(unpacked)
    assert numbers(vadviz.load_data(NAME).items) == [500]
    with pytest.raises(FileNotFoundError, match=r"no 300-W labels.*https://ibug\.doc.*VADVIZ_DATA"):
        ibug.load("test", None)


@pytest.mark.slow
def test_a_bundle_finds_its_training_faces_again_with_or_without_the_other_style(unpacked, tmp_path):
    faces = vadviz.load(NAME).samples.items + 100
    for face, file in zip(faces, sorted(unpacked.rglob("*.pts")), strict=False):
        write(file, pts.write(face))
    for number, face in enumerate(faces[100:130]):
        write(tmp_path / f"merl-rav/left/trainset/labels/{number}.pts", pts.write(face))
    counts = []
    for folder in (tmp_path / "merl-rav", tmp_path):
        bundle = vadviz.train(NAME, folder=folder, epochs=1, puzzles=0, priors=False, progress=False)
        counts.append(len(training_data(bundle).views[""].training.x))
        assert counts[-1] == bundle.about["training"]["items"]
    assert counts[0] == 27 < counts[1]


def test_a_damaged_file_is_named(unpacked):
    write(unpacked / "ibug/short.pts", "1 1\n" * 5)
    with pytest.raises(ValueError, match=r"short\.pts.*5 points, but 68"):
        ibug.load("test", None)
    write(unpacked / "labels.tar.xz", b"\xfd7zXZ\0")
    with pytest.raises(ValueError, match=r"labels\.tar\.xz is cut off"):
        ibug.load("train", None)


@pytest.mark.slow
def test_the_other_style_gets_a_component_of_its_own():
    faces = vadviz.load("faces-68").samples.items[:200].copy()
    labels = (np.arange(200) % 4 == 0).astype(int)
    faces[labels == 1, 8, 1] += 20  # their labellers put the chin lower
    data = Data(faces, labels, ("Usual", "Low chin"), other_style=1)
    bundle = vadviz.train(data, preset="tiny", epochs=2, puzzles=100, progress=False)
    usual, other = bundle.kind.generated(bundle.model("vad-plus").corrected.mixture.means)
    assert other[8, 1] - usual[8, 1] > 2  # of 20, since it is shrunk towards all the faces


@pytest.mark.real_data("300w")
def test_no_real_face_is_in_two_splits():
    faces = np.concatenate([ibug.load(split, None) for split in SPLITS])
    assert len(np.unique(faces, axis=0)) == len(faces) >= 1207


def test_only_a_bundle_from_before_the_two_styles_blends_its_fills(tmp_path):
    vadviz.load(NAME).save(tmp_path / "now")
    vadviz.load(FACES).save(tmp_path / "then")
    for name, blends in {"now": False, "then": True}.items():
        bundle = vadviz.load(tmp_path / name)
        batch = bundle.encode(bundle.samples.items[:2], vadviz.random_mask("mouth", (68, 2)))
        mean, _ = bundle.kind.pose_adjustment(batch.x, batch.observed)(batch.x, torch.ones_like(batch.x))
        assert torch.equal(mean, batch.x) != blends


@pytest.mark.real_data("300w")
def test_the_shipped_bundle_has_learned_the_style():
    faces = ibug.load("validation", None)
    for mask, most in {"random": 0.85, "mouth": 0.95}.items():
        observed = vadviz.random_mask(mask, faces.shape, 0.5)
        now, then = (vadviz.evaluate(vadviz.load(one), faces, observed, "vad-plus") for one in (NAME, FACES))
        assert now["vad-plus"]["inter-ocular"] < most * then["vad-plus"]["inter-ocular"]
