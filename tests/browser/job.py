"""What must work wherever the view is shown."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import vadviz
from vadviz.scene import links


def main_job(screen):
    """Paint, watch, pause, step, scrub, undo and randomize."""
    screen.reaches(2)  # it opens playing
    screen.choose("Speed", "½×")
    screen.clear()
    screen.stroke((0.05, 0.5), (0.95, 0.5))  # two events, so the brush must fill in between
    screen.hides(4 * 28)
    screen.settled()
    first = screen.picture()
    screen.reaches(screen.step + 3)
    screen.changes(first)

    screen.press("Pause")
    expect(screen.status).to_contain_text("paused")
    step, paused = screen.step, screen.picture()
    screen.press("Step forward")
    expect(screen.status).to_have_text(f"step {step + 1}, paused")
    assert screen.picture() != paused
    screen.press("Step back")
    expect(screen.status).to_have_text(f"step {step}, paused")
    assert screen.picture() == paused

    screen.pause_at(41)
    expect(screen.root.locator(".vv-chart[data-step='41'] .js-plotly-plot")).to_have_count(1)

    screen.press("Undo")
    screen.hides(0)
    expect(screen.root.get_by_text("nothing hidden")).to_have_count(3)
    screen.press("Redo")
    screen.hides(4 * 28)
    screen.press("Randomize")
    screen.hides(392)
    screen.finish()
    expect(screen.alert).to_be_empty()


def paint_and_check(screen, fashion, *points):
    """One stroke on the first garment, whose fill must be the library's. Returns the gap's caption."""
    screen.clear()
    screen.stroke(*points)
    expect(screen.gap).not_to_have_text(re.compile("^0 of"))
    screen.finish()
    screen.follows(lambda scene: screen.gap.inner_text().startswith(f"{''.join(scene['mask']).count('#')} "))
    observed = np.array([list(line) for line in links.from_query(screen.page.url)["mask"]]) != "#"
    table = vadviz.compare(fashion, fashion.samples.items[:1], observed, methods=["vad", "vae"])
    assert screen.gap_errors()[:2] == pytest.approx(
        [table.errors["vad"][0], table.errors["vae"][0]], rel=0.05
    )
    return screen.gap.inner_text()
