import re

import pytest
from playwright.sync_api import expect

import vadviz
from tests.browser.harness import ONE_HOST
from tests.browser.job import main_job


def test_the_main_job(screen):
    main_job(screen)


def test_the_answers_are_the_librarys_and_the_star_is_on_the_lowest(screen, host, fashion):
    screen.finish()
    item, observed = fashion.samples.items[0], fashion.kind.display.opening_mask
    scored = vadviz.evaluate(fashion, item, observed, ["vad", "vae", "gaussian"])
    (vad, *others), (expected, *exact) = screen.gap_errors(), (row["missing"] for row in scored.values())
    assert others == pytest.approx(exact, rel=0.01)
    assert vad == pytest.approx(
        expected, rel=0.01 if host == "kernel" else 0.3
    )  # the engine has its own noise
    expect(screen.root.locator(".vv-best strong")).to_have_text("VAD")
    screen.pause_at(1)
    expect(screen.root.get_by_text("1 step ·")).to_be_visible()
    screen.clear()
    screen.press("Invert")
    expect(screen.status).to_contain_text("the prior's answer")


@ONE_HOST
def test_one_drag_of_rate_is_one_step_and_the_controls_follow_undo(screen):
    rate, mouse = screen.root.get_by_label("Rate", exact=True), screen.page.mouse
    screen.choose("Mask", "Half")
    screen.hides(392)
    box = rate.bounding_box()
    mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    mouse.down()
    for share in (0.4, 0.25, -0.1):
        before = screen.gap.inner_text()
        mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
        expect(screen.gap).not_to_have_text(before)
    mouse.up()
    screen.hides(28)
    screen.page.keyboard.press("Control+z")  # with the focus on the slider
    screen.hides(392)
    expect(rate).to_have_value("0.5")
    screen.press("Undo")
    screen.hides(144)
    expect(screen.root.get_by_label("Mask", exact=True)).to_have_value("random")
    expect(screen.button("Undo")).to_be_disabled()
    expect(screen.button("Undo")).to_be_focused()


def test_the_optimisers_options_and_the_amortisation_gap(screen):
    screen.press("Methods")
    screen.root.get_by_label("Step limit").fill("7")
    expect(screen.status).to_have_text("step 7, at the step limit")
    screen.press("Amortisation gap")
    screen.press("Latent path")
    expect(screen.root.get_by_text(re.compile(r"amortisation gap ≈ \d+ nats"))).to_be_visible()
    expect(screen.root.get_by_text(re.compile(r"shock of the zeros ≈ \d+ nats"))).to_be_visible()
    expect(screen.root.get_by_text("The VAE's latents")).to_be_visible()
    screen.pause_at(0)
    optimised, encoder, _ = screen.gap_errors()
    assert optimised == encoder
    expect(screen.root.get_by_label("Start", exact=True)).to_be_disabled()


def test_the_papers_results_replace_the_charts_and_give_way_again(screen):
    screen.press("The paper")
    papers = screen.root.get_by_role("group", name="Experiments on")
    expect(papers.get_by_role("button", pressed=True)).to_have_text("FashionMNIST")
    papers.get_by_role("button", name="Menpo").click()
    expect(papers.get_by_role("button", pressed=True)).to_have_text("Menpo")
    expect(screen.root.get_by_text("missing rate", exact=True)).to_have_count(3)
    expect(screen.root.locator(".vv-chart > p").first).to_contain_text("missing")
    screen.press("Latent path")
    expect(screen.root.get_by_text("Mean squared error against step, in the gap")).to_be_visible()
    expect(screen.root.locator(".vv-charts")).to_have_attribute("aria-busy", "false")  # both are drawn
    expect(screen.root.locator(".js-plotly-plot")).to_have_count(2)
    lines = screen.root.locator(".vv-chart").first.locator(".scatterlayer .trace")
    expect(lines).to_have_count(4)
    screen.press("Gaussian", within=".vv-legend")
    expect(lines).to_have_count(3)


@ONE_HOST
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
    screen.choose("Method of panel 3", "Mean")
    expect(screen.root.get_by_label("Mean answer")).to_be_visible()
    screen.choose("Class", "Bag")
    bags = screen.root.get_by_role("button", name=re.compile("^Bag, item"))
    expect(bags).to_have_count(12)
    name = bags.nth(3).get_attribute("aria-label")
    bags.nth(3).click()
    expect(screen.root.locator(".vv-panel").last).to_contain_text(name)
    screen.press("Next items")
    expect(screen.root.locator(".vv-strip [aria-pressed=true]")).to_have_count(0)
    run = screen.run
    screen.press("Restart from another seed")
    screen.restarted(run)


@pytest.mark.parametrize("pointer", ["touch", "pen"])
@ONE_HOST
def test_touch_and_pen_on_a_dense_dark_tablet(opened, pointer):
    screen = opened(
        viewport={"width": 800, "height": 700}, has_touch=True, device_scale_factor=2, color_scheme="dark"
    )
    page = screen.page
    expect(screen.root).to_have_css("color", re.compile(r"\(2\d\d, "))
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
    for control in (screen.button("Randomize"), screen.button("Methods"), screen.status):
        box = control.bounding_box()
        assert box["y"] + box["height"] < 660  # what a browser leaves of 768
    assert not screen.page.request.get(f"{voila}/voila/files/vadviz.ipynb").ok
