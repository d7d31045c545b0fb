"""Drawing shifts from a policy, and applying them."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from torch import Tensor

from overread.domain import catalogue
from overread.domain.plan import Condition
from overread.domain.policy import Policy
from overread.shifts.apply import apply_shift

Augment = Callable[[Tensor, np.random.Generator], Tensor]
"""Of one case's inputs, in 0-1."""


def draw_shifts(policy: Policy, chance: np.random.Generator) -> list[Condition]:
    if chance.random() < policy.untouched:
        return []
    drawn = []
    for entry in policy.shifts:
        if chance.random() < entry.probability:
            level = None
            if entry.low is not None and entry.high is not None:
                level = chance.uniform(entry.low, entry.high)
                level = round(level) if catalogue.shift(entry.shift).whole_levels else level
            drawn.append(Condition(shift=entry.shift, level=level))
    return drawn


def shifted(pixels: Tensor, shifts: Sequence[Condition], chance: np.random.Generator) -> Tensor:
    names = [f"case/{row}" for row in range(len(pixels))]
    for condition in shifts:
        pixels = apply_shift(pixels, condition, int(chance.integers(2**32)), names)
    return pixels


def augmenting(policy: Policy) -> Augment:
    return partial(_augmented, policy)


def _augmented(policy: Policy, pixels: Tensor, chance: np.random.Generator) -> Tensor:
    return shifted(pixels, draw_shifts(policy, chance), chance)
