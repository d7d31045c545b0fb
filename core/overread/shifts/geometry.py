"""Shifts that move the anatomy. What comes in from outside the frame is black."""

import math
from functools import lru_cache

import torch
from torch import Tensor
from torch.nn import functional

from overread.shifts.chance import Chance
from overread.shifts.detail import shrink

_ELASTIC_KNOTS = 8


def horizontal_flip(images: Tensor, level: float, chance: Chance) -> Tensor:
    return images.flip(3)


def vertical_flip(images: Tensor, level: float, chance: Chance) -> Tensor:
    return images.flip(2)


def rotation(images: Tensor, level: float, chance: Chance) -> Tensor:
    x, y = _grid(images)
    cos, sin = math.cos(math.radians(level)), math.sin(math.radians(level))
    aspect = images.shape[3] / images.shape[2]
    return _sample(images, cos * x - sin * y / aspect, sin * x * aspect + cos * y)


def translation(images: Tensor, level: float, chance: Chance) -> Tensor:
    """The patient is off centre by that fraction of the frame, in a random direction.

    The move is rounded to whole pixels, since interpolation would add a blur of its own.
    """
    rows, columns = images.shape[2:]
    moved = []
    for image, turn in zip(images, chance.uniform().tolist(), strict=True):
        across = round(level * columns * math.cos(2 * math.pi * turn))
        down = round(level * rows * math.sin(2 * math.pi * turn))
        moved.append(functional.pad(image, (across, -across, down, -down)))
    return torch.stack(moved)


def zoom_in(images: Tensor, level: float, chance: Chance) -> Tensor:
    x, y = _grid(images)
    return _sample(images, x * level, y * level, outside="border")


def any_crop(images: Tensor, level: float, chance: Chance) -> Tensor:
    """`zoom_in` for training: each side keeps from `level` to all of itself, off centre too."""
    kept, one, other = chance.uniform(3, 2, 1, 1).to(images).unbind(dim=1)
    kept = level + (1 - level) * kept
    centre = (1 - kept) * (one - other)
    x, y = (side * kept[:, at] + centre[:, at] for at, side in enumerate(_grid(images)))
    return _sample(images, x, y, outside="border")


def zoom_out(images: Tensor, level: float, chance: Chance) -> Tensor:
    return pad_to(shrink(images, level), images.shape[2], images.shape[3])


def perspective(images: Tensor, level: float, chance: Chance) -> Tensor:
    x, y = _grid(images)
    edge = (chance.uniform(1, 1) * 4).floor().to(images)
    sideways, sign = edge >= 2, 1 - 2 * (edge % 2)
    along, across = sign * torch.where(sideways, x, y), torch.where(sideways, y, x)
    # The homography that keeps the edge at -1, and narrows the edge at +1 to (1 - level).
    tilt = level / (2 - level)
    depth = 1 - tilt * along
    along, across = sign * (along - tilt) / depth, across * (1 + tilt) / depth
    return _sample(
        images, torch.where(sideways, along, across), torch.where(sideways, across, along)
    )


def elastic(images: Tensor, level: float, chance: Chance) -> Tensor:
    rows, columns = images.shape[2:]
    knots = chance.normal(2, _ELASTIC_KNOTS, _ELASTIC_KNOTS).to(images)
    field = _bicubic_weights(rows).to(images).T @ knots @ _bicubic_weights(columns).to(images)
    field = field * level / field.square().sum(dim=1).mean(dim=(1, 2)).sqrt().view(-1, 1, 1, 1)
    x, y = _grid(images)
    return _sample(
        images, x + field[:, 0] * 2 / columns, y + field[:, 1] * 2 / rows, outside="reflection"
    )


def pad_to(images: Tensor, rows: int, columns: int) -> Tensor:
    down, across = rows - images.shape[2], columns - images.shape[3]
    return functional.pad(images, (across // 2, across - across // 2, down // 2, down - down // 2))


@lru_cache(maxsize=8)
def _bicubic_weights(side: int) -> Tensor:
    """Knots x pixels. Two products with these cost far less than interpolating every pixel."""
    knots = torch.eye(_ELASTIC_KNOTS)[None, :, None]
    return functional.interpolate(knots, (1, side), mode="bicubic", align_corners=True)[0, :, 0]


def _grid(images: Tensor) -> tuple[Tensor, Tensor]:
    """The centre of each pixel, where the frame runs from -1 to 1."""
    count, _, rows, columns = images.shape
    x, y = ((torch.arange(side).to(images) * 2 + 1) / side - 1 for side in (columns, rows))
    return x.expand(count, rows, columns), y[:, None].expand(count, rows, columns)


def _sample(images: Tensor, x: Tensor, y: Tensor, outside: str = "zeros") -> Tensor:
    if outside == "border":
        # Done by hand because MPS lacks this padding mode.
        x_edge, y_edge = 1 - 1 / images.shape[3], 1 - 1 / images.shape[2]
        x, y, outside = x.clamp(-x_edge, x_edge), y.clamp(-y_edge, y_edge), "zeros"
    grid = torch.stack([x, y], dim=-1)
    return functional.grid_sample(images, grid, padding_mode=outside, align_corners=False)
