"""The monitor's figures as a terminal and a spreadsheet show them."""

from collections.abc import Iterator
from itertools import groupby

from overread.domain.alerts import NO_ALERT_CAVEAT
from overread.domain.monitoring import Monitoring, Period
from overread.tables.writing import rows_csv

_PERIODS_LISTED = 8


def monitoring_lines(result: Monitoring) -> Iterator[str]:
    yield f"{result.tool.name}: {result.status.headline}. {result.status.detail}"
    filters = [f"{factor} {value}" for factor, value in result.where.items()]
    for (finding, stratum), group in groupby(result.periods, lambda at: (at.finding, at.stratum)):
        yield "\n" + ", ".join(filter(None, (finding, *filters, stratum)))
        yield f"  {result.by.title():<12}{'Studies':>8}{'Flagged':>9}  {'Rate (95%)':<24}Last year"
        yield from map(_period_line, list(group)[-_PERIODS_LISTED:])
    for alert in result.alerts:
        yield f"\n{alert.date}  {alert.title} [{alert.status}, {alert.id}]\n  {alert.message}"
        yield from (f"  {note.by}, {note.status}: {note.text}" for note in alert.notes)
    for alert in result.withdrawn:
        yield f"\n{alert.date}  {alert.title} [no longer raised by the results, {alert.id}]"
    yield f"\n{result.triggers_text}"
    yield from (f"Note: {note}" for note in result.notes)
    if result.status.standing == "not_watched":
        yield f"Note: {NO_ALERT_CAVEAT}"


def periods_csv(result: Monitoring) -> bytes:
    """Each row carries the filters, so that a filtered file cannot pass for the whole."""
    where = "; ".join(f"{factor}={value}" for factor, value in result.where.items())
    rows = (
        (result.tool.name, where, *at.model_dump(mode="json").values()) for at in result.periods
    )
    return rows_csv(["tool", "where", *Period.model_fields], rows)


def _period_line(period: Period) -> str:
    rate, earlier = "no data", "no data"
    if period.rate is not None:
        rate = f"{period.rate:.1%} ({period.low:.1%} to {period.high:.1%})"
    if period.last_year_rate is not None:
        earlier = f"{period.last_year_rate:.1%} of {period.last_year_studies:,}"
    elif period.baseline_rate is not None:
        earlier = f"none; baseline {period.baseline_rate:.1%}"
    remarks = [period.partial] if period.partial else []
    if unread := period.eligible - period.analysed:
        remarks.append(f"{unread:,} more not analysed")
    aside = f"  [{'; '.join(remarks)}]" if remarks else ""
    return f"  {period.start}  {period.studies:>8,}{period.flagged:>9,}  {rate:<24}{earlier}{aside}"
