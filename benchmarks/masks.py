"""How much `vad-plus`'s lead over the Gaussian on faces depends on the mask: `python -m benchmarks.masks`."""

import argparse

import numpy as np

import vadviz
from benchmarks.report import table

METHODS = ["gaussian", "vad-plus"]
RATES = (0.1, 0.5, 0.9)
FACES = 2000


def summary(errors: np.ndarray) -> dict[str, str]:
    """`errors` is [masks, methods]."""
    ratios = errors[:, 1] / errors[:, 0]
    several = len(ratios) > 1
    return {
        **{method: f"{error:.3g}" for method, error in zip(METHODS, errors.mean(axis=0), strict=True)},
        "ratio, mean ± sd": f"{ratios.mean():.3f}" + (f" ± {ratios.std(ddof=1):.3f}" if several else ""),
        "ratio, range": f"{ratios.min():.3f} to {ratios.max():.3f}" if several else "one mask",
    }


def compare(name: str, seeds: int) -> None:
    bundle = vadviz.load(name, device="cpu")
    faces = vadviz.load_data(name, "test").items[:FACES]
    draw = bundle.kind.draw_mask
    masks = {f"MCAR {rate}": [draw("random", faces, rate, seed) for seed in range(seeds)] for rate in RATES}
    masks["mouth"] = [draw("mouth", faces, 0, 0)]  # the same points whatever the seed
    columns = {}
    for title, drawn in masks.items():
        scores = [vadviz.evaluate(bundle, faces, observed, METHODS) for observed in drawn]
        columns[title] = summary(np.array([[score[way]["missing"] for way in METHODS] for score in scores]))
    table(f"{bundle.title}, {len(faces):,} test faces, {seeds} mask seeds", columns)


def main() -> None:
    names = ["menpo", "faces-68"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=names, default=names)
    parser.add_argument("--seeds", type=int, default=10)
    args = parser.parse_args()
    for name in args.only:
        compare(name, args.seeds)


if __name__ == "__main__":
    main()
