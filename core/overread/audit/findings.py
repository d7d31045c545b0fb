"""From judged cells to findings."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from overread.audit import sentences
from overread.audit.breaking_points import is_upward
from overread.audit.evidence import Evidence
from overread.audit.verdicts import ResultIndex
from overread.domain.audit import CLASS_OF, Cell, Example, Finding
from overread.domain.plan import AuditPlan

_EXAMPLES = 3


def shift_findings(
    evidence: Evidence, plan: AuditPlan, cells: list[Cell], results: ResultIndex
) -> Iterator[Finding]:
    """One for each shift, direction, label and kind of error that fails at any level."""
    sweeps = defaultdict(list)
    for cell in cells:
        sweeps[cell.shift, cell.label, cell.measure, is_upward(cell)].append(cell)
    for sweep in sweeps.values():
        if not (failing := [cell for cell in sweep if cell.verdict in ("breaks", "worse")]):
            continue
        cell = next((each for each in failing if each.verdict == "breaks"), failing[0])
        yield Finding(
            kind="shift",
            shift=cell.shift,
            level=cell.level,
            label=cell.label,
            verdict=cell.verdict,
            plausible=cell.plausible,
            harm=_mean_fall([each for each in sweep if each.plausible or not cell.plausible]),
            error=cell.error,
            title=sentences.title(cell),
            message=sentences.message(cell, failing, results, plan),
            evidence=sentences.evidence(cell, results),
            examples=_examples(evidence, cell),
        )


def _mean_fall(cells: list[Cell]) -> float:
    """So that to collapse at the mildest level counts for more than to collapse at the last."""
    return float(np.mean([max(0.0, -(cell.change.value or 0.0)) for cell in cells]))


def _examples(evidence: Evidence, cell: Cell) -> tuple[Example, ...]:
    """Typical failures, not the most dramatic: those nearest the median change in score."""
    before, after = evidence.pair(cell.condition, cell.label)
    kind = CLASS_OF[cell.measure]
    failed = np.flatnonzero(
        (before.truth == kind) & (before.called == kind) & (after.called != kind)
    )
    moves = np.abs(after.scores - before.scores)[failed]
    typical = failed[np.lexsort((moves, np.abs(moves - np.median(moves))))[:_EXAMPLES]]
    shown = (
        evidence.scores.to_show(evidence.card, case, cell.condition, cell.label)
        for case in before.cases[typical]
    )
    return tuple(
        Example(
            image=image,
            slice=index,
            has_finding=None if evidence.truth is None else bool(kind),
            baseline_score=before.scores[at],
            shifted_score=after.scores[at],
            baseline_flagged=bool(before.called[at]),
            shifted_flagged=bool(after.called[at]),
        )
        for at, (image, index) in zip(typical, shown, strict=True)
    )
