"""A teacher's own method, in a dashboard that is served from a file."""

import re

from playwright.sync_api import expect

from tests.browser import harness
from tests.browser.screen import Screen

LESSON = """
import numpy as np
import vadviz

def diffusion(x, observed):
    image = np.where(observed, x, 0.5)
    for _ in range(60):
        yield image
        around = sum(np.roll(image, shift, axis) for shift in (1, -1) for axis in (0, 1)) / 4
        image = np.where(observed, x, around)

def speckle(x, observed, count):
    return np.where(observed, x, np.random.default_rng(0).random((count, *x.shape)))

guest = vadviz.load("fashion-mnist").model("vad-incomplete")
bundle = vadviz.load("fashion-mnist").with_method("diffusion", diffusion)
bundle = bundle.with_method("guest", guest).with_method("speckle", speckle, draws=True)
"""


def test_its_generator_its_guest_model_and_its_sampler_play_in_panels(tmp_path, new_page):
    (tmp_path / "my_lesson.py").write_text(LESSON)
    with harness.server(["vadviz", "serve", "my_lesson.py", "--pool", 1], tmp_path):
        page = new_page()
        page.goto(harness.printed_address(tmp_path))
        screen = Screen(page)
        screen.choose("Method of panel 2", "diffusion")
        screen.clear()
        screen.stroke((0.2, 0.6), (0.5, 0.6), (0.8, 0.6))
        expect(screen.gap).not_to_have_text(re.compile("^0 of"))
        screen.finish()

        shown = []
        for step in (2, 40, 2):
            screen.pause_at(step)
            pictures = [screen.picture(f"{label} answer") for label in ("VAD", "diffusion")]
            shown.append([*pictures, *screen.gap_errors()[:2]])
        early, late, again = shown
        assert again == early and all(then != now for then, now in zip(early, late, strict=True))
        assert [name for name, _ in screen.scene()["methods"][:2]] == ["vad", "diffusion"]

        screen.choose("Method of panel 1", "speckle")
        screen.choose("Method of panel 2", "guest")
        screen.pause_at(5)
        expect(screen.root.get_by_text(re.compile("^5 steps"))).to_have_count(1)
        screen.press("Uncertainty")
        expect(screen.root.get_by_text("90% range holds")).to_have_count(3)
        expect(screen.root.locator(".vv-draws")).to_have_attribute("aria-busy", "false")
        expect(screen.root.locator(".vv-draws")).to_contain_text("speckle")
        assert len({screen.picture(f"Alternative fill {number}") for number in range(1, 7)}) == 6
        screen.press("Inside")
        expect(screen.root.get_by_role("group", name="The search")).to_contain_text("guest")

        page.get_by_role("button", name="Start the tour").click()
        expect(page.get_by_role("heading", name="Optimising a latent")).to_be_visible()
        page.close()
