"""FROM..TO, as a user names a stretch of days."""

import calendar
import re
from dataclasses import dataclass
from datetime import date

from overread.domain.errors import InputError


@dataclass(frozen=True)
class DateRange:
    first: date = date.min
    last: date = date.max

    @classmethod
    def read(cls, text: str) -> "DateRange":
        """Each end is a day, a month or a year, and may be left open. Both ends are included."""
        start, dots, end = (part.strip() for part in text.partition(".."))
        try:
            first = _days(start)[0] if start or not dots else date.min
            last = _days(end if dots else start)[1] if end or not dots else date.max
        except ValueError as error:
            raise InputError(
                f"'{text}' is not a period. Write it as 2025-01-01..2025-03-31, or in whole "
                "months as 2025-01..2025-03."
            ) from error
        if first > last:
            raise InputError(f"The period '{text}' ends before it begins. Swap its two dates.")
        return cls(first, last)

    def holds(self, day: date | None) -> bool:
        return day is not None and self.first <= day <= self.last


def _days(text: str) -> tuple[date, date]:
    if not re.fullmatch(r"\d{4}(-\d\d){0,2}", text):
        raise ValueError(text)
    year, *rest = map(int, text.split("-"))
    if not rest:
        return date(year, 1, 1), date(year, 12, 31)
    if rest[1:]:
        return (date(year, rest[0], rest[1]),) * 2
    return date(year, rest[0], 1), date(year, rest[0], calendar.monthrange(year, rest[0])[1])
