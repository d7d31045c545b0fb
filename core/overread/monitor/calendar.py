"""Days are ordinals, as `date.toordinal` gives them. Weeks run from Monday to Sunday."""

from datetime import date

import numpy as np

from overread.domain.monitoring import Step
from overread.domain.record import Integers

YEAR = 364
"""52 whole weeks, so that a Monday meets a Monday."""


def monday(day: int) -> int:
    return day - (day - 1) % 7


def edges(first: int, last: int, by: Step) -> Integers:
    """The first day of each period, and then the day after the last."""
    if by == "week":
        return np.arange(monday(first), monday(last) + 8, 7)
    start, end = (at.year * 12 + at.month - 1 for at in map(date.fromordinal, (first, last)))
    return np.array([date(at // 12, at % 12 + 1, 1).toordinal() for at in range(start, end + 2)])


def day_text(day: int | date) -> str:
    when = day if isinstance(day, date) else date.fromordinal(day)
    return f"{when.day} {when:%b %Y}"
