"""How a test for decline and a review are worded, in the terminal, the window and the report."""

from overread.domain import wording
from overread.domain.audit import Estimate, Verdict
from overread.domain.decline import (
    FALSE_ALARMS,
    Compared,
    Decline,
    DeclineVerdict,
    LabelCount,
    Metric,
    Span,
)
from overread.domain.review import QueueSummary, ReviewEstimates

VERDICT_WORDS: dict[DeclineVerdict, str] = {
    "declined": "Declined",
    "no_decline_shown": "No decline shown",
    "too_few_cases": "Too few cases",
}
# None is green: not showing a decline is no proof of health.
VERDICT_TONES: dict[DeclineVerdict, Verdict] = {
    "declined": "breaks",
    "no_decline_shown": "inconclusive",
    "too_few_cases": "inconclusive",
}
METRIC_TITLES: dict[Metric, str] = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "auroc": "AUROC",
}
TABLE_HEADER = ("Measure", "Reference", "Current", "Change", "Verdict")


def finding_title(finding: str | None) -> str:
    return "All findings" if finding is None else wording.label_text(finding)


def span_text(span: Span) -> str:
    days = f"{span.first or 'the start'} to {span.last or 'the end'}"
    parts = (span.version and f"version {span.version}", days if span.first or span.last else None)
    return ", ".join(filter(None, parts)) or "all studies"


def sets_text(result: Decline) -> str:
    return f"Reference: {span_text(result.reference)}. Current: {span_text(result.current)}."


def figure_text(estimate: Estimate, metric: str) -> str:
    text = wording.figure(estimate, metric)
    return text if estimate.value is None else f"{text}, n = {estimate.n:,}"


def fall_text(fall: float, metric: Metric) -> str:
    return f"{fall:.3f}" if metric == "auroc" else f"{100 * fall:.1f} points"


def verdict_text(row: Compared) -> str:
    if row.verdict is None:
        return "Not tested; it moves with prevalence"
    if row.verdict == "declined" and row.adjusted_p is not None:
        p = "< 0.001" if row.adjusted_p < 0.001 else f"= {row.adjusted_p:.3f}"
        return f"Declined, p {p}"
    if row.detectable_fall:
        fall = fall_text(row.detectable_fall, row.metric)
        return f"{VERDICT_WORDS[row.verdict]}; could detect a fall of {fall}"
    return VERDICT_WORDS[row.verdict]


def foremost_finding(result: Decline) -> str | None:
    """The first single finding that declined, or else the first row's."""
    fallen = (row.finding for row in result.results if row.verdict == "declined" and row.finding)
    return next(fallen, result.results[0].finding)


def method_text(result: Decline) -> str:
    tests = wording.count(result.tests, "test")
    return (
        f"Intervals are 95%, by patient. The verdicts allow for {tests} (Holm), so that an "
        f"unchanged tool is called declined in about {FALSE_ALARMS:.1%} of runs or fewer. A fall "
        "that it could detect is one that it would show four times in five. PPV moves with "
        "prevalence, so it is shown and not tested."
    )


def table_cells(row: Compared) -> tuple[str, ...]:
    """Under TABLE_HEADER. A second line holds the detail."""
    sides = (
        f"Not estimable\n{at.not_estimable}"
        if at.value is None
        else f"{wording.figure(at, row.metric)}\nn = {at.n:,}"
        for at in (row.reference, row.current)
    )
    change = "" if row.difference.value is None else wording.change(row.difference, row.metric)
    verdict = verdict_text(row).replace("; ", "\n").replace(", ", "\n")
    return METRIC_TITLES[row.metric], *sides, change.replace(" (", "\n("), verdict


def labels_text(counts: tuple[LabelCount, ...]) -> str:
    kinds = {
        "present": sum(at.present for at in counts),
        "absent": sum(at.absent for at in counts),
        "uncertain": sum(at.uncertain for at in counts),
    }
    if not (total := sum(kinds.values())):
        return "No labels yet."
    over = f" of {len(counts)} findings" if len(counts) > 1 else ""
    text = f"{wording.count(total, 'label')}{over}: "
    text += ", ".join(f"{number:,} {kind}" for kind, number in kinds.items() if number)
    if days := [day for at in counts for day in (at.first, at.last) if day]:
        text += f", on studies from {min(days)} to {max(days)}"
    waiting = sum(at.waiting for at in counts)
    return f"{text}. Waiting for a result: {waiting:,}." if waiting else f"{text}."


def queue_text(queue: QueueSummary) -> str:
    period = span_text(Span(first=queue.first, last=queue.last))
    progress = f"{queue.answered:,} of {queue.drawn:,} answered"
    return f"{queue.queue}: {finding_title(queue.finding)}, {period}; {progress}"


def review_figures(estimates: ReviewEstimates) -> dict[str, str]:
    missed = estimates.missed_per_1000
    missed_text = f"not estimable: {missed.not_estimable}"
    if missed.value is not None:
        missed_text = (
            f"{missed.value:.1f} ({missed.low:.1f} to {missed.high:.1f}), n = {missed.n:,}"
        )
    return {
        "Missed cases per 1,000 studies": missed_text,
        "Sensitivity": figure_text(estimates.sensitivity, "sensitivity"),
        "Specificity": figure_text(estimates.specificity, "specificity"),
        "PPV": figure_text(estimates.ppv, "ppv"),
        "Prevalence": figure_text(estimates.prevalence, "ppv"),
    }
