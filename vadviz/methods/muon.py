"""Muon (Jordan et al., 2024) for weight matrices, and Adam for the rest.

torch's own Muon takes no convolution kernels, and always works in bfloat16, which most CPUs only emulate.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
SECOND_MOMENT = 0.98


class Muon(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[Tensor], weight_decay: float, dtype: torch.dtype) -> None:
        super().__init__(parameters, {"lr": 0.0})
        self.weight_decay, self.dtype = weight_decay, dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for weight in group["params"]:
            state, gradient = self.state[weight], weight.grad
            is_matrix = weight.ndim > 1 and min(weight.shape[:2]) > 4
            if not state:
                state |= {"step": torch.zeros(()), "first": torch.zeros_like(weight)}
                state |= {} if is_matrix else {"second": torch.zeros_like(weight)}
            first, count = state["first"].lerp_(gradient, 1 - MOMENTUM), float(state["step"].add_(1))
            # A dead unit's momentum would fade to subnormal numbers, which take a CPU many times as long.
            first.masked_fill_(first.abs() < 1e-12, 0)
            if is_matrix:
                ahead = gradient.lerp(first, MOMENTUM).flatten(1).to(self.dtype)
                # This factor gives the step about the size of Adam's, so both can share a learning rate.
                direction = _orthogonal(ahead).reshape(weight.shape) * (0.2 * max(ahead.shape) ** 0.5)
                weight *= 1 - group["lr"] * self.weight_decay
            else:
                second = state["second"].lerp_(gradient.square(), 1 - SECOND_MOMENT)
                direction = (
                    first / (1 - MOMENTUM**count) / ((second / (1 - SECOND_MOMENT**count)).sqrt() + 1e-8)
                )
            weight.sub_(direction, alpha=group["lr"])


def schedule(progress: float) -> float:
    """The share of the learning rate: a short warm-up, and a long straight fall to zero."""
    return min(progress / 0.02, 1, (1 - progress) / 0.8)


def _orthogonal(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps, which bring every singular value near 1."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445
        )
    return matrix
