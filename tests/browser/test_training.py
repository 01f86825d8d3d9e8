from playwright.sync_api import expect

from tests.browser import harness

START = """import vadviz
training = vadviz.watch_training(vadviz.load().samples.items, epochs=9999, width=64)
training"""


def test_the_panel_is_live_and_stop_keeps_a_model(lab, new_page):
    address, folder = lab
    harness.write_notebook(folder / "panel.ipynb", START, "training.result()")
    page = new_page(viewport={"width": 1400, "height": 1200})
    harness.open_in_lab(page, address, "panel.ipynb")
    harness.run_cell(page, 0)
    panel = page.locator(".vv-training")
    expect(panel.get_by_role("status")).to_contain_text("left", timeout=harness.PATIENCE)
    result = harness.run_cell(page, 1)  # the button must work while this cell waits
    expect(panel.locator(".js-plotly-plot")).to_have_count(2)
    first = panel.get_by_label("VAD, example 1").evaluate("canvas => canvas.toDataURL()")
    page.wait_for_function(
        """old => document.querySelector('[aria-label="VAD, example 1"]').toDataURL() !== old""", arg=first
    )
    panel.get_by_role("button", name="Stop").click()
    expect(result).to_contain_text("vad: trained with 0% missing", timeout=harness.PATIENCE)
    expect(panel.get_by_role("status")).to_contain_text("Stopped")
