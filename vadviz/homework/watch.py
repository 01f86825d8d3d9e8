"""What a student's loop does, as seen from the decoder that it was given."""

from collections.abc import Iterator
from copy import deepcopy
from functools import partial

import torch
from torch import Tensor

from vadviz.paper.model import VAD

WATCHED = 10  # gradients of each tensor. A mistake shows by then, and watching slows the loop


class Watch:
    def __init__(self, model: VAD) -> None:
        self.decoder = deepcopy(model.decoder).requires_grad_()
        self.fitted = torch.zeros(model.architecture.size, dtype=torch.bool)  # pixels that had a gradient
        self._leaves: dict[Tensor, Leaf] = {}
        # A lambda, which a student's own copy of the decoder would share, so that it reports here too.
        self.decoder.register_forward_hook(lambda _module, _latent, decoded: self._decoded(decoded))

    @property
    def piled_up(self) -> bool:
        """Whether an update used a gradient that an earlier one had used already."""
        return any(leaf.piled_up for leaf in self._leaves.values())

    def _decoded(self, decoded: Tensor) -> None:
        if decoded.requires_grad:
            decoded.register_hook(partial(self._pixel_gradient, decoded.detach()))
            self._leaves |= {each: Leaf(each) for each in _leaves(decoded) if each not in self._leaves}

    def _pixel_gradient(self, decoded: Tensor, gradient: Tensor) -> None:
        if decoded.isfinite().all():
            self.fitted |= gradient.reshape(-1, len(self.fitted)).any(dim=0)


class Leaf:
    """A tensor in training. It is right to add several gradients for one update, or to throw a sum away."""

    def __init__(self, tensor: Tensor) -> None:
        self.piled_up = False
        self._tensor, self._value = tensor, tensor.detach().clone()
        self._gradients, self._stale = 0, False
        tensor.register_hook(self._before_adding)

    def _before_adding(self, _gradient: Tensor) -> None:
        self._gradients += 1
        if self._gradients <= WATCHED and self._tensor.isfinite().all():
            updated, held = not torch.equal(self._value, self._tensor), self._tensor.grad
            self.piled_up |= updated and self._stale
            self._stale = (updated or self._stale) and held is not None and bool(held.to_dense().any())
            self._value = self._tensor.detach().clone()


def _leaves(output: Tensor) -> Iterator[Tensor]:
    """The tensors in which a backward pass from here would leave a gradient."""
    waiting, seen = [output.grad_fn], set()
    while waiting:
        if (node := waiting.pop()) and node not in seen:
            seen.add(node)
            waiting += [earlier for earlier, _ in node.next_functions]
            if hasattr(node, "variable"):
                yield node.variable
