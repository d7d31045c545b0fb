"""The latest whole weeks taken together, and what they are compared with."""

from dataclasses import dataclass
from datetime import date

WEEKS = 4


@dataclass(frozen=True)
class Stretch:
    """Some days, counted as a Period is."""

    first: date
    last: date
    analysed: int
    failed: int
    indeterminate: int
    no_result: int
    studies: int
    flagged: int
    rate: float | None
    low: float | None
    high: float | None

    @property
    def eligible(self) -> int:
        return self.analysed + self.failed + self.indeterminate + self.no_result

    @property
    def weeks(self) -> int:
        return ((self.last - self.first).days + 1) // 7


@dataclass(frozen=True)
class Recent:
    now: Stretch
    last_year: Stretch | None = None
    baseline: Stretch | None = None
    """Only where there is no last year."""
