"""Drawing shifts from a policy, and applying them."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from torch import Tensor

from overread.domain import catalogue
from overread.domain.plan import Condition
from overread.domain.policy import ANY_CROP, Policy
from overread.shifts.apply import apply_shift
from overread.shifts.chance import Chance
from overread.shifts.geometry import any_crop

Augment = Callable[[Tensor, np.random.Generator], Tensor]
"""Of one case's inputs, in 0-1."""


def draw_shifts(policy: Policy, chance: np.random.Generator) -> list[Condition]:
    if chance.random() < policy.untouched:
        return []
    drawn = []
    for entry in policy.shifts:
        if chance.random() < entry.probability:
            level = None
            if entry.shift == ANY_CROP:
                level = entry.low
            elif entry.low is not None and entry.high is not None:
                level = chance.uniform(entry.low, entry.high)
                level = round(level) if catalogue.shift(entry.shift).whole_levels else level
            drawn.append(Condition(shift=entry.shift, level=level))
    return drawn


def shifted(pixels: Tensor, shifts: Sequence[Condition], chance: np.random.Generator) -> Tensor:
    for condition in shifts:
        pixels = _shifted(pixels, condition, chance)
    return pixels


def augmenting(policy: Policy) -> Augment:
    return partial(_augmented, policy)


def _augmented(policy: Policy, pixels: Tensor, chance: np.random.Generator) -> Tensor:
    for condition in draw_shifts(policy, chance):
        is_crop = condition.shift == ANY_CROP
        pixels = (_cropped if is_crop else _shifted)(pixels, condition, chance)
    return pixels


def _cropped(pixels: Tensor, condition: Condition, chance: np.random.Generator) -> Tensor:
    assert condition.level
    if pixels.ndim == 5:
        return _cropped(pixels[0].transpose(0, 1), condition, chance).transpose(0, 1)[None]
    draws = Chance(int(chance.integers(2**32)), _names(pixels), ANY_CROP)
    return any_crop(pixels, condition.level, draws)


def _shifted(pixels: Tensor, condition: Condition, chance: np.random.Generator) -> Tensor:
    return apply_shift(pixels, condition, int(chance.integers(2**32)), _names(pixels))


def _names(pixels: Tensor) -> list[str]:
    """As the slices of one volume, which share their draws."""
    return [f"case/{row}" for row in range(len(pixels))]
