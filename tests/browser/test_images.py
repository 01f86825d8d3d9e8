import re

import pytest
from playwright.sync_api import expect

from tests.browser.screen import Screen

PATH_LENGTH = """([chart, length]) => chart.data?.find(trace => trace.meta === "path").x.length === length"""


def test_paint_watch_pause_step_scrub_undo_and_randomize(screen):
    page = screen.page
    screen.reaches(2)  # it opens playing
    screen.choose("Speed", "½×")
    screen.clear()
    screen.stroke((0.05, 0.5), (0.95, 0.5))  # two events, so the brush must fill in between
    screen.hides(4 * 28)
    first = screen.picture()
    screen.reaches(screen.step + 3)
    screen.changes(first)

    screen.press("Pause")
    expect(screen.status).to_contain_text("paused")
    step, paused = screen.step, screen.picture()
    screen.press("Step forward")
    expect(screen.status).to_have_text(f"step {step + 1}, paused")
    assert screen.picture() != paused
    screen.press("Step back")
    expect(screen.status).to_have_text(f"step {step}, paused")
    assert screen.picture() == paused

    scrubber = screen.root.get_by_label("Scrub through the run")
    page.wait_for_function("input => input.max >= 50", arg=scrubber.element_handle())
    scrubber.fill("41")
    expect(screen.status).to_have_text("step 41, paused")
    expect(screen.root.locator(".js-plotly-plot")).to_have_count(2)
    for chart in screen.root.locator(".js-plotly-plot").element_handles():
        page.wait_for_function(PATH_LENGTH, arg=[chart, 42])

    screen.press("Undo")
    screen.hides(0)
    expect(screen.root.get_by_text("nothing hidden")).to_have_count(3)
    screen.press("Redo")
    screen.hides(4 * 28)
    screen.press("Randomize")
    screen.hides(392)
    screen.choose("Speed", "Full")
    expect(screen.status).to_have_text(re.compile("converged|step limit"))
    expect(screen.alert).to_be_empty()


def test_tools_views_gallery_and_keyboard(screen):
    screen.clear()
    screen.press("Rectangle")
    screen.stroke((2.5 / 28, 3.5 / 28), (0.9, 0.9), (11.5 / 28, 7.5 / 28))
    screen.hides(10 * 5)
    screen.press("Eraser")
    screen.stroke((0.01, 5 / 28), (0.99, 5 / 28))
    screen.hides(10)
    screen.press("Invert")
    screen.hides(774)

    screen.clear()
    screen.press("Rectangle")
    screen.surface.focus()
    keyboard = screen.page.keyboard
    keyboard.down("Shift")
    for key in ("ArrowLeft", "ArrowLeft", "ArrowDown"):
        keyboard.press(key)
    keyboard.up("Shift")
    screen.hides(3 * 2)
    keyboard.press("Control+z")
    screen.hides(0)
    keyboard.press("Space")
    screen.hides(1)

    for view in ("Decoder output", "Error"):
        before = screen.picture("VAE answer")
        screen.press(view)
        screen.changes(before, "VAE answer")
    screen.press("50% missing")
    expect(screen.root.get_by_text("trained with 50% missing")).to_have_count(2)
    screen.choose("Baseline", "Mean")
    expect(screen.root.get_by_label("Mean answer")).to_be_visible()
    screen.choose("Class", "Bag")
    bags = screen.root.get_by_role("button", name=re.compile("^Bag, item"))
    expect(bags).to_have_count(12)
    name = bags.nth(3).get_attribute("aria-label")
    bags.nth(3).click()
    expect(screen.root.locator(".vv-panel").last).to_contain_text(name)
    run = screen.run
    screen.press("Restart from another seed")
    screen.restarted(run)


@pytest.mark.parametrize("pointer", ["touch", "pen"])
def test_touch_and_pen_on_a_dense_dark_tablet(dashboard, pointer):
    screen = dashboard(
        viewport={"width": 800, "height": 700}, has_touch=True, device_scale_factor=2, color_scheme="dark"
    )
    page = screen.page
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    screen.clear()
    session = page.context.new_cdp_session(page)
    places = [dict(zip("xy", screen.at(0.5, y), strict=True)) for y in (0.97, 0.5, 0.03, 0.03)]
    before = screen.surface.bounding_box()
    for place, touch, pen in zip(
        places, ["Start", "Move", "Move", "End"], ["Pressed", "Moved", "Moved", "Released"], strict=True
    ):
        if pointer == "touch":
            session.send(
                "Input.dispatchTouchEvent",
                {"type": f"touch{touch}", "touchPoints": [place] * (touch != "End")},
            )
        else:
            session.send(
                "Input.dispatchMouseEvent",
                {"type": f"mouse{pen}", "pointerType": "pen", "button": "left", **place},
            )
    screen.hides(4 * 28)
    assert screen.surface.bounding_box() == before
    assert screen.root.evaluate("root => root.scrollWidth <= root.clientWidth")


def test_the_controls_fit_a_laptop_and_the_server_shows_no_other_file(dashboard, voila):
    screen = dashboard()
    for control in (screen.button("Randomize"), screen.root.get_by_text("Optimiser"), screen.status):
        box = control.bounding_box()
        assert box["y"] + box["height"] < 660  # what a browser leaves of 768
    assert not screen.page.request.get(f"{voila}/voila/files/vadviz.ipynb").ok


def test_the_kernel_stays_free_and_explorers_are_independent(notebook):
    screen = notebook
    screen.choose("Speed", "¼×")
    expect(screen.cell("set")).to_contain_text("set")
    screen.hides(196)
    output = screen.cell("busy")
    screen.reaches(screen.step + 2)  # frames flow while a cell runs
    expect(output).to_contain_text("awake")

    screen.cell("second")
    second = Screen(screen.page, 1)
    second.clear()
    screen.hides(196)
    screen.cell("close")
    expect(screen.page.locator(".vv-explorer")).to_have_count(1)
    screen.press("Invert")
    screen.hides(588)
