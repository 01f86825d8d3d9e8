"""What a new visitor meets: few controls, and questions that lead through the argument."""

import re

import pytest
from playwright.sync_api import expect

import vadviz
from tests.browser.accessibility import faults
from tests.browser.harness import ONE_HOST
from tests.browser.screen import unfolded
from tests.browser.test_looks import CUT
from vadviz.formats.landmarks import pts

CONTROLS = "button, select, input, a, summary, [tabindex='0']"
IN_VIEW = """controls => controls.filter(
    control => control.checkVisibility({visibilityProperty: true}) && !control.closest(".vv-strip")).length"""
DROP = """(screen, text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "ada.pts"));
    screen.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""
SCROLLS = "document.documentElement.scrollHeight > innerHeight"


def story(screen):
    return screen.root.locator(".vv-story p")


@pytest.mark.parametrize("dataset", ["fashion-mnist", "menpo", "faces-68"])
def test_it_opens_with_at_most_28_controls_and_no_scrolling(dashboard, dataset):
    screen = dashboard(dataset)
    screen.finish()
    expect(screen.root.locator(".vv-charts")).to_have_attribute("aria-busy", "false")
    expect(screen.page.get_by_role("heading", name="Variational Auto-Decoder")).to_be_visible()
    assert 15 < screen.page.locator(CONTROLS).evaluate_all(IN_VIEW) <= 28
    assert not screen.page.evaluate(SCROLLS)
    assert screen.root.locator(".vv-fold .vv-fold").count() == 0  # so nothing is over two clicks away


def test_the_questions_lead_through_the_argument_and_each_sentence_has_the_runs_numbers(opened, host):
    screen = opened()
    screen.control("Learning rate").fill("-3")
    expect(screen.root.get_by_label("Question").locator(":checked")).to_have_text("Your own setup")
    screen.choose("Question", "Why does the VAE fail?")
    expect(screen.control("Learning rate")).to_have_value("-1")
    course = [
        "takes the hidden pixels for black",
        "Masked VAE has trained on gaps",
        "only changes its likelihood",
    ]
    for point in (*course, "The VAE has trained on gaps"):
        screen.finish()
        expect(story(screen)).to_contain_text(point)
        vad, rival, _ = screen.gap_errors()
        size, sense = re.search(r"([\d.]+)(% above|% below| times)", story(screen).inner_text()).groups()
        said = float(size) if sense == " times" else 1 + float(size) / (100 if "above" in sense else -100)
        assert said == pytest.approx(rival / vad, rel=0.05)
        run = screen.run
        screen.root.locator(".vv-next").click()
        screen.restarted(run)
    screen.finish()
    expect(story(screen)).to_contain_text("With 8 searches" if host == "kernel" else course[0])


@ONE_HOST
def test_the_vae_is_not_blamed_for_a_gap_that_it_fills_well(screen):
    screen.clear()
    screen.finish()
    expect(story(screen)).to_contain_text("Nothing is hidden")
    screen.stroke((0.1, 0.02), (0.9, 0.02))  # which is black
    screen.finish()
    expect(story(screen)).not_to_contain_text("for black")


@ONE_HOST
def test_ctrl_z_works_wherever_the_user_last_clicked(screen):
    page = screen.page
    for place in (".vv-nav > strong", ".vv-panel canvas", ".vv-chart", ".vv-story p", "footer h2"):
        screen.press("Randomize")
        screen.hides(392)
        page.locator(place).first.click()
        page.keyboard.press("Control+z")
        screen.hides(144)


def test_landmarks_that_are_dropped_on_images_open_with_their_own_data_set(dashboard):
    screen = dashboard()
    screen.root.evaluate(DROP, pts.write(vadviz.load("menpo").samples.items[0]).decode())
    expect(screen.root.get_by_text("ada.pts has faces of 39 points.")).to_be_visible()
    screen.press("Open it with Menpo")
    screen.named("ada.pts")
    screen.root.evaluate(DROP, "no face")
    expect(screen.alert).to_contain_text("ada.pts")


@pytest.mark.parametrize("size", [(390, 664), (844, 390)])
@pytest.mark.parametrize("dataset", ["fashion-mnist", "menpo"])
def test_a_phone_shows_the_gap_both_answers_the_truth_and_the_play_bar(from_disk, dataset, size):
    screen = from_disk(
        dataset, viewport=dict(zip(("width", "height"), size, strict=True)), is_mobile=True, has_touch=True
    )
    bar = screen.root.locator(".vv-play-bar")
    expect(bar).to_be_in_viewport(ratio=0.99)
    for label in ("Paint the mask", "VAD answer", "VAE answer", "Truth"):
        box = screen.root.get_by_label(label, exact=True).bounding_box()
        assert 0 < box["y"] < box["y"] + box["height"] <= bar.bounding_box()["y"]
    screen.press("Inside")
    screen.root.locator(".vv-inside .vv-chart").scroll_into_view_if_needed()
    expect(bar).to_be_in_viewport(ratio=0.99)
    expect(screen.root.locator(".vv-inside").get_by_role("slider")).not_to_have_css("touch-action", "none")


@pytest.mark.parametrize("dataset", ["fashion-mnist", "menpo"])
def test_presenter_mode_fits_720_lines_with_inside_too(dashboard, dataset):
    screen = dashboard(dataset, viewport={"width": 1280, "height": 720})
    screen.press("Presenter mode")
    for tab in ("This run", "Inside"):
        screen.press(tab)
        screen.finish()
        expect(screen.root.locator(".vv-chart:visible")).to_be_in_viewport(ratio=0.99)
        expect(screen.root.locator(".vv-error").first).to_be_in_viewport(ratio=0.99)
        assert not screen.page.evaluate(SCROLLS) and screen.root.evaluate(CUT) == []


@ONE_HOST
def test_presenter_mode_brings_the_pictures_back_into_view(opened):
    screen = opened(viewport={"width": 1280, "height": 720})
    screen.page.mouse.wheel(0, 400)
    expect(screen.surface).not_to_be_in_viewport(ratio=0.5)
    screen.press("Presenter mode")
    expect(screen.surface).to_be_in_viewport(ratio=0.99)


@ONE_HOST
def test_the_narrowest_screen_keeps_its_scrubber_and_its_words(opened):
    screen = opened(viewport={"width": 306, "height": 740})
    assert screen.root.get_by_label("Scrub through the run").bounding_box()["width"] > 200
    assert screen.gap.evaluate("words => words.scrollWidth <= words.clientWidth")


@ONE_HOST
def test_axe_finds_nothing_serious_in_any_drawer_or_menu(screen):
    for fold in screen.page.locator(".vv-fold").all():
        unfolded(fold)
        assert faults(screen.page, f"#{fold.get_attribute('id')}") == [] == fold.evaluate(CUT)
        screen.page.keyboard.press("Escape")
