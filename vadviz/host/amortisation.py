"""The size of the amortisation gap: how much of the bound an encoder's one pass leaves to be gained."""

from dataclasses import replace
from typing import NamedTuple

import torch

from vadviz.host.run import Run
from vadviz.paper.model import Posterior
from vadviz.shared import COUNTS

DRAWS = COUNTS["bound_draws"]
STEPS = COUNTS["bound_steps"]  # on validation images, they end within a nat of a search three times as long


class NegativeBounds(NamedTuple):
    """All on the same observed values."""

    encoder: float  # of the encoder's posterior, from the item with zeros in its gap
    optimised: float  # after STEPS steps from there
    # Of the encoder's posterior, from the item with that search's answer in its gap. What this gains on
    # `encoder` is the shock of the zeros, or of a damage. The truth would do too, but it is hidden.
    unshocked: float


@torch.no_grad()
def bounds(run: Run) -> NegativeBounds:
    """Each is a mean over the same many draws, since the noise of one can exceed the gap.

    The run on show may stop well short of the best posterior, so this has a search of its own.
    """
    model, options = run.given(0), run.options
    assert options.kl_weight is not None
    x, observed = run.batches[0].on(model.device)
    noise = options.sampling_noise * model.noise(DRAWS, options.seed)
    objective = replace(model.objective, kl_weight=options.kl_weight)

    def loss(posterior: Posterior) -> float:
        return float(objective.loss(model.decoder, posterior, x, observed, noise).mean())

    search = replace(options, learning_rate=None, max_steps=STEPS, tolerance=0, prior="standard", searches=1)
    best, one_pass = model.infer(x, observed, search), run.entries[1].options
    filled = x.where(observed & (not run.damage), model.decoder(best.mean))
    return NegativeBounds(
        encoder=loss(model.infer(x, observed, one_pass)),
        optimised=loss(best),
        unshocked=loss(model.infer(filled, torch.ones_like(observed), one_pass)),
    )
