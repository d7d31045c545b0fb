"""Triggers' alerts are worked out afresh from the results. Only those with notes are stored."""

import zlib
from collections.abc import Sequence
from datetime import date

from overread.domain.alerts import Alert

# Late results can move an alert by a week or two, and its notes must follow it.
_NEAR_DAYS = 28


def alert_id(day: date, *subject: str | None) -> str:
    return f"{day:%Y%m%d}-{zlib.crc32(repr(subject).encode()) >> 8:06x}"


def with_notes(raised: Sequence[Alert], stored: Sequence[Alert]) -> tuple[list[Alert], list[Alert]]:
    """The alerts that stand, oldest first, and the noted ones that no longer do."""
    standing, withdrawn = [alert for alert in stored if alert.triggers is None], []
    free = list(raised)
    noted = [alert for alert in stored if alert.triggers is not None]
    exact = {alert.id for alert in raised}
    for old in sorted(noted, key=lambda alert: alert.id not in exact):
        alike = [alert for alert in free if _same_episode(alert, old)]
        if not alike:
            withdrawn.append(old)
            continue
        new = min(alike, key=lambda alert: abs(alert.date - old.date))
        free.remove(new)
        kept = {"id": old.id, "status": old.status, "notes": old.notes}
        standing.append(new.model_copy(update=kept))
    return sorted([*standing, *free], key=lambda alert: (alert.date, alert.id)), withdrawn


def _same_episode(new: Alert, old: Alert) -> bool:
    return (
        (new.finding, new.kind, new.stratum, _rose(new))
        == (old.finding, old.kind, old.stratum, _rose(old))
        and abs((new.date - old.date).days) <= _NEAR_DAYS
        and not (old.until and new.since and new.since >= old.until)
    )


def _rose(alert: Alert) -> bool:
    return (alert.rate or 0) > (alert.expected_rate or 0)
