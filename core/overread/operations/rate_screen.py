"""What the window's Flag rate tab asks for besides the `monitor` command."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np

from overread.domain.alerts import Alert
from overread.domain.monitoring import Monitoring
from overread.domain.recent import WEEKS, Recent, Stretch
from overread.domain.results import Results
from overread.monitor.alert_notes import with_notes
from overread.monitor.calendar import YEAR, monday
from overread.monitor.selection import selected
from overread.monitor.tallies import tally
from overread.operations.fields import UserPath
from overread.operations.monitoring.charting import View, monitoring
from overread.operations.monitoring.subject import Subject, subject
from overread.operations.operation import Context, operation
from overread.store.files import check_destination, write_whole


@dataclass(frozen=True)
class RateScreen:
    monitoring: Monitoring
    """One finding's periods, with the alerts of every finding."""
    recent: Recent | None
    """None until there is a whole week."""


class SaveChart(View):
    finding: str
    span: tuple[date, date] | None
    marked: str | None = None
    out: UserPath


@operation("monitor screen")
def rate_screen(context: Context, request: View) -> RateScreen:
    """With no finding named, that of the newest alert which is not closed."""
    known = subject(context.workspace, request.tool)
    with context.workspace.tool_files.reading(request.tool) as file:
        stored = file.records("alert", Alert)
    alerts, withdrawn = with_notes(known.watched.alerts, stored)
    findings = known.stored.findings(request.finding)
    waiting = (at.finding for at in reversed(alerts) if at.status != "closed")
    finding = next((name for name in waiting if name in findings), None) or findings[0]
    shown = monitoring(context.workspace, request.model_copy(update={"finding": finding}))
    everything = {"alerts": tuple(alerts), "withdrawn": tuple(withdrawn)}
    return RateScreen(shown.model_copy(update=everything), _recent(known, shown))


@operation("monitor picture")
def save_chart(context: Context, request: SaveChart) -> Path:
    """Save the chart over the dates that the window shows."""
    # Matplotlib is slow to load.
    from overread.charts.flag_rate_png import flag_rate_png

    check_destination(request.out, ".png")
    shown = monitoring(context.workspace, request)
    png = flag_rate_png(shown, shown.findings[0], span=request.span, marked=request.marked)
    write_whole(request.out, png)
    return request.out


def _recent(known: Subject, shown: Monitoring) -> Recent | None:
    stop = monday(known.last + 1)
    start = max(stop - 7 * WEEKS, monday(known.first + 6))
    if start >= stop:
        return None
    results = selected(known.dated, shown.where, None).of_finding(shown.findings[0])
    now = _stretch(results, start, stop)
    if start - YEAR >= known.first:
        return Recent(now, last_year=_stretch(results, start - YEAR, stop - YEAR))
    if not shown.baselines:
        return Recent(now)
    first, last = shown.baselines[0].start.toordinal(), shown.baselines[0].end.toordinal()
    return Recent(now, baseline=_stretch(results, first, last + 1))


def _stretch(results: Results, start: int, stop: int) -> Stretch:
    inside = results[(results.day >= start) & (results.day < stop)]
    counts = tally(inside, np.zeros(len(inside), np.int64), 1)
    analysed, failed, indeterminate, no_result = counts.by_status[0].tolist()
    rate = counts.rate(0)
    return Stretch(
        first=date.fromordinal(start),
        last=date.fromordinal(stop - 1),
        analysed=analysed,
        failed=failed,
        indeterminate=indeterminate,
        no_result=no_result,
        studies=int(counts.studies[0]),
        flagged=int(counts.flagged[0]),
        rate=rate.value,
        low=rate.low,
        high=rate.high,
    )
