"""The Samples view, on both hosts."""

import numpy as np
import pytest
from playwright.sync_api import expect

import vadviz
from tests.browser.accessibility import faults
from tests.browser.test_looks import CUT, SIZES, SMALL, sized
from tests.released.test_stored import STORED
from vadviz.page import export

LEVELS = """canvases => canvases.map(canvas => {
    const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.width);
    const middle = pixel => Math.floor((pixel + 0.5) * canvas.width / 28);
    const level = pixel => data[4 * (middle(Math.floor(pixel / 28)) * canvas.width + middle(pixel % 28))];
    return Array.from({length: 28 * 28}, (_, pixel) => level(pixel));
})"""


def open_samples(screen):
    screen.press("Samples")
    return settled(screen.root.get_by_role("region", name="Samples"))


def settled(samples):
    expect(samples).to_have_attribute("aria-busy", "false")
    return samples


def shown(row):
    return np.reshape(row.locator("canvas").evaluate_all(LEVELS), (-1, 28, 28)) / 255


def test_the_draws_are_the_bundles_and_the_keys_choose_a_walk(screen, host, fashion):
    samples = open_samples(screen)
    row = samples.get_by_role("figure", name="VAD, 50% missing, from the learned prior")
    walk, before = samples.locator(".vv-sample-walk"), shown(row)
    expect(samples).to_contain_text("never saw a whole image")
    screen.button("Draw again").press("Enter")
    settled(samples)
    assert np.abs(shown(row) - before).mean() > 0.05
    if host == "kernel":  # the page has its own random numbers
        assert shown(row) == pytest.approx(fashion.sample(8, 1, method="vad-incomplete"), abs=0.01)

    row.get_by_label("Draw 1").focus()
    for key in ("ArrowRight", "ArrowRight", "Enter", "ArrowRight", "ArrowRight", "ArrowLeft", "Space"):
        screen.page.keyboard.press(key)
    settled(samples)
    expect(walk).to_contain_text("VAD, 50% missing")
    expect(samples.get_by_role("button", pressed=True)).to_have_count(2)
    assert shown(walk)[[0, -1]] == pytest.approx(shown(row)[[2, 3]], abs=0.01)
    screen.page.keyboard.press("Tab")
    expect(samples.get_by_role("figure", name="VAE, 50% missing").get_by_label("Draw 1")).to_be_focused()

    screen.press("This run")
    expect(samples).to_be_hidden()


def test_faces_fit_on_a_phone(from_disk):
    screen = sized(lambda **options: from_disk("menpo", **options), "phone", color_scheme="dark")
    samples = open_samples(screen)
    expect(samples).to_contain_text("never saw a whole face")
    assert samples.evaluate(CUT) == samples.evaluate(SMALL) == []
    assert screen.page.evaluate("document.documentElement.scrollWidth") <= SIZES["phone"][0]
    assert faults(screen.page, ".vv-samples") == []


def test_a_bundle_with_no_prior_says_so(from_disk, tmp_path):
    file = export(vadviz.load(STORED / "bundles" / "grey"), tmp_path / "page.html")
    samples = open_samples(from_disk(file=file))
    expect(samples).to_contain_text("This bundle has no learned prior")
    expect(samples.get_by_role("figure", name="from N(0, I)")).to_have_count(2)
