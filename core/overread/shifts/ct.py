"""Artefacts of CT reconstruction. Slice thickness and HU offset are in `surroundings`."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from overread.shifts.chance import Chance, Shift
from overread.shifts.filtering import filtered, frequencies, roomy

_KERNEL_REACH = 8
_VIEWS = 90
# These three are shares of the image's shorter side.
_METAL_RADIUS = 0.007
_METAL_RANGE = 0.1
_MEASURED_RING = (0.05, 0.15)
_METAL_DENSITY = 1.5
# Within this of black or white, a pixel is taken to lie outside the window.
_CLIPPED = 0.02


def reconstruction_kernel(images: Tensor, level: float, chance: Chance) -> Tensor:
    """Another kernel multiplies the spectrum, noise included, by the ratio of the two kernels'
    transfer functions. The level is that ratio at a period of four pixels."""

    def ratio(rows: int, columns: int) -> Tensor:
        radial = torch.hypot(*frequencies(rows, columns)).clamp(max=0.5)
        return torch.exp(math.log(level) * 2 * torch.sin(math.pi * radial) ** 2)

    return filtered(images, ratio, _KERNEL_REACH)


def streaks(images: Tensor, level: float, chance: Chance) -> Tensor:
    """Rays through metal are starved of photons, so each view measures it with its own error,
    which back-projection smears along that view's rays.

    The level is the streaks' root mean square on 0-1, about a tenth of the image from the metal.
    """
    rows, columns = images.shape[2:]
    side = min(rows, columns)
    centre = torch.tensor([rows - 1, columns - 1]) / 2
    place = (centre + (2 * chance.uniform(2) - 1) * _METAL_RANGE * side).to(images)
    errors = chance.normal(_VIEWS).to(images)
    errors = errors - errors.mean(dim=1, keepdim=True) + _METAL_DENSITY
    star = back_projected(errors, place, max(_METAL_RADIUS * side, 0.7), rows, columns)
    down = torch.arange(rows).to(images)[:, None] - place[:, 0, None, None]
    across = torch.arange(columns).to(images) - place[:, 1, None, None]
    distance = torch.hypot(down, across) / side
    ring = (distance >= _MEASURED_RING[0]) & (distance <= _MEASURED_RING[1])
    strength = ((star.square() * ring).sum(dim=(1, 2)) / ring.sum(dim=(1, 2))).sqrt()
    # Air in a soft-tissue window is far below black, and a streak does not lift it into view.
    visible = (torch.minimum(images, 1 - images) / _CLIPPED).clamp(max=1)
    return images + visible * (star * (level / strength)[:, None, None])[:, None]


def back_projected(errors: Tensor, place: Tensor, radius: float, rows: int, columns: int) -> Tensor:
    """The image of a Gaussian spot whose density each view, over half a turn, reads differently.

    By the Fourier slice theorem, a view scales one line through the spot's spectrum.
    """
    size = roomy(1.5 * rows), roomy(1.5 * columns)
    down, across = (each.to(errors) for each in frequencies(*size))
    views = errors.shape[1]
    view = (torch.atan2(down, across) / math.pi + 0.5) * views
    earlier = view.floor().clamp(max=views - 1)
    round_trip = functional.pad(errors[:, None], (0, 1), mode="circular")[:, 0]
    read = round_trip[:, earlier.long()].lerp(round_trip[:, earlier.long() + 1], view - earlier)

    def spot(frequency: Tensor, at: Tensor) -> Tensor:
        angle = -2 * math.pi * frequency * at[:, None, None]
        return torch.polar(
            torch.exp(-2 * (math.pi * radius * frequency) ** 2).expand_as(angle), angle
        )

    star: Tensor = torch.fft.irfft2(
        read * spot(down, place[:, 0]) * spot(across, place[:, 1]), size
    )
    return star[:, :rows, :columns]


SHIFTS: tuple[Shift, ...] = (reconstruction_kernel, streaks)
