"""Several searches, on a kernel. A page has only the paper's search, and says so."""

import numpy as np
from playwright.sync_api import expect

from tests.browser.accessibility import faults
from vadviz.scene import links


def test_each_search_has_its_picture_and_the_librarys_weight(dashboard, fashion):
    screen = dashboard()
    screen.press("Latent path")
    screen.choose("Prior", "Learned")
    screen.root.get_by_label("Searches", exact=True).fill("4")
    screen.follows(lambda scene: scene["version"] == 3 and scene["options"]["searches"] == 4)
    screen.pause_at(9)
    observed = np.array([list(line) for line in screen.scene()["mask"]]) != "#"
    steps = fashion.steps(fashion.samples.items[0], observed, prior="learned", searches=4)
    weights = next(step.search_weights for step in steps if step.index == 9)
    race = screen.root.locator(".vv-race")
    expect(race.locator("b + span")).to_have_text([f"{weight:.0%}" for weight in weights])
    assert len({screen.picture(f"The fill of search {search}") for search in range(1, 5)}) == 4
    expect(screen.root.get_by_text("The searches among the sample latents")).to_be_visible()
    assert faults(screen.page, ".vv-race") == []

    screen.root.get_by_label("Searches", exact=True).fill("1")
    screen.choose("Prior", "N(0, I)")
    expect(race).to_be_hidden()
    screen.follows(lambda scene: scene["version"] == 1 and "searches" not in scene["options"])


def test_the_best_vad_is_one_question_away_and_any_panel_may_race(dashboard):
    screen = dashboard()
    screen.choose("Question", "How good can a VAD get?")
    weights = screen.root.locator(".vv-race b + span")
    expect(weights).to_have_count(8)
    screen.choose("Question", "Why does the VAE fail?")
    expect(screen.root.locator(".vv-race")).to_be_hidden()
    screen.choose("Method of panel 2", "VAD")
    screen.choose("Panel", "2: VAD #2")
    screen.control("Searches").fill("3")
    expect(weights.filter(visible=True)).to_have_count(3)


def test_a_page_opens_the_rest_of_a_race_scene(from_disk):
    scene = {"format": "vadviz-scene", "version": 3, "mask": "none", "options": {"searches": 8}}
    screen = from_disk(query=links.to_query(scene))
    expect(screen.alert).to_contain_text("does not have a learned prior or several searches")
    screen.hides(0)
    screen.press("Methods")
    expect(screen.root.get_by_label("Searches", exact=True)).to_be_hidden()
