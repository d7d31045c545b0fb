"""How many cases would settle a criterion, if the measured value is the truth."""

import math

import numpy as np
from scipy import special

from overread.domain.audit import Estimate
from overread.metrics.proportions import TAIL

POWER = 0.8
MOST_CASES = 1_000_000


def cases_for_share(value: float, bar: float) -> int | None:
    """Independent cases for the exact interval to clear the bar, on the value's side of it."""
    if value < bar:
        value, bar = 1 - value, 1 - bar
    if value == bar or bar <= 0:
        return None
    sizes = np.unique(np.geomspace(1, MOST_CASES, 4000).round()).astype(int)
    # The fewest hits whose interval clears the bar, by halving for all sizes at once.
    too_few, enough = np.zeros_like(sizes), sizes + 1
    while (enough - too_few > 1).any():
        middle = (too_few + enough + 1) // 2
        clears = special.bdtrc(middle - 1, sizes, bar) <= TAIL
        too_few, enough = np.where(clears, too_few, middle), np.where(clears, middle, enough)
    # The chance rises like a saw's teeth, so take the size beyond its last dip.
    last_short = np.flatnonzero(special.bdtrc(enough - 1, sizes, value) < POWER).max(initial=-1)
    return int(sizes[last_short + 1]) if last_short + 1 < len(sizes) else None


def cases_by_width(figure: Estimate, bar: float) -> int | None:
    """For other metrics, whose interval narrows with the root of the number of cases."""
    if figure.value is None or figure.low is None or figure.high is None or figure.value == bar:
        return None
    reach = figure.value - figure.low if figure.value > bar else figure.high - figure.value
    margin = 1 + special.ndtri(POWER) / special.ndtri(1 - TAIL)
    needed = figure.n * (margin * reach / (figure.value - bar)) ** 2
    return math.ceil(needed) if needed <= MOST_CASES else None
