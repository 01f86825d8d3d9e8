"""Damage other than a gap: y = A x + σ ε. web/kinds/damage.ts makes the same, with the same noise."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from vadviz.checks import check_count, check_number, check_seed
from vadviz.device import torch_defaults
from vadviz.kinds.channels import channel_axis
from vadviz.kinds.kind import Encoded, Kind, as_array
from vadviz.kinds.pixels import FAR, value_range, white_of
from vadviz.kinds.pose import longer_side, to_complex
from vadviz.shared import SHARED

RANGES = SHARED["damage"]["ranges"]
REACH = 3  # deviations, at which a blur is cut off


@dataclass(frozen=True)
class Damage:
    """Any mix of these, in this order: `operator`, `blur`, `shrink`, `noise`. The defaults do nothing.

    `blur` is a Gaussian's standard deviation, in pixels. `shrink` is the side of the blocks that are
    replaced by their mean. `noise` is a standard deviation, as a share of white or of a face's longer side.
    `operator` is a differentiable torch function from a batch of images to a batch of the same shape.
    """

    blur: float = 0.0
    shrink: int = 1
    noise: float = 0.0
    operator: Callable[[Tensor], Tensor] | None = field(default=None, hash=False)

    def __post_init__(self) -> None:
        for name, check in {"blur": check_number, "shrink": check_count, "noise": check_number}.items():
            object.__setattr__(self, name, check(name, getattr(self, name), *RANGES[name]))
        if self.operator is not None and not callable(self.operator):
            raise ValueError(f"operator must be a function of a batch of images; got {self.operator!r:.60}.")

    def __bool__(self) -> bool:
        return self != Damage()

    @property
    def mixes(self) -> bool:
        """Whether there is more to it than noise."""
        return self != Damage(noise=self.noise)

    @torch_defaults()
    def apply(self, items: Any, seed: int = 0) -> np.ndarray:
        """One item or a batch, damaged: floats in the same shape, which for images may leave [0, 1].

        Whatever depends on a NaN is NaN.
        """
        items, seed = as_array("items", items), check_seed(seed)
        if items.ndim not in (2, 3, 4):
            raise ValueError(f"items has shape {items.shape}. Pass images or faces, one or a batch.")
        if items.shape[-1] == 2:
            self._check_faces()
            sides = longer_side(to_complex(items.reshape(-1, *items.shape[-2:])))
            noisy = items + self.noise * sides.reshape(*items.shape[:-2], 1, 1) * _normals(items.shape, seed)
            return noisy.astype(np.result_type(items, np.float32))
        white = white_of(items.dtype, *value_range(items), "items")
        axis = channel_axis(items.shape)
        # As a batch, with any colours last, which is how an operator gets them.
        moved = np.moveaxis(items, axis, -1) if axis and items.ndim == 4 else items
        colours = (3,) if axis and moved.shape[-1] == 3 else ()
        sides = moved.shape[-3:-1] if axis and moved.shape[-1] in (1, 3) else moved.shape[-2:]
        images = torch.tensor(moved.reshape(-1, *sides, *colours) / white, dtype=torch.float32)
        with torch.no_grad():
            blocks = self.measure(images.nan_to_num())
            if (gaps := images.isnan()).any():
                blocks[self.measure(images.nan_to_num() + gaps) != blocks] = math.nan
        blocks += self.noise * torch.from_numpy(_normals(blocks.shape, seed))
        damaged = self.enlarged(blocks, images.shape).numpy().reshape(moved.shape)
        return np.moveaxis(damaged, -1, axis) if axis and items.ndim == 4 else damaged

    def encode(self, kind: Kind, items: np.ndarray) -> Encoded:
        """Of items that have this damage."""
        return replace(kind.noisy(self.noise).encode(items), damage=self) if self else kind.encode(items)

    def measure(self, images: Tensor) -> Tensor:
        """A x, with one value for each block: [N, H, W, ...] -> [N, colours, rows, columns]."""
        if self.operator is not None:
            images = self._operated(images)
        down, across = (self.matrix(side).to(images) for side in images.shape[1:3])
        return down @ images[..., None].flatten(3).movedim(3, 1) @ across.T

    def enlarged(self, blocks: Tensor, shape: tuple[int, ...]) -> Tensor:
        """The way back to a batch of that shape, in which each block's value is repeated."""
        rows, columns = (torch.arange(side) // self.shrink for side in shape[1:3])
        return blocks[:, :, rows[:, None], columns].movedim(1, 3).reshape(len(blocks), *shape[1:])

    def matrix(self, side: int) -> Tensor:
        """[blocks, side]: the blur and then the shrinking, along one axis."""
        return _matrix(side, self.blur, self.shrink)

    def _operated(self, images: Tensor) -> Tensor:
        assert self.operator is not None
        try:
            output = self.operator(images.clone())  # which it may change in place
        except Exception as error:
            raise ValueError(
                f"The damage's operator raised {type(error).__name__} on a tensor of shape "
                f"{tuple(images.shape)}: {error} Write it in torch, so that it has a gradient."
            ) from error
        if not isinstance(output, Tensor) or output.shape != images.shape:
            got = f"shape {tuple(output.shape)}" if isinstance(output, Tensor) else type(output).__name__
            raise ValueError(
                f"The damage's operator returned {got}. Return a tensor of its input's shape, "
                f"{tuple(images.shape)}."
            )
        return output.to(images)

    def _check_faces(self) -> None:
        if self.mixes:
            raise ValueError(f"Landmarks can have noise, and no other damage; got {self}.")


def checked(damage: Any, kind: Kind) -> Damage:
    """A caller's damage, which must suit these items. None is the one that does nothing."""
    if not isinstance(damage, Damage | None):
        raise ValueError(f"damage must be a vadviz.Damage, such as Damage(blur=2); got {damage!r:.60}.")
    if not damage:
        return Damage()
    if not kind.file_format:
        raise ValueError(f"Only images and landmarks can be damaged, and this is a {kind.name}.")
    if not kind.grid:
        damage._check_faces()
    elif damage.operator is not None:
        _check_operator(damage, kind.item_shape)
    return damage


@torch_defaults()
@torch.enable_grad()
def _check_operator(damage: Damage, shape: tuple[int, ...]) -> None:
    output = damage._operated(images := random_images(2, shape).requires_grad_())
    if not output.isfinite().all() or output.abs().max() > FAR:
        raise ValueError(
            f"The damage's operator reaches {output.abs().max().item():g} on images in [0, 1]. "
            "Keep its values near that range."
        )
    slope = (
        output.requires_grad and torch.autograd.grad(output, images, output.detach(), allow_unused=True)[0]
    )
    if not isinstance(slope, Tensor) or not slope.any():
        raise ValueError(
            "The damage's operator has no gradient, and the search needs one. Write it in torch, with no "
            "NumPy, detach, rounding or threshold."
        )


def random_images(count: int, shape: tuple[int, ...]) -> Tensor:
    """To try an operator on. They are the same every time."""
    return torch.rand((count, *shape), generator=torch.Generator().manual_seed(0), dtype=torch.float32)


@lru_cache(16)
def _matrix(side: int, blur: float, shrink: int) -> Tensor:
    """At the edge, the weights that are left are scaled to add up to 1."""
    places = torch.arange(side, dtype=torch.float64)
    apart = (places[:, None] - places).abs()
    kernel = (-((apart / max(blur, 1e-9)) ** 2) / 2).exp() * (apart <= math.ceil(REACH * blur))
    blocks = (places // shrink == torch.arange(math.ceil(side / shrink))[:, None]).double()
    return blocks / blocks.sum(dim=1, keepdim=True) @ (kernel / kernel.sum(dim=1, keepdim=True))


def _normals(shape: tuple[int, ...], seed: int) -> np.ndarray:
    """Those of web/kit/random.ts, so that a link shows the same damaged item in a page."""
    bits = np.arange(1, 2 * math.prod(shape) + 1, dtype=np.uint32) * np.uint32(0x9E3779B9)
    bits += np.uint32(seed % 2**32)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        bits = (bits ^ (bits >> shift)) * np.uint32(factor)
    radius, turn = ((bits + 0.5) / 2**32).reshape(-1, 2).T
    return (np.sqrt(-2 * np.log(radius)) * np.cos(2 * np.pi * turn)).reshape(shape).astype(np.float32)
