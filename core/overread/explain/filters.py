"""Smoothing and resizing of count x channels x rows x columns, through which gradients flow."""

from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Tensor
from torch.nn import functional

from overread.shifts.tone import luminance

_USUAL_SIDE = 224


def pixel_of(images: Tensor) -> float:
    """Lengths in this package are for a side of 224. This is one such pixel, in the images' own."""
    return max(images.shape[2:]) / _USUAL_SIDE


def blurred(images: Tensor, sigma: float) -> Tensor:
    """Two matrix products, whose cost does not grow with sigma as a convolution's does."""
    down, across = (_gaussian(side, sigma, images.device) for side in images.shape[2:])
    return down @ images @ across.T


def smoothed(images: Tensor, length: float) -> Tensor:
    return blurred(images, length * pixel_of(images))


def smoothed_within(images: Tensor, region: Tensor, length: float) -> Tensor:
    """What lies outside the region hardly leaks in."""
    weight = region + 0.02
    return smoothed(images * weight, length) / smoothed(weight, length)


def resized(images: Tensor, size: Sequence[int]) -> Tensor:
    if tuple(size) == images.shape[2:]:
        return images
    shrinks = size[0] < images.shape[2] or size[1] < images.shape[3]
    return functional.interpolate(images, list(size), mode="bilinear", antialias=shrinks)


def in_bytes(images: Tensor) -> Tensor:
    """As a PNG file would hold them."""
    return (images.clamp(0, 1) * 255).round() / 255


@lru_cache(maxsize=64)
def _gaussian(side: int, sigma: float, device: torch.device) -> Tensor:
    with torch.inference_mode(False):
        places = torch.arange(side, device=device)
        spread = (places[:, None] - places) / sigma
        # The far tails would be denormal numbers, on which a CPU is very slow.
        weights = torch.exp(-0.5 * spread**2) * (spread.abs() <= 4)
        return weights / weights.sum(dim=1, keepdim=True)


def in_the_colours_of(image: Tensor, other: Tensor) -> Tensor:
    """So that a grey image is never tinted."""
    return luminance(other) if image.shape[1] == 1 else other
