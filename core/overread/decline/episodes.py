"""One alert for each episode of decline."""

import hashlib
from collections.abc import Callable, Sequence
from datetime import date
from functools import cache

import numpy as np

from overread.decline.assessment import Assessment
from overread.decline.comparison import compare
from overread.decline.sentences import change_text, headline
from overread.domain.alerts import Alert
from overread.domain.decline import FALSE_ALARMS, Compared, Span
from overread.domain.decline_wording import span_text
from overread.domain.results import UNDATED
from overread.metrics.weighted_sample import sample_of

_LOOKS = 40


def declined_findings(assessment: Assessment) -> list[str | None]:
    """The mean over findings has an alert only where no single finding explains it."""
    found = list(dict.fromkeys(row.finding for row in assessment.confirmed))
    return [name for name in found if name is not None] or found


def standing_alert(alerts: Sequence[Alert], finding: str | None, current: Span) -> Alert | None:
    """That of the episode which the current period belongs to."""
    first, last = current.first or date.min, current.last or date.max
    for alert in alerts:
        concerns = None in (finding, alert.finding) or alert.finding == finding
        during = last >= (alert.since or date.min) and first < (alert.until or date.max)
        if alert.kind == "performance" and concerns and during:
            return alert
    return None


def new_alerts(
    assessment: Assessment,
    findings: Sequence[str | None],
    reference: Span,
    current: Span,
    tick: Callable[[], None],
) -> list[Alert]:
    @cache
    def declined_by(day: int) -> set[str | None]:
        tick()
        sets = {}
        for name, (old, new) in assessment.studies.items():
            known = assessment.samples[name][0]
            # Two versions may have run side by side.
            if old.day.max(initial=UNDATED) > day:
                known = sample_of(old[old.day <= day])
            sets[name] = known, sample_of(new[new.day <= day])
        # The looks share the test's level, or an early run of bad luck would date the alert.
        tested = [(row.finding, row.adjusted_p) for row in compare(sets)]
        return {name for name, p in tested if p is not None and p <= FALSE_ALARMS / _LOOKS}

    def dated(finding: str | None) -> tuple[date | None, date]:
        """The first labelled day of the current set, and the day on which the fall was plain."""
        pairs = [at for name, at in assessment.studies.items() if finding in (None, name)]
        days = np.unique(np.concatenate([new.day[new.labelled] for _, new in pairs]))
        if days[0] == UNDATED:
            return None, date.today()
        since, step = date.fromordinal(days[0]), -(-len(days) // _LOOKS)
        for start in range(0, len(days), step):
            stretch = days[start : start + step].tolist()
            if finding in declined_by(stretch[-1]):
                first = next(at for at in stretch if finding in declined_by(at))
                return since, date.fromordinal(first)
        # Only the whole test shows it.
        last = max(at.day[at.labelled].max(initial=UNDATED) for pair in pairs for at in pair)
        return since, date.fromordinal(last)

    return [_alert(assessment, at, *dated(at), reference, current) for at in findings]


def _alert(
    assessment: Assessment,
    finding: str | None,
    since: date | None,
    day: date,
    reference: Span,
    current: Span,
) -> Alert:
    rows = [row for row in assessment.confirmed if row.finding == finding]
    mark = hashlib.sha256(f"{finding} {current.first}".encode()).hexdigest()[:6]
    sets = f"Labelled studies of {span_text(current)}, against {span_text(reference)}."
    dating = "The alert is dated by the studies, not by when their labels came."
    return Alert(
        id=f"performance-{day}-{mark}",
        finding=finding,
        date=day,
        kind="performance",
        stratum=f"version={current.version}" if current.version else None,
        title=headline(rows),
        message=" ".join([*map(change_text, rows), sets, dating]),
        since=since,
    )


def recovered(
    alerts: Sequence[Alert], rows: Sequence[Compared], reference: Span, current: Span
) -> list[Alert]:
    """An episode ends when later studies are again like those from before it began."""
    ended: list[Alert] = []
    for alert in alerts:
        if alert.kind != "performance" or alert.until or not (alert.since and current.first):
            continue
        own = [row for row in rows if row.finding == alert.finding]
        told = bool(own) and all(row.verdict == "no_decline_shown" for row in own[:2])
        level = all(row.p is None or row.p > FALSE_ALARMS for row in own)
        around = (reference.last or date.max) < alert.since and alert.date < current.first
        if told and level and around:
            ended.append(alert.model_copy(update={"until": current.first}))
    return ended
