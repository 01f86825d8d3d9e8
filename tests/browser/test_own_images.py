"""Uploading and drawing images, masks as files, and images in colour."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser import harness
from tests.browser.accessibility import faults
from tests.browser.harness import ONE_HOST
from tests.browser.screen import Screen
from vadviz.formats.pictures import interpret_mask, read_picture
from vadviz.page import export

COLOUR_AT = """(canvas, [x, y]) =>
    [...canvas.getContext("2d").getImageData(x * canvas.width, y * canvas.height, 1, 1).data]"""


def saved(pixels, format, **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def item(screen):
    return np.array(screen.scene()["item"]["values"])


def colour_at(screen, label, x, y):
    return screen.root.get_by_label(label, exact=True).evaluate(COLOUR_AT, [x, y])


def test_a_large_sideways_photo_is_uploaded_and_inverted_and_stays_so(screen):
    upright = np.random.default_rng(0).integers(200, 256, (3600, 3000), np.uint8)
    upright[600:1500, 600:1500] -= 200
    (exif := Image.Exif())[0x0112] = 6
    photo = saved(np.rot90(upright), "JPEG", quality=100, exif=exif)
    assert len(photo) > 8_000_000
    screen.upload({"<b>photo.jpg": photo})
    screen.named("<b>photo.jpg")
    expect(screen.button("Invert the image")).to_be_visible()
    assert not faults(screen.page, ".vv-explorer")
    screen.press("Invert the image")
    screen.named("<b>photo.jpg, inverted")
    expect(screen.button("Keep it")).to_be_hidden()
    light = np.argwhere(item(screen) > 128)
    assert [len(light), *light.mean(axis=0)] == pytest.approx([49, 7.7, 9.5], rel=0.15)

    screen.press("Draw")
    screen.named("Your drawing")
    expect(screen.button("Pen")).to_have_attribute("aria-pressed", "true")
    screen.press("Samples", within=".vv-gallery")
    screen.named("Ankle boot, item 0")
    screen.press("Uploads")
    screen.named("Your drawing")
    screen.press("<b>photo.jpg, inverted")
    screen.named("<b>photo.jpg, inverted")


def test_one_bad_picture_is_left_out_and_an_svg_is_read(screen):
    screen.choose("Mask", "Block")
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><path d="M0 0h40v40H0z"/>'
    svg += b'<path d="M10 10h20v20H10z" fill="white"/></svg>'
    heic = b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(40)
    screen.upload({"phone.heic": heic, "square.svg": svg, "huge.tif": bytes(9_000_000)})
    screen.named("square.svg")
    expect(screen.alert).to_contain_text("huge.tif: 9.0 MB, and the limit is 8 MB")
    expect(screen.alert).to_contain_text("phone.heic")
    expect(screen.alert).not_to_contain_text("damaged")
    expect(screen.root.get_by_label("Mask", exact=True)).to_have_value("block")
    assert item(screen)[14, [2, 14]] == pytest.approx([0, 255], abs=3)


def test_mask_files_and_deep_or_clear_pictures(dashboard):
    screen = dashboard()
    observed = np.arange(28 * 28).reshape(28, 28) >= 100
    screen.press("Share")
    screen.upload({"mask.png": saved(~observed, "PNG")}, "Open mask… white is the gap")
    screen.hides(100)
    screen.reaches(2)
    mask = interpret_mask(screen.download("Save mask white is the gap"), "", (28, 28))
    assert np.array_equal(mask.observed, observed)

    deep = np.tile(np.arange(28, dtype=np.uint16) * 1000, (28, 1))
    screen.upload({"deep.tif": saved(deep, "TIFF"), "clear.png": saved(np.zeros((9, 9, 4), np.uint8), "PNG")})
    screen.named("deep.tif")
    assert item(screen) == pytest.approx(deep / 257, abs=0.5)
    screen.press("clear.png")
    screen.press("Keep it")
    expect(screen.button("Keep it")).to_be_hidden()
    screen.upload({"notes.png": b"no picture"})
    expect(screen.alert).to_contain_text("notes.png is damaged")
    screen.named("clear.png")


@ONE_HOST
def test_drawing_from_a_blank_canvas_by_hand_and_by_keyboard(opened):
    screen = opened(color_scheme="dark")
    keyboard = screen.page.keyboard
    screen.press("Draw")
    expect(screen.button("Pen")).to_have_attribute("aria-pressed", "true")
    screen.stroke((0, 0.5), (0.5, 0.5), (0.99, 0.5))
    screen.hides(0)
    stripe = item(screen)
    assert (stripe[12:16] == 255).all()
    assert not np.delete(stripe, range(12, 16), axis=0).any()
    assert not faults(screen.page, ".vv-explorer")

    screen.root.get_by_label("Ink", exact=True).press("Home")
    screen.surface.press("Space")
    assert item(screen)[14, 27] == 0
    screen.surface.focus()
    keyboard.press("Control+z")
    assert np.array_equal(item(screen), stripe)

    screen.press("Brush")
    screen.stroke((0.5, 0), (0.5, 0.99))
    screen.hides(4 * 28)
    screen.follows(lambda scene: "#" in scene["mask"][-1])
    screen.page.reload()
    assert np.array_equal(item(Screen(screen.page)), stripe)

    screen.press("Draw")
    screen.press("Samples", within=".vv-gallery")
    screen.press("Pullover, item 1")
    expect(screen.button("Brush")).to_have_attribute("aria-pressed", "true")
    screen.press("Uploads")
    screen.press("Your item")
    assert np.array_equal(item(screen), stripe)


def test_a_colour_bundle_that_is_not_square(tinted, new_page, tmp_path):
    tinted.save(tmp_path / "tinted")
    sample, page = tinted.samples.items[0], new_page()
    row, column = np.unravel_index(sample.max(axis=2).argmax(), (8, 10))
    peak = (column + 0.5) / 10, (row + 1.5) / 10  # a row of the square is empty above the image

    def assert_shows_the_sample(screen):
        screen.reaches(2)
        assert colour_at(screen, "Truth", *peak) == pytest.approx([*255 * sample[row, column], 255], abs=1)
        assert colour_at(screen, "VAD answer", 0.5, 0.05)[3] == 0
        screen.clear()
        screen.press("Rectangle")
        screen.stroke((0.05, 0.15), (0.25, 0.25))
        screen.hides(2 * 3)
        screen.settled()
        error = screen.gap_errors()[1]
        filled = tinted.inpaint(sample, ~np.pad(np.ones((2, 3), bool), ((0, 6), (0, 7))), "vae").filled
        assert error == pytest.approx(np.square(filled - sample)[:2, :3].mean(), rel=0.05)

    page.goto(export(tinted, tmp_path / "page.html", with_items=True).as_uri())
    assert_shows_the_sample(Screen(page))
    with harness.server(["vadviz", "serve", "tinted"], tmp_path):
        page.goto(harness.printed_address(tmp_path))
        assert_shows_the_sample(screen := Screen(page))
        screen.press("Uncertainty")
        expect(screen.root.locator(".vv-draws")).to_have_attribute("aria-busy", "false")
        assert len(set(colour_at(screen, "Alternative fill 6", *peak)[:3])) == 3
        screen.press("Pen")
        screen.root.get_by_label("Ink colour").fill("#ff3300")
        screen.stroke((0.75, 0.65))
        assert read_picture(screen.download("Filled image PNG"), "")[5, 7] == pytest.approx((1, 0.2, 0))
        for entry in ("Comparison PNG", "Animated run GIF"):
            pixels = read_picture(screen.download(entry), entry)
            assert (np.abs(pixels - (1, 0.2, 0)).max(axis=2) < 0.05).mean() > 0.01
        page.goto("about:blank")  # or the page would report the server's end
