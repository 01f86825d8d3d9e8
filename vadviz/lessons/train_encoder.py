"""Trains a VAE's encoder for the playground's frozen decoder: `python -m vadviz.lessons.train_encoder`.

It trains on items with all sorts of gaps. What it loses to the best ellipse is then the price of answering in
one pass, and not its surprise at the zeros.
"""

import math

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor

from vadviz.bundle import load
from vadviz.datasets import fashion
from vadviz.kinds.masks import mixed_masks
from vadviz.lessons.landscape import ENCODER, MODEL, untrained_encoder
from vadviz.paper.model import VAD, Encoder, initialise, normal
from vadviz.training.data import MAX_VALIDATION

EPOCHS, BATCH_SIZE, LEARNING_RATE = 40, 256, 0.01
WHOLE = 0.2  # the share of training items that have no gap


def train(vad: VAD, images: np.ndarray, validation: np.ndarray, epochs: int) -> Encoder:
    """Descends the VAD's own loss, with another gap each time an item comes up."""
    encoder = untrained_encoder(vad)
    generator, rng = torch.Generator().manual_seed(0), np.random.default_rng(0)
    initialise(encoder, generator)
    optimiser = torch.optim.Adam(encoder.parameters(), fused=True)
    batches = math.ceil(len(images) / BATCH_SIZE)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, epochs * batches, pct_start=0.05)
    masks = mixed_masks(len(images), images.shape[1:], rng) | (rng.random((len(images), 1, 1)) < WHOLE)

    def loss(images: np.ndarray, masks: np.ndarray) -> Tensor:
        x, observed = torch.from_numpy(images).flatten(1) / 255, torch.from_numpy(masks).flatten(1)
        epsilon = normal((len(x), 2), generator, x.device)
        return vad.objective.loss(vad.decoder, encoder(x, observed), x, observed, epsilon).mean()

    for epoch in range(epochs):
        for rows in np.array_split(rng.permutation(len(images)), batches):
            optimiser.zero_grad()
            loss(images[rows], rng.choice(masks, len(rows))).backward()
            optimiser.step()
            schedule.step()
        with torch.no_grad():
            print(f"epoch {epoch + 1}: validation loss {loss(validation, masks[: len(validation)]):.2f}")
    return encoder


def main() -> None:
    vad, images = load(MODEL, device="cpu").model("vad"), fashion.load("train")[0]
    assert isinstance(vad, VAD)
    images = images[np.random.default_rng(0).permutation(len(images))]  # the decoder's own split
    encoder = train(vad, images[MAX_VALIDATION:], images[:MAX_VALIDATION], EPOCHS)
    save_file({name: weights.half() for name, weights in encoder.state_dict().items()}, ENCODER)


if __name__ == "__main__":
    main()
