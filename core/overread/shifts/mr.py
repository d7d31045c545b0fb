"""Artefacts of MR. The finished image stands for the object, and the result is a magnitude."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from overread.shifts.chance import Chance, Shift

# Powers of x and y, each with its weight: a coil's profile is mostly a slope.
_BIAS_TERMS = ((1, 0, 1.0), (0, 1, 1.0), (2, 0, 0.6), (1, 1, 0.6), (0, 2, 0.6))
_GHOST_SPACING = (0.12, 0.24)
_GHOSTS = (1.0, 0.5)
_SHOTS = 13


def bias_field(images: Tensor, level: float, chance: Chance) -> Tensor:
    """A coil's sensitivity varies smoothly and multiplies the signal. Within the ellipse that
    fills the frame, the gain runs from 1 - level to 1 + level."""
    y, x = (torch.linspace(-1, 1, side).to(images) for side in images.shape[2:])
    y = y[:, None]
    weights = chance.normal(len(_BIAS_TERMS), 1, 1).to(images)
    field = torch.zeros_like(images[:, 0])
    for at, (across, down, weight) in enumerate(_BIAS_TERMS):
        field = field + weights[:, at] * (weight * x**across * y**down)
    outside = x**2 + y**2 > 1
    low = field.masked_fill(outside, math.inf).amin(dim=(1, 2), keepdim=True)
    high = field.masked_fill(outside, -math.inf).amax(dim=(1, 2), keepdim=True)
    return images * (1 + level * (2 * (field - low) / (high - low) - 1)).clamp(min=0)[:, None]


def ghosting(images: Tensor, level: float, chance: Chance) -> Tensor:
    """Pulsation or breathing turns the phase of k-space's lines back and forth, which repeats the
    anatomy along the phase-encoding direction: added on one side, and subtracted on the other.
    The level is the nearest ghosts' share of the signal."""
    low, high = _GHOST_SPACING
    spacing, side = chance.uniform(2, 1, 1).to(images).unbind(1)

    def modulation(line: Tensor, along: Tensor, chosen: Tensor) -> Tensor:
        pixels = ((low + (high - low) * spacing[chosen]) * len(line)).round()
        cycle = 2 * math.pi * line * torch.where(side[chosen] < 0.5, pixels, -pixels)
        waves = [share * torch.sin(order * cycle) for order, share in enumerate(_GHOSTS, 1)]
        return 1 + 2j * level * torch.stack(waves).sum(dim=0)

    return _acquired(images, modulation, chance)


def kspace_motion(images: Tensor, level: float, chance: Chance) -> Tensor:
    """The patient lies elsewhere for each group of lines, which turns their phase. The level is
    the root-mean-square displacement in pixels from where the centre of k-space was acquired."""
    path = chance.normal(_SHOTS, 2).to(images)
    path = path - path[:, _SHOTS // 2, None]
    path = path * level / path.square().sum(dim=2).mean(dim=1).sqrt()[:, None, None]

    def ramps(line: Tensor, along: Tensor, chosen: Tensor) -> Tensor:
        moved = path[chosen][:, ((line[:, 0] + 0.5) * _SHOTS).long()]
        angle = -2 * math.pi * (line * moved[..., :1] + along * moved[..., 1:])
        return torch.complex(angle.cos(), angle.sin())

    return _acquired(images, ramps, chance)


def gibbs_ringing(images: Tensor, level: float, chance: Chance) -> Tensor:
    """A smaller matrix cuts k-space off sharply, so edges ring. The level is the share kept of
    each side. The outermost line is kept in part, so that every level differs."""

    def kept(side: int) -> Tensor:
        line = torch.fft.fftfreq(side, 1 / side).abs()
        share: Tensor = (level * (side // 2) + 1 - line).clamp(0, 1)
        return share.to(images)

    rows, columns = images.shape[2:]
    spectrum = torch.fft.rfft2(images) * (kept(rows)[:, None] * kept(columns)[: columns // 2 + 1])
    cut: Tensor = torch.fft.irfft2(spectrum, (rows, columns))
    return cut.abs()


def rician_noise(images: Tensor, level: float, chance: Chance) -> Tensor:
    """Thermal noise of that SD joins the real and the imaginary signal. Their magnitude is
    shown, so dark areas also turn grey."""
    noise = level * chance.noise(2, *images.shape[2:]).to(images)
    return ((images + noise[:, :1]).square() + noise[:, 1:].square()).sqrt()


def _acquired(
    images: Tensor, factor: Callable[[Tensor, Tensor, Tensor], Tensor], chance: Chance
) -> Tensor:
    """Multiplies k-space by a factor of each line's frequency, the frequencies along it and the
    images chosen. The header is not at hand, so the phase-encoding direction is drawn."""
    sideways = chance.uniform(1)[:, 0] < 0.5
    result = torch.empty_like(images)
    for turned in sideways.unique().tolist():
        chosen = (sideways == turned).nonzero()[:, 0].to(images.device)
        upright = images[chosen].mT if turned else images[chosen]
        line, along = (torch.fft.fftfreq(side).to(images) for side in upright.shape[2:])
        signal = torch.fft.ifft2(
            torch.fft.fft2(upright) * factor(line[:, None], along, chosen)[:, None]
        )
        magnitude = (signal.real.square() + signal.imag.square()).sqrt()
        result[chosen] = magnitude.mT if turned else magnitude
    return result


SHIFTS: tuple[Shift, ...] = (bias_field, ghosting, kspace_motion, gibbs_ringing, rician_noise)
