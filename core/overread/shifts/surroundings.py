"""The shifts that a finished image cannot undergo, and what is kept beside it for them.

A window throws away all that lies beyond black and white, and a slice knows nothing of the next.
So `slice_thickness` and `hu_offset` act on the scanner's own values while those are being decoded,
and their results travel with the image.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from overread.domain import catalogue
from overread.domain.plan import BASELINE, Condition


class Rescan(NamedTuple):
    """The level of each such shift, under its name."""

    slice_thickness: float = 0.0
    hu_offset: float = 0.0


@dataclass(frozen=True, eq=False)
class Surroundings:
    rescans: Mapping[Rescan, Tensor] | None = None
    """The image as each would have made it, in the shape of its pixels. None for bare pixels."""


def split_steps(condition: Condition) -> tuple[Rescan, list[tuple[str, float]]]:
    """What happens in the scanner, which always comes first, and the other shifts in order."""
    if condition.shift == BASELINE:
        return Rescan(), []
    info, level = catalogue.shift(condition.shift), condition.level or 0.0
    steps = info.steps_at(level) if info.steps else [(info.name, level)]
    rescan = Rescan(**{name: at for name, at in steps if name in Rescan._fields})
    return rescan, [(name, at) for name, at in steps if name not in Rescan._fields]


def rescanned(images: Tensor, rescan: Rescan, surroundings: Sequence[Surroundings]) -> Tensor:
    """Bare pixels, which have neither neighbours nor Hounsfield units, stay as they are."""
    made = [each.rescans for each in surroundings if each.rescans is not None]
    if rescan == Rescan() or not made:
        return images
    if len(made) != len(images) or any(rescan not in each for each in made):
        raise ValueError(f"The slices were not prepared for {rescan}.")
    return torch.cat([each[rescan] for each in made]).to(images)
