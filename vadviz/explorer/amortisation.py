"""The size of the amortisation gap: how much of the bound an encoder's one pass leaves to be gained."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from vadviz.explorer.run import Run
from vadviz.paper.model import Posterior

ENCODER_DRAWS = 64
LAST_STEPS = 20


class Bounds(NamedTuple):
    """Negative bounds, all on the same observed values."""

    encoder: float  # of the encoder's posterior, from the item with zeros in its gap
    optimised: float  # at the end of the run
    # Of the encoder's posterior, from the item with the run's last answer in its gap. What this gains on
    # `encoder` is the shock of the zeros. The truth would do too, but it is hidden.
    unshocked: float


@torch.no_grad()
def bounds(run: Run) -> Bounds:
    """A step's loss comes from one draw, whose noise can exceed the gap, so each is a mean over many."""
    model, options, answers = run.given(0), run.options, run.answers(0)
    assert options.kl_weight is not None
    x, observed = run.batch.on(model.device)
    noise = options.sampling_noise * model.noise(ENCODER_DRAWS, options.seed)
    objective = replace(model.objective, kl_weight=options.kl_weight)

    def loss(posterior: Posterior) -> float:
        return float(objective.loss(model.decoder, posterior, x, observed, noise).mean())

    one_pass = run.entries[1].options
    filled = x.where(observed, model.decoder(torch.tensor(answers[-1].step.latent[None], device=x.device)))
    losses = [answer.step.loss for answer in answers[-min(LAST_STEPS, len(answers) // 4 + 1) :]]
    return Bounds(
        encoder=loss(model.infer(x, observed, one_pass)),
        optimised=float(np.mean(losses)),
        unshocked=loss(model.infer(filled, torch.ones_like(observed), one_pass)),
    )
