import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import vadviz
from tests.browser.accessibility import faults
from vadviz.formats.landmarks import LandmarkSet, pts

CORNER = "canvas => [...canvas.getContext('2d').getImageData(12, 12, 1, 1).data]"


def photo(colour):
    Image.new("RGB", (600, 600), colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def backdrop(screen):
    screen.settled()
    return screen.surface.evaluate(CORNER)[:3]


def downloaded(screen, folder, name):
    with screen.page.expect_download() as download:
        screen.press("Download")
    assert download.value.suggested_filename.endswith(name)
    download.value.save_as(folder / name)
    return vadviz.read_landmarks(folder / name)


@pytest.fixture(scope="module")
def face():
    """A face, and where its points lie on the surface."""
    bundle = vadviz.load("faces-68")
    points = bundle.samples.items[0].astype(float) + 100
    left, top, side = bundle.kind.display.window(points)
    return points, (points - (left, top)) / side


def test_hide_the_mouth_drag_a_point_upload_and_download(opened, face, tmp_path):
    points, places = face
    for dataset, mouth in (("menpo", 12), ("faces-68", 20)):
        screen = opened(dataset)
        screen.press("Mouth")
        screen.hides(mouth)
        screen.press("Error")
        screen.reaches(40)
        share = re.search(r"([\d.]+)% of box", screen.root.locator(".vv-panel").first.inner_text())
        assert float(share[1]) < 8

    screen.press("Filled")
    screen.upload({"<b>me.pts": pts.write(points), "<b>me.png": photo("red")})
    screen.hides(0)
    screen.named("<b>me.pts")
    assert backdrop(screen) == [255, 0, 0]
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
    expect(screen.root.get_by_text("against step, where observed")).to_be_visible()

    (completed,) = downloaded(screen, tmp_path, "me-completed.pts").points
    assert completed[9:] == pytest.approx(points[9:])
    assert completed[8] - points[8] == pytest.approx((0, 0.06 * 1.25 * np.ptp(points, axis=0).max()), abs=1.5)
    screen.press("Repair")
    screen.hides(0)
    expect(screen.button("Repair")).to_be_disabled()
    (repaired,) = downloaded(screen, tmp_path, "me-completed.pts").points
    assert repaired[:48] == pytest.approx(completed[:48])
    assert 0.1 < np.abs(repaired[48:] - points[48:]).mean() < 15


def test_each_uploaded_face_keeps_its_own_edits_and_a_download_changes_only_those(opened, face, tmp_path):
    screen, (points, places) = opened("faces-68"), face
    faces = np.stack([points, points + 5, points - 5])
    faces[2, :4] = np.nan
    screen.upload({"three.csv": LandmarkSet(faces, ("first", "=second", "third")).encode(".csv")})
    screen.named("first")
    screen.press("Mouth")
    screen.hides(20)
    screen.press("Drag")
    screen.stroke(places[8], places[8] + (0, 0.06))
    screen.root.locator(".vv-strip button").nth(1).click()
    screen.hides(0)
    screen.press("Samples", within=".vv-gallery")
    screen.hides(34)
    screen.press("Uploads")
    screen.hides(0)

    completed = downloaded(screen, tmp_path, "three-completed.csv").points
    assert '"\'=second"' in (tmp_path / "three-completed.csv").read_text()
    changed = ~np.isclose(completed, faces, rtol=0, atol=1e-9).all(axis=2)
    assert [np.flatnonzero(row).tolist() for row in changed] == [[8], [], [0, 1, 2, 3]]
    assert np.abs(completed[2, :4] - (points - 5)[:4]).mean() < 15
    screen.press("first")
    screen.hides(20)
    screen.press("third")
    screen.press("Mouth")
    screen.hides(24)
    assert downloaded(screen, tmp_path, "three-completed.csv").points == pytest.approx(completed, abs=1e-3)


def test_a_photo_goes_under_its_own_face_only(opened, face):
    screen, file = opened("faces-68"), pts.write(face[0])
    screen.upload({"early.png": photo("blue")})
    expect(screen.alert).to_contain_text("No face goes with early.png yet")
    screen.upload({"early.pts": file})
    screen.named("early.pts")
    assert backdrop(screen) == [0, 0, 255]
    screen.upload({"other.pts": pts.write(face[0][:40]), "other.png": photo("red")})
    expect(screen.alert).to_contain_text("face has 40 points, but 68")
    assert backdrop(screen) == [0, 0, 255]

    screen.upload({"bad.pts": b"cut off", "bad.png": photo("red"), "good.pts": file})
    screen.named("good.pts")
    assert backdrop(screen) == [0, 0, 0]

    screen.follows(lambda scene: scene["item"])
    screen.page.reload()
    screen.named("Your item")
    assert backdrop(screen) == [0, 0, 0]
    screen.upload({"late.png": photo("lime")})
    expect(screen.alert).to_contain_text("No face goes with late.png yet")
    assert backdrop(screen) == [0, 0, 0]
    screen.upload({"late.png": photo("lime")}, "Add photo")
    expect(screen.button("Remove photo")).to_be_visible()
    assert backdrop(screen) == [0, 255, 0]
    screen.press("Remove photo")
    expect(screen.button("Add photo")).to_be_focused()
    assert backdrop(screen) == [0, 0, 0]


def test_bad_uploads_and_too_few_points_are_messages(opened, face):
    screen = opened("menpo")
    screen.upload({"wrong.pts": pts.write(face[0]), "right.pts": pts.write(face[0][:39])})
    expect(screen.alert).to_contain_text(re.compile("Left out: wrong.pts.*face has 68 points, but 39"))
    screen.named("right.pts")
    screen.upload({"big.csv": bytes(12_000_000)})
    expect(screen.alert).to_contain_text("big.csv: 12.0 MB, and the limit is 8 MB")
    screen.press("Invert")
    expect(screen.alert).to_contain_text("has 0 distinct observed points")
    assert not faults(screen.page, ".vv-app")
    screen.press("Samples", within=".vv-gallery")
    expect(screen.alert).to_be_empty()
    screen.reaches(2)
