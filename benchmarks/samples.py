"""How like real items the draws from each prior are: `python -m benchmarks.samples [--validation] [--write]`.

`--validation` compares with the items held out from training, on which settings are chosen. `--write` puts
the figures in the shipped bundle's model card.
"""

import argparse

import numpy as np
import torch
from torch import Tensor

import vadviz
from vadviz.bundle import Bundle, locate
from vadviz.bundle.card import draw_table
from vadviz.methods.inference import PRIORS
from vadviz.training.priors import training_data

DRAWS, COMPONENTS, VOTERS = 2000, 50, 10
METHODS = ("vad", "vae", "vad-incomplete", "vae-incomplete")


def flat(images: np.ndarray) -> Tensor:
    return torch.from_numpy(images / np.float32(255 if images.dtype == np.uint8 else 1)).flatten(1)


def frechet(first: Tensor, second: Tensor) -> float:
    """Between Gaussians with the means and covariances of two sets, [N, D]. Squared, as the FID is."""
    one, other = first.double().T.cov(), second.double().T.cov()
    shared = torch.linalg.eigvals(one @ other).sqrt().real.sum()
    return float((first.mean(0) - second.mean(0)).square().sum() + one.trace() + other.trace() - 2 * shared)


class Judge:
    def __init__(self, training: Tensor, labels: Tensor, unseen: Tensor) -> None:
        self.training, self.labels, self.unseen = training, labels, unseen
        self.axes = torch.linalg.eigh(training.T.cov()).eigenvectors[:, -COMPONENTS:]

    def distance(self, items: Tensor) -> float:
        return frechet(items @ self.axes, self.unseen[:DRAWS] @ self.axes)

    def measure(self, items: Tensor) -> dict[str, float]:
        """For `nearer`, the unseen images meet as many training images, of those that the priors saw."""
        found = []
        for part in items.split(250):
            gaps = torch.cdist(part, self.training)
            nearest = gaps.topk(VOTERS, largest=False)
            seen, unseen = gaps[:, : len(self.unseen)].amin(1), torch.cdist(part, self.unseen).amin(1)
            found.append((self.labels[nearest.indices].mode().values, nearest.values[:, 0], seen < unseen))
        classes, closest, nearer = map(torch.cat, zip(*found, strict=True))
        return {
            "distance": self.distance(items),
            "rarest": float(classes.bincount(minlength=int(self.labels.max()) + 1).min() / len(items)),
            "closest": float(closest.min()),
            "nearer": float(nearer.float().mean()),
        }


def judge_for(bundle: Bundle, validation: bool) -> Judge:
    data = training_data(bundle)
    view, unseen = data.views[""], data.held_out if validation else vadviz.load_data("fashion-mnist", "test")
    return Judge(view.training.x, torch.tensor(view.labels), flat(unseen.items))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    for flag in ("--validation", "--write"):
        choice.add_argument(flag, action="store_true")
    args, bundle = parser.parse_args(), vadviz.load("fashion-mnist", device="cpu")
    judge = judge_for(bundle, args.validation)
    rows = [
        {"method": method, "prior": prior}
        | judge.measure(flat(bundle.sample(DRAWS, method=method, prior=prior)))
        for method in METHODS
        for prior in PRIORS
    ]
    print(draw_table(rows))
    for method in METHODS:
        distances = [judge.distance(flat(bundle.sample(DRAWS, seed, method=method))) for seed in range(10)]
        print(f"{method}, learned prior, 10 seeds: {min(distances):.2f} to {max(distances):.2f}")
    real = judge.measure(judge.training[:DRAWS])
    print(f"Training images: {real['distance']:.2f}, with {real['rarest']:.1%} in the rarest class")
    items = judge.training[:250].reshape(-1, *bundle.kind.item_shape)
    copies = judge.measure(flat(bundle.inpaint(items, std=False).decoded))
    print(f"The VAD's copies of training images: {copies['nearer']:.0%} are nearer to training")
    if args.write:
        bundle.about["draws"] = {"command": "python -m benchmarks.samples --write", "rows": rows}
        bundle.save(locate("fashion-mnist"), overwrite=True)


if __name__ == "__main__":
    main()
