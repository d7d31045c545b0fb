"""The charts and tables of a monitoring report."""

from collections.abc import Iterator, Sequence
from functools import partial

from reportlab.platypus import CondPageBreak, Flowable, KeepTogether, PageBreak

from overread.charts.flag_rate import flag_rate
from overread.domain.monitoring import Monitoring, Period
from overread.domain.monitoring_report import MonitoringReport
from overread.domain.rate_series import Series, Span, foremost, latest, series_of
from overread.domain.rate_wording import days_text, interval, no_rate_text, percent, period_text
from overread.domain.strata import FACTOR_TITLES
from overread.domain.wording import count
from overread.report.layout import WIDTH, chart, text
from overread.report.number_table import number_table

_FLOW = {
    "eligible": "Eligible",
    "analysed": "Analysed",
    "failed": "Failed",
    "indeterminate": "Indeter-\nminate",
    "no_result": "No result",
    "flagged": "Flagged",
}
_CHART_HEIGHT, _SPLIT_CHART_HEIGHT = 215, 330
_STRATA_TABULATED = 8
_ROOM_FOR_A_TABLE = 90
_LONGEST_HEADER = 80


def rate_chart(monitoring: Monitoring, finding: str, span: Span | None = None) -> Flowable:
    height = _SPLIT_CHART_HEIGHT if monitoring.split else _CHART_HEIGHT
    return chart(partial(flag_rate, monitoring, finding, span=span), WIDTH, height)


def totals(periods: Sequence[Period]) -> dict[str, int]:
    return {name: sum(getattr(period, name) for period in periods) for name in _FLOW}


def case_flow(report: MonitoringReport) -> Iterator[Flowable]:
    monitoring = report.monitoring
    yield text("Case flow", "heading")
    yield text(
        "Each eligible study was analysed, failed, was indeterminate or had no result. Only "
        "analysed studies count towards a flag rate: a missing result is not a negative."
    )
    for title, span in _spans(report):
        rows: list[list[str | Flowable]] = [
            [text(_name(finding, one), "figure"), *_counts(one.periods)]
            for finding in monitoring.findings
            for one in series_of(monitoring, finding, span)
        ]
        yield CondPageBreak(_ROOM_FOR_A_TABLE)
        yield text(title, "above_long_table")
        header = ("Finding", *(at.replace("-\n", "") for at in _FLOW.values()))
        yield number_table(header, rows, (3, 1, 1, 0.8, 1.3, 1, 1))


def finding_section(report: MonitoringReport, finding: str) -> Iterator[Flowable]:
    monitoring = report.monitoring
    if len(monitoring.findings) > 1:
        yield PageBreak()
    opening: list[Flowable] = [text(f"Flag rate: {finding}", "heading")]
    spans = _spans(report)
    # The only finding's latest year is on page one.
    for title, span in spans[-1:] if len(monitoring.findings) == 1 else spans:
        yield KeepTogether(
            [*opening, text(title, "subheading"), rate_chart(monitoring, finding, span)]
        )
        opening = []
    series = series_of(monitoring, finding)
    for one in foremost(series, _STRATA_TABULATED):
        yield CondPageBreak(_ROOM_FOR_A_TABLE)
        days = report.covered((one.periods[0].start, one.periods[-1].end))
        yield text(f"{_name(finding, one)}, by {monitoring.by}: {days}", "above_long_table")
        yield from _periods(monitoring, one)
    if monitoring.split and len(series) > _STRATA_TABULATED:
        rest = count(len(series) - _STRATA_TABULATED, "more value")
        factor = FACTOR_TITLES[monitoring.split].lower()
        yield text(f"For {rest} of {factor}, the case flow gives the totals.", "small")


def _spans(report: MonitoringReport) -> list[tuple[str, Span]]:
    year, whole = latest(report.monitoring), latest(report.monitoring, None)
    if year is None or whole is None:
        return []
    everything = (f"All results: {report.covered(whole)}", whole)
    if year == whole:
        return [everything]
    return [(f"Latest 12 months: {report.covered(year)}", year), everything]


def _name(finding: str, series: Series) -> str:
    return finding if series.stratum is None else f"{finding}, {series.stratum}"


def _counts(periods: Sequence[Period]) -> list[str]:
    return [f"{number:,}" for number in totals(periods).values()]


def _periods(monitoring: Monitoring, series: Series) -> Iterator[Flowable]:
    header: tuple[str | Flowable, ...] = (
        # The header is repeated, so a table that runs on still says whose it is.
        text(_name(series.periods[0].finding, series)[:_LONGEST_HEADER], "head"),
        *_FLOW.values(),
        "Flag rate\n(95% interval)",
        "Last year\n(95% interval)",
        "Last\nyear's n",
    )
    rows = [
        (
            period_text(at, monitoring.by) + " *" * bool(at.partial),
            *_counts([at]),
            _rate(at.rate, at.low, at.high) or no_rate_text(at),
            _rate(at.last_year_rate, at.last_year_low, at.last_year_high) or "none",
            f"{at.last_year_studies:,}",
        )
        for at in series.periods
    ]
    yield number_table(header, rows, (2.75, 0.95, 1.1, 0.85, 1, 1.1, 1, 2.35, 2.35, 1))
    if parts := [at for at in series.periods if at.partial]:
        listed = "; ".join(f"{period_text(at, monitoring.by)}, {at.partial}" for at in parts)
        yield text(f"* Part of a {monitoring.by} only: {listed}.", "small")
    if undecided := sum(at.analysed - at.studies for at in series.periods):
        left_out = count(undecided, "analysed study")
        yield text(f"The rates leave out {left_out} with no flag either way.", "small")
    if (baseline := series.baseline) and any(at.baseline_rate is not None for at in series.periods):
        rate = baseline.rate
        yield text(
            f"Go-live baseline, {days_text(baseline.start, baseline.end)}: "
            f"{_rate(rate.value, rate.low, rate.high)} of {count(rate.n, 'study')}.",
            "small",
        )


def _rate(rate: float | None, low: float | None, high: float | None) -> str:
    if rate is None or low is None or high is None:
        return ""
    return f"{percent(rate)} ({interval(low, high)})"
