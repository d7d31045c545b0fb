"""What the shifts need in order to run without Overread. Exported policies are made of this text.

It may import only torch, torchvision and the standard library.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torchvision.transforms.v2 import functional as vision


class Chance:
    """Draws from torch's own generator. A volume's slices share all but their noise."""

    def __init__(self, slices: int) -> None:
        self.slices = slices

    def uniform(self, *shape: int) -> Tensor:
        return torch.stack([torch.rand(shape)] * self.slices)

    def normal(self, *shape: int) -> Tensor:
        return torch.stack([torch.randn(shape)] * self.slices)

    def noise(self, *shape: int) -> Tensor:
        return torch.randn(self.slices, *shape)


class RandomLevel(nn.Module):
    """Applies a shift at a level that is drawn evenly from low to high."""

    def __init__(
        self, shift: Callable[[Tensor, float, Chance], Tensor], low: float, high: float
    ) -> None:
        super().__init__()
        self.shift, self.low, self.high = shift, low, high

    def forward(self, image: Tensor) -> Tensor:
        return self.at(self.low + (self.high - self.low) * torch.rand(()).item(), image)

    def at(self, level: float, image: Tensor) -> Tensor:
        slices = image.reshape(-1, *image.shape[-3:])
        return self.shift(slices, level, Chance(len(slices))).clamp(0, 1).reshape(image.shape)

    def extra_repr(self) -> str:
        return f"{self.shift.__name__}, {self.low}, {self.high}"


class RandomWholeLevel(RandomLevel):
    """Rounds the level. At `identity` the image stays as it is."""

    def __init__(self, *shift_and_range: Any, identity: int) -> None:
        super().__init__(*shift_and_range)
        self.identity = identity

    def at(self, level: float, image: Tensor) -> Tensor:
        return image if round(level) == self.identity else super().at(round(level), image)


class ToUnitImage(nn.Module):
    """A PIL image or a tensor, as floats in 0-1: channels x rows x columns."""

    def forward(self, image: Any) -> Tensor:
        if not isinstance(image, Tensor):
            if image.mode not in ("L", "F", "I") and not image.mode.startswith("I;"):
                # What is transparent is black.
                colour, alpha = vision.pil_to_tensor(image.convert("RGBA")).split(3)
                image = (colour * (alpha / 255)).round() / 255
            else:
                image = vision.pil_to_tensor(image)
        return _unit(image, "channels x rows x columns")


class ToUnitVolume(nn.Module):
    """A tensor, as floats in 0-1: channels x slices x rows x columns."""

    def forward(self, volume: Any) -> Tensor:
        return _unit(torch.as_tensor(volume), "channels x slices x rows x columns")


def _unit(pixels: Tensor, layout: str) -> Tensor:
    """Grey that is stored as colour becomes one channel, so that no shift tints it."""
    pixels, axes = pixels.as_subclass(Tensor), layout.count(" x ") + 1
    pixels = pixels[None] if pixels.ndim == axes - 1 else pixels
    if pixels.ndim != axes or len(pixels) not in (1, 3):
        raise ValueError(f"Give {layout}, with 1 or 3 channels, and not {tuple(pixels.shape)}.")
    pixels = pixels / 255 if pixels.dtype == torch.uint8 else pixels.float()
    # Earlier steps may have overshot by a rounding error.
    if not (pixels.min() >= -1e-3 and pixels.max() <= 1 + 1e-3):
        raise ValueError("Give 8-bit pixels, or floats in 0-1: window first, and normalise after.")
    return (pixels[:1] if (pixels == pixels[:1]).all() else pixels).clamp(0, 1)


class ResizeInProportion(nn.Module):
    """Fills the size and crops the middle, or else fits within it and pads with black."""

    def __init__(self, size: tuple[int, int], *, crop: bool) -> None:
        super().__init__()
        self.size, self.crop = size, crop

    def forward(self, image: Tensor) -> Tensor:
        scales = self.size[0] / image.shape[-2], self.size[1] / image.shape[-1]
        scale = max(scales) if self.crop else min(scales)
        sides = [max(1, round(side * scale)) for side in image.shape[-2:]]
        fitted: Tensor = vision.center_crop(vision.resize(image, sides), list(self.size))
        return fitted


class ResizeDepth(nn.Module):
    """Resamples evenly spaced slices, smoothing first where it thins them out."""

    def __init__(self, depth: int) -> None:
        super().__init__()
        self.depth = depth

    def forward(self, volume: Tensor) -> Tensor:
        channels, _, rows, columns = volume.shape
        resized: Tensor = vision.resize(volume.flatten(2), [self.depth, rows * columns])
        return resized.reshape(channels, self.depth, rows, columns)


class Clamp(nn.Module):
    def forward(self, image: Tensor) -> Tensor:
        return image.clamp(0, 1)


class SwapAxes(nn.Module):
    def __init__(self, first: int, second: int) -> None:
        super().__init__()
        self.first, self.second = first, second

    def forward(self, image: Tensor) -> Tensor:
        return image.transpose(self.first, self.second).contiguous()
