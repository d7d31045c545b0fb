"""Where a tool stands, in words that never claim more than its outputs can show."""

from collections.abc import Sequence
from datetime import date

from overread.domain.alerts import NO_ALERT_CAVEAT, Alert
from overread.domain.monitoring import Status, Triggers
from overread.domain.rate_wording import day_text
from overread.domain.wording import count
from overread.monitor.calendar import YEAR

_STALE_DAYS = 14


def status(
    alerts: Sequence[Alert], last: date, today: date, unwatched: str | None, feed_problems: int
) -> Status:
    """`unwatched` says why no trigger is judging the flag rate, if none is."""
    age = (today - last).days
    stale = f"The latest result is from {day_text(last)}, {age:,} days ago." * (age > _STALE_DAYS)
    feed = f"The watched folder has {count(feed_problems, 'problem')}." * bool(feed_problems)
    doubts = f"{stale} {feed}".strip()
    if raised := [alert for alert in alerts if alert.status == "open"]:
        detail = f"{day_text(raised[-1].date)}: {raised[-1].title}. {doubts}"
        return Status(
            standing="alert", headline=count(len(raised), "open alert"), detail=detail.strip()
        )
    if taken := [alert for alert in alerts if alert.status == "acknowledged"]:
        return Status(
            standing="acknowledged",
            headline=f"{count(len(taken), 'alert')} being looked into",
            detail=f"{day_text(taken[-1].date)}: {taken[-1].title}. {doubts}".strip(),
        )
    if unwatched:
        detail = f"{unwatched} {doubts}".strip()
        return Status(standing="not_watched", headline="Not being watched", detail=detail)
    if stale:
        detail = f"{stale} No alert is open up to then, and nothing is known of the time since."
        detail = f"{detail} {feed}".strip()
        return Status(standing="not_watched", headline="No recent results", detail=detail)
    if feed:
        detail = f"{feed} No alert is open on the results that did arrive."
        return Status(standing="not_watched", headline="Results may be missing", detail=detail)
    recent = [at for at in alerts if at.until is None and (today - at.date).days <= YEAR]
    lasting = f"A closed alert's change has not ended: {recent[-1].title}. " if recent else ""
    return Status(standing="no_alert", headline="No open alert", detail=lasting + NO_ALERT_CAVEAT)


def triggers_text(triggers: Triggers) -> str:
    rate = triggers.false_alerts_per_year
    return (
        f"Triggers, version {triggers.version}: tuned to a lasting change of {triggers.change:.0%} "
        "in the weekly flag rate, after allowing for season, case mix and week-to-week variation. "
        f"They are set for {rate:g} false alerts a year for this tool, over all findings and "
        "strata. Sharp peaks, such as a bad winter's, raise more. "
        f"The first {triggers.baseline_weeks} weeks are the baseline."
    )
