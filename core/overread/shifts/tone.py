"""Shifts that change each pixel's value where it stands. A grey image stays grey."""

import torch
from torch import Tensor
from torchvision.transforms.v2 import functional as vision

from overread.shifts.chance import Chance


def gaussian_noise(images: Tensor, level: float, chance: Chance) -> Tensor:
    return images + level * chance.noise(*images.shape[1:]).to(images)


def brightness(images: Tensor, level: float, chance: Chance) -> Tensor:
    return images * level


def contrast(images: Tensor, level: float, chance: Chance) -> Tensor:
    mean = luminance(images).mean(dim=(1, 2, 3), keepdim=True)
    return images + (level - 1) * (images - mean)


def saturation(images: Tensor, level: float, chance: Chance) -> Tensor:
    return images + (level - 1) * (images - luminance(images))


def hue(images: Tensor, level: float, chance: Chance) -> Tensor:
    turned: Tensor = vision.adjust_hue(images, level)
    return turned


def color_jitter(images: Tensor, level: float, chance: Chance) -> Tensor:
    steps = (
        (brightness, 1, level),
        (contrast, 1, level),
        (saturation, 1, level),
        (hue, 0, level / 4),
    )
    jittered = []
    for image, draws in zip(images.split(1), chance.uniform(4).tolist(), strict=True):
        for (step, unchanged, size), draw in zip(steps, draws, strict=True):
            image = step(image, unchanged + (size if draw < 0.5 else -size), chance).clamp(0, 1)
        jittered.append(image)
    return torch.cat(jittered)


def grayscale(images: Tensor, level: float, chance: Chance) -> Tensor:
    return saturation(images, 1 - level, chance)


def solarize(images: Tensor, level: float, chance: Chance) -> Tensor:
    return torch.where(images > level, 1 - images, images)


def posterize(images: Tensor, level: float, chance: Chance) -> Tensor:
    step = 1 << (8 - round(level))
    return torch.floor(torch.round(images * 255) / step) * step / 255


def erasing(images: Tensor, level: float, chance: Chance) -> Tensor:
    rows, columns = images.shape[2:]
    height = round(rows * level**0.5)
    width = min(columns, round(level * rows * columns / max(height, 1)))
    place = chance.uniform(2)

    def span(length: int, extent: int, where: Tensor) -> Tensor:
        start = (where * (length - extent + 1)).floor()[:, None]
        positions = torch.arange(length)
        return ((positions >= start) & (positions < start + extent)).to(images.device)

    down, across = span(rows, height, place[:, 0]), span(columns, width, place[:, 1])
    return images.masked_fill(down[:, None, :, None] & across[:, None, None, :], 0)


def luminance(images: Tensor) -> Tensor:
    """ITU-R BT.601, as one channel."""
    if images.shape[1] == 1:
        return images
    return 0.299 * images[:, :1] + 0.587 * images[:, 1:2] + 0.114 * images[:, 2:]
