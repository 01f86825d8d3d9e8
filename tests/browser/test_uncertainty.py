import re

import pytest
from playwright.sync_api import expect

MARKER = "Reveal the least certain spot"
# With the page's messages held back, whatever changes on the page is the browser's own doing.
HOLD_BACK = """() => {
    const { send } = WebSocket.prototype, held = [];
    WebSocket.prototype.send = function (data) { held.push([this, data]); };
    window.release = () => {
        WebSocket.prototype.send = send;
        for (const [socket, data] of held) socket.send(data);
    };
}"""
CUT_OFF = "spans => spans.filter(span => span.scrollWidth > span.clientWidth).map(span => span.innerText)"
INKED = "canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"


def assessed(screen):
    screen.settled()
    expect(screen.root.locator(".vv-draws")).to_have_attribute("aria-busy", "false")


def test_heat_draws_and_revealing_by_mouse_and_keyboard(dashboard):
    screen = dashboard()
    marker, keyboard = screen.button(MARKER), screen.page.keyboard
    expect(marker).to_be_hidden()
    screen.press("Uncertainty")
    assessed(screen)
    expect(screen.root.get_by_text("calibrated", exact=True)).to_have_count(3)
    likely, held = screen.picture("VAE uncertainty"), screen.root.locator(".vv-error").nth(1)
    expect(held).to_have_text(re.compile(r"holds (9\d|100)%"))
    screen.press("Posterior")
    expect(held).to_have_text(re.compile(r"holds [12]?\d%"))
    assert screen.picture("VAE uncertainty") != likely
    screen.press("Posterior")
    expect(held).to_have_text(re.compile(r"holds (9\d|100)%"))
    run = screen.run
    screen.press("VAD+")
    screen.restarted(run)
    assessed(screen)
    expect(screen.root.get_by_text(re.compile(r"90% range holds \d+%"))).to_have_count(3)
    expect(screen.root.get_by_text("Standard deviation")).to_be_visible()
    expect(screen.status).to_contain_text("finished")
    assert (
        len({screen.picture(f"{label} uncertainty") for label in ("VAD+", "Inpainting network", "Gaussian")})
        == 3
    )
    assert len({screen.picture(f"Alternative fill {number}") for number in range(1, 7)}) == 6

    marker.dblclick()  # the second click must not paint
    screen.hides(143)
    expect(marker).to_be_enabled()
    keyboard.press("Enter")
    screen.hides(142)
    keyboard.press("Control+z")
    screen.hides(143)
    screen.press("Undo")
    screen.hides(144)
    expect(marker).to_be_enabled()
    screen.surface.focus()
    keyboard.press("Tab")
    keyboard.press("Space")
    screen.hides(143)

    screen.clear()
    assessed(screen)
    expect(marker).to_be_hidden()
    screen.press("Filled")
    expect(screen.root.get_by_text("Mean squared error against step")).to_be_visible()


def test_a_stroke_wipes_the_old_uncertainty_before_the_kernel_hears_of_it(dashboard):
    screen = dashboard()
    screen.press("Uncertainty")
    assessed(screen)
    heat, draw = screen.picture("VAD uncertainty"), screen.root.get_by_label("Alternative fill 1")
    assert draw.evaluate(INKED)
    screen.page.evaluate(HOLD_BACK)
    screen.stroke((0.1, 0.1), (0.9, 0.1))
    expect(screen.root.get_by_label("VAD answer")).to_be_visible()
    expect(screen.button(MARKER)).to_be_hidden()
    assert not draw.evaluate(INKED)
    screen.page.evaluate("release()")
    assessed(screen)
    assert screen.picture("VAD uncertainty") != heat


def test_a_stroke_that_begins_on_the_marker_is_a_stroke(dashboard):
    screen = dashboard()
    screen.press("Uncertainty")
    screen.press("Rectangle")
    screen.button(MARKER).hover()
    mouse = screen.page.mouse
    mouse.down()
    mouse.move(*screen.at(0.01, 0.01))
    mouse.up()
    expect(screen.gap).not_to_have_text(re.compile("^14[34] "))
    screen.press("Undo")
    screen.hides(144)
    expect(screen.button("Undo")).to_be_disabled()  # so it revealed nothing


def test_the_marker_lies_on_the_point_that_it_reveals(dashboard):
    screen = dashboard()
    screen.choose("Data set", "68-point faces")
    screen.hides(34)
    screen.press("Uncertainty")
    assessed(screen)
    expect(screen.root.get_by_text("Each ellipse is")).to_be_visible()
    box = screen.button(MARKER).bounding_box()
    screen.press(MARKER)
    screen.hides(33)
    screen.press("Filled")
    screen.press("Click")
    screen.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    screen.hides(34)  # a click on any point that was still hidden would have made it 32


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_pair_and_view_fits_a_laptop_without_moving_the_controls(dashboard, theme):
    screen = dashboard(color_scheme=theme)
    for title, hidden in (("FashionMNIST", 144), ("68-point faces", 34)):
        screen.choose("Data set", title)
        screen.hides(hidden)
        screen.finish()  # the controls and the errors have arrived by now
        place = screen.status.bounding_box()
        for pair, label in (("VAD+", "VAD+"), ("Amortisation gap", "Optimised VAE")):
            screen.press("Uncertainty")
            screen.press(pair)
            expect(screen.root.get_by_label(f"{label} uncertainty")).to_be_visible()
            assert screen.status.bounding_box() == place, (title, pair)
            box = screen.root.locator(".vv-draws").bounding_box()
            assert box["y"] + box["height"] <= 768
            screen.press("Methods")  # which closes it: that drawer alone reaches below the screen
            box = screen.root.bounding_box()
            assert box["y"] + box["height"] <= 768
            assert not screen.root.locator("figcaption span").evaluate_all(CUT_OFF)
