"""The lossy steps of baseline JPEG (ITU-T T.81), in torch so that they run on any device."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from overread.shifts.chance import Chance
from overread.shifts.tone import luminance

# The example quantisation tables of the standard's Annex K, which encoders scale by quality.
_LUMINANCE_STEPS = (
    (16, 11, 10, 16, 24, 40, 51, 61),
    (12, 12, 14, 19, 26, 58, 60, 55),
    (14, 13, 16, 24, 40, 57, 69, 56),
    (14, 17, 22, 29, 51, 87, 80, 62),
    (18, 22, 37, 56, 68, 109, 103, 77),
    (24, 35, 55, 64, 81, 104, 113, 92),
    (49, 64, 78, 87, 103, 121, 120, 101),
    (72, 92, 95, 98, 112, 100, 103, 99),
)
_COLOUR_STEPS = (
    (17, 18, 24, 47, 99, 99, 99, 99),
    (18, 21, 26, 66, 99, 99, 99, 99),
    (24, 26, 56, 99, 99, 99, 99, 99),
    (47, 66, 99, 99, 99, 99, 99, 99),
    *((99,) * 8,) * 4,
)
_BLUE_SPAN, _RED_SPAN = 1.772, 1.402


def jpeg(images: Tensor, level: float, chance: Chance) -> Tensor:
    rows, columns = images.shape[2:]
    padded = functional.pad(images, (0, -columns % 16, 0, -rows % 16), mode="replicate")
    pixels = _round(padded * 255)
    grey = luminance(pixels)
    decoded = _quantise(_round(grey) - 128, _steps(_LUMINANCE_STEPS, level)) + 128
    if images.shape[1] == 3:
        colour = torch.cat(
            [(pixels[:, 2:] - grey) / _BLUE_SPAN, (pixels[:, :1] - grey) / _RED_SPAN], dim=1
        )
        # 4:2:0, as most encoders choose: colour is kept at half the resolution.
        colour = _quantise(_round(functional.avg_pool2d(colour, 2)), _steps(_COLOUR_STEPS, level))
        colour = functional.interpolate(colour, scale_factor=2, mode="bilinear")
        blue, red = decoded + _BLUE_SPAN * colour[:, :1], decoded + _RED_SPAN * colour[:, 1:]
        green = (decoded - 0.299 * red - 0.114 * blue) / 0.587
        decoded = _round(torch.cat([red, green, blue], dim=1))
    return decoded[..., :rows, :columns] / 255


def _steps(table: tuple[tuple[int, ...], ...], quality: float) -> Tensor:
    percent = 5000 // quality if quality < 50 else 200 - 2 * quality
    return ((torch.tensor(table) * percent + 50) // 100).clamp(1, 255)


def _quantise(planes: Tensor, steps: Tensor) -> Tensor:
    count, channels, rows, columns = planes.shape
    index = torch.arange(8.0)
    basis = torch.cos((2 * index + 1) * index[:, None] * math.pi / 16) / 2
    basis[0] /= math.sqrt(2)
    basis, steps = basis.to(planes), steps.to(planes)
    blocks = planes.reshape(count, channels, rows // 8, 8, columns // 8, 8).transpose(3, 4)
    kept = _round(basis @ blocks @ basis.T / steps) * steps
    return _round(basis.T @ kept @ basis).transpose(3, 4).reshape(planes.shape).clamp(-128, 127)


def _round(values: Tensor) -> Tensor:
    """Halves go away from zero. Exact halves are common, and must not hang on rounding error."""
    return values.sign() * (values.abs() + 0.5003).floor()
