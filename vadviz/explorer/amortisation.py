"""The size of the amortisation gap: how much of the bound an encoder's one pass leaves to be gained."""

from dataclasses import replace

import numpy as np
import torch

from vadviz.explorer.run import Run

ENCODER_DRAWS = 64
LAST_STEPS = 20


@torch.no_grad()
def bounds(run: Run) -> tuple[float, float]:
    """The negative bound of the encoder's posterior, and that at the end of the run.

    A step's loss comes from one draw, whose noise can exceed the gap, so both are means over many.
    """
    model, options = run.model.given(run.batch), run.options
    assert options.kl_weight is not None
    x, observed = run.batch.on(model.device)
    posterior = model.infer(x, observed, run.entries[1].options)
    noise = options.sampling_noise * model.noise(ENCODER_DRAWS, options.seed)
    objective = replace(model.objective, kl_weight=options.kl_weight)
    before = objective.loss(model.decoder, posterior, x, observed, noise).mean()
    losses = [answer.step.loss for answer in run.answers(0)]
    return float(before), float(np.mean(losses[-min(LAST_STEPS, len(losses) // 4 + 1) :]))
