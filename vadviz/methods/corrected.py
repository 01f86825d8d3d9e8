"""What `vae-robust` and `vad-plus` share: a mixture's first guess, and a network that corrects it."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import torch
from torch import Tensor, nn

from vadviz.data.kind import Kind
from vadviz.methods.base import normal
from vadviz.models.correctors import FlatCorrector, GridCorrector
from vadviz.models.mixture import Guess, Mixture, MixtureShape

PASS_VALUES = 50_000  # that go through the network at once, which bounds its memory
DRAW_CHUNK = 100


class Corrected(nn.Module):
    def __init__(self, kind: Kind, mixture: MixtureShape, width: int, decodes: bool) -> None:
        """`decodes` says that a VAD's decoded latent is a further input."""
        super().__init__()
        self.kind, self.width = kind, width
        self.mixture = Mixture(mixture, kind.size, kind.bounded)
        further = decodes + kind.grid  # each is another opinion on the gap: the decode, the mirror image
        sizes = (5 + 2 * further, 2 + further, width)
        self.network = (
            GridCorrector(kind.item_shape, *sizes) if kind.grid else FlatCorrector(kind.size, *sizes)
        )

    def config(self) -> dict[str, Any]:
        return {"mixture": asdict(self.mixture.shape), "width": self.width}

    def forward(self, x: Tensor, observed: Tensor, guess: Guess, decoded: Tensor | None) -> Guess:
        """The corrected guess. It has no meaning where observed."""
        # Inputs of about unit size: pixels vary by a third, and other kinds come standardised.
        centre, gain = (0.3, 3) if self.kind.bounded else (0, 1)
        known, filled = observed.to(x.dtype), torch.where(observed, x, guess.mean)
        features = [(filled - centre) * gain, known - 0.5, (guess.mean - centre) * gain]
        features += [(filled - guess.mean) * 8, (guess.std * gain).log() + 1]
        opinions = []
        if decoded is not None:
            opinions.append(decoded - guess.mean)
            features += [opinions[-1] * 8, (filled - decoded) * known * 8]
        if self.kind.grid:
            opinions.append(self._mirrored(filled) - filled)
            features += [opinions[-1] * gain, self._mirrored(known) - 0.5]
        shift, log_std, *shares = self.network(torch.stack(features, dim=2)).float().unbind(2)
        mean = guess.mean + guess.std * shift
        for share, opinion in zip(shares, opinions, strict=True):
            mean = mean + share / 2 * opinion
        return Guess(mean, guess.std * log_std.clamp(-6, 4).exp())

    @torch.no_grad()
    def answer(self, x: Tensor, observed: Tensor, guess: Guess, decoded: Tensor | None) -> Guess:
        """The observed values as they are, and the corrected guess in the gap."""
        mean, std = torch.empty_like(x), torch.empty_like(x)
        step = PASS_VALUES // x.shape[1] + 1
        for rows in (slice(first, first + step) for first in range(0, len(x), step)):
            part = Guess(guess.mean[rows], guess.std[rows])
            mean[rows], std[rows] = self(
                x[rows], observed[rows], part, None if decoded is None else decoded[rows]
            )
        return Guess(torch.where(observed, x, mean.clamp(0, 1) if self.kind.bounded else mean), std)

    def draws(
        self, answer: Callable[[Tensor, Tensor], Guess], x: Tensor, observed: Tensor, count: int, seed: int
    ) -> Tensor:
        """Draw a few hidden values, take them as observed, answer again, and draw twice as many.

        The first few settle what the gap holds, so each fill is of one piece, where the answer is a blur
        of them all.
        """
        sites = observed.view(*self.kind.mask_shape, -1).flatten(0, -2)  # a point has two values
        noise = normal((count, len(sites), 1 + sites.shape[1]), seed, x.device)
        turn = noise[..., 0].masked_fill(sites[:, 0], torch.inf).argsort().argsort()
        turns, shifts = turn.repeat_interleave(sites.shape[1], dim=1), noise[..., 1:].flatten(1)
        fills = x.repeat(count, 1)
        for first in range(0, count, DRAW_CHUNK):
            rows, done = slice(first, first + DRAW_CHUNK), 0
            while done < int((~sites[:, 0]).sum()):
                known = observed | (turns[rows] < done)
                mean, std = answer(torch.where(known, fills[rows], 0), known)
                drawn = mean + std * shifts[rows]
                fills[rows] = torch.where(
                    known, fills[rows], drawn.clamp(0, 1) if self.kind.bounded else drawn
                )
                done = 2 * done + 1
        return fills

    def _mirrored(self, values: Tensor) -> Tensor:
        return values.unflatten(1, self.kind.item_shape).flip(2).flatten(1)
