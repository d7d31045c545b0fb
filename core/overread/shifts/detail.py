"""Shifts that remove or strengthen fine detail."""

import math

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.transforms.v2 import functional as vision

from overread.shifts.chance import Chance

_BLUR_SAMPLES_PER_PIXEL = 8


def gaussian_blur(images: Tensor, level: float, chance: Chance) -> Tensor:
    if level == 0:
        return images
    radius = math.ceil(4 * level)
    taps = torch.exp(-0.5 * (torch.arange(-radius, radius + 1) / level) ** 2)
    taps = (taps / taps.sum()).expand(len(images), -1)
    return _convolve(_convolve(images, taps[:, None, :]), taps[:, :, None])


def motion_blur(images: Tensor, level: float, chance: Chance) -> Tensor:
    if level == 0:
        return images
    angle = chance.uniform(1) * math.pi
    samples = math.ceil(level * _BLUR_SAMPLES_PER_PIXEL)
    path = ((torch.arange(samples) + 0.5) / samples - 0.5) * level
    radius = math.ceil(level / 2)
    pixels = torch.arange(-radius, radius + 1)

    def spread(positions: Tensor) -> Tensor:
        """Each point of the path is shared between its two nearest pixels."""
        return (1 - (positions[..., None] - pixels).abs()).clamp(min=0)

    kernels = spread(path * angle.sin()).mT @ spread(path * angle.cos())
    return _convolve(images, kernels / samples)


def sharpness(images: Tensor, level: float, chance: Chance) -> Tensor:
    sharpened: Tensor = vision.adjust_sharpness(images, level)
    return sharpened


def pixelation(images: Tensor, level: float, chance: Chance) -> Tensor:
    return functional.interpolate(shrink(images, level), images.shape[2:], mode="nearest-exact")


def shrink(images: Tensor, scale: float) -> Tensor:
    size = [max(1, round(side * scale)) for side in images.shape[2:]]
    return functional.interpolate(images, size, mode="bilinear", antialias=True)


def wide_blur(images: Tensor, sigma: float) -> Tensor:
    """Nearly Gaussian, with sigma as a fraction of each side. It blurs onto a few knots and back
    again, which costs less the wider it is.
    """
    half = sigma / math.sqrt(2)
    knots = torch.linspace(0, 1, math.ceil(1 / half) + 1)

    def to_knots_and_back(side: int) -> tuple[Tensor, Tensor]:
        closeness = -0.5 * (((torch.arange(side) + 0.5) / side - knots[:, None]) / half) ** 2
        # Weights too small for a normal float are slow to multiply.
        closeness = closeness.clamp(min=-30)
        return closeness.softmax(1).to(images), closeness.softmax(0).to(images)

    (down, up), (across, back) = map(to_knots_and_back, images.shape[2:])
    return up.T @ (down @ images @ across.T) @ back


def _convolve(images: Tensor, kernels: Tensor) -> Tensor:
    """Each image with its own kernel. Edge pixels are repeated, so borders do not darken."""
    count, channels, rows, columns = images.shape
    down, across = kernels.shape[1] // 2, kernels.shape[2] // 2
    planes = images.reshape(1, count * channels, rows, columns)
    planes = functional.pad(planes, (across, across, down, down), mode="replicate")
    weights = kernels.to(images).repeat_interleave(channels, dim=0)[:, None]
    return functional.conv2d(planes, weights, groups=count * channels).reshape(images.shape)
