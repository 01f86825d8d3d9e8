"""The decoder that the VAD and the VAE share, and the VAE's encoder."""

from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn

from vadviz.models.posterior import START_LOG_STD, Posterior

LOG_STD_RANGE = (-12, 3)  # of an encoder's answer


@dataclass(frozen=True)
class Architecture:
    size: int  # values in one item
    latent_size: int
    width: int
    depth: int  # hidden ReLU layers; 0 makes the network linear
    bounded: bool  # whether a sigmoid holds the output in [0, 1]


class Linear(nn.Linear):
    def reset_parameters(self) -> None:
        """Draw nothing from torch's global generator: `initialise` or a file supplies the weights."""


def _perceptron(inputs: int, shape: Architecture, outputs: int) -> nn.Sequential:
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


class Decoder(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.layers = _perceptron(shape.latent_size, shape, shape.size)
        self.bounded = shape.bounded

    def forward(self, latent: Tensor) -> Tensor:  # [N, L] -> [N, D]
        output = self.layers(latent)
        return output.sigmoid() if self.bounded else output


class Encoder(nn.Module):
    """Reads the item, with zeros in its gaps, and which values were observed."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.layers = _perceptron(2 * shape.size, shape, 2 * shape.latent_size)

    def forward(self, x: Tensor, observed: Tensor) -> Posterior:  # [N, D], [N, D]
        # A gap is marked 1, so complete data feeds zeros here instead of a large constant.
        inputs = torch.cat([torch.where(observed, x, 0), (~observed).to(x.dtype)], dim=1)
        mean, log_std = self.layers(inputs).chunk(2, dim=1)
        return Posterior(mean, (log_std + START_LOG_STD).clamp(*LOG_STD_RANGE))
