"""The sections of an audit's report that show its results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from reportlab.lib.units import inch
from reportlab.platypus import CondPageBreak, Flowable, KeepTogether

from overread.charts.curve import curve
from overread.charts.heat_map import ROW_HEIGHT, heat_map
from overread.domain import catalogue, wording
from overread.domain.audit import Example, Finding, Result
from overread.domain.audit_run import Audit
from overread.domain.cases import pseudonym
from overread.domain.plan import CLEAN, Condition, MetricChoice
from overread.report.layout import WIDTH, Content, chart, judged, picture, side_by_side, table, text

_FINDINGS_IN_FULL = 25
_CURVES_FOR_MANY_LABELS = 8
_LABELS_WITH_FULL_TABLES = 3
_METRICS_PER_TABLE = 4


@dataclass(frozen=True)
class Illustration:
    finding: Finding
    example: Example
    original_png: bytes
    shifted_png: bytes


def finding_text(finding: Finding) -> list[Flowable]:
    return [
        judged(finding.tone, f"{finding.rank}. {finding.title}", "subheading"),
        text(finding.message),
        text(finding.evidence, "small"),
    ]


def findings(audit: Audit, after: int) -> Iterator[Flowable]:
    if rest := audit.findings[after:_FINDINGS_IN_FULL]:
        first, *others = map(finding_text, rest)
        yield KeepTogether([text("Further findings", "heading"), *first])
        yield from map(KeepTogether, others)
    if unprinted := audit.findings[_FINDINGS_IN_FULL:]:
        yield text(
            f"The heat maps show {wording.count(len(unprinted), 'lesser finding')}.", "small"
        )


def heat_maps(audit: Audit) -> Iterator[Flowable]:
    if not audit.cells:
        return
    opening = [text("Where it breaks", "heading"), text(wording.verdict_rule(audit))]
    for label in dict.fromkeys(cell.label for cell in audit.cells):
        rows = audit.grid(label)
        height = min(len(rows) * ROW_HEIGHT, 8.4) * inch
        yield KeepTogether(
            [
                *opening,
                text(f"{wording.label_text(label)}: levels from mild to severe", "subheading"),
                chart(partial(heat_map, rows), WIDTH, height),
                text(wording.heat_map_caption(audit, label), "small"),
            ]
        )
        opening = []


def curves(audit: Audit) -> Iterator[Flowable]:
    labels = audit.model.card.findings
    if len(labels) == 1:
        subjects = [(row[0].shift, labels[0]) for row in audit.grid(labels[0])]
    else:
        ranked = ((at.shift, at.label) for at in audit.findings if at.shift != CLEAN.shift)
        subjects = list(dict.fromkeys(ranked))[:_CURVES_FOR_MANY_LABELS]
    cells: list[list[Flowable]] = [
        [
            *([text(wording.label_text(label), "head")] if len(labels) > 1 else []),
            chart(partial(curve, audit, shift, label, audit.main_metrics), WIDTH / 2 - 8, 2 * inch),
        ]
        for shift, label in subjects
    ]
    if cells:
        heading = [text("Level by level", "heading"), text(wording.curve_caption(audit), "small")]
        yield KeepTogether([*heading, side_by_side(cells[:2], 2)])
    if cells[2:]:
        yield side_by_side(cells[2:], 2)


def examples(audit: Audit, illustrations: Sequence[Illustration] | None) -> Iterator[Flowable]:
    if not any(finding.examples for finding in audit.findings):
        return
    heading = text("Example images", "heading")
    if not illustrations:
        why = "were left out on request"
        if illustrations is not None:
            why = "are no longer available, or are marked as having text burned in"
        yield from (heading, text(f"The images {why}."))
        return
    opening: list[Flowable] = [
        heading,
        text("A typical failure for each leading finding, as the model was given it.", "small"),
    ]
    for start in range(0, len(illustrations), 2):
        pairs = [_pair(each) for each in illustrations[start : start + 2]]
        yield KeepTogether([*opening, side_by_side([cell for pair in pairs for cell in pair], 4)])
        opening = []


def _pair(illustration: Illustration) -> list[list[Flowable]]:
    finding, example, side = illustration.finding, illustration.example, WIDTH / 4 - 8
    truth = wording.reference_text(example.has_finding, finding.label)
    return [
        [
            picture(illustration.original_png, side),
            text(f"{finding.rank}. Unchanged", "head"),
            text(
                wording.outcome(finding.label, example.baseline_score, example.baseline_flagged),
                "change",
            ),
            text(f"{pseudonym(example.image, example.slice)}, {truth}", "change"),
        ],
        [
            picture(illustration.shifted_png, side),
            text(
                wording.condition_text(Condition(shift=finding.shift, level=finding.level)), "head"
            ),
            text(
                wording.outcome(finding.label, example.shifted_score, example.shifted_flagged),
                "change",
            ),
        ],
    ]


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
    for label in dict.fromkeys(row.label for row in audit.results):
        measured = {row.metric for row in audit.results if row.label == label}
        metrics = [metric for metric in audit.plan.metrics if metric.name in measured]
        for start in range(0, len(metrics), _METRICS_PER_TABLE):
            name = wording.label_text(label or "all classes")
            # Keeping the title with the whole table would leave the page before it empty.
            yield CondPageBreak(1.5 * inch)
            yield text(f"Under each shift: {name}, with the paired change", "above_long_table")
            yield _shift_table(audit, label, metrics[start : start + _METRICS_PER_TABLE])


def _shift_table(audit: Audit, label: str | None, metrics: list[MetricChoice]) -> Flowable:
    rows: list[list[Content]] = []
    for condition in audit.plan.conditions[1:]:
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
    if result.change and result.change.value is not None:
        entry.append(text(wording.change(result.change, result.metric, points=""), "change"))
    # These have another denominator under each shift; the rest keep the baseline's.
    if result.metric in ("ppv", "npv") and result.n:
        entry.append(text(f"n = {result.n:,}", "change"))
    return entry
