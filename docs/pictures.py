"""Draws docs/pictures again: `python -m docs.pictures [FOLDER]`, with a folder from `vadviz reproduce`.

The paper's charts come from the shipped table. The folder is needed only for the picture grid.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect
from plotly.offline import get_plotlyjs

import vadviz
from tests.browser import harness
from tests.browser.screen import Screen, press
from tests.browser.test_lab import Lab
from vadviz.experiments import figures, results

PICTURES = Path(__file__).parent / "pictures"
TRAINING = "import vadviz\nvadviz.watch_training('fashion-mnist', preset='tiny', epochs=30)"


def comparison() -> None:
    bundle = vadviz.load("fashion-mnist")
    x = bundle.samples.items[:200]
    observed = vadviz.random_mask("half", x.shape, rate=0.5)
    table = vadviz.compare(bundle, x, observed, methods=["vad", "vae", "gaussian", "vad-plus"])
    table.save(PICTURES / "comparison.png", range(3))


def race(screen: Screen) -> None:
    screen.press("Latent path")
    for prior, searches in (("Learned", 8), ("N(0, I)", 1)):
        screen.choose("Prior", prior)
        screen.control("Searches").fill(str(searches))
        screen.page.wait_for_timeout(8000)
        if searches > 1:
            screen.root.locator(".vv-charts:has(.vv-race)").screenshot(path=PICTURES / "race.png")


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    comparison()
    with tempfile.TemporaryDirectory() as scratch, harness.chromium() as browser:
        folder, page = Path(scratch), browser.new_page(viewport={"width": 1366, "height": 768})
        with harness.server(["vadviz", "serve"], folder, harness.NO_REAL_FACES) as (address, _):
            page.goto(address)
            screen = Screen(page)
            for title, name in {"FashionMNIST": "explorer", "Menpo": "faces"}.items():
                screen.choose("Data set", title)
                page.wait_for_timeout(12_000)
                page.locator(".vv-app").screenshot(path=PICTURES / f"{name}.png")
            screen.choose("Data set", "FashionMNIST")
            screen.press("Inside")
            page.wait_for_timeout(8000)
            screen.root.locator(".vv-formula [data-terms=reconstruction]").hover()
            screen.root.locator(".vv-inside").screenshot(path=PICTURES / "inside.png")
            screen.press("Samples")
            expect(screen.root.locator(".vv-samples")).to_have_attribute("aria-busy", "false")
            page.mouse.move(0, 0)
            screen.root.locator(".vv-samples").screenshot(path=PICTURES / "samples.png")
            screen.choose("Mask", "Half")
            race(screen)
            screen.press("Many items")
            screen.press("Fresh masks")
            page.wait_for_timeout(12_000)
            screen.root.locator(".vv-many").screenshot(path=PICTURES / "many-items.png")
            page.set_viewport_size({"width": 1366, "height": 1100})
            press(page, "Latent playground")
            page.wait_for_timeout(12_000)
            page.locator(".vv-playground").screenshot(path=PICTURES / "playground.png")
            press(page, "Training lab")
            (lab := Lab(page)).finish()
            lab.root.screenshot(path=PICTURES / "training-lab.png")
            page.set_viewport_size({"width": 1366, "height": 768})

        harness.write_notebook(folder / "training.ipynb", TRAINING)
        with harness.server(["voila", "training.ipynb", "--Voila.ip=127.0.0.1"], folder) as (address, _):
            page.goto(address)
            expect(page.get_by_role("status")).to_contain_text("Epoch 2", timeout=harness.PATIENCE)
            page.wait_for_function("document.querySelector('progress').value > 0.7")
            page.locator(".vv-training").screenshot(path=PICTURES / "training.png")

        (folder / "plotly.min.js").write_text(get_plotlyjs(), encoding="utf-8")
        for experiment, charts in figures.EXPERIMENTS.items():
            (folder / "page.html").write_text(figures.page(results.read(), experiment), encoding="utf-8")
            page.set_viewport_size({"width": 380 * len(charts) + 40, "height": 600})
            page.goto((folder / "page.html").as_uri())
            page.wait_for_timeout(1000)
            page.screenshot(path=PICTURES / f"{experiment}.png", full_page=True)
    for reproduction in sys.argv[1:]:
        shutil.copy(Path(reproduction) / "picture-grid.png", PICTURES)


if __name__ == "__main__":
    main()
