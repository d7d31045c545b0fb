"""The leads, tubes and lines of a patient in intensive care, as a frontal chest film shows them.

Places are fractions of the frame, across then down, for a chest that fills it. The anatomy is not
looked for, so a tip lies only roughly where it should.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from overread.shifts.chance import Chance

_SAMPLES_PER_PIXEL = 1.5
_MIDLINE_SCATTER = 0.02


@dataclass(frozen=True)
class _Section:
    width: float
    """As a fraction of the frame."""
    opacity: tuple[float, ...]
    """From one edge to the other. A tube shows its two walls, and often a marker stripe."""


@dataclass(frozen=True)
class _Device:
    section: _Section
    course: tuple[tuple[float, float], ...]
    """The control points of a Bézier curve."""
    slack: float
    """How far each point between the ends may stray, either way."""
    electrode: bool = False


_WIRE = _Section(0.004, (0.65,))
_CLIP = _Section(0.014, (0.35,))
_STUD = _Section(0.009, (1.6,))
_STUD_RADIUS, _CLIP_LENGTH = 0.0075, 0.045
_AIRWAY = _Section(0.026, (0.75, 0.12, 0.05, 0.05, 0.08, 0.25))
_FEEDING = _Section(0.012, (0.7, 0.12, 0.25))
_CATHETER = _Section(0.008, (0.4,))
_DRAIN = _Section(0.024, (0.55, 0.1, 0.05, 0.05, 0.08, 0.2))


def _lead(*course: tuple[float, float]) -> _Device:
    return _Device(_WIRE, course, slack=0.16, electrode=True)


_DEVICES = (
    _lead((0.24, 0.2), (0.25, 0.5), (0.6, 0.4), (0.55, 0.85), (0.85, 1.06)),
    _lead((0.77, 0.2), (0.62, 0.35), (0.9, 0.55), (0.7, 0.8), (0.88, 1.06)),
    _lead((0.76, 0.7), (0.55, 0.6), (0.5, 0.9), (0.8, 0.85), (0.9, 1.06)),
    # An endotracheal tube, ending above the carina.
    _Device(_AIRWAY, ((0.48, -0.06), (0.5, 0.08), (0.5, 0.18), (0.5, 0.29)), slack=0.012),
    # A nasogastric tube, down the midline and into the stomach.
    _Device(
        _FEEDING,
        ((0.53, -0.06), (0.52, 0.4), (0.5, 0.7), (0.48, 0.9), (0.58, 0.93), (0.72, 0.86)),
        slack=0.025,
    ),
    # A right internal jugular line, ending in the superior vena cava.
    _Device(_CATHETER, ((0.35, -0.06), (0.42, 0.12), (0.45, 0.25), (0.44, 0.44)), slack=0.015),
    _lead((0.24, 0.72), (0.35, 0.55), (0.45, 0.9), (0.7, 0.8), (0.82, 1.06)),
    _lead((0.58, 0.48), (0.75, 0.4), (0.85, 0.6), (0.65, 0.85), (0.92, 1.06)),
    # A right chest drain, toward the apex.
    _Device(_DRAIN, ((-0.06, 0.75), (0.2, 0.66), (0.27, 0.5), (0.33, 0.26)), slack=0.03),
)
_MOST_POINTS = max(len(device.course) for device in _DEVICES)


def lines_and_leads(images: Tensor, level: float, chance: Chance) -> Tensor:
    """That many devices lie in the beam: three ECG leads, an endotracheal tube, a nasogastric
    tube, a central line, two more leads and a chest drain, in that order.

    Their attenuation adds to the patient's, and shows less where the image is already near white.
    """
    if level == 0:
        return images
    rows, columns = images.shape[2:]
    side = max(rows, columns)
    midline = (chance.uniform(1, 2) * 2 - 1) * _MIDLINE_SCATTER
    strays = chance.uniform(len(_DEVICES), _MOST_POINTS, 2) * 2 - 1
    points, weights = [], []
    for index, device in enumerate(_DEVICES[: math.ceil(level)]):
        for path, section in _parts(device, strays[:, index], side):
            places, amounts = _sweep(path + midline, section, side)
            points.append(places)
            weights.append(amounts * min(1, level - index))
    opacity = _deposit(torch.cat(points, dim=1), torch.cat(weights, dim=1), rows, columns)
    return images - (1 - images) * torch.expm1(-opacity.to(images))


def _parts(device: _Device, strays: Tensor, side: int) -> Iterator[tuple[Tensor, _Section]]:
    """Paths, as images x points x 2, each with its cross-section."""
    order = len(device.course) - 1
    at_ends = min(device.slack, 0.04)
    slack = torch.tensor([at_ends, *[device.slack] * (order - 1), at_ends])[:, None]
    controls = torch.tensor(device.course) + strays[:, : order + 1] * slack
    length = sum(map(math.dist, device.course, device.course[1:]))
    along, power = _along(length, side), torch.arange(order + 1)
    binomials = torch.tensor([math.comb(order, each) for each in range(order + 1)])
    basis = binomials * along**power * (1 - along) ** (order - power)
    yield basis @ controls, device.section
    if device.electrode:
        start = controls[:, :1]
        turn = _along(4 * math.pi * _STUD_RADIUS, side) * 2 * math.pi
        yield start + _STUD_RADIUS * torch.cat([turn.cos(), turn.sin()], dim=1), _STUD
        heading = functional.normalize(controls[:, 1:2] - start, dim=2)
        yield start + heading * _CLIP_LENGTH * _along(_CLIP_LENGTH, side), _CLIP


def _along(length: float, side: int) -> Tensor:
    return torch.linspace(0, 1, 6 + math.ceil(length * side * _SAMPLES_PER_PIXEL))[:, None]


def _sweep(path: Tensor, section: _Section, side: int) -> tuple[Tensor, Tensor]:
    """Points that fill a part, and for each its opacity times its share of the frame's area."""
    repeats = math.ceil(section.width * side * _SAMPLES_PER_PIXEL / len(section.opacity))
    opacity = torch.tensor([each for each in section.opacity for _ in range(repeats)])
    strands = len(opacity)
    offsets = ((torch.arange(strands) + 0.5) / strands - 0.5) * section.width
    across, down = path.diff(dim=1).unbind(2)
    length = torch.hypot(across, down).clamp(min=1e-9)
    normal = torch.stack([-down / length, across / length], dim=2)
    places = path[:, None, 1:] + offsets[:, None, None] * normal[:, None]
    amounts = length[:, None] * (opacity * section.width / strands)[:, None]
    return places.flatten(1, 2), amounts.flatten(1)


def _deposit(points: Tensor, amounts: Tensor, rows: int, columns: int) -> Tensor:
    """Each point is shared among its four nearest pixels. A margin takes those outside the frame.

    This stays on the processor, where the sum has a fixed order.
    """
    x = (points[..., 0] * columns + 0.5).clamp(0, columns + 1)
    y = (points[..., 1] * rows + 0.5).clamp(0, rows + 1)
    stride = columns + 3
    first = y.long() * stride + x.long()
    right, lower = x.frac(), y.frac()
    canvas = torch.zeros(len(points), (rows + 3) * stride)
    amounts = amounts * (rows * columns)
    for row, in_row in ((0, amounts * (1 - lower)), (stride, amounts * lower)):
        canvas.scatter_add_(1, first + row, in_row * (1 - right))
        canvas.scatter_add_(1, first + (row + 1), in_row * right)
    return canvas.view(-1, 1, rows + 3, stride)[..., 1 : rows + 1, 1 : columns + 1]
