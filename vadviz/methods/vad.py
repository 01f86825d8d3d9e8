"""The Variational Auto-Decoder: no encoder, an optimisation for each item."""

from vadviz.methods.base import LatentMethod


class VAD(LatentMethod):
    label = "VAD"
    cost = "many steps"
