import csv
import io
import json
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import vadviz
from tests.browser.accessibility import faults
from tests.browser.harness import ONE_HOST
from vadviz.scene import links

# None of these lies on a slider's grid, and one is beyond its end.
OPTIONS = {"seed": 4, "learning_rate": 0.037, "max_steps": 1500, "kl_weight": 0.333, "sampling_noise": 0.55}
SCENE = {
    "format": "vadviz-scene",
    "index": 41,
    "mask": {"kind": "block", "rate": 0.25, "seed": 1},
    "pair": "incomplete",
    "baseline": "mean",
    "view": "decoded",
    "options": OPTIONS,
    "step": 12,
}


def copied(screen, entry):
    screen.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    screen.press(entry)
    expect(screen.root.get_by_text("Copied.")).to_be_visible()
    screen.page.keyboard.press("Escape")
    return screen.page.evaluate("navigator.clipboard.readText()")


def open_file(screen, content):
    screen.upload({"<b>a.json": content}, "Open scene…")


def run_python(code):
    exec(code, names := {})
    names["explorer"].close()
    return names["run"], names["step"]


def on_show(screen):
    scores = screen.root.locator(".vv-panel .vv-error").all_inner_texts()
    return screen.status.inner_text(), screen.gap.inner_text(), scores, screen.picture()


def test_a_scene_file_opens_and_every_export_agrees_with_the_screen(screen, fashion):
    open_file(screen, json.dumps(SCENE).encode("utf-8-sig"))
    expect(screen.status).to_have_text("step 12, paused")
    expect(screen.button("Decoder output")).to_have_attribute("aria-pressed", "true")
    saved = screen.scene()
    assert (saved["index"], saved["step"], saved["options"] | OPTIONS) == (41, 12, saved["options"])

    rows = list(csv.DictReader(io.StringIO(screen.download("Curves CSV").decode())))
    errors = [float(row["vad-incomplete_hidden_error"]) for row in rows]
    assert screen.gap_errors()[0] == pytest.approx(errors[12], rel=0.01)
    truth = fashion.samples.items[41] / 255
    hidden = np.array([list(row) for row in saved["mask"]]) == "#"

    def gap_error(picture, scale):
        """Of the first answer, from the middle of each of its pixels."""
        answer = np.asarray(picture.convert("L"))[::scale, ::scale][42:266:8, 258:482:8] / 255
        return np.square(answer - truth)[hidden].mean()

    png = Image.open(io.BytesIO(screen.download("Comparison PNG")))
    assert gap_error(png, 2) == pytest.approx(errors[12], rel=0.02)
    gif = Image.open(io.BytesIO(screen.download("Animated run GIF")))
    assert gif.n_frames == 36
    for frame in (0, -1):
        gif.seek(frame % 36)
        assert gap_error(gif, 1) == pytest.approx(errors[frame], rel=0.1)
    expect(screen.alert).to_be_empty()


def test_a_dragged_face_survives_a_link_a_reload_and_python(opened, host, monkeypatch):
    monkeypatch.delenv("VADVIZ_DATA", raising=False)  # as for the dashboard
    screen = opened("faces-68", "theme=JupyterLab%20Dark&dataset=faces-68")
    page = screen.page
    screen.press("Mouth")
    screen.hides(20)
    explorer = vadviz.explore("faces-68")
    face = explorer.item if host == "kernel" else explorer.bundle.samples.items[0]
    left, top, side = explorer.bundle.kind.display.window(face)
    chin = (face[8] - (left, top)) / side
    explorer.close()
    screen.finish()
    screen.press("Drag")
    screen.stroke(chin, chin + np.array([0, 0.04]))
    expect(screen.root.get_by_text("no truth to score on")).to_have_count(3)
    screen.pause_at(2)
    before, link = on_show(screen), copied(screen, "Copy link")
    assert links.from_query(link)["warm_start"]
    assert "theme=JupyterLab%20Dark&scene=" in link
    if host == "kernel":
        rows = csv.DictReader(io.StringIO(screen.download("Curves CSV").decode()))
        run, step = run_python(copied(screen, "Copy as Python"))
        assert ([float(row["vad_loss"]) for row in rows], step) == (pytest.approx(run.loss), 2)

    screen.follows(lambda scene: scene == links.from_query(link))
    page.reload()
    expect(screen.status).to_have_text("step 2, paused", timeout=120_000)
    assert on_show(screen) == before
    assert copied(screen, "Copy link") == link


def test_a_link_keeps_options_that_no_slider_can_show_and_what_is_bad_is_a_message(opened):
    query = links.to_query(SCENE)
    screen = opened(query=query)
    expect(screen.status).to_have_text("step 12, paused")
    screen.press("Methods")
    expect(screen.root.get_by_role("slider", name="KL weight")).to_be_visible()
    assert links.from_query(copied(screen, "Copy link"))["options"].items() >= OPTIONS.items()
    expect(screen.button("Decoder output")).to_have_attribute("aria-pressed", "true")

    screen = opened(query=query[:-20])
    screen.reaches(5)
    screen.hides(144)
    expect(screen.alert).to_contain_text("this is the default scene. It is damaged")
    open_file(screen, b"{")
    expect(screen.alert).to_contain_text("<b>a.json is not JSON")
    open_file(screen, bytes(12_000_000))
    expect(screen.alert).to_contain_text("12.0 MB, and the limit is 1 MB")

    screen = opened("menpo")
    screen.clear()
    screen.press("Invert")
    screen.press("Share")
    screen.press("Animated run GIF")
    expect(screen.alert).to_contain_text("There is no run to export")
    expect(screen.button("Animated run GIF")).to_be_hidden()


@ONE_HOST
def test_the_whole_flow_by_keyboard_with_no_serious_fault(screen):
    page, keys = screen.page, screen.page.keyboard

    def reach(target, key="Tab"):
        for _ in range(120):
            if target.evaluate("node => node === document.activeElement"):
                return
            keys.press(key)
        pytest.fail(f"{key} never reaches {target}")

    def use(name, key="Tab"):
        reach(screen.button(name), key)
        keys.press("Enter")

    screen.button("Items").focus()
    reach(screen.surface)
    keys.press("Shift+ArrowLeft")
    expect(screen.gap).not_to_contain_text("144 of")
    use("Gap")
    use("Clear")
    screen.hides(0)
    reach(screen.root.get_by_role("slider", name="Rate", exact=True))
    keys.press("ArrowRight")
    screen.hides(round(0.55 * 784))
    use("Methods", "Shift+Tab")
    reach(screen.root.get_by_role("slider", name="Step limit"))
    keys.press("Home")
    expect(screen.status).to_have_text("step 1, at the step limit")
    assert not faults(page, ".vv-explorer")
    use("View")
    use("Error")
    use("Step back", "Shift+Tab")
    expect(screen.status).to_have_text("step 0, paused")

    use("Share", "Shift+Tab")
    use("Copy link", "ArrowDown")
    expect(screen.root.get_by_label("Copied text")).to_have_value(re.compile("scene="))
    assert not faults(page, ".vv-explorer")
    with page.expect_download():
        use("Comparison PNG", "ArrowDown")
    expect(screen.button("Share")).to_be_focused()

    for shown in (False, True):
        use("View")
        use("Presenter mode")
        expect(screen.button("Items")).to_be_visible(visible=shown)
        assert not faults(page, ".vv-explorer")
