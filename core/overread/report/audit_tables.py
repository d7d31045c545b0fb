"""The tables of figures in an audit's report."""

from collections.abc import Iterator, Sequence

from reportlab.lib.units import inch
from reportlab.platypus import CondPageBreak, Flowable

from overread.domain import catalogue, wording
from overread.domain.audit import Result
from overread.domain.audit_run import Audit
from overread.domain.breaking_tables import condition_of
from overread.domain.plan import CLEAN, Condition, MetricChoice
from overread.report.layout import Content, judged, table, text

_LABELS_WITH_FULL_TABLES = 3
_METRICS_PER_TABLE = 4
_LEVELS_IN_FULL = 60


def baseline_table(audit: Audit, only: Sequence[str] | None = None) -> Flowable:
    titles = {metric.name: wording.metric_title(metric) for metric in audit.plan.metrics}
    rows = [
        (
            wording.label_text(row.label or "all classes"),
            titles[row.metric],
            wording.figure(row, row.metric),
            wording.sample_size(row),
        )
        for row in sorted(audit.results, key=lambda row: row.label or "")
        if row.condition == CLEAN and (only is None or row.metric in only)
    ]
    return table(("Finding", "Metric", "Value (95% interval)", "n"), rows, (2, 3, 3, 3))


def baseline_by_label(audit: Audit, most: int) -> Flowable:
    metrics = audit.main_metrics if audit.labelled else audit.main_metrics[:1]
    found = [
        [result for metric in metrics if (result := audit.result(CLEAN, label, metric))]
        for label in audit.model.card.findings
    ]
    found.sort(key=lambda results: (results[0].value is None, results[0].value))
    rows = [
        [
            wording.label_text(results[0].label or ""),
            *(f"{wording.figure(at, at.metric)}, n = {at.n:,}" for at in results),
        ]
        for results in found[:most]
    ]
    first = f"The {most} lowest of {len(found)}" if found[most:] else "Finding"
    titles = (catalogue.metric(metric).title for metric in metrics)
    return table((first, *titles), rows, (2, *[3] * len(metrics)))


def figures(audit: Audit) -> Iterator[Flowable]:
    yield text("All figures", "heading")
    yield text("On unchanged images", "subheading")
    yield baseline_table(audit)
    if not audit.cells:
        return
    if len(audit.model.card.findings) > _LABELS_WITH_FULL_TABLES:
        yield text(f"For each shift and label: overread show {audit.run} --json", "small")
        return
    conditions = audit.plan.conditions[1:]
    if len(conditions) > _LEVELS_IN_FULL:
        breaking = {condition_of(at) for at in audit.breaking_points if at.verdict == "breaks"}
        conditions = [at for at in conditions if at in breaking]
        rest = f"For every level: overread show {audit.run} --json"
        yield text(f"Under shifts, only the breaking points are printed. {rest}", "small")
    for label in dict.fromkeys(row.label for row in audit.results) if conditions else ():
        measured = {row.metric for row in audit.results if row.label == label}
        metrics = [metric for metric in audit.plan.metrics if metric.name in measured]
        for start in range(0, len(metrics), _METRICS_PER_TABLE):
            name = wording.label_text(label or "all classes")
            # Keeping the title with the whole table would leave the page before it empty.
            yield CondPageBreak(1.5 * inch)
            yield text(f"Under each shift: {name}, with the paired change", "above_long_table")
            some = metrics[start : start + _METRICS_PER_TABLE]
            yield _shift_table(audit, label, conditions, some)


def _shift_table(
    audit: Audit, label: str | None, conditions: list[Condition], metrics: list[MetricChoice]
) -> Flowable:
    rows: list[list[Content]] = []
    for condition in conditions:
        name, cell = wording.condition_text(condition), audit.cell(condition, label or "")
        rows.append(
            [
                judged(cell.verdict, name, "cell") if cell else text(name, "cell"),
                *(_entry(audit.result(condition, label, metric.name)) for metric in metrics),
            ]
        )
    header = ("Shift", *map(wording.metric_title, metrics))
    return table(header, rows, (1.12, *[1] * len(metrics)))


def _entry(result: Result | None) -> list[Flowable]:
    assert result is not None
    entry: list[Flowable] = [text(wording.figure(result, result.metric), "figure")]
    if result.value is not None:
        # Each level has its own sample, and each metric its own denominator.
        detail = f"n = {result.n:,}"
        if result.change and result.change.value is not None:
            detail = f"{wording.change(result.change, result.metric, points='')}, {detail}"
        entry.append(text(detail, "change"))
    return entry
