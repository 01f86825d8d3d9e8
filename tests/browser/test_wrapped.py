"""A user's own decoder, wrapped in a notebook."""

import re

from playwright.sync_api import expect

from tests.browser import harness
from tests.browser.screen import Screen

ALONE = """import torch, vadviz
from torch import nn
torch.manual_seed(0)
decoder = nn.Sequential(
    nn.Linear(4, 8 * 6 * 8), nn.Unflatten(1, (8, 6, 8)), nn.BatchNorm2d(8), nn.ReLU(), nn.Dropout(),
    nn.ConvTranspose2d(8, 3, 4, 2, 1), nn.Sigmoid(),
)
shape = {"latent_size": 4, "item_shape": (12, 16, 3), "noise": 0.02}
alone = vadviz.explore(vadviz.wrap(decoder, **shape))
alone"""
PAIRED = """head = nn.Linear(12 * 16 * 3, 8)
paired = vadviz.wrap(decoder, **shape, encoder=lambda x, observed: head(x.flatten(1)).chunk(2, dim=1))
paired = vadviz.explore(paired)
paired"""
AFTER = "print([*alone.failures, *paired.failures], decoder.training, int(decoder[2].num_batches_tracked))"
TOUR = """import torch, vadviz
torch.manual_seed(0)
weight, patterns = torch.randn(4, 64), torch.randn(2, 64)
lessons = vadviz.tour(vadviz.wrap(
    lambda z, label: z.flatten(1) @ weight + patterns[label],
    (2, 2), (8, 8), likelihood="bernoulli", logits=True, classes=["one", "other"],
))
lessons"""


def test_a_wrapped_decoder_gets_the_whole_explorer(lab, new_page):
    address, folder = lab
    harness.write_notebook(folder / "wrapped.ipynb", ALONE, PAIRED, AFTER)
    page = new_page(viewport={"width": 1500, "height": 2200})
    harness.open_in_lab(page, address, "wrapped.ipynb")
    harness.run_cell(page, 0)
    screen = Screen(page)
    labels = screen.root.locator(".vv-panels strong")
    expect(labels).to_have_text(["VAD", "Gaussian", "Mean", "Truth"])
    expect(screen.root.get_by_text("Prior draws, not real data")).to_be_visible()
    expect(screen.button("Amortisation gap")).to_have_count(0)
    screen.clear()
    screen.stroke((0.01, 0.5), (0.99, 0.5))
    expect(screen.gap).to_have_text(re.compile(r"^[1-9]\d* of 192"))
    screen.finish()
    vad, _, mean = screen.gap_errors()
    assert vad < mean / 2
    screen.press("Latent path")
    expect(screen.root.locator(".js-plotly-plot")).to_have_count(2)
    screen.press("Uncertainty")
    expect(screen.root.get_by_text("90% range holds")).to_have_count(3)
    expect(screen.alert).to_be_empty()

    harness.run_cell(page, 1)
    screen = Screen(page, 1)
    expect(screen.root.locator(".vv-panels strong")).to_have_text(["VAD", "VAE", "Gaussian", "Truth"])
    screen.press("Amortisation gap")
    expect(screen.root.get_by_text("amortisation gap ≈")).to_be_visible()
    expect(harness.run_cell(page, 2).locator(".jp-OutputArea")).to_contain_text("[] True 0")


def test_the_tour_of_a_conditional_model(lab, new_page):
    address, folder = lab
    harness.write_notebook(folder / "toured.ipynb", TOUR)
    page = new_page(viewport={"width": 1500, "height": 1400})
    harness.open_in_lab(page, address, "toured.ipynb")
    harness.run_cell(page, 0)
    screen, tour = Screen(page), page.get_by_role("region", name="Guided tour")
    screen.choose("Speed", "Full")
    for title, control, point in [
        ("Optimising a latent", "Play", "tuned 4 numbers"),
        ("One gap, many answers", "Uncertainty", "posterior holds"),
        ("Does it beat a simple baseline?", "Randomize", "and the VAD ends at"),
    ]:
        expect(tour.get_by_role("heading")).to_have_text(title)
        expect(screen.button(control)).to_have_attribute("data-vv-control", "wanted")
        screen.press(control)
        expect(tour.locator(".vv-answer")).to_contain_text(point)
        tour.get_by_role("button", name=re.compile("^(Next|Finish)$")).click()
    expect(tour).to_contain_text("3 of 3 done")
    expect(screen.alert).to_be_empty()
