import pytest
from playwright.sync_api import expect

from tests.browser import harness

START = """import vadviz
training = vadviz.watch_training(vadviz.load().samples.items, epochs=9999, width=64)
training"""
AGAIN = """import vadviz
options = dict(preset="tiny", items=100, epochs=3, puzzles=0, checkpoints="again.checkpoints")
vadviz.train("fashion-mnist", progress=False, **options)
vadviz.watch_training("fashion-mnist", **options)"""
# Measured in one go, since plotly replaces its ticks whenever it draws.
CLEAR = """chart => {
  const box = (part) => chart.querySelector(part)?.getBoundingClientRect();
  const [plot, tick, legend] = ["svg", ".xtick text", ".vv-legend"].map(box);
  return Math.abs(plot?.width - chart.clientWidth) < 1 && tick?.height > 0 && tick.bottom <= legend.top;
}"""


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


@pytest.mark.real_data("fashion-mnist")
def test_run_again_it_shows_the_finished_run_with_its_legend_clear_of_the_axis(lab, new_page):
    address, folder = lab
    harness.write_notebook(folder / "again.ipynb", AGAIN)
    page = new_page()
    harness.open_in_lab(page, address, "again.ipynb")
    harness.run_cell(page, 0)
    panel = page.locator(".vv-training")
    expect(panel.get_by_role("status")).to_contain_text("Finished", timeout=harness.PATIENCE)
    chart = panel.locator(".vv-chart").first
    expect(chart.locator(".vv-legend button")).to_have_count(4)
    for width, examples in [(1700, 8), (1366, 8), (760, 4)]:
        page.set_viewport_size({"width": width, "height": 1000})
        expect(panel.locator(".vv-examples canvas:visible")).to_have_count(6 * examples)
        page.wait_for_function(CLEAR, arg=chart.element_handle())
