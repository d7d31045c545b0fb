"""How flag rates and their dates are written, the same on the chart and around it."""

from datetime import date

from overread.domain.alerts import Alert
from overread.domain.inventory import EVENT_TITLES, Event
from overread.domain.monitoring import Monitoring, Period, Step
from overread.domain.results import ONLY_FINDING
from overread.domain.strata import FACTOR_TITLES, Factor
from overread.domain.wording import label_text, number

# Not strftime's, which follow the computer's language once Qt has started.
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def percent(share: float) -> str:
    return f"{_points(share)}%"


def interval(low: float, high: float) -> str:
    return f"{_points(low)} to {_points(high)}"


def _points(share: float) -> str:
    """A rare finding keeps two significant figures, so that it never reads as 0."""
    if 0 < share < 0.00995:
        return f"{share * 100:#.2g}" if share >= 1e-6 else "<0.0001"
    return number(share, percent=True)


def day_text(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1]} {day.year}"


def days_text(first: date, last: date) -> str:
    """For example "3 to 9 Mar 2025"."""
    if first == last:
        return day_text(last)
    words = 3 if first.year != last.year else 2 if first.month != last.month else 1
    return f"{' '.join(day_text(first).split()[:words])} to {day_text(last)}"


def period_text(period: Period, by: Step) -> str:
    if by == "month":
        return f"{MONTHS[period.start.month - 1]} {period.start.year}"
    return days_text(period.start, period.end)


def no_rate_text(period: Period) -> str:
    """Why a period has no rate."""
    if not period.eligible:
        return "No data"
    return "Rate unknown" if period.analysed else "No results"


def stratum_of(alert: Alert) -> tuple[Factor, str] | None:
    name, _, value = (alert.stratum or "").partition("=")
    return next(((factor, value) for factor in FACTOR_TITLES if factor == name), None)


def alert_title(alert: Alert) -> str:
    stratum = stratum_of(alert)
    return alert.title + (f" ({stratum[1]})" if stratum and stratum[1] not in alert.title else "")


def stratum_text(factor: Factor, value: str) -> str:
    return f"{FACTOR_TITLES[factor]}: {value}"


def subject_text(finding: str) -> str:
    return "flag rate" if finding == ONLY_FINDING else f"flag rate for {label_text(finding)}"


def selection_text(monitoring: Monitoring) -> str:
    """Which studies are counted, and how they are divided."""
    filters = ", ".join(stratum_text(*each) for each in monitoring.where.items())
    split = f", split by {FACTOR_TITLES[monitoring.split].lower()}" if monitoring.split else ""
    return f"{filters or 'All studies'}{split}"


def event_text(event: Event) -> str:
    title = EVENT_TITLES[event.kind]
    if event.kind == "other" or event.text.casefold().startswith(title.casefold()):
        return event.text or title
    return f"{title}: {event.text}" if event.text else title
