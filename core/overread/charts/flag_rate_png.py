"""The flag rate chart as a picture that can stand alone on a slide."""

from functools import partial
from math import ceil

from matplotlib.figure import Figure

from overread.charts.canvas import Hotspot, render
from overread.charts.flag_rate import draw_flag_rate
from overread.charts.sheet import Sheet
from overread.domain.alerts import NO_ALERT_CAVEAT
from overread.domain.monitoring import Monitoring
from overread.domain.palette import LIGHT, Palette
from overread.domain.rate_series import MOST_PANELS, Span, periods_of, series_of
from overread.domain.rate_wording import days_text, selection_text, subject_text
from overread.domain.wording import DISCLAIMER, count

_WIDTH, _HEIGHT, _DPI = 10, 5.625, 240
_ROW_OF_PANELS = 1.3


def flag_rate_png(
    monitoring: Monitoring, finding: str, *, span: Span | None = None, marked: str | None = None
) -> bytes:
    """2400 by 1350 pixels, or taller for many strata."""
    rows = ceil(min(len(series_of(monitoring, finding, span)), MOST_PANELS) / 4)
    inches = (_WIDTH, max(_HEIGHT, 2.8 + rows * _ROW_OF_PANELS))
    return render(partial(_slide, monitoring, finding, span, marked), inches, _DPI, LIGHT).png


def _slide(
    monitoring: Monitoring,
    finding: str,
    span: Span | None,
    marked: str | None,
    figure: Figure,
    palette: Palette,
) -> list[Hotspot]:
    sheet = Sheet(figure, palette)
    box = sheet.box.inset(0.3, 0.2, 0.35, 0.15)
    subject = sheet.fitted(subject_text(finding), 0.6 * box.width, 15, bold=True)
    room = box.width - sheet.width_of(f": {subject}", 15, bold=True)
    title = f"{sheet.fitted(monitoring.tool.name, room, 15, bold=True)}: {subject}"
    sheet.text(box.left, box.top + 0.15, title, palette.text, size=15, weight="bold")
    scope = sheet.fitted(_scope(monitoring, finding, span), box.width, 9.5)
    sheet.text(box.left, box.top + 0.45, scope, size=9.5)
    draw_flag_rate(sheet, box.inset(-0.1, 0.68, 0, 0.36), monitoring, finding, span, marked)
    method = "Last year is the same days 52 weeks earlier, so that weekdays match."
    sheet.text(box.left, box.bottom - 0.22, NO_ALERT_CAVEAT, size=7)
    sheet.text(box.left, box.bottom - 0.07, f"{method} {DISCLAIMER}", size=7)
    return []


def _scope(monitoring: Monitoring, finding: str, span: Span | None) -> str:
    parts = [selection_text(monitoring)]
    if periods := periods_of(series_of(monitoring, finding, span)):
        first, last = min(at.start for at in periods), max(at.end for at in periods)
        flagged, studies = sum(at.flagged for at in periods), sum(at.studies for at in periods)
        parts.append(f"{days_text(first, last)}, by {monitoring.by}")
        # Two versions may have read one study.
        if monitoring.split != "version":
            parts.append(f"{flagged:,} of {count(studies, 'study')} flagged")
    return " · ".join(parts)
