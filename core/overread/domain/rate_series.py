"""Which periods, alerts and events belong on one chart."""

from dataclasses import dataclass
from datetime import date, timedelta

from overread.domain.alerts import Alert
from overread.domain.monitoring import Baseline, Monitoring, Period
from overread.domain.rate_wording import stratum_of
from overread.domain.strata import Factor

Span = tuple[date, date]
"""The first day and the last."""
MOST_PANELS = 24


@dataclass(frozen=True)
class Series:
    """One line on the chart."""

    stratum: str | None
    periods: tuple[Period, ...]
    baseline: Baseline | None
    alerts: tuple[Alert, ...]
    """Those about these studies, or about some of them."""
    where: dict[Factor, str]

    def is_subject_of(self, alert: Alert) -> bool:
        """False where the alert is about only a part of these studies."""
        stratum = stratum_of(alert)
        return stratum is None or stratum in self.where.items()

    def is_named_by(self, alert: Alert) -> bool:
        stratum = stratum_of(alert)
        return stratum is not None and stratum in self.where.items()


def latest(monitoring: Monitoring, months: int | None = 12) -> Span | None:
    """The last months that have data, or with None all of them."""
    if not monitoring.periods:
        return None
    first = min(period.start for period in monitoring.periods)
    last = max(period.end for period in monitoring.periods)
    if months is None:
        return first, last
    if monitoring.by == "week":
        return max(first, last - timedelta(weeks=round(months * 52 / 12), days=-1)), last
    year, month = divmod(last.year * 12 + last.month - months, 12)
    return max(first, date(max(year, 1), month + 1, 1)), last


def series_of(monitoring: Monitoring, finding: str, span: Span | None = None) -> list[Series]:
    """One for each stratum that has a study in the span, or the only one if there is no split."""
    if (span := span or latest(monitoring)) is None:
        return []
    by_stratum: dict[str | None, list[Period]] = {}
    for period in monitoring.periods:
        if period.finding == finding and period.end >= span[0] and period.start <= span[1]:
            by_stratum.setdefault(period.stratum, []).append(period)
    order = monitoring.strata.get(monitoring.split, ()) if monitoring.split else ()
    listed: dict[str | None, list[Period]] = {
        at: by_stratum[at] for at in order if at in by_stratum
    }
    return [
        _series(monitoring, finding, stratum, periods)
        for stratum, periods in {**listed, **by_stratum}.items()
        if stratum is None or any(at.eligible or at.last_year_studies for at in periods)
    ]


def periods_of(series: list[Series]) -> list[Period]:
    return [period for one in series for period in one.periods]


def foremost(series: list[Series], most: int) -> list[Series]:
    """Those named by an alert, then the busiest, in the order given."""

    def weight(position: int) -> tuple[bool, int]:
        one = series[position]
        named = any(map(one.is_named_by, one.alerts))
        return named, sum(period.eligible for period in one.periods)

    kept = sorted(range(len(series)), key=weight, reverse=True)[:most]
    return [series[position] for position in sorted(kept)]


def _series(
    monitoring: Monitoring, finding: str, stratum: str | None, periods: list[Period]
) -> Series:
    where = dict(monitoring.where)
    if monitoring.split and stratum is not None:
        where[monitoring.split] = stratum

    def belongs(alert: Alert) -> bool:
        named = stratum_of(alert)
        elsewhere = named is not None and where.get(named[0], named[1]) != named[1]
        return alert.finding in (None, finding) and not elsewhere

    baselines = (
        at for at in monitoring.baselines if (at.finding, at.stratum) == (finding, stratum)
    )
    alerts = tuple(filter(belongs, monitoring.alerts))
    return Series(stratum, tuple(periods), next(baselines, None), alerts, where)
