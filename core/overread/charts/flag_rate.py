"""A tool's flag rate against last year, with volume, events and alerts.

A hotspot's key is a Period, or a tuple of Alerts or of Events.
"""

from matplotlib.figure import Figure

from overread.charts import rate_legend, rate_marks
from overread.charts.canvas import Hotspot
from overread.charts.rate_lines import rate_ceiling
from overread.charts.rate_panels import Panels
from overread.charts.sheet import Box, Scale, Sheet
from overread.domain.monitoring import Monitoring
from overread.domain.palette import Palette
from overread.domain.rate_series import Series, Span, periods_of, series_of

_AXIS_INCHES = 0.5
_FEWEST_DAYS = {"week": 8 * 7, "month": 120}
_DAYS_TO_RAISE = 8
"""An alert on the last week is dated after it."""


def flag_rate(
    monitoring: Monitoring,
    finding: str,
    figure: Figure,
    palette: Palette,
    *,
    span: Span | None = None,
    marked: str | None = None,
) -> list[Hotspot]:
    """`span` is by default the latest 12 months. `marked` is the id of an alert to pick out."""
    sheet = Sheet(figure, palette)
    draw_flag_rate(sheet, sheet.box, monitoring, finding, span, marked)
    return sheet.hotspots


def draw_flag_rate(
    sheet: Sheet,
    box: Box,
    monitoring: Monitoring,
    finding: str,
    span: Span | None,
    marked: str | None = None,
) -> None:
    series = series_of(monitoring, finding, span)
    if not series:
        middle = (box.left + box.right) / 2, (box.top + box.bottom) / 2
        sheet.text(*middle, "No dated studies to chart", ha="center", size=10)
        return
    days = days_shown(monitoring, series)
    events = rate_marks.within(days, monitoring.tool.events)
    chart = Panels(sheet, monitoring.by, days, events, marked, {"event"} if events else set())
    # The legend lists what was drawn, so its room is set aside from what may be.
    entries = rate_legend.rate_entries(monitoring.by, one_year=_is_latest_year(monitoring, days))
    likely = _likely_entries(series, days) | chart.used
    key = box.inset(left=_AXIS_INCHES, right=0.1)
    room = rate_legend.legend_height(sheet, _among(entries, likely), key.width)
    body = key.inset(top=room + 0.06)
    if monitoring.split:
        chart.small_multiples(series, body)
    else:
        chart.single(series[0], body)
    rate_legend.legend(sheet, _among(entries, chart.used), key)


def days_shown(monitoring: Monitoring, series: list[Series]) -> Scale:
    first = min(one.periods[0].start for one in series).toordinal()
    stop = max(one.periods[-1].end for one in series).toordinal() + 1
    raised = (alert.date.toordinal() + 1 for one in series for alert in one.alerts)
    stop = max([stop, *(day for day in raised if day <= stop + _DAYS_TO_RAISE)])
    return Scale(Box(0, 0, 1, 1), first, max(stop, first + _FEWEST_DAYS[monitoring.by]))


def _is_latest_year(monitoring: Monitoring, days: Scale) -> bool:
    last = max(period.end for period in monitoring.periods).toordinal()
    return days.stop > last and days.stop - days.first < 400


def _among(entries: dict[str, str], used: set[str]) -> dict[str, str]:
    return {name: text for name, text in entries.items() if name in used}


def _likely_entries(series: list[Series], days: Scale) -> set[str]:
    periods = periods_of(series)
    ceiling = rate_ceiling(periods)
    present = {
        "last year": any(at.last_year_studies for at in periods),
        "baseline": any(at.baseline_rate is not None for at in periods),
        "part": any(at.partial for at in periods),
        "over": any(max(at.rate or 0, at.last_year_rate or 0) > ceiling for at in periods),
        "gap": any(at.rate is None for at in periods),
    }
    statuses = {str(at.status) for one in series for at in rate_marks.within(days, one.alerts)}
    return {"rate", *statuses, *(name for name, there in present.items() if there)}
