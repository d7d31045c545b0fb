"""All that a tool's chart shows."""

from collections.abc import Iterator
from datetime import date
from typing import Annotated

import numpy as np
from pydantic import Field

from overread.domain.alerts import Alert
from overread.domain.errors import InputError
from overread.domain.monitoring import Baseline, Monitoring, Period, Step
from overread.domain.rate_wording import day_text
from overread.domain.results import ANALYSED, UNDATED
from overread.domain.strata import FACTOR_TITLES, Factor, strata
from overread.domain.wording import count
from overread.monitor.alert_notes import with_notes
from overread.monitor.calendar import YEAR
from overread.monitor.denominator import once_each
from overread.monitor.periods import Timeline, periods
from overread.monitor.selection import read_filters, selected
from overread.monitor.status import status, triggers_text
from overread.operations.fields import Argument, ToolName
from overread.operations.monitoring.subject import Subject, subject
from overread.operations.operation import Request
from overread.operations.watching.folders import watch_of
from overread.store.workspace import Workspace

_MOST_STRATA = 200


class Selection(Request):
    tool: ToolName
    finding: Annotated[str | None, Argument("F")] = Field(None, description="(default: all)")
    where: Annotated[tuple[str, ...], Argument("FIELD=VALUE")] = Field(
        (), description=f"only these studies; FIELD is one of {', '.join(FACTOR_TITLES)}"
    )
    split_by: Factor | None = Field(None, description="a line for each value of this")


class View(Selection):
    by: Step = "week"
    as_of: Annotated[date | None, Argument("DATE")] = Field(
        None, description="as things stood on this day; silence up to it counts as missing data"
    )


def monitoring(workspace: Workspace, view: View) -> Monitoring:
    if view.as_of and view.as_of > date.today():
        raise InputError(f"{view.as_of} has not come yet. Give today or an earlier day.")
    known = subject(workspace, view.tool, view.as_of)
    findings, filters = known.stored.findings(view.finding), read_filters(view.where, known.strata)
    if view.split_by and len(known.strata[view.split_by]) > _MOST_STRATA:
        raise InputError(
            f"There are over {_MOST_STRATA} values of {view.split_by}, too many to split by. "
            "Check which column was imported as it."
        )
    results, watched = selected(known.dated, filters, view.split_by), known.watched
    timeline = Timeline(known.first, known.last, view.by, _baseline_days(known), watched.silent)
    rows: list[Period] = []
    baselines: list[Baseline] = []
    for finding in findings:
        own = results.of_finding(finding)
        split = strata(own, view.split_by) if view.split_by else None
        own_rows, own_baselines = periods(own, finding, timeline, split)
        rows += own_rows
        baselines += own_baselines
    with workspace.tool_files.reading(view.tool) as file:
        tool, stored, check = file.tool(), file.records("alert", Alert), watch_of(file).last_check
    by_then = [alert for alert in stored if not view.as_of or alert.date <= view.as_of]
    alerts, withdrawn = with_notes(watched.alerts, by_then)
    unwatched = [watched.unwatched.get(finding) for finding in findings]
    latest = date.fromordinal(int(known.dated.day.max()))
    today = view.as_of or date.today()
    shown = (None, *findings) if view.finding else None
    return Monitoring(
        tool=tool,
        by=view.by,
        where=filters,
        split=view.split_by,
        findings=tuple(findings),
        strata={factor: values for factor, values in known.strata.items() if len(values) > 1},
        periods=tuple(rows),
        baselines=tuple(baselines),
        alerts=tuple(at for at in alerts if not shown or at.finding in shown),
        withdrawn=tuple(at for at in withdrawn if not shown or at.finding in shown),
        triggers=known.triggers,
        triggers_text=triggers_text(known.triggers[-1]),
        status=status(
            alerts,
            latest,
            today,
            unwatched[0] if all(unwatched) else None,
            len(check.troubles) if check and today == date.today() else 0,
        ),
        notes=tuple(dict.fromkeys((*_notes(known, timeline), *filter(None, unwatched)))),
    )


def _baseline_days(known: Subject) -> tuple[int, int]:
    go_live = known.stored.tool.profile.go_live
    start = go_live.toordinal() if go_live else known.first
    start = start if known.first <= start <= known.last else known.first
    return start, min(start + 7 * known.triggers[-1].baseline_weeks - 1, known.last)


def _notes(known: Subject, timeline: Timeline) -> Iterator[str]:
    results, profile = known.stored.results, known.stored.tool.profile
    if undated := int((results.day == UNDATED).sum()):
        yield f"Left out, for want of a study date: {count(undated, 'result')}."
    if strays := int((results.day < known.first).sum()) - undated:
        yield (
            f"Left out, as dated months before all the others: {count(strays, 'result')} from "
            f"before {day_text(date.fromordinal(known.first))}. Check the dates."
        )
    if undecided := int(np.count_nonzero((results.status == ANALYSED) & ~results.decided)):
        why = "the exam list lacks their days, or " * profile.positives_only
        yield (
            f"Left out of the rates: {count(undecided, 'result')}, because {why}they have a score "
            "and no threshold. `overread tool set --finding NAME=THRESHOLD` gives one."
        )
    if repeated := len(known.dated) - len(once_each(known.dated)):
        yield (
            f"{count(repeated, 'result')} repeat a study that another version had read. They count "
            "only when the chart is filtered or split by version."
        )
    if profile.positives_only:
        yield (
            "This feed sends only positives. A listed exam without a result counts as not flagged, "
            "except in a silence too long for chance. A failed analysis cannot be told from it."
        )
    elif results.decided.any() and (results.flag[results.decided] == 1).all():
        yield (
            "Every result is a flag. If the tool sends only positives, these rates mean nothing "
            "until you add an exam list with `overread results exams --positives-only`."
        )
    elif not known.stored.has_exam_list:
        yield "Without an exam list, studies that never reached the tool cannot be counted."
    if timeline.last - timeline.first < 2 * YEAR - 7:
        start, end = (day_text(date.fromordinal(at)) for at in timeline.baseline)
        yield f"Where there is no last year, the comparison is the baseline: {start} to {end}."
