"""A mask that depends on the values belongs to its item."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser import accessibility

pytestmark = pytest.mark.slow


def hides_the_brightest(scene, bundle):
    item = bundle.samples.items[scene["index"]]
    hidden = np.array([[*row] for row in scene["mask"]]) == "#"
    return hidden.sum() == 392 and item[hidden].min() >= item[~hidden].max()


def test_the_mask_is_drawn_again_for_the_next_item_until_it_is_edited(screen, fashion):
    lesson, stale = screen.root.get_by_text("Not MCAR"), screen.root.get_by_text("no longer this item")
    thumbnails = screen.root.locator(".vv-gallery canvas")
    expect(lesson).to_have_count(0)
    screen.choose("Mask", "Brightest")
    screen.follows(lambda scene: scene["index"] == 0 and hides_the_brightest(scene, fashion))
    expect(lesson).to_be_visible()
    assert accessibility.faults(screen.page, ".vv-tools") == []

    thumbnails.nth(1).click()
    thumbnails.nth(2).click()
    screen.follows(lambda scene: scene["index"] == 2 and hides_the_brightest(scene, fashion))
    expect(lesson).to_be_visible()

    screen.press("Undo")  # to an earlier item's mask
    expect(stale).to_be_visible()
    screen.press("Redo")
    expect(lesson).to_be_visible()

    screen.clear()
    thumbnails.nth(3).click()
    screen.follows(lambda scene: scene["index"] == 3)
    screen.settled()
    expect(stale).to_be_visible()
    screen.hides(0)
    screen.press("Randomize")
    screen.follows(lambda scene: scene["index"] == 3 and hides_the_brightest(scene, fashion))
