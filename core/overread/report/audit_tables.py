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
    yield CondPageBreak(2 * inch)
    yield text("All figures", "heading")
    yield text("On unchanged images", "above_long_table")
    yield baseline_table(audit)
    if not audit.cells:
        return
    if len(audit.model.card.findings) > _LABELS_WITH_FULL_TABLES:
        yield text(f"For each shift and label: overread show {audit.run} --json", "small")
        return
    conditions, chosen = audit.plan.without(audit.untested).conditions[1:], audit.plan.metrics
    if len(conditions) > _LEVELS_IN_FULL:
        breaking = {condition_of(at) for at in audit.breaking_points if at.verdict == "breaks"}
        conditions, chosen = (
            [at for at in conditions if at in breaking],
            chosen[:_METRICS_PER_TABLE],
        )
        yield text(
            "Under shifts, only the leading metrics at the breaking points are printed. For every "
            f"metric at every level: overread show {audit.run} --json",
            "small",
        )
    for label in dict.fromkeys(row.label for row in audit.results) if conditions else ():
        measured = {row.metric for row in audit.results if row.label == label}
        metrics = [metric for metric in chosen if metric.name in measured]
        for start in range(0, len(metrics), _METRICS_PER_TABLE):
            name = wording.label_text(label or "all classes")
            # Keeping the title with the whole table would leave the page before it empty.
            yield CondPageBreak(1.5 * inch)
            yield text(f"Under each shift: {name}, with the paired change", "above_long_table")
            some = metrics[start : start + _METRICS_PER_TABLE]
            rows = [_shift_row(audit, label, condition, some) for condition in conditions]
            yield table(("Shift", *map(wording.metric_title, some)), rows, (1.3, *[1] * len(some)))


def _shift_row(
    audit: Audit, label: str | None, condition: Condition, metrics: list[MetricChoice]
) -> list[Content]:
    """Each level has its own sample. A figure has an n of its own where the row's is not it."""
    name, cell = wording.condition_text(condition), audit.cell(condition, label or "")
    heading: list[Flowable] = [judged(cell.verdict, name, "cell") if cell else text(name, "cell")]
    ill, well = (audit.result(condition, label, at) for at in ("sensitivity", "specificity"))
    sizes: tuple[int, ...] = ()
    if ill and well:
        heading.append(text(f"n = {ill.n:,} with, {well.n:,} without", "change"))
        sizes = (ill.n, well.n, ill.n + well.n)
    return [heading, *(_entry(audit.result(condition, label, at.name), sizes) for at in metrics)]


def _entry(result: Result | None, sizes: tuple[int, ...]) -> list[Flowable]:
    assert result is not None
    entry: list[Flowable] = [text(wording.figure(result, result.metric), "figure")]
    if result.change and result.change.value is not None:
        entry.append(text(wording.change(result.change, result.metric, points=""), "change"))
    if result.n and (result.n not in sizes or result.metric in ("ppv", "npv")):
        entry.append(text(f"n = {result.n:,}", "change"))
    return entry
