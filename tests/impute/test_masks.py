"""Masks as people draw them, and pictures that use few of their bits."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter

import vadviz
from tests.data.pictures import mask_png
from vadviz.impute import filling

GAP = np.zeros((28, 28), bool)
GAP[8:16, 8:16] = True
SHIRT = np.zeros((28, 28), np.uint8)
SHIRT[3:25, 6:22] = np.arange(140, 206, 3)[:, None]
COPY = np.dstack([SHIRT] * 3 + [np.full_like(SHIRT, 255)])
BLACK, WHITE, RED, NOTHING = (0, 0, 0, 255), (255, 255, 255, 255), (255, 0, 0, 255), (0, 0, 0, 0)
TOP = np.arange(28)[:, None, None] < np.full((1, 28, 1), 4)


def drawn(mark, background, gap=GAP):
    return Image.fromarray(np.where(gap[..., None], mark, background).astype(np.uint8))


@pytest.fixture
def hidden(impute, fill_with):
    """Fills a picture under a mask. Returns the pixels that the model was not shown, and what was said."""

    def run(mask, *options, name="m.png", picture=SHIRT):
        Image.fromarray(picture).save("a.png")
        mask.save(name)
        shown = fill_with(0)
        said = impute("a.png", "-o", "b.png", "--mask", name, "--overwrite", *options)
        return np.isnan(shown[0].values[0]), said

    return run


@pytest.mark.parametrize(
    ("mark", "background", "part"),
    [
        (NOTHING, COPY, "clear"),
        (NOTHING, BLACK, "clear"),
        (BLACK, NOTHING, "opaque"),
        ((255, 0, 0, 90), NOTHING, "opaque"),
        (WHITE, NOTHING, "white"),
        (WHITE, np.where(TOP, NOTHING, BLACK), "white"),
        (RED, BLACK, "colour"),
        ((0, 0, 128, 255), BLACK, "colour"),
        (RED, WHITE, "colour"),
        (RED, COPY, "colour"),
        (WHITE, (0, 0, 200, 255), "white"),
        ((90, 90, 90, 255), BLACK, "white"),
        ((2, 2, 2, 255), BLACK, "white"),
        ((253, 231, 36, 255), (68, 1, 84, 255), "white"),  # matplotlib's default colours
    ],
)
def test_the_marked_part_is_the_gap_and_is_named(hidden, mark, background, part):
    gap, said = hidden(drawn(mark, background))
    assert np.array_equal(gap, GAP) and f"the {part} part of m.png (8.2% of the pixels)" in said


def test_an_erased_copy_of_a_black_and_white_picture_is_known_by_the_picture(hidden):
    binary = np.where(COPY > 0, 255, 0).astype(np.uint8)
    assert np.array_equal(hidden(drawn(NOTHING, binary), picture=binary[..., 0])[0], GAP)


@pytest.mark.parametrize("mark", [WHITE, RED])
@pytest.mark.parametrize(("name", "blur"), [("m.jpg", 0), ("m.png", 1), ("m.png", 2)])
def test_soft_edges_and_compression_move_only_the_corners(hidden, mark, name, blur):
    mask = drawn(mark, BLACK).convert("RGB").filter(ImageFilter.GaussianBlur(blur))
    assert (hidden(mask, name=name)[0] != GAP).sum() <= 12


@pytest.mark.parametrize(
    "mask",
    [
        Image.fromarray(SHIRT),
        Image.fromarray(np.random.default_rng(0).integers(0, 256, (28, 28, 3), np.uint8)),
        drawn(WHITE, COPY),
        drawn(RED, np.where(TOP, WHITE, BLACK)),
        drawn(RED, np.where(TOP, (0, 255, 0, 255), BLACK)),
        drawn(BLACK, NOTHING, np.indices((28, 28))[0] < 14),
        drawn(np.roll(COPY, 6, axis=1), NOTHING),
    ],
    ids=["picture", "noise", "painted over", "two marks", "two colours", "half clear", "piece of another"],
)
def test_a_mask_with_no_clear_reading_is_refused(impute, mask):
    Image.fromarray(SHIRT).save("a.png")
    mask.save("a_mask.png")
    said = impute("a.png", "-o", "b.png", fails=True)
    assert "a_mask.png has no clear reading" in said and "--mask-gap" in said


@pytest.mark.parametrize(
    ("mark", "background", "part"),
    [
        (BLACK, WHITE, "black"),
        (NOTHING, WHITE, "clear"),
        (COPY, NOTHING, "opaque"),
        (RED, np.where(TOP, WHITE, BLACK), "colour"),
        (WHITE, np.where(TOP, RED, BLACK), "white"),
    ],
)
def test_the_flag_gives_another_reading(hidden, mark, background, part):
    assert np.array_equal(hidden(drawn(mark, background), "--mask-gap", part)[0], GAP)


def test_readings_that_find_nothing_or_disagree_are_refused(impute):
    Path("in").mkdir()
    for name, gap in {"a": GAP, "b": ~GAP}.items():
        Image.fromarray(SHIRT).save(f"in/{name}.png")
        drawn(BLACK, NOTHING, gap).save(f"in/{name}_mask.png")
    assert "Pass --mask-gap clear or" in impute("in", "-o", "out", fails=True)
    assert "No mask has a colour part" in impute("in", "-o", "out", "--mask-gap", "colour", fails=True)


@pytest.mark.parametrize(("name", "factor"), [("a.png", 16), ("a.tif", 4), ("a.npy", 16), ("a.npy", 1)])
def test_few_bits_of_sixteen_are_filled_as_well_as_eight(impute, fashion, name, factor):
    deep = np.where(GAP, 65535, factor * SHIRT.astype(int)).astype(np.uint16)  # hidden pixels set no scale
    np.save(name, deep) if name == "a.npy" else Image.fromarray(deep).save(name)
    Path("m.png").write_bytes(mask_png(~GAP))
    assert f"{256 // factor} times as bright" in impute(name, "-o", f"out-{name}", "--mask", "m.png")
    out = np.load("out-a.npy") if name == "a.npy" else np.asarray(Image.open(f"out-{name}"))
    expected = fashion.inpaint(SHIRT, ~GAP, "vad-plus", std=False).filled
    assert np.array_equal(out[~GAP], deep[~GAP])
    deep_miss, usual_miss = (np.abs(fill - SHIRT)[GAP].mean() for fill in (out / factor, expected * 1.0))
    assert deep_miss < usual_miss + 1  # of 255


def test_a_fill_stays_within_the_bits_in_use(impute, monkeypatch):
    monkeypatch.setattr(filling, "_inpaint", lambda bundle, method, source, seed: np.ones_like(source.values))
    Image.fromarray(np.where(SHIRT, 4095, 0).astype(np.uint16)).save("a.png")
    Path("a_mask.png").write_bytes(mask_png(~GAP))
    impute("a.png", "-o", "b.png")
    assert (np.asarray(Image.open("b.png"))[GAP] == 4095).all()


@pytest.mark.parametrize("learned", [1, 16])
def test_a_users_bundle_sees_pictures_as_bright_as_those_it_learned_from(impute, learned):
    pattern = np.random.default_rng(0).integers(1000, 4000, (8, 8))
    images = pattern + np.random.default_rng(1).integers(-20, 20, (21, 8, 8))
    vadviz.train(learned * images[1:] / 65535, preset="tiny", epochs=1, puzzles=0, progress=False, out="mine")
    Image.fromarray(images[0].astype(np.uint16)).save("a.png")
    Path("a_mask.png").write_bytes(mask_png(~np.eye(8, dtype=bool)))
    impute("a.png", "-o", "b.png", "--bundle", "mine", "--method", "mean")
    assert np.asarray(Image.open("b.png")) == pytest.approx(images[0], abs=40)


def test_an_arrays_mask_is_read_in_the_same_way(impute, fill_with):
    np.save("a.npy", SHIRT)
    shown = fill_with(0)
    for mask, options in ((drawn(NOTHING, COPY), ()), (drawn(BLACK, WHITE), ("--mask-gap", "black"))):
        mask.save("m.png")
        impute("a.npy", "-o", "b.npy", "--mask", "m.png", "--overwrite", *options)
        assert np.array_equal(np.isnan(shown[-1].values[0]), GAP)
