"""The explorer in JupyterLab, and what is left of it when the kernel is gone."""

import base64
import io
import os
import subprocess
import sys

import nbformat
from PIL import Image
from playwright.sync_api import expect

from tests.browser import harness
from tests.browser.job import main_job
from tests.browser.screen import ENDED, Screen


def test_the_main_job_and_python_sees_it(notebook):
    main_job(notebook)
    notebook.pause_at(7)
    notebook.page.wait_for_timeout(1000)  # the view gathers its changes before it tells the kernel
    expect(notebook.cell("read")).to_contain_text("hidden 392 step 7 complete")


def test_the_kernel_stays_free_and_explorers_are_independent(notebook):
    screen = notebook
    screen.choose("Speed", "¼×")
    expect(screen.cell("set")).to_contain_text("set")
    screen.hides(196)
    screen.reaches(2)
    output = screen.cell("busy")
    screen.reaches(screen.step + 2)
    expect(output).to_contain_text("awake")

    screen.cell("second")
    second = Screen(screen.page, 1)
    second.clear()
    screen.hides(196)
    screen.cell("close")
    expect(screen.page.locator(".vv-explorer")).to_have_count(1)
    screen.press("Invert")
    screen.hides(588)


def assert_replays(screen, advice):
    expect(screen.page.locator(".vv-host")).to_contain_text(advice)
    expect(screen.status).to_contain_text(ENDED)
    best = screen.root.locator(".vv-best .vv-error").inner_text()
    assert float(best.split()[2]) == min(screen.gap_errors())
    final, gap = screen.picture(), screen.gap.inner_text()
    screen.pause_at(3)
    expect(screen.root.locator(".vv-chart[data-step='3']")).to_have_count(1)
    assert screen.picture() != final
    screen.stroke((0.1, 0.1), (0.9, 0.1))
    screen.press("Play")
    screen.finish()
    assert (screen.picture(), screen.gap.inner_text()) == (final, gap)


def test_after_a_restart_it_says_to_run_the_cell_again(lab, new_page):
    address, folder = lab
    harness.write_notebook(folder / "restart.ipynb", "import vadviz\nvadviz.explore()")
    page = new_page(viewport={"width": 1500, "height": 1200})
    harness.open_in_lab(page, address, "restart.ipynb")
    harness.run_cell(page, 0)
    screen = Screen(page)
    screen.finish()
    expect(screen.root.locator(".vv-charts")).to_have_attribute("aria-busy", "false")
    page.get_by_role("button", name="Restart the kernel", exact=False).first.click()
    page.get_by_role("dialog").get_by_role("button", name="Confirm").click()
    assert_replays(screen, "Run the cell again")


def test_with_no_kernel_a_saved_notebook_replays_its_last_run(lab, new_page):
    address, folder = lab
    file = folder / "saved.ipynb"
    harness.write_notebook(file, "import vadviz\nexplorer = vadviz.explore()\nexplorer", "explorer.index = 9")
    convert = [sys.executable, "-m", "nbconvert", file, "--to"]
    subprocess.run([*convert, "notebook", "--execute", "--inplace"], check=True, capture_output=True)
    trust = [sys.executable, "-m", "jupyter", "trust", file]
    subprocess.run(trust, check=True, env=os.environ | {"JUPYTER_DATA_DIR": str(folder.parent / "data")})
    png = nbformat.read(file, 4).cells[0].outputs[0].data["image/png"]
    assert Image.open(io.BytesIO(base64.b64decode(png))).width > 800

    page = new_page(viewport={"width": 1500, "height": 1200})
    harness.open_in_lab(page, address, "saved.ipynb")
    screen = Screen(page)
    screen.named("Sneaker, item 9")
    assert_replays(screen, "Painting needs a kernel")
