"""Artefacts of projection radiography.

A finished image is taken to be linear in attenuation, with dense tissue white. Noise, scatter and
the grid act on the transmitted beam, which is recovered from it on that assumption.
"""

import math

import torch
from torch import Tensor

from overread.shifts.chance import Chance, Shift
from overread.shifts.detail import gaussian_blur, wide_blur
from overread.shifts.devices import lines_and_leads

_LATITUDE = 3.5
"""The attenuation from black to white: white passes e^-3.5, or 3%, of what black does."""
_QUANTA = 1e9
"""Detected over a whole black frame at full dose. At 224 px, mid-grey then has an SD of 0.005."""
_GRID_PERIODS_PX = (3.5, 7.0)
_GRID_SKEW = math.radians(4)
_WEAK_DETAIL = 0.12
_BLADE_SHADOW = 0.75
"""The share of the signal lost just under a collimator blade; the rest is scatter."""
# As fractions of the frame.
_SCATTER_SIGMA, _REGION_SIGMA, _EDGE_SIGMA, _PENUMBRA = 0.15, 0.05, 0.008, 0.015


def low_dose(images: Tensor, level: float, chance: Chance) -> Tensor:
    """Fewer quanta give more mottle, and most behind dense tissue, where fewest arrive.

    The image already holds the noise of the full dose, so only the missing Poisson variance is
    added, in its normal approximation. The quanta are shared among the pixels, so a small input
    averages the noise away as a real one does.
    """
    rows, columns = images.shape[2:]
    missing = (1 / level - 1) * rows * columns / _QUANTA
    relative_sd = math.sqrt(missing) * torch.exp(images * (_LATITUDE / 2))
    error = relative_sd * chance.noise(1, rows, columns).to(images)
    return _scale_beam(images, (1 + error).clamp(min=math.exp(-_LATITUDE)))


def scatter(images: Tensor, level: float, chance: Chance) -> Tensor:
    """Without a grid, a smooth veil of scattered radiation lies over the primary beam.

    The veil is that many times the mean primary behind the tissue nearby; air scatters nothing.
    The exposure is cut to match, so small details keep 1 / (1 + level) of their contrast, and
    those in dense regions less.
    """
    primary = torch.exp(-_LATITUDE * images)
    tissue = images + 1e-3
    veil = wide_blur(primary * tissue, _SCATTER_SIGMA) / wide_blur(tissue, _SCATTER_SIGMA)
    return _scale_beam(images, (1 + level * veil / primary) / (1 + level))


def collimation(images: Tensor, level: float, chance: Chance) -> Tensor:
    """The collimator's blades cut that fraction off the width and the height, off centre and a
    little askew. Their penumbra is a pale rim, and the console masks what lies beyond in black.
    """
    rows, columns = images.shape[2:]
    draws = chance.uniform(3, 1, 1, 1).to(images)
    x, y = (((torch.arange(side) + 0.5) / side).to(images) for side in (columns, rows))
    x, y = x - 0.5, y[:, None] - 0.5
    off_x, off_y, skew = (level * 0.4 * (draws - 0.5)).unbind(1)
    from_centre = torch.maximum((x - off_x + skew * y).abs(), (y - off_y - skew * x).abs())
    under_blade = from_centre - (1 - level) / 2
    shadow = (under_blade / _PENUMBRA).clamp(0, 1)
    masked = ((under_blade - _PENUMBRA) * min(rows, columns)).clamp(0, 1)
    return _scale_beam(images, 1 - _BLADE_SHADOW * shadow).clamp(max=1) * (1 - masked)


def grid_lines(images: Tensor, level: float, chance: Chance) -> Tensor:
    """The strips of a stationary grid beat against the pixels, and modulate the beam by that
    fraction in fine bands, nearly upright or nearly level.
    """
    rows, columns = images.shape[2:]
    turned, skew, spacing, phase = chance.uniform(4, 1, 1, 1).unbind(1)
    angle = (turned < 0.3) * math.pi / 2 + (2 * skew - 1) * _GRID_SKEW
    shortest, longest = _GRID_PERIODS_PX
    frequency = 2 * math.pi / (shortest + spacing * (longest - shortest))
    across = (frequency * angle.cos() * torch.arange(columns) + 2 * math.pi * phase).to(images)
    down = (frequency * angle.sin() * torch.arange(rows)[:, None]).to(images)
    return _scale_beam(images, 1 + level * torch.sin(across + down))


def edge_enhancement(images: Tensor, level: float, chance: Chance) -> Tensor:
    """A vendor's unsharp mask, with that gain. Its radius is a few millimetres of an adult chest,
    so ribs and vessels harden and strong edges gain a halo.
    """
    sigma = max(0.6, _EDGE_SIGMA * min(images.shape[2:]))
    return images + level * (images - gaussian_blur(images, sigma, chance))


def local_contrast(images: Tensor, level: float, chance: Chance) -> Tensor:
    """A vendor's contrast equalisation: weak detail in the mid-tones is multiplied by the level,
    strong edges by less, and the difference between whole regions goes the other way.
    """
    regions = wide_blur(images, _REGION_SIGMA)
    detail = _WEAK_DETAIL * torch.tanh((images - regions) / _WEAK_DETAIL)
    latitude = regions - regions.mean(dim=(2, 3), keepdim=True)
    change: Tensor = (level - 1) * detail + (level**-0.4 - 1) * latitude
    # The toe and shoulder of the tone curve keep black and white in place.
    return images + change * 4 * images * (1 - images)


def _scale_beam(images: Tensor, factor: Tensor) -> Tensor:
    """The image when that many times as much radiation reaches each pixel."""
    return images - factor.log() / _LATITUDE


SHIFTS: tuple[Shift, ...] = (
    low_dose,
    scatter,
    collimation,
    grid_lines,
    edge_enhancement,
    local_contrast,
    lines_and_leads,
)
