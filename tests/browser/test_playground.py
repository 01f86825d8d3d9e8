"""The playground, on both hosts."""

import re

import numpy as np
import pytest
import torch
from playwright.sync_api import expect

from tests.browser import harness
from tests.browser.accessibility import faults
from tests.browser.screen import Screen, press
from tests.browser.test_looks import CUT, SIZES, sized
from vadviz.lessons.landscape import Gaps, shipped_landscape


def test_the_playground(opened, host):
    explorer = opened(has_touch=True)
    page = explorer.page
    expect(page.locator(".vv-playground")).to_have_count(0)
    press(page, "Latent playground")
    screen, landscape = Screen(page, part="playground"), shipped_landscape()
    root = screen.root
    expect(explorer.surface).to_be_hidden()
    ground, outcome = root.get_by_label("Latent map"), root.locator(".vv-outcome")
    ball, _, probe = root.locator(".vv-panel").all()
    expect(ground).to_be_in_viewport(ratio=1)

    def latent(card):
        place = card.locator(".vv-place").inner_text().replace("−", "-")
        return [float(part) for part in place.strip("()").split(",")]

    def spot(first, second):
        side = ground.bounding_box()["width"]
        return {"x": side * (1 + first / landscape.reach) / 2, "y": side * (1 - second / landscape.reach) / 2}

    def changes(action, label):
        before = screen.picture(label)
        action()
        screen.changes(before, label)

    def restarts(action):
        action()
        screen.settled()

    def home(index):
        """Where a whole item lies, to within the map's grid."""
        return landscape.descend(index, np.ones((28, 28), bool), latent(probe), 0)[0][-1]

    # The browser's decoder and loss are Python's.
    expect(screen.status).to_contain_text("at rest")
    item, observed = landscape.bundle.samples.items[9] / 255, landscape.bundle.kind.display.opening_mask
    latents, _, losses = landscape.descend(9, observed, "zero", 0)
    assert latent(ball) == pytest.approx(latents[-1], abs=0.011 if host == "kernel" else 0.05)
    assert float(re.search(r"loss ([\d.]+)", ball.inner_text())[1]) == pytest.approx(
        losses[-1], abs=0.11 if host == "kernel" else 1
    )

    changes(lambda: ground.click(position=spot(-1, 0.5)), "Probe picture")
    assert latent(probe) == pytest.approx([-1, 0.5], abs=0.03)
    decoded = landscape.model.decoder(torch.tensor([latent(probe)])).numpy().reshape(item.shape)
    shown = float(re.search(r"gap error ([\d.]+)", probe.inner_text())[1])
    assert shown == pytest.approx(((decoded - item)[~observed] ** 2).mean(), rel=0.05)

    changes(lambda: ground.press("Shift+ArrowDown"), "Probe picture")
    restarts(lambda: ground.press("Enter"))
    root.get_by_label("Scrub through the run").press("Home")
    expect(screen.status).to_have_text("step 0, paused")
    assert latent(ball) == latent(probe) == pytest.approx([-1, 0], abs=0.03)

    screen.press("Starts the VAD")
    restarts(lambda: ground.tap(position=spot(1, -1)))
    root.get_by_label("Scrub through the run").press("End")
    expect(screen.status).to_contain_text("at rest")
    assert latent(probe) == pytest.approx([1, -1], abs=0.03)

    before, scale = outcome.inner_text(), root.locator(".vv-ramp").inner_text()
    restarts(lambda: screen.stroke((0.1, 0.65), (0.5, 0.65)))
    expect(root.locator(".vv-ramp")).not_to_have_text(scale, use_inner_text=True)
    expect(outcome).not_to_have_text(before)
    screen.press("Undo")
    expect(outcome).to_have_text(before)

    changes(lambda: root.get_by_label("Walk to").select_option("1"), "Probe picture")
    assert latent(probe) == pytest.approx(home(9), abs=0.1)
    changes(lambda: root.get_by_label("Walk between the two items").press("End"), "Probe picture")
    assert latent(probe) == pytest.approx(home(1), abs=0.1)

    screen.press("Pictures")
    expect(root.locator(".vv-ramp")).to_be_hidden()
    assert faults(page, ".vv-playground") == []

    address = page.url
    restarts(lambda: screen.press("Trouser, item 3"))
    expect(page).not_to_have_url(address)
    page.wait_for_timeout(500)  # for the address to catch up with the last change
    before = outcome.inner_text()
    page.reload()
    expect(outcome).to_have_text(before, timeout=harness.PATIENCE)
    expect(screen.button("Trouser, item 3")).to_have_attribute("aria-pressed", "true")
    press(page, "Back to the explorer")
    expect(explorer.surface).to_be_visible()
    expect(root).to_be_hidden()


def test_the_playgrounds_gaps_are_the_librarys(opened, host):
    page = opened(reduced_motion="reduce").page
    press(page, "Latent playground")
    screen, landscape = Screen(page, part="playground"), shipped_landscape()
    panel, observed = screen.root.get_by_role("group", name="The gaps"), landscape.display.opening_mask

    def agrees(index, start):
        screen.settled()
        expect(panel).to_have_attribute("aria-busy", "false", timeout=harness.PATIENCE)
        texts = panel.locator(".vv-level > :last-child, .vv-gap > strong + strong").all_text_contents()
        evidence, approximation, best, amortisation, encoder, search, vad = (
            float(text.replace("−", "-")) for text in texts
        )
        shown = Gaps(evidence, best, encoder, vad, approximation, amortisation, search)
        wanted = landscape.gaps(index, observed, start, 0)
        if host == "engine":  # its search has other random numbers: tests/engine compares it on the same
            wanted = wanted._replace(vad_elbo=vad, search=wanted.best_elbo - vad)
        assert shown == pytest.approx(wanted, abs=0.02)

    agrees(9, "zero")
    expect(panel).not_to_contain_text("another valley")
    before = screen.picture("Close-up of the posteriors")
    screen.root.get_by_label("Scrub through the run").press("Home")
    screen.changes(before, "Close-up of the posteriors")

    for key in ["Shift+ArrowLeft"] * 7 + ["Enter"]:
        screen.root.get_by_label("Latent map").press(key)
    agrees(9, [-2.5, 1.3])
    expect(panel).to_contain_text("another valley, so the encoder wins")
    before = screen.picture("Close-up of the posteriors")
    screen.button("Exact").press("Enter")
    screen.changes(before, "Close-up of the posteriors")

    screen.press("Pullover, item 1")
    expect(screen.button("Pullover, item 1")).to_have_attribute("aria-pressed", "true")
    screen.press("Start at the encoder")
    agrees(1, landscape.guess(1, observed).mean.tolist())
    screen.root.get_by_label("Scrub through the run").press("Home")
    ball, guessed, _ = screen.root.locator(".vv-place").all()
    expect(ball).to_have_text(guessed.inner_text())


@pytest.mark.parametrize(("size", "theme"), [("phone", "dark"), ("laptop", "light")])
def test_the_playground_cuts_nothing(from_disk, size, theme):
    page = sized(from_disk, size, color_scheme=theme, reduced_motion="reduce").page
    press(page, "Latent playground")
    root = Screen(page, part="playground").root
    expect(root.locator(".vv-gaps")).to_have_attribute("aria-busy", "false", timeout=harness.PATIENCE)
    assert root.evaluate(CUT) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= SIZES[size][0]
    assert faults(page, ".vv-playground") == []
