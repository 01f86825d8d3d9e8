"""Damage other than gaps, on both hosts."""

import pytest
from playwright.sync_api import expect

import vadviz
from tests.browser.screen import Screen
from tests.browser.test_many import Many


def test_blur_reaches_the_panels_inside_a_link_and_a_sweep(screen, host, fashion):
    screen.clear()
    screen.settled()
    clean = screen.picture("Paint the mask")
    screen.control("Blur").fill("2")
    screen.control("Noise").fill("0.02")
    screen.changes(clean, "Paint the mask")
    screen.finish()
    table = vadviz.compare(
        fashion,
        fashion.samples.items[:1],
        methods=["vad", "vae", "gaussian"],
        damage=vadviz.Damage(blur=2, noise=0.02),
    )
    (vad, *others), (expected, *exact) = screen.gap_errors(), table.mean.values()
    assert others == pytest.approx(exact, rel=0.01)
    assert vad == pytest.approx(expected, rel=0.01 if host == "kernel" else 0.3)
    expect(screen.root.get_by_text("Given the damaged item alone")).to_have_count(1)
    expect(screen.root.get_by_text("Given the damaged item, and how")).to_have_count(2)

    screen.follows(lambda scene: scene.get("damage") == {"blur": 2, "shrink": 1, "noise": 0.02})
    screen.page.reload()
    (screen := Screen(screen.page)).finish()
    assert screen.gap_errors() == [vad, *others]
    screen.press("Inside")
    expect(screen.root.locator(".vv-inside mark")).to_contain_text("self.measure(decoded)")

    many = Many(screen)
    screen.press("Sweep blur")
    many.stop_after(9)
    expect(many.root.locator(".vv-chart").first).to_contain_text("blur", ignore_case=True)

    screen.press("No damage")
    expect(screen.root.get_by_text("nothing hidden")).to_have_count(3)


def test_a_face_gets_only_noise(opened):
    screen = opened("menpo")
    screen.control("Noise").fill("0.02")
    expect(screen.root.get_by_label("Blur", exact=True)).to_have_count(0)
    expect(screen.root.get_by_text("Given the damaged item, and how")).to_have_count(2)
    screen.finish()
    expect(screen.alert).to_be_empty()
