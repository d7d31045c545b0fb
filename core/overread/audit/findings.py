"""From judged cells to a ranked list of findings."""

from collections import defaultdict

import numpy as np

from overread.audit import sentences
from overread.audit.evidence import Evidence
from overread.audit.verdicts import ResultIndex, harm
from overread.domain import catalogue, wording
from overread.domain.audit import CLASS_OF, Cell, Example, Finding
from overread.domain.plan import CLEAN, AuditPlan
from overread.metrics.draws import Measurer
from overread.metrics.estimates import estimate

NEAR_CHANCE = 0.65
_EXAMPLES = 3


def find(
    evidence: Evidence,
    plan: AuditPlan,
    cells: list[Cell],
    results: ResultIndex,
    others: tuple[Finding, ...],
) -> list[Finding]:
    findings = _weak_baselines(evidence, results) if evidence.truth is not None else []
    for group in sorted(_failing_groups(cells), key=lambda at: _priority(at, plan)):
        cell = next((each for each in group if each.verdict == "breaks"), group[0])
        findings.append(
            Finding(
                kind="shift",
                shift=cell.shift,
                level=cell.level,
                label=cell.label,
                verdict=cell.verdict,
                plausible=cell.plausible,
                title=sentences.title(cell),
                message=sentences.message(cell, group, results),
                evidence=sentences.evidence(cell, results),
                examples=_examples(evidence, cell),
            )
        )
    findings = [*others, *findings]
    return [each.model_copy(update={"rank": rank}) for rank, each in enumerate(findings, 1)]


def _failing_groups(cells: list[Cell]) -> list[list[Cell]]:
    """Darker and lighter images fail in different ways, so each direction and error is a group."""
    groups = defaultdict(list)
    for cell in cells:
        if cell.verdict in ("breaks", "worse"):
            above = (cell.level or 0) > (catalogue.shift(cell.shift).identity or 0)
            groups[cell.shift, cell.label, cell.measure, above].append(cell)
    return list(groups.values())


def _priority(group: list[Cell], plan: AuditPlan) -> tuple[bool, bool, float]:
    """What happens in practice comes first, then breaking, then the size of the harm."""
    counted = [cell for cell in group if cell.plausible] or group
    only_worse = all(cell.verdict != "breaks" for cell in counted)
    return not counted[0].plausible, only_worse, -max(harm(cell, plan) for cell in counted)


def _examples(evidence: Evidence, cell: Cell) -> tuple[Example, ...]:
    """Typical failures, not the most dramatic: those nearest the median change in score."""
    before, after = evidence.sample(CLEAN, cell.label), evidence.sample(cell.condition, cell.label)
    kind = CLASS_OF[cell.measure]
    failed = np.flatnonzero(
        (before.truth == kind) & (before.called == kind) & (after.called != kind)
    )
    moves = np.abs(after.scores - before.scores)[failed]
    typical = failed[np.argsort(np.abs(moves - np.median(moves)), kind="stable")[:_EXAMPLES]]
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


def _weak_baselines(evidence: Evidence, results: ResultIndex) -> list[Finding]:
    """A model that is useless to begin with has nothing to lose, and would seem to hold."""
    findings = []
    for label in evidence.judged:
        draws = Measurer(evidence.sample(CLEAN, label), evidence.resampling).draws(
            "balanced_accuracy"
        )
        skill = estimate(draws, evidence.resampling)
        if skill.high is None or skill.high >= NEAR_CHANCE:
            continue
        comparison, suspect = "little better than", "the threshold and the preprocessing"
        if skill.high < 0.5:
            comparison, suspect = "worse than", "the order of the labels"
        findings.append(
            Finding(
                kind="baseline",
                label=label,
                verdict="breaks",
                plausible=True,
                title=f"Unchanged images: the model is {comparison} chance for "
                + wording.label_text(label),
                message=f"{sentences.baseline(label, results)} Check {suspect} on its card.",
                evidence=f"Balanced accuracy {wording.figure(skill, 'balanced_accuracy')}, where "
                f"chance is 50%; {wording.sample_size(skill)}.",
            )
        )
    return findings
