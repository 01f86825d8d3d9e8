"""Many items, on both hosts."""

import re
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

import vadviz
from tests.browser.accessibility import faults
from tests.browser.harness import PATIENCE
from tests.browser.test_looks import CUT, SIZES, SMALL, sized
from vadviz.page import export

CENTRES = """points => points.map(point => point.getBoundingClientRect())
    .map(box => [box.x + box.width / 2, box.y + box.height / 2])"""
NUMBER = r"[\d.]+(?:e-\d+)?"


class Many:
    def __init__(self, screen):
        screen.press("Many items")
        self.screen, self.root = screen, screen.root.locator(".vv-many")
        self.told, self.rows = self.root.locator(".vv-told"), self.root.locator("tbody tr")
        self.worst = self.root.get_by_role("group", name="The worst items").get_by_role("button")
        self.apart = self.root.get_by_role("group", name="Where they disagree most").get_by_role("button")
        self.points = self.root.locator(".vv-chart").last.locator(".trace").nth(1).locator(".point")

    def ends(self, told):
        expect(self.told).to_have_text(told, timeout=PATIENCE)
        expect(self.root).to_have_attribute("data-finished", "true", timeout=PATIENCE)
        expect(self.root.locator(".vv-strips > [aria-busy=true]")).to_have_count(0)

    def stop_after(self, items):
        """The number of items that it has scored by then."""
        progress = self.root.locator("progress").element_handle()
        self.screen.page.wait_for_function("([bar, items]) => bar.value >= items", arg=[progress, items])
        self.screen.press("Stop")
        expect(self.root).to_have_attribute("aria-busy", "false")
        return int(progress.evaluate("bar => bar.value"))

    def table(self):
        """Each method's mean, the half of its interval, and its wins in percent."""
        texts = self.rows.evaluate_all(
            "rows => rows.map(row => row.cells[1].innerText + ' ' + row.cells[2].innerText)"
        )
        return np.array([re.findall(NUMBER, text) for text in texts], float)


@pytest.fixture(scope="module")
def few(fashion, tmp_path_factory):
    """A page with eight items, since it takes a second for each."""
    latents = {method: values[:8] for method, values in fashion.sample_latents.items()}
    bundle = replace(fashion, samples=fashion.samples.take(slice(8)), sample_latents=latents)
    return export(bundle, tmp_path_factory.mktemp("few") / "few.html")


@pytest.fixture
def finished(host, request, few):
    """A whole run under the opening gap, and its number of items."""
    if host == "engine":
        many, count = Many(request.getfixturevalue("from_disk")(file=few)), 8
    else:
        many, count = Many(request.getfixturevalue("dashboard")()), 50
        many.screen.choose("Items", "First 50")
    many.ends(f"{count} items, 144 hidden in each")
    return many, count


def test_it_shows_the_numbers_of_compare_and_evaluate(finished, fashion, host):
    many, count = finished
    x, observed = fashion.samples.items[:count], fashion.kind.display.opening_mask
    table = vadviz.compare(fashion, x, observed, ["vad", "vae", "gaussian"])
    evaluated = vadviz.evaluate(fashion, x, observed, table.methods)
    for name, (mean, margin, wins) in zip(table.methods, many.table(), strict=True):
        own_noise = host == "engine" and name == "vad"  # a page's random numbers are not torch's
        assert mean == pytest.approx(table.mean[name], rel=0.2 if own_noise else 6e-3)
        assert mean == pytest.approx(evaluated[name]["missing"], rel=0.2 if own_noise else 6e-3)
        assert margin == pytest.approx(
            table.interval[name][1] - table.mean[name], rel=0.4 if own_noise else 0.05
        )
        assert wins == pytest.approx(100 * table.wins[name], abs=0.5 if host == "kernel" else 25)

    many.screen.choose("Worst for", "Gaussian")
    many.screen.choose("Disagrees with", "VAE")
    apart = np.abs(table.errors["gaussian"] - table.errors["vae"]).argmax()
    expect(many.worst.first).to_have_accessible_name(
        re.compile(f"item {table.worst('gaussian')[0]}: Gaussian")
    )
    expect(many.apart.first).to_have_accessible_name(re.compile(f"item {apart}: Gaussian .*, VAE"))
    expect(many.points).to_have_count(count)
    expect(many.root.locator(".vv-chart").first).to_contain_text("Ankle boot")


@pytest.mark.parametrize("mask", ["Block", "Brightest"])
def test_a_click_opens_an_item_as_it_was_scored(finished, mask):
    many, count = finished
    screen = many.screen
    screen.choose("Mask", mask)
    expect(many.told).to_contain_text("From before")
    screen.press("Fresh masks")
    many.ends(f"{count} items, {mask.lower()} 50%, seed 0")

    many.apart.nth(1).press("Enter")
    expect(many.apart.nth(1)).to_have_attribute("aria-pressed", "true")
    name, scores = many.apart.nth(1).get_attribute("aria-label").split(": ")
    screen.named(name)
    screen.finish()
    assert screen.gap_errors()[::2] == pytest.approx([*map(float, re.findall(NUMBER, scores))], rel=0.02)
    expect(many.root).to_have_attribute("data-current", "true")


def test_a_click_on_a_point_opens_its_item(finished):
    many, count = finished
    expect(many.points).to_have_count(count)
    expect(many.root.locator(".vv-charts")).to_have_attribute("aria-busy", "false")
    many.root.scroll_into_view_if_needed()
    places = np.array(many.points.evaluate_all(CENTRES))
    alone = 1 + np.sort(np.linalg.norm(places[1:, None] - places, axis=2))[:, 1].argmax()
    many.screen.page.mouse.move(*places[alone])
    expect(many.root.locator(".hovertext")).to_contain_text(f"item {alone}")
    many.screen.page.mouse.click(*places[alone])
    many.screen.named(re.compile(f"item {alone}$"))


def test_a_sweep_can_be_stopped_and_goes_on_and_painting_keeps_its_results(screen):
    many = Many(screen)
    screen.stroke((0.1, 0.1), (0.3, 0.1))
    expect(many.told).to_have_text(re.compile("items, 144 hidden in each. From before your last change"))
    expect(many.rows.first).to_contain_text("±", timeout=PATIENCE)

    screen.press("Sweep the rate")
    expect(many.root).to_have_attribute("data-masks", "sweep")
    scored = many.stop_after(9)
    expect(many.told).to_have_text(f"{scored // 9} of 200 items, scattered, seed 0")
    expect(many.root.locator(".vv-chart").first.locator(".point")).to_have_count(27)
    screen.press("Continue")
    assert many.stop_after(scored + 1) > scored
    screen.press("This run")
    expect(screen.root.get_by_text("Mean squared error against step, in the gap")).to_be_visible()
    expect(many.root).to_be_hidden()


def test_it_says_when_there_is_no_gap_and_follows_the_data_set(dashboard):
    screen = dashboard()
    screen.clear()
    many = Many(screen)
    screen.choose("Items", "First 50")
    many.ends(re.compile("No item has a known value in this gap"))
    screen.choose("Data set", "68-point faces")
    many.ends(re.compile(r"50 items, \d+ hidden in each$"))
    assert many.table().shape == (3, 3)


@pytest.mark.parametrize(("size", "theme"), [("phone", "dark"), ("laptop", "light")])
def test_nothing_is_cut_and_axe_finds_nothing_serious(from_disk, few, size, theme):
    screen = sized(lambda **options: from_disk(file=few, **options), size, color_scheme=theme)
    many = Many(screen)
    many.ends("8 items, 144 hidden in each")
    expect(many.points).to_have_count(8)
    expect(many.root.locator(".vv-charts")).to_have_attribute("aria-busy", "false")
    assert many.root.evaluate(CUT) == [] and faults(screen.page, ".vv-app") == []
    assert screen.page.evaluate("document.documentElement.scrollWidth") <= SIZES[size][0]
    assert size != "phone" or many.root.evaluate(SMALL) == []
