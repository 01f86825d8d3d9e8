"""A Gaussian's answer to a damaged item. The damage is linear, so its posterior is Gaussian again."""

import torch
from torch import Tensor

from vadviz.gaussians import full
from vadviz.gaussians.mixture import Mixture
from vadviz.methods.base import Fill, Model
from vadviz.methods.damaged import Measurement, Precision
from vadviz.methods.inference import Options


class Restoration(Model):
    """With a full covariance. The clean x and its y are jointly Gaussian, and all of x is a gap."""

    def __init__(self, mean: Tensor, precision: Tensor, measure: Measurement, bounded: bool) -> None:
        super().__init__()
        self.measure, self.bounded, self.size = measure, bounded, len(mean)
        matrix, offset, variances = measure.linear
        mean, weighed = mean.cpu().double(), matrix / variances[:, None]
        posterior, own = precision.cpu() + matrix.T @ weighed, (1 / variances).diag()
        self.mean = torch.cat([mean, matrix @ mean + offset])
        self.joint = torch.cat([torch.cat([posterior, -weighed.T], dim=1), torch.cat([-weighed, own], dim=1)])
        # The mean is quicker in two parts: fill the gap of y, and go from there to x.
        self.gain = torch.cholesky_solve(weighed.T, torch.linalg.cholesky(posterior))  # [D, M]
        self.marginal = own - weighed @ self.gain  # the precision of y

    def fill(self, x: Tensor, observed: Tensor, options: Options) -> Fill:
        y, known = (part[:, self.size :] for part in self._joined(x, observed))
        mean, expected = self.mean[: self.size], self.mean[self.size :]
        restored = mean + (full.conditional_mean(expected, self.marginal, y, known) - expected) @ self.gain.T
        return Fill((restored.clamp(0, 1) if self.bounded else restored).float())

    def std(self, x: Tensor, observed: Tensor, fill: Fill, options: Options) -> Tensor:
        return full.conditional_std(self.mean, self.joint, *self._joined(x, observed))[:, : self.size].float()

    def draws(self, x: Tensor, observed: Tensor, count: int, options: Options) -> Tensor:
        noise = self.normal((count, len(x), len(self.mean)), options.seed)
        drawn = full.conditional_draws(self.mean, self.joint, *self._joined(x, observed), noise)
        return drawn[..., : self.size].flatten(0, 1)

    def _joined(self, x: Tensor, observed: Tensor) -> tuple[Tensor, Tensor]:
        y, known = self.measure.read(x.cpu(), observed.cpu())
        parts = y.double(), known[:, None].expand_as(y)
        values, seen = (torch.nn.functional.pad(part.flatten(1), (self.size, 0)) for part in parts)
        return values, seen


class LowRankRestoration(Model):
    """x = mean + u F + s ε is a linear decoder, so it has the VAD's likelihood, and u has a closed form.

    Its noise s is here the same for every value.
    """

    def __init__(self, model: Mixture, measure: Measurement) -> None:
        super().__init__()
        self.mean, self.factors, self.bounded = model.means.cpu(), model.factors[0].cpu(), model.bounded
        self.noise, self.measure = float(model.noise.square().mean().sqrt()), measure
        self.precision = Precision(measure, self.noise)

    def fill(self, x: Tensor, observed: Tensor, options: Options) -> Fill:
        restored = self.mean + self._posterior(x, observed)[0] @ self.factors
        return Fill(restored.clamp(0, 1) if self.bounded else restored)

    def std(self, x: Tensor, observed: Tensor, fill: Fill, options: Options) -> Tensor:
        roots = self._posterior(x, observed)[1]
        parts = (torch.linalg.solve_triangular(root, self.factors, upper=False) for root in roots)
        return (torch.stack([part.square().sum(dim=0) for part in parts]) + self.noise**2).sqrt()

    def draws(self, x: Tensor, observed: Tensor, count: int, options: Options) -> Tensor:
        latents, roots = self._posterior(x, observed)
        noise = self.normal((len(x), count, len(self.factors)), options.seed)
        drawn = latents[:, None] + torch.linalg.solve_triangular(roots, noise, upper=False, left=False)
        return (self.mean + drawn @ self.factors).transpose(0, 1).flatten(0, 1)

    @torch.no_grad()
    def _posterior(self, x: Tensor, observed: Tensor) -> tuple[Tensor, Tensor]:
        """The mean of u [N, R], and the Cholesky factor of its precision [N, R, R]."""
        y, known = self.measure.read(x.cpu(), observed.cpu())
        centre = self.measure(self.mean).double()
        slopes = self.measure(self.mean + self.factors) - centre  # [R, C, S]
        rank = len(slopes)
        latents, roots = x.new_empty(len(x), rank).cpu(), x.new_empty(len(x), rank, rank).cpu()
        masks, own = known.unique(dim=0, return_inverse=True)
        for index, mask in enumerate(masks):
            weighed, rows = self.precision(slopes, mask.expand(rank, -1)).flatten(1), own == index
            root = torch.linalg.cholesky(torch.eye(rank).to(slopes) + weighed @ slopes.flatten(1).T)
            latents[rows] = torch.cholesky_solve(weighed @ (y[rows] - centre).flatten(1).T, root).T.float()
            roots[rows] = root.float()
        return latents, roots
