"""The explorer's latency, frame rate and memory in Voila: `python -m benchmarks.browser`."""

import argparse
import re
import statistics
import tempfile
from collections.abc import Iterable
from pathlib import Path

import psutil
from playwright.sync_api import expect

from tests.browser import harness
from tests.browser.screen import Screen

SETUPS = {  # the buttons that lead to each, and the round trips that its first fill may take
    "vad": (("Complete data", "Filled"), 2),
    "damage": (("Complete data", "Filled"), 2),
    "vad-plus": (("VAD+", "Filled"), 3),
    "vad-plus-uncertainty": (("VAD+", "Uncertainty"), 3),
    "inside": (("Complete data", "Filled", "Inside"), 2),
}
NOTEBOOK = """
import os, ipywidgets, vadviz
button = ipywidgets.Button(description="Bare 0")
button.on_click(lambda _: setattr(button, "description", f"Bare {int(button.description[5:]) + 1}"))
ipywidgets.VBox([vadviz.explore(), ipywidgets.HBox([button, ipywidgets.Label(f"kernel {os.getpid()}")])])
"""
SERVE = """
import sys
from vadviz.serving.settings import Settings
from vadviz.serving.server import serve
if __name__ == "__main__":
    serve(Settings(port=int(sys.argv[-1]), pool=1), notebook="benchmark.ipynb")
"""
# From an event to the next change of a node. `data-run` changes as a new run's first fill is drawn.
STOPWATCH = """([source, event, target, changes]) => {
    window.delay = new Promise(resolve => source.addEventListener(event, ({timeStamp}) => {
        const observer = new MutationObserver(() => {
            if (changes.attributes && target.dataset.run === run) return;
            observer.disconnect();
            resolve(performance.now() - timeStamp);
        });
        const run = target.dataset.run;
        observer.observe(target, changes);
    }, {once: true, capture: true}));
}"""
DISPLAY = """async () => {
    const next = () => new Promise(requestAnimationFrame), start = await next();
    for (let frame = 0; frame < 119; frame++) await next();
    return 120000 / (await next() - start);
}"""
# One replay. A frame counts only if it shows a new step.
REPLAY = """root => new Promise(resolve => {
    const panels = root.querySelector(".vv-panels");
    const charts = [...root.querySelectorAll(".vv-chart, .vv-inside")].filter(part => part.checkVisibility());
    const times = [];
    let apart = 0;
    const observer = new MutationObserver(() => {
        times.push(performance.now());
        apart += charts.some(chart => chart.dataset.step !== panels.dataset.step);
        if (status.textContent.includes("converging")) return;
        observer.disconnect();
        resolve({rate: 1000 * (times.length - 1) / (times.at(-1) - times[0]), apart, frames: times.length});
    });
    const status = root.querySelector("[role=status]");
    observer.observe(status, {childList: true});
    root.querySelector("[aria-label=Play]").click();
})"""


def scribble(screen: Screen, number: int) -> None:
    """A stroke that always changes the mask: paint a row, then erase it."""
    row = 0.1 + 0.2 * (number // 2 % 5)
    screen.stroke((0.2, row), (0.5, row), (0.8, row))


def strokes(screen: Screen, count: int, pause: int) -> list[float]:
    page, delays = screen.page, []
    handles = [screen.root.locator(part).element_handle() for part in (".vv-input", ".vv-panels")]
    for number in range(count):
        screen.press("Eraser" if number % 2 else "Brush")
        page.wait_for_timeout(pause * (1 + number % 7) / 4)  # so strokes land at every stage of a run
        page.evaluate(STOPWATCH, [handles[0], "pointerdown", handles[1], {"attributes": True}])
        scribble(screen, number)
        delays.append(page.evaluate("delay"))
    return delays


def round_trips(screen: Screen, count: int) -> list[float]:
    page, delays = screen.page, []
    button = page.get_by_role("button", name=re.compile("Bare")).element_handle()
    for _ in range(count):
        page.wait_for_timeout(100)
        page.evaluate(STOPWATCH, [button, "click", button, {"childList": True}])
        button.click()
        delays.append(page.evaluate("delay"))
    return delays


def settle(screen: Screen) -> None:
    screen.page.wait_for_timeout(300)
    expect(screen.status).to_have_text(re.compile("converged|finished"))
    screen.page.wait_for_timeout(1000)


def measure(screen: Screen, kernel: psutil.Process, trips: int) -> None:
    page = screen.page
    screen.choose("Speed", "1×")
    screen.clear()
    settle(screen)
    display, bare = page.evaluate(DISPLAY), statistics.median(round_trips(screen, 30))
    delays = strokes(screen, 40, 600)
    median, slow = statistics.median(delays), statistics.quantiles(delays, n=10)[-1]
    budget = trips * bare + 1000 / display
    print(f"bare button round trip: {bare:.1f} ms; display: {display:.0f} Hz")
    print(f"stroke to first fill: median {median:.1f} ms, 90th percentile {slow:.1f} ms")
    print(f"  median / ({trips} round trips + 1 frame = {budget:.1f} ms): {median / budget:.2f}")

    screen.choose("Speed", "Full")
    replays = []
    for _ in range(7):
        screen.press("Randomize")
        settle(screen)
        kernel.suspend()
        replays.append(screen.root.evaluate(REPLAY))
        kernel.resume()
    rate = statistics.median(replay["rate"] for replay in replays)
    print(f"replay, kernel suspended: {rate:.0f} frames/s, {rate / display:.2f} of the display's")
    if screen.root.locator(".vv-charts:visible").count():
        apart, frames = (sum(replay[key] for replay in replays) for key in ("apart", "frames"))
        print(f"  frames with a chart on another step than the picture: {apart} of {frames}")


def measure_damage(screen: Screen) -> None:
    """Strokes with blur 2 and noise 0.02, and without, in turns. Blur makes a large gap cost a solve."""
    screen.choose("Speed", "1×")
    for name, scattered in (("no gap", False), ("a scattered half", True)):
        delays: dict[bool, list[float]] = {True: [], False: []}
        for damaged in [True, False] * 4:
            for control, amount in (("Blur", "2"), ("Noise", "0.02")):
                screen.control(control).fill(amount if damaged else "0")
            screen.clear()
            if scattered:
                screen.press("Randomize")
            settle(screen)
            delays[damaged] += strokes(screen, 14, 600)
        slow, plain = map(statistics.median, delays.values())
        print(f"stroke to first fill on {name}: {slow:.0f} ms damaged, {plain:.0f} not: {slow / plain:.2f}")


def measure_memory(screen: Screen, kernel: psutil.Process) -> None:
    screen.clear()
    sizes = []
    for count in (20, 100, 100):
        strokes(screen, count, 100)
        settle(screen)
        sizes.append(kernel.memory_info().rss / 1e6)
    print(f"kernel memory after 0, 100 and 200 strokes: {', '.join(f'{size:.0f}' for size in sizes)} MB")
    print(f"  after / before: {sizes[-1] / sizes[0]:.3f}")


def report(setups: Iterable[str] = SETUPS) -> None:
    with tempfile.TemporaryDirectory() as scratch, harness.chromium() as browser:
        folder = Path(scratch)
        harness.write_notebook(folder / "benchmark.ipynb", NOTEBOOK)
        (folder / "dashboard.py").write_text(SERVE)
        with (
            harness.server(["dashboard"], folder, harness.NO_REAL_FACES) as (address, _),
            harness.watched_page(browser, viewport={"width": 1366, "height": 900}) as (page, _),
        ):
            page.goto(address)
            screen = Screen(page)
            kernel = psutil.Process(int(page.get_by_text(re.compile(r"kernel \d+")).inner_text().split()[1]))
            for name in setups:
                print(f"== {name}")
                buttons, trips = SETUPS[name]
                for button in buttons:
                    screen.press(button)
                if name == "damage":
                    measure_damage(screen)
                else:
                    measure(screen, kernel, trips)
            measure_memory(screen, kernel)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", dest="setups", action="append", choices=SETUPS, help="default: all")
    report(parser.parse_args().setups or SETUPS)
