"""The view at the sizes that people use, in both themes."""

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import faults
from tests.browser.harness import ONE_HOST

SIZES = {"phone": (390, 844), "tablet": (820, 1180), "laptop": (1280, 800), "projector": (1920, 1080)}
CUT = """root => [...root.querySelectorAll("figcaption > *, button, label, .vv-status, .vv-chart")]
    .filter(node => node.checkVisibility())
    .filter(node => node.scrollWidth > node.clientWidth + 1 || node.scrollHeight > node.clientHeight + 1)
    .map(node => node.textContent)"""
SMALL = """root => [...root.querySelectorAll("button, select, input, summary")]
    .filter(node => node.checkVisibility() && !node.closest(".vv-legend"))
    .filter(node => Math.min(node.offsetWidth, node.offsetHeight) < 44).map(node => node.outerHTML)"""


def sized(opened, size, **options):
    width, height = SIZES[size]
    touch = dict.fromkeys(["has_touch", "is_mobile"], size in ("phone", "tablet"))
    return opened(viewport={"width": width, "height": height}, **touch, **options)


@pytest.mark.parametrize(
    ("size", "theme"), [("phone", "dark"), ("tablet", "light"), ("laptop", "dark"), ("projector", "light")]
)
@ONE_HOST
def test_nothing_is_cut_and_axe_finds_nothing_serious(opened, size, theme):
    screen = sized(opened, size, color_scheme=theme)
    if size == "projector":
        screen.press("Presenter mode")
    expect(screen.root.locator(".vv-charts")).to_have_attribute("aria-busy", "false")
    assert screen.root.evaluate(CUT) == []
    assert screen.page.evaluate("document.documentElement.scrollWidth") <= SIZES[size][0]
    assert faults(screen.page, "html") == []


@ONE_HOST
def test_on_a_phone_the_gap_its_answer_and_a_message_are_in_reach(opened):
    screen = sized(opened, "phone")
    assert screen.root.evaluate(SMALL) == []
    gap, answer = screen.surface.bounding_box(), screen.root.get_by_label("VAD answer").bounding_box()
    assert gap["y"] == answer["y"] and answer["y"] + answer["height"] < 844

    screen.upload({"notes.png": b"no picture"})
    expect(screen.alert).to_contain_text("notes.png")
    assert 0 < screen.alert.bounding_box()["y"] - screen.button("Items").bounding_box()["y"] < 300
