"""Artefacts of ultrasound."""

import math

import torch
from torch import Tensor

from overread.shifts.chance import Chance, Shift
from overread.shifts.filtering import frequencies

# The SD of the pulse along the beam, and of the beam across it, as shares of the image's height.
_AXIAL, _LATERAL = 0.003, 0.009
_RAYLEIGH_MEAN, _RAYLEIGH_SD = math.sqrt(math.pi / 2), math.sqrt(2 - math.pi / 2)


def speckle(images: Tensor, level: float, chance: Chance) -> Tensor:
    """Echoes from scatterers too small to resolve interfere, in grains that are wider than they
    are deep. The level is their SD over their mean: at 0.52 it is fully developed speckle."""
    rows, columns = images.shape[2:]
    down, across = (each.to(images) for each in frequencies(rows, columns))
    axial, lateral = (
        torch.exp(-2 * (math.pi * rows * width * frequency) ** 2)
        for width, frequency in ((_AXIAL, down), (_LATERAL, across))
    )
    pulse = axial * lateral
    pulse = pulse / torch.fft.irfft2(pulse, (rows, columns)).square().sum().sqrt()
    scatterers = chance.noise(2, rows, columns).to(images)
    echo: Tensor = torch.fft.irfft2(torch.fft.rfft2(scatterers) * pulse, (rows, columns))
    envelope = echo.square().sum(dim=1, keepdim=True).sqrt()
    return images * (1 + level * (envelope - _RAYLEIGH_MEAN) / _RAYLEIGH_SD)


SHIFTS: tuple[Shift, ...] = (speckle,)
