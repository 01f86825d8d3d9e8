"""The bound and its gradient for fixed items under a frozen decoder, by autograd or by hand.

Autograd is the reference, and serves any decoder on any device. On one item most of its time is overhead,
so there NumPy runs a backward pass that is written out, over the observed outputs alone.
"""

from collections.abc import Callable
from copy import copy
from typing import Any, Protocol, runtime_checkable

import numpy as np
import torch
from torch import Tensor

from vadviz.paper.model import Decoder, Objective, Posterior

Decode = Callable[[Tensor], Tensor]
ALL = slice(None)
BLOCK = 32  # columns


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


class Blocked:
    """A matrix [..., K, width], cut into narrow blocks of columns, for `rows @ matrix`.

    With only a few rows to multiply, BLAS would spend half its time copying the matrix into such blocks.
    """

    __array_ufunc__ = None  # so that NumPy leaves `@` to this class

    def __init__(self, matrix: np.ndarray) -> None:
        *others, height, self.width = matrix.shape
        padded = np.pad(matrix, [(0, 0)] * (matrix.ndim - 1) + [(0, -self.width % BLOCK)])
        blocks = padded.reshape(*others, height, padded.shape[-1] // BLOCK, BLOCK)
        self.blocks = np.ascontiguousarray(blocks.swapaxes(-2, -3))  # [..., blocks, K, BLOCK]

    def take(self, rows: np.ndarray | slice) -> "Blocked":
        """Of a stack of matrices."""
        other = copy(self)
        other.blocks = self.blocks[rows]
        return other

    def __rmatmul__(self, rows: np.ndarray) -> np.ndarray:
        parts = (rows[..., None, :, :] @ self.blocks).swapaxes(-2, -3)
        return parts.reshape(*parts.shape[:-2], parts.shape[-2] * BLOCK)[..., : self.width]


class ByHand:
    """A decoder and its backward pass in NumPy, for one latent [L], or else for `several` [S, L]."""

    def __init__(
        self, decoder: Decoder, several: bool = False, outputs: Any = ALL, seen: np.ndarray | None = None
    ) -> None:
        """It computes only `outputs`. Of those, a gradient comes back only from the indices `seen`."""
        values = [value.detach().cpu().numpy() for value in decoder.parameters()]
        *hidden, weight, bias = values
        weight, matrix = weight[outputs], Blocked if several else np.asarray
        self.bounded, self.seen, self.biases = decoder.bounded, seen, [*hidden[1::2], bias[outputs]]
        self.up: list[Any] = [matrix(each.T) for each in (*hidden[::2], weight)]
        self.down: list[Any] = [
            matrix(each) for each in (*hidden[::2], weight if seen is None else weight[seen])
        ]

    def __call__(self, latents: Tensor | np.ndarray) -> Tensor:
        with np.errstate(all="ignore"):  # the caller checks the result
            return torch.from_numpy(np.atleast_2d(self.activations(np.asarray(latents))[-1]))

    def activations(self, values: np.ndarray) -> list[np.ndarray]:
        """Each hidden layer's output, and then the decoder's."""
        outputs = []
        for weight, bias in zip(self.up[:-1], self.biases, strict=False):
            values = np.maximum(values @ weight + bias, 0)
            outputs.append(values)
        values = values @ self.up[-1] + self.biases[-1]
        return [*outputs, _sigmoid(values) if self.bounded else values]

    def backward(self, activations: list[np.ndarray], slope: np.ndarray) -> np.ndarray:
        """Turns a gradient by the outputs into one by the latents."""
        *hidden, decoded = activations
        if self.seen is not None:
            slope, decoded = slope.take(self.seen, axis=-1), decoded.take(self.seen, axis=-1)
        if self.bounded:
            slope = slope * (decoded * (1 - decoded))
        for weight, below in zip(self.down[:0:-1], reversed(hidden), strict=True):
            slope = (slope @ weight) * (below > 0)
        return slope @ self.down[0]


class BoundByHand:
    """For one item."""

    def __init__(self, decoder: Decoder, objective: Objective, x: Tensor, observed: Tensor) -> None:
        known = observed[0].numpy()
        self.decoder, self.objective, self.x = ByHand(decoder, outputs=known), objective, x[0].numpy()[known]

    def gradient(self, values: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        objective, size = self.objective, len(noise)
        mean, log_std = values[0, :size], values[0, size:]
        if objective.log_variance is not None:
            log_std = np.full_like(mean, objective.log_variance / 2)
        std = np.exp(log_std)
        shift = std * noise
        activations = self.decoder.activations(mean + shift)
        residual = activations[-1] - self.x
        slope = residual * objective.noise**-2
        kl = 0.5 * (mean @ mean + std @ std - size) - log_std.sum()
        terms = np.array([[0.5 * (slope @ residual), kl]])

        slope = self.decoder.backward(activations, slope)
        gradient = np.zeros(values.shape, values.dtype)
        gradient[0, :size] = slope + objective.kl_weight * mean
        if objective.log_variance is None:
            gradient[0, size:] = slope * shift + objective.kl_weight * (std * std - 1)
        return terms, gradient

    def misfit(self, latent: np.ndarray) -> np.ndarray:
        residual = self.decoder.activations(latent[0])[-1] - self.x
        return np.array([residual @ residual / (2 * self.objective.noise**2)])

    def keep(self, rows: np.ndarray) -> None:
        """The one item stays."""


def bound_for(decode: Decode, objective: Objective, x: Tensor, observed: Tensor) -> Bound:
    papers = type(objective).misfit is Objective.misfit  # the only likelihood that is written out
    if papers and isinstance(decode, Decoder) and x.is_cpu and len(x) == 1:
        return BoundByHand(decode, objective, x, observed)
    return Autograd(decode, objective, x, observed)


def one_at_a_time(decode: Decode, device: torch.device) -> Callable[[np.ndarray], Tensor]:
    """The quickest way to decode single latents, [L] -> [1, D]."""
    if isinstance(decode, Decoder) and device.type == "cpu":
        return ByHand(decode)
    return torch.no_grad()(lambda latent: decode(torch.tensor(latent[None], device=device)))


def _sigmoid(values: np.ndarray) -> np.ndarray:
    """In the form that cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * values)
