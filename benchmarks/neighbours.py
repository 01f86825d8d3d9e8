"""Nearest neighbours against the Gaussian and the VAD: `python -m benchmarks.neighbours`."""

import time
from statistics import median

import vadviz
from benchmarks.report import table

ITEMS, TIMED = 1000, 15
METHODS = ("neighbours", "gaussian", "vad")


def report(name: str) -> None:
    bundle = vadviz.load(name, device="cpu").with_neighbours()
    items = bundle.kind.read(vadviz.load_data(name, "test").items[:ITEMS]).values
    columns = {}
    for mask, make in bundle.kind.test_masks().items():
        observed = make(items)
        scores = vadviz.evaluate(bundle, items, observed, METHODS, warn=False)
        columns[mask] = {method: f"{score['missing']:.3g}" for method, score in scores.items()}
        shown = bundle.kind.hide(items, observed)[:TIMED]
        for method in ("neighbours", "vad"):
            times = []
            for item in shown:
                started = time.process_time()
                bundle.inpaint(item, None, method, std=False, warn=False)
                times.append(time.process_time() - started)
            columns[mask][f"{method}, ms for one item"] = f"{1000 * median(times):.0f}"
    table(f"{bundle.title}, {len(items):,} test items", columns)


if __name__ == "__main__":
    for name in ("fashion-mnist", "menpo", "faces-68"):
        report(name)
