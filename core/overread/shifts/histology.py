"""Differences between laboratories' staining."""

import math

import torch
from torch import Tensor

from overread.shifts.chance import Chance, Shift

# Optical densities in red, green and blue (Ruifrok and Johnston, 2001).
HAEMATOXYLIN, EOSIN = (0.65, 0.70, 0.29), (0.07, 0.99, 0.11)
_DARKEST = 1 / 255


def stain(images: Tensor, level: float, chance: Chance) -> Tensor:
    """By Beer and Lambert's law, each dye adds its own optical density. The level multiplies the
    ratio of haematoxylin to eosin, half by more of one and half by less of the other."""
    if images.shape[1] == 1:
        return images
    dyes = torch.tensor([HAEMATOXYLIN, EOSIN])
    density = -images.clamp(min=_DARKEST).log().flatten(2)
    amounts = (torch.linalg.pinv(dyes.T).to(images) @ density).clamp(min=0)
    change = dyes.T * torch.tensor([math.sqrt(level) - 1, 1 / math.sqrt(level) - 1])
    return images * torch.exp(-change.to(images) @ amounts).view(images.shape)


SHIFTS: tuple[Shift, ...] = (stain,)
