"""What the card at the pointer says of a period, of alerts or of events."""

from dataclasses import dataclass

from overread.domain.alerts import Alert
from overread.domain.inventory import Event
from overread.domain.monitoring import Monitoring, Period
from overread.domain.rate_wording import (
    alert_title,
    day_text,
    event_text,
    interval,
    no_rate_text,
    percent,
    period_text,
)
from overread.domain.wording import count

_MOST_LISTED = 8


@dataclass(frozen=True)
class Reading:
    title: str
    rows: list[tuple[str, str]]
    foot: str = ""

    @property
    def spoken(self) -> str:
        return ". ".join((self.title, *(" ".join(row).strip() for row in self.rows)))


def reading(key: object, monitoring: Monitoring) -> Reading:
    if isinstance(key, Period):
        return _period(key, monitoring)
    assert isinstance(key, tuple)
    rows = [(day_text(item.date), _name(item)) for item in key[:_MOST_LISTED]]
    if len(key) > _MOST_LISTED:
        rows.append(("", f"and {len(key) - _MOST_LISTED:,} more"))
    if isinstance(key[0], Event):
        return Reading("Event" if len(key) == 1 else count(len(key), "event"), rows)
    title = "Alert" if len(key) == 1 else count(len(key), "alert")
    return Reading(title, rows, "Click to read why")


def _name(item: Alert | Event) -> str:
    return event_text(item) if isinstance(item, Event) else f"{alert_title(item)} ({item.status})"


def _period(period: Period, monitoring: Monitoring) -> Reading:
    title = period_text(period, monitoring.by)
    rows = [("Flag rate", "unknown" if period.analysed else no_rate_text(period).lower())]
    if period.rate is not None:
        rows = [
            ("Flag rate", _rate(period.rate, period.low, period.high)),
            ("Flagged", f"{period.flagged:,} of {period.studies:,}"),
        ]
    if period.partial:
        rows.insert(0, (f"Part {monitoring.by}", period.partial))
    rows += _comparison(period, monitoring)
    counts = {
        "Eligible": period.eligible,
        "Analysed": period.analysed,
        "Left out of the rate": period.analysed - period.studies,
        "Failed": period.failed,
        "Indeterminate": period.indeterminate,
        "No result": period.no_result,
    }
    rows += [(name, f"{number:,}") for name, number in counts.items() if number]
    foot = "Click, or press Enter, for its studies" if period.eligible else ""
    return Reading(f"{period.stratum}, {title}" if period.stratum else title, rows, foot)


def _comparison(period: Period, monitoring: Monitoring) -> list[tuple[str, str]]:
    if period.last_year_rate is not None:
        rate = _rate(period.last_year_rate, period.last_year_low, period.last_year_high)
        counts = f"{period.last_year_flagged:,} of {period.last_year_studies:,}"
        return [("Last year", rate), ("Flagged then", counts)]
    for baseline in monitoring.baselines if period.baseline_rate is not None else ():
        known = baseline.rate
        if baseline.stratum == period.stratum and known.value is not None:
            rate = _rate(known.value, known.low, known.high)
            return [("Go-live baseline", f"{rate}, n {known.n:,}")]
    return [("Last year", "no data")]


def _rate(rate: float, low: float | None, high: float | None) -> str:
    return percent(rate) + ("" if low is None or high is None else f" ({interval(low, high)})")
