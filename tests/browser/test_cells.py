"""The widget among a notebook's cells: its keys, its width, and what outlives a reload."""

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

import vadviz
from tests.browser import harness
from tests.browser.screen import Screen, press
from tests.browser.test_faces import backdrop, downloaded, photo
from vadviz.formats.landmarks import LandmarkSet

TWO_SETS = """import os, vadviz
os.environ.pop("VADVIZ_DATA", None)
vadviz.explore({"Images": "fashion-mnist", "Faces": "faces-68"})"""
WIDE = {"width": 1600, "height": 1500}
BOXES = """import ipywidgets as W, vadviz
explorer = vadviz.explore()
centred = W.VBox([explorer], layout={"align_items": "center"})
W.VBox([W.HBox([W.IntSlider(), explorer]), centred, W.HBox([W.VBox([explorer])])])"""


def keys_stay_inside(page, actions):
    """B would add a cell, and M and D D would each take this one away."""
    cells = page.locator(".jp-Notebook .jp-CodeCell")
    for name, action in actions.items():
        action()
        for key in "bmdd":
            page.keyboard.press(key)
        assert (cells.count(), page.locator(".vv-app").count()) == (1, 1), name
    cells.locator(".jp-InputPrompt").click()
    page.keyboard.press("b")
    expect(cells).to_have_count(2)


def test_keys_leave_the_notebook_alone_in_every_part(lab, new_page):
    address, folder = lab
    harness.write_notebook(folder / "keys.ipynb", "import vadviz\nvadviz.tour()")
    harness.open_in_lab(page := new_page(viewport=WIDE), address, "keys.ipynb")
    harness.run_cell(page, 0)
    screen, app = Screen(page), page.locator(".vv-app")

    def pressing(name):
        return lambda: press(app, name)

    def disable_the_focused_list():
        screen.control("Class").focus()
        screen.button("Uploads").dispatch_event("click")
        expect(screen.root.get_by_label("Class")).to_be_disabled()

    def save():
        screen.surface.press("Control+s")
        expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)
        assert nbformat.read(folder / "keys.ipynb", 4).cells[0].outputs

    actions = {
        "a stroke": lambda: screen.stroke((0.2, 0.2), (0.5, 0.5)),
        "saving": save,
        "a button": pressing("Invert"),
        "a slider": screen.root.get_by_label("Scrub through the run").click,
        "a caption": lambda: [page.locator(".jp-InputPrompt").click(), screen.gap.click()],
        "a chart": lambda: [page.locator(".jp-InputPrompt").click(), app.locator(".vv-chart").first.click()],
        "a menu that closes": lambda: screen.download("Save scene JSON"),
        "a drawing": lambda: [screen.press("Draw"), screen.press("Samples", within=".vv-gallery")],
        "a list that is disabled": disable_the_focused_list,
        "leaving the tour": pressing("Leave the tour"),
        "the link to the playground": pressing("Latent playground"),
        "the playground": app.locator(".vv-map canvas").first.click,
        "the link to the lab": pressing("Training lab"),
        "the lab": app.get_by_label("The points").first.click,
        "the link back": pressing("Back to the explorer"),
        "the tour's button, which disappears": app.locator(".vv-tour button:visible").first.click,
    }
    keys_stay_inside(page, actions)


def test_it_takes_the_width_that_a_box_leaves(lab, new_page):
    address, folder = lab
    harness.write_notebook(folder / "boxes.ipynb", BOXES)
    harness.open_in_lab(page := new_page(viewport=WIDE), address, "boxes.ipynb")
    harness.run_cell(page, 0)
    Screen(page, 2)
    whole = page.locator(".widget-vbox").first.bounding_box()["width"]
    widths = [app.bounding_box()["width"] for app in page.locator(".vv-app").all()]
    assert widths == pytest.approx([whole - 304, whole, whole], abs=3)


def test_a_reload_keeps_uploads_drags_photos_drawings_and_the_masks_controls(lab, new_page, tmp_path):
    address, folder = lab
    harness.write_notebook(folder / "reload.ipynb", TWO_SETS)
    harness.open_in_lab(page := new_page(viewport=WIDE), address, "reload.ipynb")
    harness.run_cell(page, 0)
    screen = Screen(page)
    screen.choose("Mask", "Block")
    screen.press("Randomize")
    screen.settled()
    screen.press("Draw")
    screen.stroke((0.2, 0.2), (0.8, 0.8))
    drawing = screen.scene()["item"]
    screen.press("Samples", within=".vv-gallery")

    screen.choose("Data set", "Faces")
    expect(screen.gap).to_contain_text("of 68", timeout=harness.PATIENCE)
    bundle = vadviz.load("faces-68")
    faces = bundle.samples.items[:2].astype(float) + 100
    left, top, side = bundle.kind.display.window(faces[0])
    chin = (faces[0, 8] - (left, top)) / side
    file = LandmarkSet(faces, ("ann", "bo")).encode(".csv")
    screen.upload({"two.csv": file, "ann.png": photo("red"), "cy.png": photo("blue")})
    screen.named("ann")
    screen.press("Drag")
    screen.stroke(chin, np.add(chin, (0, 0.06)))
    screen.press("bo")
    screen.press("Mouth")
    screen.hides(20)
    before = downloaded(screen, tmp_path, "two-completed.csv").points
    assert before[0, 8, 1] > faces[0, 8, 1] + 5
    page.keyboard.press("Control+s")
    expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)
    screen.finish()

    page.reload()
    screen = Screen(page)
    expect(page.locator(".vv-app")).to_have_attribute("data-vv-host", "live", timeout=harness.PATIENCE)
    screen.named("bo")
    screen.hides(20)
    assert np.array_equal(downloaded(screen, tmp_path, "two-completed.csv").points, before)
    screen.press("ann")
    assert backdrop(screen) == [255, 0, 0]
    screen.upload({"cy.csv": LandmarkSet(faces[:1], ("cy",)).encode(".csv")})
    screen.named("cy")
    assert backdrop(screen) == [0, 0, 255]

    screen.choose("Data set", "Images")
    expect(screen.root.get_by_label("Mask", exact=True)).to_have_value("block")
    expect(screen.root.get_by_label("Seed", exact=True).first).to_have_value("1")
    screen.press("Uploads")
    screen.named("Your drawing")
    assert screen.scene()["item"] == drawing
