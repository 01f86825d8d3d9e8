"""Whether an exported page keeps up with the display, on one core: `python -m benchmarks.page`."""

import argparse
import os
import re
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Page, expect

from benchmarks.browser import DISPLAY, measure_damage
from tests.browser import harness
from tests.browser.screen import Screen
from vadviz.page import export

# Notes when the worker's steps arrive, by the clock of the page that must draw them.
LISTEN = """globalThis.Worker = class extends Worker {
    constructor(...given) {
        super(...given);
        this.onmessage = ({data}) => data.value?.tracks &&
            globalThis.arrivals?.push([performance.now(), data.value.tracks[0].steps.length]);
    }
};"""
# One run from a click to its end. A frame counts only if it shows a new step.
RUN = """([button, status, panels]) => new Promise(resolve => {
    const run = panels.dataset.run, frames = [], start = performance.now();
    globalThis.arrivals = [];
    const observer = new MutationObserver(() => {
        if (panels.dataset.run === run) return;
        frames.push(performance.now());
        if (status.textContent.includes("converging")) return;
        observer.disconnect();
        resolve({
            steps: 1000 * arrivals.reduce((sum, [, count]) => sum + count, 0) / (arrivals.at(-1)[0] - start),
            frames: 1000 * (frames.length - 1) / (frames.at(-1) - frames[0]),
            first: frames[0] - start,
        });
    });
    observer.observe(status, {childList: true});
    button.click();
})"""


def clocks() -> np.ndarray:
    """Seconds on the wall, of the core's idling, and of the browser's work."""
    (core,) = os.sched_getaffinity(0)
    own = sum(sum(process.cpu_times()[:2]) for process in psutil.Process().children(recursive=True))
    return np.array([time.monotonic(), psutil.cpu_times(percpu=True)[core].idle, own])


def measure(page: Page, file: Path, runs: int, tab: str) -> None:
    display = page.evaluate(DISPLAY)  # of an empty page
    page.add_init_script(LISTEN)
    page.goto(file.as_uri())
    screen = Screen(page)
    opened = page.evaluate("performance.now()")
    screen.press(tab)
    screen.choose("Speed", "Full")
    expect(screen.status).to_contain_text(re.compile("converged|limit"))
    parts = (screen.button("Randomize"), screen.status, screen.root.locator(".vv-panels"))
    before = clocks()
    found = [page.evaluate(RUN, [part.element_handle() for part in parts]) for _ in range(runs)]
    wall, idle, own = clocks() - before
    steps, frames, first = (
        statistics.median(run[key] for run in found) for key in ("steps", "frames", "first")
    )
    print(
        f"{file.stem}: {file.stat().st_size / 1e6:.2f} MB, playing {opened / 1000:.1f} s after it is opened\n"
        f"  steps computed: {steps:.0f} a second, {steps / display:.1f} times the display's {display:.0f}\n"
        f"  frames shown: {frames:.0f} a second, {frames / display:.2f} of the display's\n"
        f"  new mask to first fill: {first:.0f} ms, {first * display / 1000:.1f} frames\n"
        f"  the core: {own / wall:.0%} the browser's, {max(0, 1 - (idle + own) / wall):.0%} other programs'"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundles", nargs="*", default=["fashion-mnist", "faces-68"])
    parser.add_argument("--runs", type=int, default=7, help="the medians are over this many")
    parser.add_argument("--tab", default="This run", choices=["This run", "Inside"])
    parser.add_argument("--damage", action="store_true", help="also time strokes under damage, on images")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        files = [export(name, Path(folder, f"{Path(name).name}.html")) for name in args.bundles]
        core = max(os.sched_getaffinity(0))
        os.sched_setaffinity(0, {core})  # the browser inherits this
        with harness.chromium() as browser:
            for file in files:
                with harness.watched_page(browser, offline=True) as (page, faults):
                    measure(page, file, args.runs, args.tab)
                    if args.damage:
                        measure_damage(Screen(page))
                    assert not faults, faults
                    for process in psutil.Process().children(recursive=True):
                        assert process.cpu_affinity() == [core], f"{process.name()} left the core"


if __name__ == "__main__":
    main()
