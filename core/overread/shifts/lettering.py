"""Capital letters drawn as strokes, so that text needs no font and suits any size."""

import math
from functools import lru_cache
from itertools import pairwise

import torch
from torch import Tensor

# Each stroke is a run of points "xy" on a grid 4 wide and 6 tall, with y downward.
_STROKES = {
    "A": "06 20 46, 14 34",
    "B": "03 33 44 45 36 06 00 30 41 42 33",
    "C": "41 30 10 01 05 16 36 45",
    "E": "40 00 06 46, 03 33",
    "I": "20 26, 10 30, 16 36",
    "L": "00 06 46",
    "M": "06 00 24 40 46",
    "N": "06 00 46 40",
    "O": "10 30 41 45 36 16 05 01 10",
    "P": "06 00 30 41 42 33 03",
    "R": "06 00 30 41 42 33 03, 23 46",
    "S": "41 30 10 01 02 13 33 44 45 36 16 05",
    "T": "00 40, 20 26",
    "U": "00 05 16 36 45 40",
    " ": "",
}
# In letter heights.
_GRID_STEP_ACROSS, _GRID_STEP_DOWN = 0.14, 1 / 6
_LETTER_PITCH, _LINE_PITCH = 0.88, 1.5
_STROKE_WIDTH, _OUTLINE_WIDTH = 0.15, 0.32


@lru_cache(maxsize=128)
def lettering(text: str, height: float) -> tuple[Tensor, Tensor]:
    """The share of each pixel that the letters cover, and that they cover with their outline.

    The height is a letter's, in pixels, and need not be whole. The results are shared: copy them
    before changing them.
    """
    ends = (_segments(text) + _OUTLINE_WIDTH / 2) * height + 0.5
    columns, rows = (
        math.ceil(far + _OUTLINE_WIDTH / 2 * height + 0.5) for far in ends.amax((0, 1)).tolist()
    )
    pixels = torch.cartesian_prod(torch.arange(rows), torch.arange(columns)).flip(1) + 0.5
    distance = torch.full((rows * columns,), math.inf)
    for start, end in ends:
        along = ((pixels - start) @ (end - start) / (end - start).square().sum()).nan_to_num()
        nearest = start + along.clamp(0, 1)[:, None] * (end - start)
        distance = distance.minimum((pixels - nearest).norm(dim=1))

    def cover(width: float) -> Tensor:
        return (width / 2 + 0.5 - distance).clamp(0, min(1, width)).view(rows, columns)

    return cover(_STROKE_WIDTH * height), cover(_OUTLINE_WIDTH * height)


def _segments(text: str) -> Tensor:
    """Segments x their two ends x (across, down), in letter heights."""
    segments: list[tuple[tuple[float, float], ...]] = []
    for row, line in enumerate(text.splitlines()):
        for column, letter in enumerate(line):
            for stroke in _STROKES[letter].split(","):
                points = [
                    (
                        column * _LETTER_PITCH + int(point[0]) * _GRID_STEP_ACROSS,
                        row * _LINE_PITCH + int(point[1]) * _GRID_STEP_DOWN,
                    )
                    for point in stroke.split()
                ]
                segments += pairwise(points)
    return torch.tensor(segments)
