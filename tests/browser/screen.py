"""An explorer on a page, handled as a person would."""

import json
import mimetypes
import re

from playwright.sync_api import expect

from tests.browser.harness import PATIENCE
from vadviz.scene import links

ENDED = re.compile("converged|finished")

CLICK = "buttons => buttons.forEach(button => button.click())"
# The button of the closed drawer or menu that holds one of these, if none is on show. It waits for either.
FOLD = """controls => {
    if (controls.some(control => control.checkVisibility())) return "";
    for (const control of controls) {
        const fold = control.closest("[hidden]");
        if (fold?.matches(".vv-fold") && !fold.parentNode.closest("[hidden]")) return fold.id;
    }
}"""


def unfolded(control):
    """The control, once the drawer or the menu that holds it has been opened with one click."""
    for _ in range(PATIENCE // 200):
        if (fold := control.evaluate_all(FOLD)) is not None:
            break
        control.page.wait_for_timeout(50)
    else:
        raise AssertionError(f"No click leads to {control}")
    if fold:
        control.locator(f"xpath=ancestor-or-self::*[@id='{fold}']/..//*[@aria-controls='{fold}']").click()
    return control.filter(visible=True)


def press(within, name):
    unfolded(within.get_by_role("button", name=name, exact=True, include_hidden=True)).click()


class Screen:
    def __init__(self, page, index=0, part="explorer"):
        self.page = page
        self.root = page.locator(f".vv-{part}").nth(index)
        self.surface = self.root.get_by_label("Paint the mask")
        self.status = self.root.get_by_role("status")
        self.alert = self.root.get_by_role("alert")
        self.gap = self.root.locator(".vv-input figcaption > span")
        expect(self.status).to_contain_text("step", timeout=PATIENCE)

    def button(self, name, within=":scope"):
        return self.root.locator(within).get_by_role("button", name=name, exact=True, include_hidden=True)

    def control(self, label):
        return unfolded(self.root.get_by_label(label, exact=True))

    def press(self, name, within=":scope"):
        unfolded(self.button(name, within)).click()

    def choose(self, label, option):
        self.control(label).select_option(label=option)
        self.root.locator(".vv-floating > [aria-expanded=true]").evaluate_all(
            CLICK
        )  # it would cover the rest

    def upload(self, files, button="Upload"):
        payloads = [
            {"name": name, "mimeType": mimetypes.guess_type(name)[0] or "text/plain", "buffer": content}
            for name, content in files.items()
        ]
        with self.page.expect_file_chooser() as chooser:
            self.press(button)
        chooser.value.set_files(payloads)

    def download(self, entry):
        """The file that an entry of the Share menu gives."""
        with self.page.expect_download() as started:
            self.press(entry)
        expect(self.button(entry)).to_be_hidden()
        return started.value.path().read_bytes()

    def scene(self):
        return json.loads(self.download("Save scene JSON"))

    def settled(self):
        """The answers on show are those of the scene as it is."""
        self.page.evaluate("new Promise(requestAnimationFrame)")
        expect(self.root).to_have_attribute("aria-busy", "false")

    def finish(self):
        self.settled()
        self.choose("Speed", "Full")
        expect(self.status).to_contain_text(ENDED)

    def pause_at(self, step):
        self.settled()
        scrubber = self.root.get_by_label("Scrub through the run")
        self.page.wait_for_function(
            "([input, step]) => input.max > step", arg=[scrubber.element_handle(), step]
        )
        scrubber.press("Home")
        scrubber.fill(str(step))
        expect(self.status).to_have_text(f"step {step}, paused")

    def follows(self, condition):
        """Wait until the scene in the page's address meets it."""
        for _ in range(600):
            if "scene=" in self.page.url and condition(links.from_query(self.page.url)):
                return
            self.page.wait_for_timeout(50)
        raise AssertionError(f"The address is still {self.page.url}")

    def named(self, name):
        expect(self.root.locator(".vv-panel").last.locator("figcaption span")).to_have_text(name)

    def gap_errors(self):
        return [
            float(text.partition("error")[2].split()[0])
            for text in self.root.locator(".vv-error").all_inner_texts()
            if text
        ]

    @property
    def step(self):
        return int(re.match(r"step (\d+)", self.status.inner_text())[1])

    @property
    def run(self):
        return self.root.locator(".vv-panels").get_attribute("data-run")

    def restarted(self, run):
        expect(self.root.locator(".vv-panels")).not_to_have_attribute("data-run", run)

    def reaches(self, step):
        self.settled()
        condition = "([status, step]) => Number(status.textContent.match(/\\d+/)[0]) >= step"
        self.page.wait_for_function(condition, arg=[self.status.element_handle(), step])

    def hides(self, count):
        expect(self.gap).to_have_text(re.compile(rf"^{count} of"))

    def picture(self, label="VAD answer"):
        return self.root.get_by_label(label, exact=True).evaluate("canvas => canvas.toDataURL()")

    def changes(self, picture, label="VAD answer"):
        canvas = self.root.get_by_label(label, exact=True).element_handle()
        self.page.wait_for_function("([canvas, old]) => canvas.toDataURL() !== old", arg=[canvas, picture])

    def at(self, x, y):
        """The place on the page of a point of the surface, which runs from 0 to 1."""
        self.surface.scroll_into_view_if_needed()
        box = self.surface.bounding_box()
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    def stroke(self, first, *rest):
        places = [self.at(*point) for point in (first, *rest)]
        self.root.page.mouse.move(*places[0])
        self.root.page.mouse.down()
        for place in places[1:]:
            self.root.page.mouse.move(*place)
        self.root.page.mouse.up()

    def clear(self):
        self.press("Clear")
        self.hides(0)
