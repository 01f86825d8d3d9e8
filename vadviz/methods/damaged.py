"""The likelihood of a damaged item, which is all that a search needs to know of the damage.

If x | z ~ N(f(z), s² I) and y = A x + σ ε, then y | z ~ N(A f(z), C), with C = s² A Aᵀ + σ² I. A gap hides
some of y, which is marginalised as ever. Neighbouring values of y are no longer independent, so that takes
a solve in the hidden ones.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d

from vadviz.kinds.damage import Damage, random_images
from vadviz.kinds.kind import Encoded
from vadviz.methods.likelihoods import Likelihood
from vadviz.shared import SHARED

LEAST_NOISE = SHARED["damage"]["least_noise"]  # about that of 8 bits. With none, C may have no inverse
DENSE_SIZE = 1024  # the most values in an item for which A is written out
BERNOULLI_NOISE = 0.2  # stands for s where a decoder has none: about the spread of a pixel that is 95% sure


class Measurement:
    """A damage in the models' units. Its y is [N, C, S]: channels that share their S sites' mask."""

    def __init__(self, damage: Damage, shape: tuple[int, ...], full_scale: float) -> None:
        self.damage, self.shape = damage, shape
        self.noise = max(damage.noise, LEAST_NOISE) * full_scale  # σ
        self.dense = damage.operator is not None and torch.Size(shape).numel() <= DENSE_SIZE

    def __call__(self, x: Tensor) -> Tensor:
        """A x"""
        if not self.damage.mixes:
            return x[:, None]
        blocks = self.damage.measure(x.unflatten(1, self.shape).cpu()).to(x.device)
        return blocks.flatten(1)[:, None] if self.dense else blocks.flatten(2)

    def read(self, x: Tensor, observed: Tensor) -> tuple[Tensor, Tensor]:
        """A damaged item as y, and where that is known, [N, S]. Any of a block's pixels gives its value."""
        if not self.damage.mixes:
            return x[:, None], observed
        both = torch.stack([x * observed, observed.to(x)]).reshape(2 * len(x), *self.shape[:2], -1)
        total, share = avg_pool2d(both.movedim(3, 1), self.damage.shrink, ceil_mode=True).flatten(2).chunk(2)
        y, known = total / share.clamp(min=1e-9), share > 0
        return (y.flatten(1)[:, None], known.flatten(1)) if self.dense else (y, known[:, 0])

    def pictured(self, x: Tensor) -> Tensor:
        """A x in the item's own shape, [N, D]."""
        if not self.damage.mixes:
            return x
        images = x.unflatten(1, self.shape).cpu()
        return self.damage.enlarged(self.damage.measure(images), images.shape).flatten(1).to(x.device)

    @cached_property
    @torch.no_grad()
    def linear(self) -> tuple[Tensor, Tensor, Tensor]:
        """A [M, D], an offset [M] and the noise's variances [M].

        An operator is fitted by least squares on random images. That is exact if it is linear, and
        otherwise what the fit misses counts as noise.
        """
        size = torch.Size(self.shape).numel()
        if self.damage.operator is None:
            matrix = self(torch.eye(size, dtype=torch.float64)).flatten(1).T
            return matrix, matrix.new_zeros(len(matrix)), matrix.new_full((len(matrix),), self.noise**2)
        x = random_images(4 * size, (size,))
        y, x = self(x).flatten(1).double(), torch.nn.functional.pad(x.double(), (0, 1), value=1)
        fit = torch.linalg.solve(x.T @ x, x.T @ y)
        return fit[:-1].T, fit[-1], (y - x @ fit).square().mean(dim=0) + self.noise**2


@lru_cache(10)
def _measurement(damage: Damage, shape: tuple[int, ...], full_scale: float, effect: bytes) -> Measurement:
    return Measurement(damage, shape, full_scale)


@torch.no_grad()
def measurement_of(batch: Encoded) -> Measurement:
    """The same one for every stroke, unless an operator has come to do something else meanwhile."""
    damage, shape = batch.damage or Damage(), batch.kind.item_shape
    effect = b"" if damage.operator is None else damage.measure(random_images(1, shape)).numpy().tobytes()
    return _measurement(damage, shape, batch.kind.full_scale, effect)


@lru_cache(10)
def _diagonalised(measure: Measurement, noise: float) -> tuple[list[Tensor], Tensor]:
    """C's eigenvectors and eigenvalues. Without an operator, A acts on each axis apart, and so do they."""
    damage, least = measure.damage, measure.noise**2
    if measure.dense:
        matrix, _, variances = measure.linear
        spectrum, axes = torch.linalg.eigh(noise**2 * matrix @ matrix.T + variances.diag())
        return [axes], spectrum
    if not damage.mixes:
        return [], torch.tensor([noise**2 + least], dtype=torch.float64)
    grams = [matrix @ matrix.T for matrix in map(damage.matrix, measure.shape[:2])]
    if not damage.blur:  # no two blocks share a pixel
        return [], noise**2 * torch.outer(*map(torch.diagonal, grams)).flatten() + least
    spectra, sides = zip(*map(torch.linalg.eigh, grams), strict=True)
    return [*sides], noise**2 * torch.outer(*spectra).flatten().clamp(min=0) + least


class Precision:
    """C⁻¹ over the known sites. It remembers each mask's solve, so it serves one batch."""

    def __init__(self, measure: Measurement, noise: float) -> None:
        self._axes, self._spectrum = _diagonalised(measure, noise)
        self._factors: dict[bytes, Tensor] = {}
        self._key = measure, noise

    def __call__(self, residual: Tensor, known: Tensor) -> Tensor:
        """C_oo⁻¹ r_o, with zeros at the hidden sites. It is C⁻¹ r for the likeliest hidden residuals."""
        full, known = (residual * known[:, None]).cpu().double(), known.cpu()
        if self._axes:
            pull = self._times(full)
            for rows, hidden, factor in self._gaps(known):
                shift = torch.cholesky_solve(pull[rows][..., hidden].flatten(0, 1).T, factor)
                full[rows] = full[rows].index_copy(2, hidden, -shift.T.unflatten(0, (len(rows), -1)))
        return (self._times(full) * known[:, None]).to(residual)

    def log_determinant(self, known: Tensor) -> Tensor:
        """Of 2π C_oo for one channel, [N]."""
        known, logs = known.cpu(), (2 * torch.pi * self._spectrum).log().expand(known.shape)
        if not self._axes:
            return (logs * known).sum(dim=1)
        found = logs.sum(dim=1)
        for rows, _, factor in self._gaps(known):
            found[rows] += (factor.diagonal().square() / (2 * torch.pi)).log().sum()
        return found

    def _times(self, y: Tensor) -> Tensor:
        if len(self._axes) == 1:
            return (y @ self._axes[0] / self._spectrum) @ self._axes[0].T
        if not self._axes:
            return y / self._spectrum
        down, across = self._axes
        turned = down.T @ y.unflatten(-1, (len(down), -1)) @ across
        return (down @ (turned / self._spectrum.view(len(down), -1)) @ across.T).flatten(-2)

    def _rows(self, sites: Tensor) -> Tensor:
        """Those rows of C⁻¹."""
        if (size := len(self._spectrum)) <= DENSE_SIZE:
            return _written_out(*self._key).index_select(0, sites)
        return self._times((sites[:, None] == torch.arange(size)).double())

    def _gaps(self, known: Tensor) -> list[tuple[list[int], Tensor, Tensor]]:
        """For each mask with a gap: its items, its hidden sites, and the Cholesky factor of their block."""
        items: dict[bytes, list[int]] = {}
        for row, mask in enumerate(known.numpy()):
            items.setdefault(mask.tobytes(), []).append(row)
        gaps = []
        for key, rows in items.items():
            if len(hidden := (~known[rows[0]]).nonzero()[:, 0]):
                if key not in self._factors:
                    self._factors[key] = torch.linalg.cholesky(self._rows(hidden).index_select(1, hidden))
                gaps.append((rows, hidden, self._factors[key]))
        return gaps


@lru_cache(2)
def _written_out(measure: Measurement, noise: float) -> Tensor:
    """C⁻¹ of a small item, so that a stroke only has to look up its block."""
    precision = Precision(measure, noise)
    return precision._times(torch.eye(len(precision._spectrum), dtype=torch.float64))


@dataclass(frozen=True, kw_only=True)
class Damaged(Likelihood):
    """Its `x` is the damaged item, and its `noise` is still the decoder's own s."""

    name = "damaged"
    measure: Measurement = field(compare=False)
    precision: Precision = field(compare=False)
    clean_variance: Callable[[Tensor], Tensor] = field(compare=False)

    @classmethod
    def of(cls, clean: Likelihood, measure: Measurement) -> "Damaged":
        noise = clean.noise or BERNOULLI_NOISE
        own: dict[str, Any] = {"precision": Precision(measure, noise), "clean_variance": clean.variance}
        return cls(noise, clean.kl_weight, clean.log_variance, measure=measure, **own)

    def misfit(self, decoded: Tensor, x: Tensor, observed: Tensor) -> Tensor:
        """−log p(y_observed | z) = rᵀ C⁻¹ r / 2, up to a constant."""
        y, known = self.measure.read(x, observed)
        residual = self.measure(decoded) - y  # A f(z) − y, where a gap has f(z) − x
        return _Quadratic.apply(residual, self.precision, known.expand(len(residual), -1))  # [N]

    def variance(self, decoded: Tensor) -> Tensor:
        return self.clean_variance(decoded)

    def log_likelihood(self, decoded: Tensor, x: Tensor, observed: Tensor) -> Tensor:
        y, known = self.measure.read(x, observed)
        return (
            -self.misfit(decoded, x, observed) - y.shape[1] * self.precision.log_determinant(known).to(x) / 2
        )


class _Quadratic(torch.autograd.Function):
    """rᵀ C⁻¹ r / 2. Its gradient is C⁻¹ r, which autograd would work out a second time."""

    @staticmethod
    def forward(context: Any, residual: Tensor, precision: Precision, known: Tensor) -> Tensor:
        context.save_for_backward(slope := precision(residual, known))
        return (slope * residual).sum(dim=(1, 2)) / 2

    @staticmethod
    def backward(context: Any, outer: Tensor) -> tuple[Tensor, None, None]:
        return outer[:, None, None] * context.saved_tensors[0], None, None
