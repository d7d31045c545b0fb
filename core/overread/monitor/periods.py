"""A finding's flag rate by week or month, beside last year's and the go-live baseline."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from overread.domain.audit import Estimate
from overread.domain.columns import Coded
from overread.domain.monitoring import Baseline, Period, Step
from overread.domain.record import Booleans, Integers
from overread.domain.results import Results
from overread.monitor.calendar import YEAR, edges
from overread.monitor.tallies import Rate, Tally, tally

_NONE = Rate(None, None, None)


@dataclass(frozen=True, eq=False)
class Timeline:
    """The days that a tool's results cover, whatever is then filtered out."""

    first: int
    last: int
    by: Step
    baseline: tuple[int, int]
    silent: Booleans
    """For each day from the first, whether results were due and none came."""

    @cached_property
    def edges(self) -> Integers:
        return edges(self.first, self.last, self.by)

    @cached_property
    def covered(self) -> list[range]:
        bounds = np.clip(self.edges, self.first, self.last + 1).tolist()
        return list(map(range, bounds, bounds[1:]))

    def partial(self, period: int) -> str | None:
        days, whole = self.covered[period], int(self.edges[period + 1] - self.edges[period])
        heard = len(days) - int(self.silent[days.start - self.first : days.stop - self.first].sum())
        return f"{heard} of {whole} days" if 0 < heard < whole else None

    def has_last_year(self, period: int) -> bool:
        """A few days at the very start of the results cannot stand for a month."""
        days = self.covered[period]
        return 2 * (days.stop - YEAR - self.first) > len(days)

    def period_of(self, days: Integers) -> Integers:
        """The number of periods, for a day after the last."""
        by_day = np.repeat(np.arange(len(self.covered)), [len(at) for at in self.covered])
        return np.append(by_day, len(self.covered))[np.minimum(days - self.first, len(by_day))]


def periods(
    results: Results, finding: str, timeline: Timeline, split: Coded | None
) -> tuple[list[Period], list[Baseline]]:
    """The results are one finding's, and dated."""
    names: list[str | None] = [None] if split is None else list(split.values)
    stratum = np.zeros(len(results), np.int64) if split is None else split.codes.astype(np.int64)
    length = len(timeline.covered)
    size = len(names) * length

    def by_period(days: Integers) -> Tally:
        period = timeline.period_of(days)
        return tally(results, np.where(period < length, stratum * length + period, size), size)

    now, last_year = by_period(results.day), by_period(results.day + YEAR)
    start, end = timeline.baseline
    early = (results.day >= start) & (results.day <= end)
    at_first = tally(results, np.where(early, stratum, len(names)), len(names))
    present = np.bincount(stratum, minlength=len(names)) > 0
    rows, baselines = [], []
    for code in np.flatnonzero(present).tolist() if split is not None else [0]:
        rate = at_first.rate(code)
        estimate = Estimate(
            **rate._asdict(),
            n=int(at_first.studies[code]),
            patients=int(at_first.patients[code]),
            not_estimable="no study was analysed in those weeks" if rate.value is None else None,
        )
        days = {"start": date.fromordinal(start), "end": date.fromordinal(end)}
        baselines.append(Baseline(finding=finding, stratum=names[code], rate=estimate, **days))
        rows += [
            _period(baselines[-1], timeline, period, now, last_year, code * length + period)
            for period in range(length)
        ]
    return rows, baselines


def _period(
    baseline: Baseline, timeline: Timeline, period: int, now: Tally, last_year: Tally, group: int
) -> Period:
    analysed, failed, indeterminate, no_result = now.by_status[group].tolist()
    compared = timeline.has_last_year(period)
    rate, earlier = now.rate(group), last_year.rate(group) if compared else _NONE
    return Period(
        finding=baseline.finding,
        stratum=baseline.stratum,
        start=date.fromordinal(timeline.edges[period]),
        end=date.fromordinal(timeline.edges[period + 1] - 1),
        eligible=analysed + failed + indeterminate + no_result,
        analysed=analysed,
        failed=failed,
        indeterminate=indeterminate,
        no_result=no_result,
        studies=int(now.studies[group]),
        flagged=int(now.flagged[group]),
        rate=rate.value,
        low=rate.low,
        high=rate.high,
        last_year_studies=int(last_year.studies[group]) * compared,
        last_year_flagged=int(last_year.flagged[group]) * compared,
        last_year_rate=earlier.value,
        last_year_low=earlier.low,
        last_year_high=earlier.high,
        baseline_rate=None if compared else baseline.rate.value,
        partial=timeline.partial(period),
    )
