"""Differences between laboratories' staining."""

import math

import torch
from torch import Tensor

from overread.shifts.chance import Chance, Shift

# Optical densities in red, green and blue (the reference dyes of Macenko and others, 2009).
_HAEMATOXYLIN, _EOSIN = (0.5626, 0.7201, 0.4062), (0.2159, 0.8012, 0.5581)
_DARKEST = 1 / 255


def stain(images: Tensor, level: float, chance: Chance) -> Tensor:
    """By Beer and Lambert's law, each dye adds its own optical density. The level multiplies the
    ratio of haematoxylin to eosin, half by more of one and half by less of the other."""
    if images.shape[1] == 1:
        return images
    dyes = torch.tensor([_HAEMATOXYLIN, _EOSIN])
    density = -images.clamp(min=_DARKEST).log().flatten(2)
    together, alone = torch.linalg.pinv(dyes.T), dyes / dyes.square().sum(dim=1, keepdim=True)
    # Least squares without negative amounts: where one dye is absent, the other is fitted alone.
    amounts = torch.minimum(together.to(images) @ density, alone.to(images) @ density).clamp(min=0)
    change = dyes.T * torch.tensor([math.sqrt(level) - 1, 1 / math.sqrt(level) - 1])
    return images * torch.exp(-change.to(images) @ amounts).view(images.shape)


SHIFTS: tuple[Shift, ...] = (stain,)
