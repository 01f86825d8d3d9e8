"""The exported page, from disk with the network off."""

import re
import threading
from dataclasses import replace
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from playwright.sync_api import expect

import vadviz
from tests.browser.accessibility import faults
from tests.browser.screen import Screen
from vadviz.page import export

ENDED = re.compile("converged|step limit")


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    return cache(lambda name: export(name, folder / f"{name}.html"))


@pytest.fixture
def from_disk(new_page):
    def open_file(file, **options):
        page = new_page(offline=True, **options)
        page.set_default_timeout(30_000)
        page.on("request", lambda request: asked.append(request.url))
        page.goto(file.as_uri())
        opened.append(file.as_uri())
        return Screen(page)

    asked, opened = [], []
    yield open_file
    assert [address for address in asked if not address.startswith("data:")] == opened


def gap_errors(screen):
    texts = screen.root.locator(".vv-error").all_inner_texts()[:2]
    return [float(text.split()[2]) for text in texts]


def finish(screen):
    screen.choose("Speed", "Full")
    expect(screen.status).to_contain_text(ENDED)


def assert_answers_as_python(screen, bundle):
    """The VAD's noise is the page's own here, so its error is only near the library's."""
    finish(screen)
    scored = vadviz.evaluate(
        bundle, bundle.samples.items[0], bundle.kind.display.opening_mask, ["vad", "vae"]
    )
    vad, vae = gap_errors(screen)
    assert vae == pytest.approx(scored["vae"]["missing"], rel=0.01)
    assert vad == pytest.approx(scored["vad"]["missing"], rel=0.3)


def test_it_opens_playing_and_can_be_stepped_and_scrubbed(from_disk, exported, fashion):
    screen = from_disk(exported("fashion-mnist"))
    screen.reaches(3)
    assert len(screen.page.workers) == 1
    assert_answers_as_python(screen, fashion)
    expect(screen.root.locator(".vv-best strong")).to_have_text("VAD")
    last, final = screen.step, screen.picture()
    curve = screen.root.locator(".vp-curve polyline").first
    assert curve.evaluate("line => line.points.length") == last + 1

    screen.root.get_by_label("Scrub through the run").fill("4")
    expect(screen.status).to_have_text("step 4, paused")
    assert screen.picture() != final and curve.evaluate("line => line.points.length") == 5
    for button, step in [("Step forward", 5), ("Step back", 4)]:
        screen.press(button)
        expect(screen.status).to_have_text(f"step {step}, paused")
    screen.press("Play")
    expect(screen.status).to_contain_text(f"step {last}, ")
    assert screen.picture() == final
    screen.root.get_by_label("Error", exact=True).check()
    screen.changes(final)
    assert screen.page.evaluate("document.querySelector('.vp-curve').getBoundingClientRect().bottom") <= 768


def test_painting_randomizing_and_browsing_by_mouse(from_disk, exported):
    screen = from_disk(exported("fashion-mnist"))
    screen.clear()
    expect(screen.root.locator(".vv-error").first).to_have_text("nothing hidden")
    screen.press("Invert")
    expect(screen.status).to_contain_text("the prior's answer")
    screen.press("Undo")
    screen.root.get_by_label("Rectangle").check()
    screen.stroke((2.5 / 28, 10.5 / 28), (0.3, 0.5), (11.5 / 28, 19.5 / 28))
    screen.hides(100)
    screen.reaches(2)
    screen.press("Undo")
    screen.hides(0)

    screen.press("Randomize")
    screen.hides(392)
    first = screen.picture("Paint the mask")
    screen.press("Randomize")
    screen.changes(first, "Paint the mask")
    screen.root.get_by_label("Rate").fill("25")
    screen.choose("Mask", "Half")
    screen.hides(196)
    screen.choose("Class", "Bag")
    expect(screen.root.locator(".vv-panel").nth(2)).to_contain_text("Bag, item")
    screen.press("Next items")
    screen.hides(196)
    expect(screen.root.locator(".vv-strip [aria-pressed=true]")).to_have_count(0)
    screen.root.locator(".vv-strip button").nth(5).click()
    name = screen.root.locator(".vv-strip [aria-pressed=true]").get_attribute("title")
    expect(screen.root.locator(".vv-panel").nth(2)).to_contain_text(name)


def test_a_finger_paints_without_scrolling(from_disk, exported):
    options = {"viewport": {"width": 820, "height": 700}, "has_touch": True, "is_mobile": True}
    screen = from_disk(exported("fashion-mnist"), **options)
    screen.button("Clear").tap()
    screen.hides(0)
    run, fingers = screen.run, screen.page.context.new_cdp_session(screen.page)
    for event, row in [("touchStart", 24), ("touchMove", 14), ("touchMove", 4), ("touchEnd", None)]:
        points = [dict(zip("xy", screen.at(0.5, row / 28), strict=True))] if row else []
        fingers.send("Input.dispatchTouchEvent", {"type": event, "touchPoints": points})
    screen.hides(4 * 20 + 2 * 6)  # the stroke, and its round ends
    screen.restarted(run)
    screen.reaches(2)
    assert screen.page.evaluate("[scrollY, document.documentElement.scrollWidth]") == [0, 820]


def test_it_works_by_keyboard_and_axe_finds_nothing(from_disk, exported):
    screen = from_disk(exported("fashion-mnist"))
    keys = screen.page.keyboard

    def tab_to(target):
        for _ in range(60):
            keys.press("Tab")
            if target.evaluate("node => node === document.activeElement"):
                return
        pytest.fail(f"Tab never reaches {target}")

    tab_to(screen.button("Clear"))
    keys.press("Enter")
    screen.hides(0)
    screen.surface.focus()
    keys.press("Space")
    screen.hides(r"[1-9]\d*")
    keys.press("Control+z")
    screen.hides(0)
    tab_to(screen.button("Randomize"))
    keys.press("Space")
    screen.hides(392)
    screen.reaches(2)
    tab_to(screen.root.get_by_label("Scrub through the run"))
    keys.press("Home")
    keys.press("ArrowRight")
    expect(screen.status).to_have_text("step 1, paused")
    for scheme in ("light", "dark"):
        screen.page.emulate_media(color_scheme=scheme)
        assert faults(screen.page, "html") == []
        ink = screen.root.evaluate("body => parseInt(getComputedStyle(body).color.slice(4))")
        assert (ink > 128) == (scheme == "dark")


def test_faces_are_filled_and_too_few_points_are_explained(from_disk, exported):
    screen = from_disk(exported("faces-68"))
    assert_answers_as_python(screen, vadviz.load("faces-68"))
    expect(screen.root.locator("footer")).to_contain_text("non-commercial research only")
    screen.press("Mouth")
    screen.hides(20)
    screen.clear()
    screen.press("Invert")
    expect(screen.alert).to_contain_text("needs 3 distinct observed points")
    assert faults(screen.page, "html") == []
    screen.root.get_by_label("Rate").fill("95")
    screen.hides(65)
    expect(screen.alert).to_be_empty()
    expect(screen.status).to_contain_text(ENDED)


def test_a_bundles_own_words_stay_text(from_disk, tiny, tmp_path):
    words = "</script></title><!--<b>Größe</b> & $title"
    labels = np.zeros(len(tiny.samples.items), int)
    scores = {"items": words, "measures": {"missing": words}, "masks": {words: {"vad": {"missing": 1}}}}
    bundle = replace(
        tiny,
        about={"title": words, "terms": words, "scores": scores},
        samples=replace(tiny.samples, labels=labels, classes=(words,), note=words),
    )
    screen = from_disk(export(bundle, tmp_path / "my page.html"))
    assert screen.page.title().startswith(words)
    for place in ("h1", "#scores + p", "footer p:last-child", "thead", "#vp-class", ".vv-note", ".vv-panels"):
        expect(screen.root.locator(place)).to_contain_text(words)
    expect(screen.page.locator("b")).to_have_count(0)
    finish(screen)


def test_it_works_from_a_static_host(new_page, exported):
    file = exported("fashion-mnist")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=file.parents[1])
    ) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            page = new_page()
            page.goto(f"http://127.0.0.1:{host.server_port}/{file.parent.name}/{file.name}")
            Screen(page).reaches(3)
        finally:
            host.shutdown()
