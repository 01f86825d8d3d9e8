"""The bound and its gradient for fixed items under a frozen decoder, by autograd or by hand.

Autograd is the reference, and serves any decoder on any device. On one item most of its time is overhead,
so there NumPy runs a backward pass that is written out, over the observed outputs alone.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol, Self, runtime_checkable

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from vadviz.paper.model import Decoder, Objective, Posterior

Decode = Callable[[Tensor], Tensor]
Layers = list[tuple[np.ndarray, np.ndarray]]  # weights [out, in] and biases
PANEL = 32  # columns


@runtime_checkable
class PerItem(Protocol):
    """A decoder that holds something of each item's, such as its class label."""

    def for_rows(self, rows: np.ndarray) -> Decode:
        """The decoder of the items where `rows` is true."""


def for_rows(decode: Decode, rows: np.ndarray) -> Decode:
    return decode.for_rows(rows) if isinstance(decode, PerItem) else decode


class Bound(Protocol):
    def gradient(self, values: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The misfit and the KL [N, 2], and the loss's gradient by means and log deviations [N, 2L]."""

    def misfit(self, latent: np.ndarray) -> np.ndarray: ...

    def keep(self, rows: np.ndarray) -> None:
        """Drop the items where `rows` is false. At least one stays."""


class Autograd:
    def __init__(self, decode: Decode, objective: Objective, x: Tensor, observed: Tensor) -> None:
        self.decode, self.objective = decode, objective
        self.x, self.observed = x, observed

    def gradient(self, values: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        with torch.enable_grad():
            leaf = self._tensor(values).requires_grad_()
            q = self.objective.constrain(Posterior(*leaf.chunk(2, dim=1)))
            misfit = self.objective.misfit(self.decode(q.sample(self._tensor(noise))), self.x, self.observed)
            kl = q.kl()
            (gradient,) = torch.autograd.grad((misfit + self.objective.kl_weight * kl).sum(), leaf)
        return torch.stack([misfit, kl], dim=1).detach().cpu().numpy(), gradient.cpu().numpy()

    @torch.no_grad()
    def misfit(self, latent: np.ndarray) -> np.ndarray:
        return self.objective.misfit(self.decode(self._tensor(latent)), self.x, self.observed).cpu().numpy()

    def keep(self, rows: np.ndarray) -> None:
        self.x, self.observed = self.x[rows], self.observed[rows]
        self.decode = for_rows(self.decode, rows)

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).to(self.x.device)


class ByHand:
    """For one item."""

    def __init__(self, decoder: Decoder, objective: Objective, x: Tensor, observed: Tensor) -> None:
        known = observed[0].numpy()
        *hidden, (weight, bias) = _layers(decoder)
        self.layers, self.bounded = [*hidden, (weight[known], bias[known])], decoder.bounded
        self.objective, self.x = objective, x[0].numpy()[known]

    def gradient(self, values: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        objective, size = self.objective, len(noise)
        mean, log_std = values[0, :size], values[0, size:]
        if objective.log_variance is not None:
            log_std = np.full_like(mean, objective.log_variance / 2)
        std = np.exp(log_std)
        shift = std * noise
        *hidden, decoded = _activations(self.layers, self.bounded, mean + shift)
        residual = decoded - self.x
        slope = residual * objective.noise**-2
        kl = 0.5 * (mean @ mean + std @ std - size) - log_std.sum()
        terms = np.array([[0.5 * (slope @ residual), kl]])

        if self.bounded:
            slope *= decoded * (1 - decoded)
        for (weight, _), below in zip(self.layers[:0:-1], reversed(hidden), strict=True):
            slope = (slope @ weight) * (below > 0)
        slope = slope @ self.layers[0][0]
        gradient = np.zeros(values.shape, values.dtype)
        gradient[0, :size] = slope + objective.kl_weight * mean
        if objective.log_variance is None:
            gradient[0, size:] = slope * shift + objective.kl_weight * (std * std - 1)
        return terms, gradient

    def misfit(self, latent: np.ndarray) -> np.ndarray:
        residual = _activations(self.layers, self.bounded, latent[0])[-1] - self.x
        return np.array([residual @ residual / (2 * self.objective.noise**2)])

    def keep(self, rows: np.ndarray) -> None:
        """The one item stays."""


class Panels(NamedTuple):
    """Matrices [..., K, width], cut into narrow panels of columns.

    With only a few rows to multiply, BLAS would spend half its time copying a matrix into such panels.
    """

    values: np.ndarray  # [..., panels, K, PANEL]
    width: int

    @classmethod
    def of(cls, matrix: Tensor) -> Self:
        width = matrix.shape[-1]
        panels = pad(matrix, (0, -width % PANEL)).unflatten(-1, (-1, PANEL))
        return cls(panels.transpose(-2, -3).contiguous().numpy(), width)

    def times(self, rows: np.ndarray) -> np.ndarray:
        """rows @ matrix: [..., M, K] -> [..., M, width]"""
        parts = (rows[..., None, :, :] @ self.values).swapaxes(-2, -3)
        return parts.reshape(*parts.shape[:-2], parts.shape[-2] * PANEL)[..., : self.width]


class ManyByHand:
    """A decoder and its backward pass for several latents, on the CPU."""

    def __init__(self, decoder: Decoder, observed: Tensor) -> None:
        values, self.bounded = [value.detach().cpu() for value in decoder.parameters()], decoder.bounded
        self.seen = np.flatnonzero(observed.any(dim=0))  # no gradient comes back from any other output
        self.biases = [bias.numpy() for bias in values[1::2]]
        self.up = [Panels.of(weight.T) for weight in values[::2]]
        self.down = [Panels.of(weight) for weight in (*values[:-2:2], values[-2][self.seen])]

    def __call__(self, latents: Tensor) -> Tensor:
        with np.errstate(all="ignore"):  # the caller checks the result
            return torch.from_numpy(self.activations(latents.numpy())[-1])

    def activations(self, values: np.ndarray) -> list[np.ndarray]:
        """Each hidden layer's output, and then the decoder's."""
        outputs = []
        for weight, bias in zip(self.up[:-1], self.biases, strict=False):
            values = np.maximum(weight.times(values) + bias, 0)
            outputs.append(values)
        values = self.up[-1].times(values) + self.biases[-1]
        return [*outputs, _sigmoid(values) if self.bounded else values]

    def backward(self, activations: list[np.ndarray], slope: np.ndarray) -> np.ndarray:
        """A gradient by the decodes, as one by the latents."""
        *hidden, decoded = activations
        slope, decoded = slope.take(self.seen, axis=1), decoded.take(self.seen, axis=1)
        if self.bounded:
            slope *= decoded * (1 - decoded)
        for weight, below in zip(self.down[:0:-1], reversed(hidden), strict=True):
            slope = weight.times(slope) * (below > 0)
        return self.down[0].times(slope)


def bound_for(decode: Decode, objective: Objective, x: Tensor, observed: Tensor) -> Bound:
    if isinstance(decode, Decoder) and x.is_cpu and len(x) == 1:
        return ByHand(decode, objective, x, observed)
    return Autograd(decode, objective, x, observed)


def one_at_a_time(decode: Decode, device: torch.device) -> Callable[[np.ndarray], Tensor]:
    """The quickest way to decode single latents, [L] -> [1, D]."""
    if isinstance(decode, Decoder) and device.type == "cpu":
        layers, bounded = _layers(decode), decode.bounded

        def quickly(latent: np.ndarray) -> Tensor:
            with np.errstate(all="ignore"):  # the caller checks the result
                return torch.from_numpy(_activations(layers, bounded, latent)[-1][None])

        return quickly
    return torch.no_grad()(lambda latent: decode(torch.tensor(latent[None], device=device)))


def _layers(decoder: Decoder) -> Layers:
    values = [value.detach().numpy() for value in decoder.parameters()]
    return list(zip(values[::2], values[1::2], strict=True))


def _activations(layers: Layers, bounded: bool, values: np.ndarray) -> list[np.ndarray]:
    """Each hidden layer's output, and then the decoder's."""
    outputs = []
    for weight, bias in layers[:-1]:
        values = np.maximum(weight @ values + bias, 0)
        outputs.append(values)
    weight, bias = layers[-1]
    values = weight @ values + bias
    return [*outputs, _sigmoid(values) if bounded else values]


def _sigmoid(values: np.ndarray) -> np.ndarray:
    """In the form that cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * values)
