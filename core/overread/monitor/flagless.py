"""A tool that stops flagging. The filter is slow to tell in the baseline, or if flags are few."""

from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np

from overread.domain.alerts import Alert
from overread.domain.rate_wording import day_text
from overread.domain.wording import count, label_text
from overread.monitor.alert_notes import alert_id
from overread.monitor.calendar import Weeks
from overread.monitor.cells import Weekly
from overread.monitor.missing_data import runs
from overread.monitor.tallies import wilson

_FLAGS_DUE = 12
"""At the low end of the interval of the earlier rate."""
_RELAPSE = timedelta(weeks=8)


def flagless_alerts(finding: str, weekly: Weekly, weeks: Weeks) -> Iterator[Alert]:
    studies, flagged = weekly.studies.sum(axis=1), weekly.flagged.sum(axis=1)
    for start, stop in runs(flagged == 0):
        if not start:
            continue
        earlier = slice(max(start - 52, 0), start)
        usual = wilson(round(flagged[earlier].sum()), round(studies[earlier].sum()))
        so_far = studies[start:stop].cumsum()
        if not usual.low or not (enough := so_far * usual.low >= _FLAGS_DUE).any():
            continue
        turn = start + int(np.argmax(enough))
        since, day = weeks.start(weekly.weeks[start]), weeks.judged_on(weekly.weeks[turn])
        yield Alert(
            id=alert_id(day, finding, "rate", None),
            finding=finding,
            date=day,
            kind="rate",
            title=f"No study is being flagged for {label_text(finding)}",
            message=f"From {day_text(since)} to {day_text(day)} the tool flagged none of "
            f"{count(round(so_far[turn - start]), 'study')}, where it had flagged "
            f"{usual.value:.1%} before. Check its threshold, and that its export is whole.",
            since=since,
            until=weeks.start(weekly.weeks[stop]) if stop < len(flagged) else None,
            rate=0.0,
            expected_rate=usual.value,
        )


def each_episode_once(stepped: list[Alert], flagless: list[Alert]) -> list[Alert]:
    """Of two alerts about the same weeks without flags, the first."""
    for alert in flagless:
        alike = [at for at in stepped if _tells_of(at, alert)]
        if all(alert.date < at.date for at in alike):
            stepped = [*(at for at in stepped if at not in alike), alert]
    return stepped


def _tells_of(other: Alert, alert: Alert) -> bool:
    rate, expected, since = other.rate or 0, other.expected_rate or 0, alert.since or alert.date
    if other.kind != "rate" or rate >= expected:
        return False
    if other.date >= since:
        return other.date < (alert.until or date.max)
    # A stray flag does not end a collapse.
    return rate < expected / 4 and (not other.until or since - other.until < _RELAPSE)
