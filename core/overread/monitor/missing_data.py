"""Triggers for results that should have come and did not."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from overread.domain.rate_wording import day_text
from overread.domain.record import Booleans, Floats
from overread.domain.wording import count
from overread.monitor.calendar import YEAR, Weeks

_USUAL_WEEKS = 8
_FEWEST_USUAL_WEEKS = 3
# A long weekend is shorter, and chance leaves fewer studies out.
_SILENT_WORKING_DAYS = 5
_SILENT_STUDIES = 25
_LOW_SHARE = 0.6
_RECOVERED_SHARE = 0.75
_LOW_WEEKS = 2
_LOW_Z = 5
_UNREAD_POINTS = 0.05


@dataclass(frozen=True)
class Gap:
    raised: date
    since: date
    until: date | None
    title: str
    message: str
    is_silence: bool = False


def usual_days(daily: Floats) -> Floats:
    """For each day from a Monday, the median of that weekday in the last weeks with results."""
    by_week = daily.reshape(-1, 7)
    heard = by_week.any(axis=1)
    return _median_before(by_week[heard])[np.cumsum(heard) - heard].ravel()


def silent_days(daily: Floats) -> Booleans:
    """Those on which several studies were due and none came."""
    return np.asarray((daily == 0) & (usual_days(daily) >= 8))


def silences(daily: Floats, weeks: Weeks, source: str) -> Iterator[Gap]:
    """`daily` counts analysed studies from the first Monday, in whole weeks."""
    usual, days = usual_days(daily), weeks.last - weeks.first_monday + 1
    for start, stop in runs(daily[:days] == 0):
        if stop - start < _SILENT_WORKING_DAYS:
            continue
        due = usual[start:stop]
        enough = (np.cumsum(due > 0) >= _SILENT_WORKING_DAYS) & (np.cumsum(due) >= _SILENT_STUDIES)
        enough &= ~_closed_last_year(daily, start, stop)
        if enough.any():
            length = int(enough.argmax()) + 1
            since, raised = weeks.day(start), weeks.day(start + length - 1)
            yield Gap(
                raised,
                since,
                weeks.day(stop) if stop < days else None,
                f"Missing data: no results{source}",
                f"No study{source} was analysed from {day_text(since)} to {day_text(raised)}, when "
                f"about {due[:length].sum():,.0f} were due. This is missing data: it says nothing "
                "of what those studies showed. Check that they reach the tool, and its export.",
                is_silence=True,
            )


def shortfalls(daily: Floats, weeks: Weeks) -> Iterator[Gap]:
    totals = daily.reshape(-1, 7).sum(axis=1)[: weeks.count]
    heard = totals > 0
    # The year's median too, or a feed that fades slowly would carry the usual down with it.
    medians = (_median_before(totals[heard, None], length) for length in (_USUAL_WEEKS, 52))
    usual = np.maximum(*medians)[np.cumsum(heard) - heard, 0]
    low = (totals < _LOW_SHARE * usual) & (usual - totals > _LOW_Z * np.sqrt(usual))
    low[52:] &= ~(low[:-52] & heard[:-52])
    told, until = 0.0, date.min
    for start, stop in runs(low):
        since, first = weeks.start(start), slice(start, start + _LOW_WEEKS)
        # Within an episode, only a halving is news.
        if stop - start >= _LOW_WEEKS and (since >= until or 2 * totals[first].sum() < told):
            recovered = _recovery(totals >= _RECOVERED_SHARE * usual[start], first.stop, weeks)
            told, until = totals[first].sum(), recovered or date.max
            yield Gap(
                weeks.judged_on(first.stop - 1),
                since,
                recovered,
                "Missing data: far fewer results",
                f"In the {_LOW_WEEKS} weeks from {day_text(since)}, {totals[first].sum():,.0f} "
                f"studies were analysed, when about {usual[first].sum():,.0f} were due. "
                "Studies may not be reaching the tool, and those that do may not be typical.",
            )


def failures(analysed: Floats, unread: Floats, weeks: Weeks) -> Iterator[Gap]:
    """`unread` counts the eligible studies that failed, were indeterminate or have no result."""
    good, bad = (at.reshape(-1, 7).sum(axis=1)[: weeks.count] for at in (analysed, unread))
    total, heard = good + bad, good > 0
    share = bad / np.maximum(total, 1)
    earlier = np.cumsum(heard) - heard
    usual = _median_before(share[heard, None])[earlier, 0]
    limit = np.maximum(2 * usual, usual + _UNREAD_POINTS)
    beyond_chance = bad - usual * total > _LOW_Z * np.sqrt(usual * total + 1)
    high = (share > np.minimum(limit, (1 + usual) / 2)) & beyond_chance
    for start, _ in runs(high & heard & (earlier >= _FEWEST_USUAL_WEEKS)):
        yield Gap(
            weeks.judged_on(start),
            weeks.start(start),
            _recovery(share <= (usual[start] + limit[start]) / 2, start + 1, weeks),
            "Missing data: more studies were not analysed",
            f"In the week from {day_text(weeks.start(start))}, {bad[start]:,.0f} of "
            f"{count(round(total[start]), 'eligible study')} ({share[start]:.1%}) failed, were "
            f"indeterminate or had no result, where {usual[start]:.1%} is usual. They are not "
            "negatives, and are left out of the flag rate.",
        )


def _median_before(values: Floats, length: int = _USUAL_WEEKS) -> Floats:
    """Row n is the median of the rows just before row n, or 0 while they are too few."""
    medians = np.zeros((len(values) + 1, values.shape[1]))
    for known in range(_FEWEST_USUAL_WEEKS, min(length, len(values) + 1)):
        medians[known] = np.median(values[:known], axis=0)
    if len(values) >= length:
        medians[length:] = np.median(sliding_window_view(values, length, 0), axis=-1)
    return medians


def runs(mask: Booleans) -> Iterator[tuple[int, int]]:
    bounds = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return zip(bounds[::2], bounds[1::2], strict=True)


def _closed_last_year(daily: Floats, start: int, stop: int) -> Booleans:
    """For each day of a silence, whether it has so far matched one a year before, as a holiday."""
    if start < YEAR or not daily[: start - YEAR].any():
        return np.zeros(stop - start, bool)
    return np.asarray(np.cumsum(daily[start - YEAR : stop - YEAR] > 0) <= 2) & (
        np.arange(stop - start) < 14
    )


def _recovery(normal: Booleans, first: int, weeks: Weeks) -> date | None:
    later = np.flatnonzero(normal[first:])
    return weeks.start(first + int(later[0])) if len(later) else None
