"""The training lab, on a dashboard, on a page with the network off, and in a notebook."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import harness
from tests.browser.accessibility import faults
from tests.browser.harness import ONE_HOST
from tests.browser.screen import press
from tests.browser.test_looks import CUT, SIZES


class Lab:
    def __init__(self, page):
        self.page, self.root = page, page.locator(".vv-lab")
        self.status, self.verdict = (
            self.root.get_by_role("status"),
            self.root.locator(".vv-lab-verdict strong"),
        )
        self.rows = self.root.get_by_label("Finished runs").locator("tbody tr")
        expect(self.root).to_have_attribute("aria-busy", "false", timeout=harness.PATIENCE)

    def control(self, name):
        return self.root.get_by_label(name, exact=True)

    def press(self, name):
        self.root.get_by_role("button", name=name, exact=True).click()

    def picture(self, name):
        return self.control(name).evaluate("canvas => canvas.toDataURL()")

    def finish(self):
        self.control("Speed").select_option(label="Full")
        self.press("Play")
        expect(self.verdict).to_be_visible(timeout=harness.PATIENCE)


@pytest.fixture
def linked(host, request, new_page):
    def open_link(link, **options):
        if host == "kernel":
            page, address = new_page(**options), f"{request.getfixturevalue('voila')}/?"
        else:
            page = new_page(offline=True, **options)
            address = f"{request.getfixturevalue('exported')('menpo').as_uri()}#"
        page.goto(address + link)
        return Lab(page)

    return open_link


def test_a_collapsed_model_says_so(linked):
    lab = linked("lab=1,vae_rate:1")
    notes = lab.root.get_by_text("Collapsed: every point gets the same answer")
    expect(notes.last).to_be_hidden()  # though random weights give one answer too
    lab.finish()
    expect(notes.last).to_be_visible()
    expect(notes.first).to_be_hidden()


@ONE_HOST
def test_it_steps_plays_judges_and_trains_again(opened):
    page = opened().page
    press(page, "Training lab")
    lab = Lab(page)
    expect(lab.status).to_have_text("epoch 0 of 300, paused")
    names = ["VAD fit", "VAE fit", "VAD posteriors", "VAE posteriors"]
    before = [lab.picture(name) for name in names]
    lab.press("Step forward")
    expect(lab.status).to_have_text("epoch 1 of 300, paused")
    assert not set(before) & {lab.picture(name) for name in names}

    lab.finish()
    expect(lab.root).to_contain_text("VAD beats Gaussian on 10 of 10.")
    lab.control("Data").select_option(label="Ring")
    expect(lab.rows).to_have_count(2, timeout=harness.PATIENCE)
    expect(lab.verdict).to_have_text("Gaussian wins")
    assert faults(page, ".vv-lab") == []
    page.get_by_role("button", name="Back to the explorer").click()
    expect(page).not_to_have_url(re.compile("lab="))


def test_a_drawing_becomes_the_data_and_a_reload_keeps_it(linked):
    lab = linked("lab=1,data:drawn,train_missing:0.5")
    page, box = lab.page, lab.control("The points").bounding_box()
    expect(lab.root).to_contain_text("0 of 0 incomplete")
    page.mouse.move(box["x"] + 30, box["y"] + 30)
    page.mouse.down()
    page.mouse.move(box["x"] + 120, box["y"] + 160, steps=8)
    page.mouse.move(box["x"] + 200, box["y"] + 180, steps=8)
    page.mouse.up()
    expect(lab.root).to_contain_text("64 of 128 incomplete")
    expect(page).to_have_url(re.compile("drawing:"))
    drawn = lab.picture("The points")
    page.reload()
    assert Lab(page).picture("The points") == drawn


def test_a_bad_link_says_so_and_opens_the_default(linked):
    lab = linked("lab=1,width:<b>")
    expect(lab.root.get_by_role("alert")).to_contain_text("from 2 to 64; got “<b>”")
    expect(lab.control("Width")).to_have_value("16")


@ONE_HOST
@pytest.mark.parametrize(("size", "theme"), [("phone", "dark"), ("tablet", "light")])
def test_in_three_dimensions_it_turns_and_nothing_is_cut(linked, size, theme):
    width, height = SIZES[size]
    lab = linked("lab=1,data:twist", viewport={"width": width, "height": height}, color_scheme=theme)
    lab.finish()
    before = lab.picture("VAD fit")
    lab.control("The points").press("ArrowRight")
    lab.page.evaluate("new Promise(requestAnimationFrame)")
    assert lab.picture("VAD fit") != before
    assert lab.root.evaluate(CUT) == []
    assert lab.page.evaluate("document.documentElement.scrollWidth") <= width
    assert faults(lab.page, ".vv-lab") == []


def test_in_a_notebook_it_trains_while_the_kernel_is_busy_and_keeps_the_run_afterwards(lab, new_page):
    address, folder = lab
    wait = "import os, time\nwhile not os.path.exists('go'): time.sleep(0.1)\nprint('awake')"
    harness.write_notebook(folder / "late.ipynb", f"import vadviz\ndisplay(vadviz.training_lab())\n{wait}")
    page = new_page(viewport={"width": 1500, "height": 1400})
    harness.open_in_lab(page, address, "late.ipynb")
    cell = harness.run_cell(page, 0)
    shown = Lab(page)
    shown.finish()
    (folder / "go").touch()
    expect(cell.locator(".jp-OutputArea")).to_contain_text("awake")
    page.wait_for_timeout(3000)  # two tries of its request
    expect(shown.verdict).to_be_visible()
