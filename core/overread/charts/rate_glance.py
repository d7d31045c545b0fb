"""The last 12 months' flag rate, small enough for a card."""

from dataclasses import replace

from matplotlib.figure import Figure

from overread.charts import rate_lines, rate_marks
from overread.charts.canvas import Hotspot
from overread.charts.flag_rate import days_shown
from overread.charts.rate_legend import ROW, legend, legend_width
from overread.charts.sheet import Sheet
from overread.charts.time_axis import time_axis
from overread.domain.monitoring import Monitoring
from overread.domain.palette import Palette
from overread.domain.rate_series import series_of
from overread.domain.rate_wording import subject_text

_ENTRIES = {"rate": "This year", "last year": "Last year", "baseline": "Baseline"}


def rate_glance(monitoring: Monitoring, figure: Figure, palette: Palette) -> list[Hotspot]:
    sheet, finding = Sheet(figure, palette), monitoring.findings[0]
    (series,) = series_of(monitoring, finding)
    plot = sheet.box.inset(0.42, ROW + 0.06, 0.1, 0.22)
    ceiling = rate_lines.rate_ceiling(series.periods)
    scale = replace(days_shown(monitoring, [series]), box=plot, ceiling=ceiling)
    rate_lines.rate_axis(sheet, scale, labelled=True)
    used = rate_lines.rate_lines(sheet, scale, series)
    waiting = replace(series, alerts=tuple(at for at in series.alerts if at.status != "closed"))
    lane = plot.down(plot.top + 0.02, plot.top + rate_marks.LANE)
    rate_marks.alert_marks(sheet, scale, waiting, lane, None, labelled=False)
    time_axis(sheet, scale, monitoring.by, one_row=True)
    entries = {name: text for name, text in _ENTRIES.items() if name in used}
    key = sheet.box.across(plot.right - legend_width(sheet, entries), sheet.box.right)
    legend(sheet, entries, key)
    sheet.text(0, ROW / 2, sheet.fitted(f"Weekly {subject_text(finding)}", key.left - 0.15))
    return []
