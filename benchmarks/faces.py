"""`faces-68` on both styles of labelling, against its first release: `python -m benchmarks.faces`."""

import argparse
import warnings

import numpy as np

import vadviz
from benchmarks.continue_faces import FIRST, NAME
from benchmarks.report import table
from vadviz.datasets import ibug

DRAWS = 10  # of the random mask for each 300-W face, since there are few


def compare(title: str, faces: np.ndarray, draws: int, methods: list[str]) -> None:
    before, after = (vadviz.load(name, device="cpu") for name in (FIRST, NAME))
    columns = {}
    for mask, items in {"MCAR 0.5": np.tile(faces, (draws, 1, 1)), "mouth": faces}.items():
        observed = before.kind.test_masks()[mask](items)
        scores = [vadviz.evaluate(bundle, items, observed, methods) for bundle in (before, after)]
        old, new = ({method: score[method]["inter-ocular"] for method in methods} for score in scores)
        columns[f"{mask}, MERL-RAV alone"] = {method: f"{old[method]:.2%}" for method in methods}
        columns[f"{mask}, with 300-W"] = {
            method: f"{new[method]:.2%} ({new[method] / old[method] - 1:+.1%})" for method in methods
        }
    table(f"{len(faces):,} {title}, share of the inter-ocular distance", columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=["gaussian", "vae-robust", "vad-plus"])
    parser.add_argument("--validation", action="store_true", help="score only 300-W's validation faces")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", "Filled, but in doubt")
    split = "validation" if args.validation else "test"
    compare(f"300-W {split} faces", ibug.load(split, None), DRAWS, args.methods)
    if not args.validation:
        compare("MERL-RAV test faces", vadviz.load_data(NAME, "test").items, 1, args.methods)


if __name__ == "__main__":
    main()
