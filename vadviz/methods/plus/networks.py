"""Networks that read a first guess and what it misses on the observed values, and correct it in the gap.

Each maps a few numbers per value, [N, D, inputs], to a few others, [N, D, outputs], and starts at zero.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vadviz.paper.model import Linear

DENSE = 256  # width of the layer that sees the whole image at once
SQUEEZED = 16  # channels that reach it
COARSE = 7  # side of the grid that it reads


class Conv(nn.Conv2d):
    def reset_parameters(self) -> None:
        """Draw nothing from torch's global generator: `initialise` or a file supplies the weights."""


def _conv(inputs: int, outputs: int, side: int, stride: int = 1) -> Conv:
    return Conv(inputs, outputs, side, stride, padding=(side - 1) // 2, dtype=torch.float32)


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = _conv(width, width, 3), _conv(width, width, 3)

    def forward(self, values: Tensor) -> Tensor:
        return values + self.second(self.first(values.relu()).relu_())


class GridCorrector(nn.Module):
    """A small U-Net. It works at half and quarter size, where a CPU is several times as efficient.

    `shape` is the picture's (H, W, C).
    """

    def __init__(self, shape: tuple[int, ...], inputs: int, outputs: int, width: int) -> None:
        super().__init__()
        self.shape = shape
        rows, columns = (-(-side // 4) for side in shape[:2])
        self.coarse = (min(rows, COARSE), min(columns, COARSE))
        cells = SQUEEZED * self.coarse[0] * self.coarse[1]
        self.place = nn.Parameter(torch.zeros(1, width, 2 * rows, 2 * columns, dtype=torch.float32))
        self.entry, self.fine = _conv(shape[2] * inputs, width, 4, 2), _Block(width)
        self.down = nn.Sequential(_conv(width, width, 2, 2), _Block(width))
        self.squeeze, self.widen = _conv(width, SQUEEZED, 1), _conv(SQUEEZED, width, 1)
        self.dense = nn.Sequential(
            Linear(cells, DENSE, dtype=torch.float32), nn.ReLU(), Linear(DENSE, cells, dtype=torch.float32)
        )
        self.up = nn.Sequential(_Block(width), _conv(width, width, 1))
        self.merge, self.last = _Block(width), _conv(width, 4 * shape[2] * outputs, 3)

    def forward(self, features: Tensor) -> Tensor:
        height, width, channels = self.shape
        images = features.unflatten(1, self.shape).flatten(3).permute(0, 3, 1, 2)
        if height % 4 or width % 4:
            images = functional.pad(images, (0, -width % 4, 0, -height % 4))
        fine = self.entry(images)
        fine = self.fine(fine + self.place.to(fine.dtype))
        low = self.down(fine)
        cells = _resized(self.squeeze(low), self.coarse).permute(0, 2, 3, 1)
        whole = self.dense(cells.flatten(1)).view(cells.shape).permute(0, 3, 1, 2)
        low = self.up(low + self.widen(_resized(whole, low.shape[2:])))
        output = self.last(self.merge(fine + _resized(low, fine.shape[2:])))
        pixels = functional.pixel_shuffle(output, 2)[..., :height, :width].flatten(2).mT
        return pixels.unflatten(2, (channels, -1)).flatten(1, 2)


def _resized(images: Tensor, size: tuple[int, ...]) -> Tensor:
    if images.shape[2:] == size:
        return images
    if images.shape[2:].numel() > size[0] * size[1]:
        return functional.adaptive_avg_pool2d(images, (size[0], size[1]))
    return functional.interpolate(images, size)


class FlatCorrector(nn.Module):
    """For values with no grid: a perceptron over the whole item, and a small one that all values share."""

    def __init__(self, size: int, inputs: int, outputs: int, width: int) -> None:
        super().__init__()
        hints, local = 4, 32
        self.whole = nn.Sequential(
            Linear(2 * size, width, dtype=torch.float32),
            nn.SiLU(),
            Linear(width, width, dtype=torch.float32),
            nn.SiLU(),
            Linear(width, hints * size, dtype=torch.float32),
        )
        self.each = Linear(inputs + hints, local, dtype=torch.float32)
        self.last = Linear(local, outputs, dtype=torch.float32)

    def forward(self, features: Tensor) -> Tensor:
        hints = self.whole(features[..., :2].flatten(1)).unflatten(1, (features.shape[1], -1))
        return self.last(functional.silu(self.each(torch.cat([features, hints], dim=2))))
