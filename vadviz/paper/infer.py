"""Filling a gap: find the item's posterior from what is observed, and decode its mean.

    q = search(vad, x, observed, generator)    # a VAD optimises it
    q = encode(vae, x, observed)               # a VAE guesses it
    filled = fill(model, q, x, observed)

The explorer runs `vadviz/methods/inference.py`, a quicker form of `search` that stops on a plateau. It is
tested to take the same steps as this one.
"""

import torch
from torch import Tensor

from vadviz.paper.model import START_LOG_STD, START_SPREAD, VAD, VAE, Posterior, normal

BETAS = (0.85, 0.99)  # Adam's: more momentum than in training, since here every step brings a gradient


def search(
    model: VAD,
    x: Tensor,  # [N, D]
    observed: Tensor,  # [N, D]
    generator: torch.Generator,
    steps: int = 300,
    learning_rate: float = 0.1,
) -> Posterior:
    """q* = argmin over μ and σ of the loss. This is training again, for new items, with the decoder frozen.

    It need not have met gaps before: any pattern of them only changes which terms are in the loss.
    """
    shape = (len(x), model.architecture.latent_size)  # [N, L]
    mean = (START_SPREAD * normal(shape, generator, x.device)).requires_grad_()
    log_std = torch.full_like(mean, START_LOG_STD, requires_grad=True)
    q = Posterior(mean, log_std)
    optimiser = torch.optim.Adam([mean, log_std], betas=BETAS)  # it does not hold the decoder's weights
    for step in range(steps):
        # The gradient is noisy, so the rate falls to zero over the second half, and q settles.
        optimiser.param_groups[0]["lr"] = learning_rate * min(1, 2 * (1 - step / steps))
        epsilon = normal(shape, generator, x.device)
        loss = model.objective.loss(model.decoder, q, x, observed, epsilon)  # [N]
        optimiser.zero_grad()
        loss.sum().backward(inputs=[mean, log_std])  # items share no parameter, so each goes its own way
        optimiser.step()
    return model.objective.constrain(Posterior(mean.detach(), log_std.detach()))


def encode(model: VAE, x: Tensor, observed: Tensor) -> Posterior:
    """One pass. Optimising from here would lower the loss further, by the so-called amortisation gap."""
    return model.objective.constrain(model.encoder(x, observed))


def fill(model: VAD, q: Posterior, x: Tensor, observed: Tensor) -> Tensor:
    """The observed values as they are, and f(μ) in the gaps, for a VAD or a VAE."""
    return torch.where(observed, x, model.decoder(q.mean))  # [N, D]
