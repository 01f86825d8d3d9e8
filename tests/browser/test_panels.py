"""Any method in any panel: on both hosts, and a student's own in a notebook."""

import csv
import re

from playwright.sync_api import expect

from tests.browser import accessibility, harness
from tests.browser.screen import Screen

DEFINE = """import numpy as np, vadviz
def fade(x, observed):
    for step in range(41):
        yield np.where(observed, x, step / 40)
def endless(x, observed):
    while True:
        pass
mine = vadviz.load().with_method("fade", fade).with_method("endless", endless)
explorer = vadviz.explore(mine)
explorer"""
BREAK = """def fade(x, observed):
    raise KeyError("<b>pixel</b>")"""
GREY = "canvas => canvas.getContext('2d').getImageData(0.3 * canvas.width, 0.1 * canvas.height, 1, 1).data[0]"


def labels(screen):
    return screen.root.locator(".vv-panels strong")


def test_a_generator_from_a_cell_is_picked_painted_and_scrubbed_beside_the_vad(lab, new_page):
    address, folder = lab
    harness.write_notebook(folder / "mine.ipynb", DEFINE, BREAK)
    page = new_page(viewport={"width": 1500, "height": 1900})
    harness.open_in_lab(page, address, "mine.ipynb")
    harness.run_cell(page, 0)
    screen = Screen(page)
    screen.choose("Method of panel 2", "fade")
    expect(labels(screen)).to_have_text(["VAD", "fade", "Gaussian", "Truth"])
    screen.clear()
    screen.stroke((0.2, 0.1), (0.8, 0.1))
    screen.finish()
    expect(screen.root.locator(".vv-legend").first).to_contain_text("fade")
    for step, grey in [(10, 64), (30, 191)]:
        earlier = screen.picture()
        screen.pause_at(step)
        expect(screen.root.get_by_text(re.compile(f"^{step} steps"))).to_have_count(2)
        assert screen.root.get_by_label("fade answer").evaluate(GREY) == grey
        assert screen.picture() != earlier

    harness.run_cell(page, 1)
    expect(screen.root.get_by_text("The method 'fade' raised KeyError: '<b>pixel</b>'")).to_be_visible()
    expect(screen.root.get_by_text(re.compile("^gap error"))).to_have_count(2)

    screen.choose("Method of panel 2", "endless")
    waiting = screen.root.get_by_text(re.compile("still working|gave no answer"))
    expect(waiting).to_be_visible()
    run = screen.run
    screen.stroke((0.5, 0.3), (0.5, 0.8))
    screen.restarted(run)
    screen.reaches(10)
    expect(screen.root.get_by_text(re.compile("^gap error"))).to_have_count(2)
    expect(waiting).to_be_visible()
    screen.choose("Method of panel 2", "VAE")
    expect(screen.button("Complete data")).to_have_attribute("aria-pressed", "true")


def test_two_learning_rates_side_by_side_and_from_one_to_four_panels(opened):
    screen = opened()
    screen.choose("Method of panel 2", "VAD")
    screen.press("Add a panel")
    expect(screen.button("Add a panel")).to_have_attribute("aria-disabled", "true")
    screen.choose("Panel", "2: VAD #2")
    screen.root.get_by_label("Learning rate").fill("-3")
    twins = ["VAD, rate 0.1", "VAD, rate 0.001"]
    expect(labels(screen)).to_have_text([*twins, "Gaussian", "Mean", "Truth"])
    screen.finish()
    expect(screen.root.locator(".vv-legend").first.locator("> *")).to_have_text([*twins, "Gaussian", "Mean"])
    *_, last = csv.DictReader(screen.download("Curves CSV").decode().splitlines())
    assert float(last["vad_loss"]) < float(last["vad-2_loss"])
    assert not accessibility.faults(screen.page, ".vv-explorer")

    screen.follows(lambda scene: scene.get("step") is None and "0.001" in str(scene.get("methods")))
    screen.page.reload()
    screen = Screen(screen.page)
    expect(labels(screen)).to_have_text([*twins, "Gaussian", "Mean", "Truth"])
    for _ in range(3):
        screen.press("Remove the last panel")
    screen.choose("Method of panel 1", "VAE, 50% missing")
    expect(labels(screen)).to_have_text(["VAE", "Truth"])
    expect(screen.status).to_have_text("step 0, finished")
    expect(screen.root.get_by_label("Learning rate")).to_be_hidden()
    screen.press("Complete data")
    expect(labels(screen)).to_have_text(["VAD", "VAE", "Gaussian", "Truth"])
    expect(screen.alert).to_be_empty()
