"""The model: z ~ N(0, I), and x | z ~ N(f(z), s² I) for a decoder f. The VAD and the VAE share all of it."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

# A posterior starts narrow and near zero, where the decoder draws its most ordinary item.
START_SPREAD = 0.01  # of its mean
START_LOG_STD = -2.0
LOG_STD_RANGE = (-12, 3)  # of an encoder's answer


@dataclass(frozen=True)
class Architecture:
    size: int  # D
    latent_size: int  # L
    width: int
    depth: int  # hidden ReLU layers; 0 makes the network linear
    bounded: bool  # whether a sigmoid holds the output in [0, 1], as for pixels


class Decoder(nn.Module):
    """f(z). It always draws a whole item, gaps included."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.layers = perceptron(shape.latent_size, shape, shape.size)
        self.bounded = shape.bounded

    def forward(self, latent: Tensor) -> Tensor:  # [N, L] -> [N, D]
        output = self.layers(latent)
        return output.sigmoid() if self.bounded else output


class Posterior(NamedTuple):
    """q(z) = N(μ, diag σ²) for each item: which latents could have produced it."""

    mean: Tensor  # μ [N, L]
    log_std: Tensor  # log σ [N, L]

    def sample(self, epsilon: Tensor) -> Tensor:
        """z = μ + σ ε, with ε ~ N(0, I). Written this way, z has a gradient with respect to μ and σ."""
        return self.mean + self.log_std.exp() * epsilon  # [N, L]

    def kl(self) -> Tensor:
        """KL(q ‖ N(0, I)) = Σ ½(μ² + σ² − 1) − log σ"""
        return (0.5 * (self.mean.square() + (2 * self.log_std).exp() - 1) - self.log_std).sum(dim=1)  # [N]


@dataclass(frozen=True)
class Objective:
    """The negative ELBO of an item's observed values:

        loss = E_q[ −log p(x_observed | z) ] + β KL(q ‖ N(0, I))

    The models that vadviz ships have β = 1 and learn σ. The authors found a learned σ unstable, so their
    experiments fix it and set β = 0. That is no longer a bound: it fits z to the item, with noise added.
    """

    noise: float  # s, the likelihood's standard deviation
    kl_weight: float = 1.0  # β
    log_variance: float | None = None  # log σ² of every posterior; None learns it

    def misfit(self, decoded: Tensor, x: Tensor, observed: Tensor) -> Tensor:
        """−log p(x_observed | z) = Σ_observed (x − f(z))² / 2s², up to a constant.

        Given z the values are independent, so marginalising a missing one just drops its term. Nothing has to
        stand in for it here, so a model with no encoder never needs to invent it.
        """
        return torch.where(observed, x - decoded, 0).square().sum(dim=1) / (2 * self.noise**2)  # [N]

    def loss(
        self, decoder: Callable[[Tensor], Tensor], q: Posterior, x: Tensor, observed: Tensor, epsilon: Tensor
    ) -> Tensor:
        """One draw of z stands for the expectation."""
        q = self.constrain(q)
        decoded = decoder(q.sample(epsilon))  # [N, D]
        return self.misfit(decoded, x, observed) + self.kl_weight * q.kl()  # [N]

    def constrain(self, q: Posterior) -> Posterior:
        """q with σ replaced by the fixed one, if there is one: log σ = log σ² / 2."""
        if self.log_variance is None:
            return q
        return Posterior(q.mean, torch.full_like(q.mean, self.log_variance / 2))


class VAD(nn.Module):
    """A Variational Auto-Decoder is a decoder and the objective, and nothing more."""

    def __init__(self, architecture: Architecture, objective: Objective) -> None:
        super().__init__()
        self.architecture, self.objective = architecture, objective
        self.decoder = Decoder(architecture)


class VAE(VAD):
    """A Variational Auto-Encoder has the same decoder and objective, and adds a network that guesses q."""

    def __init__(self, architecture: Architecture, objective: Objective) -> None:
        super().__init__(architecture, objective)
        self.encoder = Encoder(architecture)


class Encoder(nn.Module):
    """A network needs all its inputs, so it gets zeros in the gaps, and a mask that says where they are.

    It copes only with gaps like those in its training items. With none there, it never learned to read the
    mask, and takes the zeros for black pixels.
    """

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.layers = perceptron(2 * shape.size, shape, 2 * shape.latent_size)

    def forward(self, x: Tensor, observed: Tensor) -> Posterior:  # [N, D], [N, D]
        # A gap is marked 1, so that the mask of a complete item is all zeros and adds nothing.
        inputs = torch.cat([torch.where(observed, x, 0), (~observed).to(x.dtype)], dim=1)  # [N, 2D]
        mean, log_std = self.layers(inputs).chunk(2, dim=1)  # [N, L] each
        return Posterior(mean, (log_std + START_LOG_STD).clamp(*LOG_STD_RANGE))


# The rest is plumbing. All randomness comes from a generator that is passed in, so that a seed repeats.


class Linear(nn.Linear):
    def reset_parameters(self) -> None:
        """Draw nothing from torch's global generator: `initialise` or a file supplies the weights."""


def perceptron(inputs: int, shape: Architecture, outputs: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for fan_in, fan_out in pairwise([inputs, *[shape.width] * shape.depth, outputs]):
        layers += [Linear(fan_in, fan_out, dtype=torch.float32), nn.ReLU()]
    return nn.Sequential(*layers[:-1])


@torch.no_grad()
def initialise(network: nn.Module, generator: torch.Generator) -> None:
    for layer in network.modules():
        if isinstance(layer, nn.Linear | nn.Conv2d) and layer.bias is not None:
            limit = layer.weight[0].numel() ** -0.5
            layer.weight.uniform_(-limit, limit, generator=generator)
            layer.bias.uniform_(-limit, limit, generator=generator)


def normal(shape: tuple[int, ...], generator: torch.Generator, device: torch.device) -> Tensor:
    """Draws from N(0, I), the same on every device."""
    return torch.randn(shape, generator=generator, dtype=torch.float32).to(device)
