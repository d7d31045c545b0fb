"""Days are ordinals, as `date.toordinal` gives them. Weeks run from Monday to Sunday."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from overread.domain.monitoring import Step
from overread.domain.record import Integers

YEAR = 364
"""52 whole weeks, so that a Monday meets a Monday."""
WEEKS_A_YEAR = YEAR // 7
_WORKING_SHARE = 0.01
_MOST_STRAYS, _ROWS_FOR_A_STRAY, _STRAY_DAYS = 20, 500, 90


def monday(day: int) -> int:
    return day - (day - 1) % 7


def first_regular_day(days: Integers) -> int:
    """A few results dated long before all the rest are more likely mistyped than the start."""
    most = min(_MOST_STRAYS, len(days) // _ROWS_FOR_A_STRAY)
    earliest = np.sort(np.partition(days, most)[: most + 1])
    gaps = np.flatnonzero(np.diff(earliest) > _STRAY_DAYS)
    return int(earliest[gaps[-1] + 1 if len(gaps) else 0])


def edges(first: int, last: int, by: Step) -> Integers:
    """The first day of each period, and then the day after the last."""
    if by == "week":
        return np.arange(monday(first), monday(last) + 8, 7)
    start, end = (at.year * 12 + at.month - 1 for at in map(date.fromordinal, (first, last)))
    return np.array([date(at // 12, at % 12 + 1, 1).toordinal() for at in range(start, end + 2)])


@dataclass(frozen=True, eq=False)
class Weeks:
    """A tool's weeks, counted from its first."""

    first_monday: int
    last: int
    closing_days: Integers
    """For each whole week, its last day that has results or usually does."""

    @classmethod
    def of(cls, days: Integers, last: int) -> "Weeks":
        first = monday(int(days.min()))
        size = ((last - first) // 7 + 1) * 7
        daily = np.bincount(days - first, minlength=size).reshape(-1, 7)
        so_far = daily.cumsum(axis=0)
        working = (daily > 0) | (so_far >= _WORKING_SHARE * so_far.sum(axis=1, keepdims=True))
        closing = first + 7 * np.arange(len(daily)) + 6 - working[:, ::-1].argmax(axis=1)
        return cls(first, last, closing[closing <= last])

    @property
    def count(self) -> int:
        return len(self.closing_days)

    def day(self, offset: int) -> date:
        return date.fromordinal(self.first_monday + int(offset))

    def start(self, week: int) -> date:
        return self.day(7 * week)

    def judged_on(self, week: int) -> date:
        return date.fromordinal(self.closing_days[week])
