"""Daily counts of studies for the tool, its findings and its scanners, and the gaps in them."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from overread.domain.alerts import Alert
from overread.domain.record import Booleans, Floats, Integers
from overread.domain.results import ANALYSED, Results
from overread.domain.strata import FACTOR_TITLES, NOT_STATED
from overread.domain.wording import label_text
from overread.monitor.alert_notes import alert_id
from overread.monitor.calendar import Weeks
from overread.monitor.case_mix import PLACE_FACTORS
from overread.monitor.cells import Cells
from overread.monitor.missing_data import Gap, failures, shortfalls, silences

_SAME_START = timedelta(days=14)


class _Found(NamedTuple):
    gap: Gap
    finding: str | None = None
    stratum: str | None = None

    def covers(self, later: "_Found") -> bool:
        """Whether the later gap is the same episode, seen another way."""
        gap, other = self.gap, later.gap
        if other.since > (gap.until or date.max):
            return False
        if self.finding is None and self.stratum is None:
            return gap.is_silence or (
                not other.is_silence and other.since <= gap.since + _SAME_START
            )
        # The wider shortfall that one scanner's silence causes is no further news.
        return not other.is_silence and abs(other.since - gap.since) <= _SAME_START


class Volumes:
    def __init__(self, results: Results, cells: Cells, weeks: Weeks) -> None:
        self._results, self._cells, self._weeks = results, cells, weeks
        self._day = (results.day - weeks.first_monday).astype(np.int64)
        self._days = ((weeks.last - weeks.first_monday) // 7 + 1) * 7
        self._analysed = results.status == ANALYSED
        self.by_finding = self._daily(self._analysed)[0]
        self.whole: Floats = self.by_finding.max(axis=0)

    def alerts(self) -> Iterator[Alert]:
        findings = self._results.finding.used()
        told: list[_Found] = []
        for found in sorted(self._found(), key=lambda each: each.gap.raised):
            if any(earlier.covers(found) for earlier in told):
                continue
            told.append(found)
            gap = found.gap
            yield Alert(
                id=alert_id(gap.raised, gap.title),
                finding=findings[0] if len(findings) == 1 else found.finding,
                date=gap.raised,
                kind="volume",
                stratum=found.stratum,
                title=gap.title,
                message=gap.message,
                since=gap.since,
                until=gap.until,
            )

    def _found(self) -> Iterator[_Found]:
        weeks = self._weeks
        outages = list(silences(self.whole, weeks, ""))
        yield from map(_Found, outages)
        for found in self._parts():
            # A part that works fewer days of the week can be missed before the whole is.
            if not any(at.since <= found.gap.raised < (at.until or date.max) for at in outages):
                yield found
        unread = self._daily(~self._analysed)[0].max(axis=0)
        yield from map(_Found, failures(self.whole, unread, weeks))
        yield from map(_Found, shortfalls(self.whole, weeks))

    def _parts(self) -> Iterator[_Found]:
        for finding, daily in zip(self._results.finding.values, self.by_finding, strict=True):
            gaps = silences(daily, self._weeks, f" for {label_text(finding)}")
            yield from (_Found(gap, finding=finding) for gap in gaps)
        for factor in PLACE_FACTORS:
            if len(names := self._cells.names[factor]) == 1:
                continue
            places = self._cells.levels[factor][self._cells.of_row]
            by_place = self._daily(self._analysed, places, len(names)).max(axis=1)
            for name, daily in zip(names, by_place, strict=True):
                gaps = silences(daily, self._weeks, f" from {FACTOR_TITLES[factor].lower()} {name}")
                yield from (
                    _Found(at, None, f"{factor}={name}") for at in gaps if name != NOT_STATED
                )

    def _daily(self, rows: Booleans, places: Integers | int = 0, size: int = 1) -> Floats:
        """Places x findings x days."""
        finding = self._results.finding
        keys = (places * len(finding.values) + finding.codes.astype(np.int64)) * self._days
        shape = (size, len(finding.values), self._days)
        counts = np.bincount((keys + self._day)[rows], minlength=int(np.prod(shape)))
        return counts.reshape(shape).astype(float)
