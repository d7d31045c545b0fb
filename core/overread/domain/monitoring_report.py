"""All that a monitoring report says."""

from dataclasses import dataclass
from datetime import date, datetime

from overread.domain.decline import Decline
from overread.domain.drift import Drift
from overread.domain.monitoring import Monitoring
from overread.domain.rate_series import Span
from overread.domain.rate_wording import days_text
from overread.domain.register import Change, Entry
from overread.domain.review import Review


@dataclass(frozen=True)
class MonitoringReport:
    run: str
    created_at: str
    monitoring: Monitoring
    entry: Entry
    history: tuple[Change, ...]
    as_of: date | None = None
    drift: Drift | None = None
    decline: Decline | None = None
    reviews: tuple[Review, ...] = ()

    @property
    def title(self) -> str:
        return f"Monitoring of {self.entry.name}"

    def covered(self, span: Span) -> str:
        """Whole weeks or months, but no day of the last one that was still to come."""
        first, last = span
        today = self.as_of or datetime.fromisoformat(self.created_at).astimezone().date()
        ends_early = any(at.start <= today <= at.end == last for at in self.monitoring.periods)
        return days_text(first, today if ends_early else last)
