"""The playground's gaps on its sample items, and its evidence against that of a fine grid.

python -m benchmarks.playground
"""

import math

import numpy as np
import torch

import vadviz
from vadviz.lessons.landscape import Gaps, Landscape, shipped_landscape

ITEMS = 50
MASKS = {"nothing": ("block", 0), "a block of 30%": ("block", 0.3), "90% scattered": ("random", 0.9)}


@torch.no_grad()
def plain_evidence(landscape: Landscape, x: torch.Tensor, observed: torch.Tensor) -> np.ndarray:
    """A sum over 800 × 800 latents out to ±10. Near zero, where posteriors are narrow, they lie closest."""
    even, noise = torch.linspace(-3, 3, 800), landscape.model.objective.noise
    axis, log_widths = even.sinh(), (even.cosh() * (even[1] - even[0])).log()
    rows, seen = [], observed.float()
    for first, log_width in zip(axis, log_widths, strict=True):
        latents = torch.stack([first.expand_as(axis), axis], dim=1)
        decoded = landscape.model.decoder(latents)
        squares = decoded.square() @ seen.T - 2 * decoded @ (x * seen).T + (x * x * seen).sum(dim=1)
        log_weights = log_width + log_widths - latents.square().sum(dim=1) / 2 - math.log(2 * math.pi)
        rows.append((log_weights[:, None] - squares / (2 * noise**2)).logsumexp(dim=0))
    constant = seen.sum(dim=1) * math.log(noise * math.sqrt(2 * math.pi))
    return (torch.stack(rows).logsumexp(dim=0) - constant).numpy()


def main() -> None:
    landscape = shipped_landscape()
    items = landscape.gallery.items[:ITEMS]
    masks = np.stack([vadviz.random_mask(kind, items.shape, rate) for kind, rate in MASKS.values()])
    x = torch.tensor(items, dtype=torch.float32).flatten(1).repeat(len(MASKS), 1)
    plain = plain_evidence(landscape, x, torch.tensor(masks).reshape(x.shape)).reshape(len(MASKS), -1)
    print("| hidden | approximation | amortisation | search | encoder wins | worst error of the evidence |")
    for name, observed, wanted in zip(MASKS, masks, plain, strict=True):
        rows = [landscape.gaps(index, mask, "zero", 0) for index, mask in enumerate(observed)]
        gaps = Gaps(*np.transpose(rows))
        medians = [f"{np.median(gap):.2f}" for gap in (gaps.approximation, gaps.amortisation, gaps.search)]
        wins, error = np.mean(gaps.amortisation < gaps.search), np.abs(gaps.log_evidence - wanted).max()
        print(f"| {name} | {' | '.join(medians)} | {wins:.0%} | {error:.3f} |")


if __name__ == "__main__":
    main()
