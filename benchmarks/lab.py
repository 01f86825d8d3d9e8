"""Whether the training lab keeps up with the display, on one core: `python -m benchmarks.lab`."""

import os
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.browser import DISPLAY
from benchmarks.page import clocks
from benchmarks.report import table
from tests.browser import harness
from tests.browser.test_lab import Lab
from vadviz.page import export

RUNS = 5
LINKS = {"default": "1", "3-D, width 64": "1,data:twist,width:64"}
# From Play to the verdict, in ms. A frame counts only if the VAD's picture is drawn again in it.
RUN = """root => new Promise(resolve => {
    const find = label => root.querySelector(`[aria-label="${label}"]`), start = performance.now();
    const context = find("VAD fit").getContext("2d"), clear = context.clearRect.bind(context);
    const error = name => parseFloat(find(`${name} fit`).previousSibling.textContent.split("error ")[1]);
    const found = {frames: 0};
    context.clearRect = (...box) => (found.frames += !found.trained, clear(...box));
    new MutationObserver(() => {
        const now = performance.now() - start;
        if (Math.max(error("VAD"), error("VAE")) < error("Gaussian")) found.fitted ??= now;
        else delete found.fitted;
        if (root.querySelector("[role=status]").textContent.includes("trained")) found.trained ??= now;
        if (root.querySelector(".vv-lab-verdict strong")) resolve({...found, judged: now});
    }).observe(root, {childList: true, subtree: true});
    find("Play").click();
})"""


def measure(page: Page, address: str) -> dict[str, str]:
    display, runs, before = page.evaluate(DISPLAY), [], clocks()
    for _ in range(RUNS):
        page.goto("about:blank")
        page.goto(address)
        runs.append(Lab(page).root.evaluate(RUN))
    wall, idle, own = clocks() - before

    def frames(moment: str) -> str:
        times = [run[moment] for run in runs if moment in run]
        return f"{statistics.median(times) * display / 1000:.0f}" if len(times) == RUNS else "never"

    share = statistics.median(1000 * run["frames"] / run["trained"] / display for run in runs)
    return {
        f"share of the display's {display:.0f} frames a second": f"{share:.2f}",
        "display frames until both errors stay below the Gaussian's": frames("fitted"),
        "until the last epoch": frames("trained"),
        "until the verdict of ten seeds": frames("judged"),
        "other programs' share of the core": f"{max(0, 1 - (idle + own) / wall):.0%}",
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        address = export("fashion-mnist", Path(folder, "page.html"), tour=False).as_uri()
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # the browser inherits this
        with harness.chromium() as browser, harness.watched_page(browser, offline=True) as (page, faults):
            for name, link in LINKS.items():
                table("measure", {name: measure(page, f"{address}#lab={link}")})
            assert not faults, faults


if __name__ == "__main__":
    main()
