import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import vadviz
from vadviz.formats.landmarks import pts

CORNER = "canvas => [...canvas.getContext('2d').getImageData(12, 12, 1, 1).data]"


@pytest.fixture(scope="module")
def face():
    """A face, and where its points lie on the surface."""
    bundle = vadviz.load("faces-68")
    points = bundle.samples.items[0].astype(float) + 100
    left, top, side = bundle.kind.display.window(points)
    return points, (points - (left, top)) / side


def test_hide_the_mouth_drag_a_point_upload_and_download(screen, face, tmp_path):
    points, places = face
    for title, mouth in (("Menpo", 12), ("68-point faces", 20)):
        screen.press(title)
        expect(screen.gap).to_contain_text(f"of {39 if mouth == 12 else 68} points")
        screen.press("Mouth")
        screen.hides(mouth)
        screen.reaches(40)
        share = re.search(r"([\d.]+)% of box", screen.root.locator(".vv-panel").first.inner_text())
        assert float(share[1]) < 8

    Image.new("RGB", (600, 600), "red").save(photo := io.BytesIO(), "PNG")
    screen.upload({"<b>me.pts": pts.write(points), "me.png": photo.getvalue()})
    screen.hides(0)
    expect(screen.root.locator(".vv-note")).to_have_text("<b>me.pts")
    assert screen.surface.evaluate(CORNER)[:3] == [255, 0, 0]
    screen.press("Click")
    screen.stroke(places[8])
    screen.hides(1)
    screen.press("Lasso")
    (left, top), (right, bottom) = places[36:42].min(axis=0) - 0.01, places[36:42].max(axis=0) + 0.01
    screen.stroke((left, top), (right, top), (right, bottom), (left, bottom))
    screen.hides(7)

    screen.press("Mouth")
    screen.hides(20)
    screen.press("Drag")
    before, mouse = screen.picture("Gaussian answer"), screen.page.mouse
    mouse.move(*screen.at(*places[8]))
    mouse.down()
    mouse.move(*screen.at(*places[8] + (0, 0.06)), steps=5)
    screen.changes(before, "Gaussian answer")  # before the button is let go
    mouse.up()
    expect(screen.root.get_by_text("no truth to score on")).to_have_count(3)

    with screen.page.expect_download() as download:
        screen.press("Download")
    assert download.value.suggested_filename.endswith("me-completed.pts")
    download.value.save_as(tmp_path / "out.pts")
    (completed,) = vadviz.read_landmarks(tmp_path / "out.pts").points
    assert completed[9:48] == pytest.approx(points[9:48])
    assert completed[8] - points[8] == pytest.approx((0, 0.06 * 1.25 * np.ptp(points, axis=0).max()), abs=1.5)
    assert 0 < np.abs(completed[48:] - points[48:]).mean() < 15


def test_bad_uploads_and_too_few_points_are_messages(dashboard, face):
    screen = dashboard()
    screen.press("Menpo")
    screen.upload({"wrong.pts": pts.write(face[0])})
    expect(screen.alert).to_contain_text("wrong.pts, line 2: the face has 68 points, but 39")
    screen.upload({"big.csv": bytes(12_000_000)})
    expect(screen.alert).to_contain_text("big.csv: 12.0 MB, and the limit is 8 MB")
    screen.clear()
    screen.press("Invert")
    expect(screen.alert).to_contain_text("has 0 distinct observed points")
    screen.press("Undo")
    expect(screen.alert).to_be_empty()
    screen.reaches(2)


def test_the_papers_results_replace_the_charts_and_give_way_again(dashboard):
    screen = dashboard()
    screen.choose("Charts", "Paper: Menpo")
    expect(screen.root.get_by_text("missing rate", exact=True)).to_have_count(3)
    screen.choose("Charts", "This run")
    expect(screen.root.get_by_text("Mean squared error against step")).to_be_visible()
    expect(screen.root.locator(".js-plotly-plot")).to_have_count(2)
