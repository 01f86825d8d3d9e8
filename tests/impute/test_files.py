"""Arrays, landmarks and pictures come back in their own format, with only the gaps changed."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.data.pictures import mask_png
from tests.data.test_formats import FACE, FILES, GAPPED, dlib, ljson, pts, row
from vadviz import read_landmarks

RNG = np.random.default_rng(0)
GAP = np.zeros((6, 8), bool)
GAP[1:3, 2:7] = True


@pytest.mark.parametrize("name", [name for name, (_, faces) in FILES.items() if np.isnan(faces).any()])
def test_a_landmark_folder_keeps_each_format(impute, fill_with, name):
    content, faces = FILES[name]
    Path("in/deep").mkdir(parents=True)
    Path("in/deep", name).write_bytes(content if isinstance(content, bytes) else content.encode())
    Path("in/whole.pts").write_text(pts())
    lost = np.isnan([*faces, FACE]).all(axis=(1, 2))[:, None, None]
    expected = np.where(lost, np.nan, FACE)
    fill_with(expected)
    impute("in", "-o", "out")
    assert read_landmarks("out").points == pytest.approx(expected, nan_ok=True)
    assert Path("out/whole.pts").read_text() == pts()


HALF = np.where(np.arange(136).reshape(68, 2) == 9, np.nan, GAPPED)
HEADER = row(["frame", *(f"{axis}_{index}" for axis in "xy" for index in range(68))], ", ")
TYPED = {
    "a.pts": lambda face: "// by hand\n" + pts(face).replace(".", ","),
    "a.ljson": lambda face: json.dumps(ljson(face), indent=2),
    "a.xml": lambda face: dlib(face, FACE).replace("\n<part", "\n  <part"),
    "a.csv": lambda face: HEADER + row([1, *face.T.flat], ", "),
}


@pytest.mark.parametrize("name", TYPED)
def test_only_missing_coordinates_change(impute, fill_with, name):
    gapped = HALF if name in ("a.pts", "a.csv") else np.where(np.arange(68)[:, None] % 66 < 2, np.nan, GAPPED)
    fill_with(np.where(np.isnan(gapped), FACE, 0))
    Path(name).write_text(TYPED[name](gapped), encoding="utf-16", newline="\r\n")
    assert "of 68 points" in impute(name, "-o", f"out-{name}")
    assert Path(f"out-{name}").read_bytes() == TYPED[name](FACE).replace("\n", "\r\n").encode("utf-16")


@pytest.mark.parametrize(
    ("shape", "dtype", "white", "kind", "items"),
    [
        ((30,), "f8", 1, "table", (30, 1)),
        ((30, 5), ">f4", 1, "table", (30, 5)),
        ((30, 2), "f8", 1, "table", (30, 2)),
        ((30, 5, 6), "f8", -1, "table", (30, 30)),
        ((30, 5, 6), "f2", 1, "images", (30, 5, 6)),
        ((30, 3, 5, 6), "f4", 255, "images", (30, 5, 6, 3)),
        ((5, 6, 3), "f4", 1, "images", (1, 5, 6, 3)),
        ((30, 9, 2), "f8", 1, "landmarks", (30, 9, 2)),
        ((68, 2), "f8", 1, "landmarks", (1, 68, 2)),
    ],
)
def test_an_array_keeps_its_shape_and_type(impute, fill_with, shape, dtype, white, kind, items):
    rng = np.random.default_rng(0)
    array = np.asfortranarray(np.where(rng.random(shape) < 0.2, np.nan, white * rng.random(shape)), dtype)
    np.save("in.npy", array)
    shown = fill_with(0.5)
    impute("in.npy", "-o", "out.npy")
    out = np.load("out.npy")
    assert (shown[0].kind, shown[0].values.shape, out.dtype) == (kind, items, array.dtype)
    assert np.array_equal(out, np.where(np.isnan(array), 0.5 * abs(white), array))


def test_an_npz_keeps_its_other_members_and_may_hold_the_mask(impute, fill_with):
    images = RNG.integers(0, 256, (4, 6, 8), np.uint8)
    np.savez_compressed("in.npz", x=images, observed=~GAP, y=np.arange(4), notes=np.array([{}]), rate=0.5)
    shown = fill_with(0.2)
    impute("in.npz", "-o", "out.npz")
    assert np.array_equal(np.load("out.npz")["x"], np.where(GAP, 51, images))
    assert np.isnan(shown[0].values[:, GAP]).all()
    with zipfile.ZipFile("in.npz") as old, zipfile.ZipFile("out.npz") as new:
        assert [name for name in old.namelist() if old.read(name) != new.read(name)] == ["x.npy"]


def test_an_npz_s_own_mask_or_labels_are_never_taken_for_its_items(impute, fill_with):
    table, gap = np.arange(12.0).reshape(4, 3), np.eye(4, 3, dtype=bool)
    np.save("gap.npy", gap)
    np.savez("masked.npz", mask=~gap, x=table)
    np.savez("labelled.npz", labels=table, x=np.where(gap, np.nan, table))
    shown = fill_with(-1)
    for arguments in (("masked.npz", "--mask", "gap.npy"), ("labelled.npz",)):
        impute(*arguments, "-o", "out.npz", "--overwrite")
        assert np.array_equal(np.load("out.npz")["x"], np.where(gap, -1, table))
        assert len(shown[-1].values) == 4


def test_splits_in_an_npz_are_filled_together(impute, fill_with):
    np.savez("in.npz", train=[[1, -9], [3, 4], [5, 6]], test=[[-9, 8]])
    fill_with(6.7)
    impute("in.npz", "-o", "out.npz", "--missing", "-9")
    out = np.load("out.npz")
    assert out["train"].tolist() == [[1, 7], [3, 4], [5, 6]] and out["test"].tolist() == [[7, 8]]


@pytest.mark.parametrize("code", ["-999.9", "1e20"])
def test_a_code_for_missing_is_found_in_single_precision(impute, fill_with, code):
    np.save("in.npy", np.float32([[1, float(code)], [3, 4], [5, 6]]))
    fill_with(2)
    impute("in.npy", "-o", "out.npy", "--missing", code)
    assert np.load("out.npy").tolist() == [[1, 2], [3, 4], [5, 6]]


def picture(mode):
    if mode == "I;16":
        return Image.fromarray(RNG.integers(0, 65536, GAP.shape, np.uint16))
    return (
        Image.fromarray(RNG.integers(0, 256, (*GAP.shape, 4), np.uint8))
        .convert("RGBA" if "A" in mode else "RGB")
        .convert(mode)
    )


@pytest.mark.parametrize(
    ("mode", "name", "out", "fill"),
    [
        ("L", "a.png", "b.png", 153),
        ("1", "a.png", "b.png", 1),
        ("RGB", "a.jpg", "b.png", 153),
        ("RGB", "a.bmp", "b.webp", 153),
        ("RGBA", "a.png", "b.png", [153, 153, 153, 255]),
        ("LA", "a.png", "b.tif", [153, 255]),
        ("P", "a.gif", "b.png", 153),
        ("I;16", "a.png", "b.png", 39321),
    ],
)
def test_known_pixels_come_back_untouched(impute, fill_with, mode, name, out, fill):
    picture(mode).save(name)
    Path("a_mask.png").write_bytes(mask_png(~GAP))
    shown = fill_with(0.6)
    impute(name, "-o", out)
    before, after = (
        np.asarray(Image.open(name).convert("RGB" if mode == "P" else mode)),
        np.asarray(Image.open(out)),
    )
    assert np.array_equal(after[~GAP], before[~GAP]) and (after[GAP] == fill).all()
    assert np.isnan(shown[0].values[0, GAP]).all()


def test_a_turned_photo_meets_its_mask_upright(impute, fill_with):
    upright, (exif := Image.Exif())[0x0112] = picture("L"), 6
    upright.transpose(Image.Transpose.ROTATE_90).save("a.png", exif=exif)
    Path("m.png").write_bytes(mask_png(~GAP))
    fill_with(0)
    impute("a.png", "-o", "b.png", "--mask", "m.png")
    assert np.array_equal(Image.open("b.png"), np.where(GAP, 0, upright))
    assert 0x0112 not in Image.open("b.png").getexif()


@pytest.mark.parametrize(
    ("mask", "options"),
    [
        ("in/a_mask.png", []),
        ("in/masks/a.png", []),
        ("m/a.png", ["--mask", "m"]),
        ("in/a_mask001.png", ["--mask", "in"]),
    ],
)
def test_a_folders_masks_are_matched_by_name(impute, fill_with, mask, options):
    for folder in ("in/masks", "m"):
        Path(folder).mkdir(parents=True)
    picture("RGB").save("in/a.jpg")
    picture("L").save("in/b.jpg")
    Path(mask).write_bytes(mask_png(~GAP))
    fill_with(1)
    said = impute("in", "-o", "out", *options)
    assert sorted(file.name for file in Path("out").iterdir()) == ["a.png", "b.jpg"] and "as PNG" in said
    assert (np.asarray(Image.open("out/a.png"))[GAP] == 255).all()
    assert Path("out/b.jpg").read_bytes() == Path("in/b.jpg").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.png -o b.png", "Found no mask"),
        ("a.png -o b.png --mask large.png", "65 pixels wide and 6 high, but the image is 8 wide"),
        ("large.png -o b.png --mask large.png", "the limit is 64 pixels"),
        ("a.png -o b.jpg --mask m.png", "Name it b.png"),
        ("a.png -o b.bmp --mask m.png", "cannot hold"),
        ("frames.gif -o b.png --mask m.png", "several frames"),
        ("a.png -o m.png --mask m.png --overwrite", "an input"),
        ("a.png -o b.png --mask m.png --bundle fashion-mnist", "the bundle takes 28×28"),
        ("a.png -o b.png --bundle menpo", "fills landmarks"),
        ("a.npy -o b.csv", "Name it b.npy"),
        ("a.npy -o b.npy --mask turned.npy", "mask has shape (8, 6)"),
        ("a.npy -o b.npy --bundle fashion-mnist", "(28, 28)"),
        ("pickled.npy -o b.npy", "plain numbers"),
        ("a.npy -o b.npy --method best", "Unknown method 'best'"),
        ("cut.npz -o b.npz", "cut off"),
        ("a.xlsx -o b.xlsx", "not a sort of file"),
        ("absent.csv -o b.csv", "does not exist"),
    ],
)
def test_a_mistake_is_one_line(impute, arguments, message):
    picture("RGBA").save("a.png")
    picture("L").save("frames.gif", save_all=True, append_images=[picture("L")])
    Image.new("L", (65, 6)).save("large.png")
    Path("m.png").write_bytes(mask_png(~GAP))
    for name, array in {"a": np.ones((2, 6, 8)), "turned": GAP.T, "pickled": np.array([{}])}.items():
        np.save(name, array)
    for name in ("cut.npz", "a.xlsx"):
        Path(name).write_bytes(b"PK\3\4")
    assert message in impute(*arguments.split(), fails=True)
    assert not list(Path().glob("b.*"))
