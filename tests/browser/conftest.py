from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.browser import harness
from tests.browser.screen import Screen

CELLS = {
    "open": "import time, vadviz\nexplorer = vadviz.explore()\nexplorer",
    "failures": "print('failures:', list(explorer.failures))",
    "busy": "time.sleep(4); print('awake')",
    "set": "explorer.observed = vadviz.random_mask('random', (28, 28), 0.25); print('set')",
    "second": "second = vadviz.explore()\nsecond",
    "close": "second.close()",
}


@pytest.fixture(scope="package")
def browser():
    with harness.chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def voila(tmp_path_factory):
    with harness.server(["vadviz", "serve"], tmp_path_factory.mktemp("voila")) as (address, _):
        yield address


@pytest.fixture(scope="package")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with harness.server(["vadviz", "lab", "notebooks"], folder) as (address, _):
        yield address, folder / "notebooks"


@pytest.fixture
def new_page(browser):
    """Opens pages, and fails the test if any logged an error or reached outside."""
    logs = []
    with ExitStack() as stack:

        def open_page(**options):
            page, faults = stack.enter_context(harness.watched_page(browser, **options))
            logs.append(faults)
            return page

        yield open_page
        assert not any(logs), logs


@pytest.fixture
def dashboard(voila, new_page):
    def open_dashboard(**options):
        page = new_page(**options)
        page.goto(voila)
        return Screen(page)

    return open_dashboard


@pytest.fixture
def notebook(lab, new_page, request):
    """An explorer in a fresh JupyterLab notebook. Its `cell` runs one of CELLS."""
    address, folder = lab
    name = f"{request.node.originalname}.ipynb"
    harness.write_notebook(folder / name, *CELLS.values())
    page = new_page(viewport={"width": 1500, "height": 1900})
    harness.open_in_lab(page, address, name)
    harness.run_cell(page, 0)
    screen = Screen(page)
    screen.cell = lambda name: harness.run_cell(page, list(CELLS).index(name)).locator(".jp-OutputArea")
    yield screen
    expect(screen.cell("failures")).to_contain_text("failures: []")


@pytest.fixture(params=["voila", "jupyterlab"])
def screen(request):
    return (
        request.getfixturevalue("dashboard")()
        if request.param == "voila"
        else request.getfixturevalue("notebook")
    )
