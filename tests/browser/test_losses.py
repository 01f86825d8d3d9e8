"""The view on a kernel that does not answer: messages that are lost, and a kernel that is suspended."""

import io
import re

import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser import harness
from tests.browser.screen import ENDED, Screen


class Wire:
    """Stands between a page and its kernel, and loses the view's messages in one direction."""

    def __init__(self, page, direction):
        self.page, self.direction, self.losing, self.lost = page, direction, False, 0
        page.route_web_socket(re.compile("/channels"), self.carry)

    def carry(self, browser):
        server = browser.connect_to_server()
        browser.on_message(lambda frame: self.drops(frame, "requests") or server.send(frame))
        server.on_message(lambda frame: self.drops(frame, "replies") or browser.send(frame))

    def drops(self, frame, direction):
        dropped = self.losing and direction == self.direction and b'"custom"' in frame
        self.lost += dropped
        return dropped

    def loses(self, action):
        """All that `action` leads to, up to and with the view's first try again."""
        self.losing, self.lost = True, 0
        action()
        for _ in range(600):
            if self.lost >= 2:
                break
            self.page.wait_for_timeout(50)
        assert self.lost >= 2
        self.losing = False


@pytest.mark.parametrize("direction", ["requests", "replies"])
def test_it_recovers_from_messages_lost_in_a_stroke_and_in_an_export(voila, new_page, direction):
    wire = Wire(page := new_page(), direction)
    page.goto(voila)
    screen = Screen(page)
    screen.clear()
    screen.finish()

    wire.loses(lambda: screen.stroke((0.05, 0.5), (0.5, 0.5), (0.95, 0.5)))
    screen.hides(4 * 28)
    screen.finish()
    recovered = screen.gap_errors()
    screen.press("Undo")
    screen.settled()
    screen.press("Redo")
    screen.finish()
    assert screen.gap_errors() == recovered

    wire.loses(lambda: screen.press("Copy as Python"))
    expect(screen.root.get_by_label("Copied text")).to_have_value(re.compile("#{28}"))
    page.keyboard.press("Escape")

    with page.expect_download() as started:  # of a run that has not arrived
        wire.loses(lambda: [screen.press(name) for name in ("Invert", "Share", "Animated run GIF")])
    assert Image.open(io.BytesIO(started.value.path().read_bytes())).n_frames == 36
    expect(screen.alert).to_be_empty()
    expect(page.locator(".vv-host")).to_be_empty()


def test_a_run_plays_and_scrubs_while_the_kernel_is_suspended(dashboard, served):
    screen = dashboard()
    screen.finish()
    charts, last, final = screen.root.locator(".vv-chart"), screen.step, screen.picture()
    expect(charts.last).to_have_attribute("data-step", str(last))
    harness.each_kernel(served[1], psutil.Process.suspend)
    try:
        screen.pause_at(4)
        assert screen.picture() != final
        assert charts.evaluate_all("charts => charts.map(chart => chart.dataset.step)") == ["4"]
        screen.press("Play")
        expect(screen.status).to_contain_text(ENDED)
        assert screen.picture() == final
        screen.clear()
        expect(screen.page.locator(".vv-host")).to_contain_text("Waiting for the kernel")
    finally:
        harness.each_kernel(served[1], psutil.Process.resume)
    expect(screen.root.get_by_text("nothing hidden")).to_have_count(3)
    expect(screen.page.locator(".vv-host")).to_be_empty()
