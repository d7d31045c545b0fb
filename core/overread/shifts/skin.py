"""What lies between the camera and the skin."""

import math

import torch
from torch import Tensor

from overread.shifts.chance import Chance, Shift
from overread.shifts.detail import gaussian_blur
from overread.shifts.tone import luminance

_MOST_HAIRS = 200
# Shares of the image's side: a 0.08 mm hair in a dermatoscope's field of 16 mm.
_WIDTH = 0.005
_LENGTHS = (0.45, 1.1)
_COLOUR = (0.13, 0.09, 0.07)
_OPACITY = 1.8
_HAIR_SAMPLES_PER_PIXEL = 1.5


def hair(images: Tensor, level: float, chance: Chance) -> Tensor:
    """That many dark hairs lie over the skin. They curve, taper and mostly grow one way. A
    higher level keeps the hairs of a lower one."""
    channels, rows, columns = images.shape[1:]
    side = math.sqrt(rows * columns)
    growth = chance.uniform(1, 1).to(images) * 2 * math.pi
    draws = chance.uniform(_MOST_HAIRS, 7, 1)[:, : math.ceil(level)].to(images)
    down, across, lean, length, bend, wave, thickness = draws.unbind(2)
    along = torch.linspace(-0.5, 0.5, math.ceil(_HAIR_SAMPLES_PER_PIXEL * side)).to(images)
    step = side * (_LENGTHS[0] + (_LENGTHS[1] - _LENGTHS[0]) * length) / len(along)
    heading = growth + 2.2 * (lean - 0.5) + 3 * (bend - 0.5) * along + 6 * (wave - 0.5) * along**2

    def path(through: Tensor, steps: Tensor) -> Tensor:
        travelled = steps.cumsum(dim=2)
        return through + travelled - travelled[..., len(along) // 2, None]

    y = path((0.05 + 0.9 * down) * rows, step * heading.sin())
    x = path((0.05 + 0.9 * across) * columns, step * heading.cos())
    width = _WIDTH * side * (0.6 + 0.8 * thickness) * (2.5 * (0.5 - along)).clamp(max=1).sqrt()
    present = (level - torch.arange(draws.shape[1]).to(images)).clamp(max=1)[:, None]
    cover = _spread(y, x, step * width * present, rows, columns)
    if (blur := _WIDTH * side / 3) > 0.5:
        cover = gaussian_blur(cover, blur, chance)
    colour = images.new_tensor(_COLOUR).view(1, 3, 1, 1)
    colour = luminance(colour) if channels == 1 else colour
    # A hair never lightens what lies under it, such as the black rim of a dermatoscope.
    return images.lerp(torch.minimum(images, colour), 1 - torch.exp(-_OPACITY * cover))


def _spread(y: Tensor, x: Tensor, areas: Tensor, rows: int, columns: int) -> Tensor:
    """Shares each point's area among its four nearest pixels."""
    # A margin catches the points that lie outside the frame.
    y, x = (y.flatten(1) + 2).clamp(0, rows + 2), (x.flatten(1) + 2).clamp(0, columns + 2)
    areas, stride = areas.flatten(1), columns + 4
    corner = y.long() * stride + x.long()
    cover = y.new_zeros(len(y), (rows + 4) * stride)
    for below, vertical in enumerate((1 - y.frac(), y.frac())):
        for right, horizontal in enumerate((1 - x.frac(), x.frac())):
            cover.scatter_add_(1, corner + below * stride + right, areas * vertical * horizontal)
    return cover.view(-1, 1, rows + 4, stride)[..., 2:-2, 2:-2]


SHIFTS: tuple[Shift, ...] = (hair,)
