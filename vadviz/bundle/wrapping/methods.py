"""The VAD and the VAE around a user's networks, with their likelihood and any condition."""

from typing import Any, Self

import torch
from torch import Tensor, nn

from vadviz.bundle import CHUNK
from vadviz.bundle.wrapping.adapters import WrappedDecoder, WrappedEncoder
from vadviz.bundle.wrapping.conditions import Conditions
from vadviz.kinds.kind import Encoded
from vadviz.methods.inference import Options
from vadviz.methods.latent import VAD, VAE
from vadviz.methods.likelihoods import Likelihood
from vadviz.paper.model import Architecture

GLANCE = Options(0, 0.3, 20)  # a search that is just long enough to place an item, or to choose its label


class WrappedVAD(VAD):
    origin = "your decoder"
    objective: Likelihood

    def __init__(
        self,
        objective: Likelihood,
        decode: WrappedDecoder,
        encode: WrappedEncoder | None = None,
        conditions: Conditions | None = None,
    ) -> None:
        super().__init__(Architecture(1, decode.latent_size, 0, 0, decode.kind.bounded), objective)
        self._networks, self._conditions = (decode, encode), conditions
        # The networks that a method builds for itself give way to the user's.
        self.register_module("decoder", decode)
        self.register_module("encoder", encode)

    def given(self, batch: Encoded) -> Self:
        model = super().given(batch)
        if (conditions := self._conditions) is None:
            return model
        if batch.condition is not None:
            return model._holding(conditions.read(batch.condition, len(batch.x)))
        if conditions.default is not None:
            return model._holding(conditions.default)
        return model._holding(model._likeliest_labels(batch, len(conditions.classes)))

    def generator(self, count: int, condition: Any = None, places: Tensor | None = None) -> nn.Module:
        if (conditions := self._conditions) is None:
            return self.decoder
        held = conditions.for_draws(condition, count)
        return self._holding(held if places is None else held[places % len(held)]).decoder

    def _holding(self, condition: Tensor) -> Self:
        """A method that takes no condition, because its networks hold each item's."""
        decode, encode = self._networks
        model = type(self)(self.objective, decode.holding(condition), encode and encode.holding(condition))
        model.tolerance_share = self.tolerance_share
        return model

    @torch.no_grad()
    def _likeliest_labels(self, batch: Encoded, classes: int) -> Tensor:
        """[N]: the class under which an item's observed values have the best bound."""
        losses = []
        for pairs in torch.arange(len(batch.x) * classes).split(CHUNK):
            model = self._holding(pairs % classes)
            x, observed = batch.x[pairs // classes], batch.observed[pairs // classes]
            posterior = model.infer(x, observed, GLANCE)
            losses.append(self.objective.misfit(model.decoder(posterior.mean), x, observed) + posterior.kl())
        return torch.cat(losses).reshape(-1, classes).argmin(dim=1)


class WrappedVAE(WrappedVAD, VAE):
    origin = "your encoder and decoder"
