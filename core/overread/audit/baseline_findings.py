"""A model that is useless to begin with has nothing to lose, and would seem to hold."""

from collections.abc import Iterator

from overread.audit import sentences
from overread.audit.evidence import Evidence
from overread.audit.verdicts import ResultIndex
from overread.domain import wording
from overread.domain.audit import Finding
from overread.domain.plan import CLEAN, AuditPlan
from overread.metrics.draws import Measurer
from overread.metrics.estimates import estimate

NEAR_CHANCE = 0.65


def baseline_findings(
    evidence: Evidence, plan: AuditPlan, results: ResultIndex
) -> Iterator[Finding]:
    for label in evidence.judged if evidence.truth is not None else ():
        yield from _near_chance(evidence, label, results)
        yield from _below_the_floor(plan, label, results)


def _near_chance(evidence: Evidence, label: str, results: ResultIndex) -> Iterator[Finding]:
    measurer = Measurer(evidence.pair(CLEAN, label)[0], evidence.resampling)
    skill = estimate(measurer.draws("balanced_accuracy"), evidence.resampling)
    if skill.value is None or skill.high is None or skill.high >= NEAR_CHANCE:
        return
    comparison, suspect = "little better than", "the threshold and the preprocessing"
    if skill.high < 0.5:
        comparison, suspect = "worse than", "the order of the labels"
    yield Finding(
        kind="baseline",
        subject="balanced_accuracy",
        label=label,
        verdict="breaks",
        harm=1 - skill.value,
        title=f"Unchanged images: the model is {comparison} chance for {wording.label_text(label)}",
        message=f"{sentences.baseline(label, results)} Check {suspect} on its card.",
        evidence=f"Balanced accuracy {wording.figure(skill, 'balanced_accuracy')}, where "
        f"chance is 50%; {wording.sample_size(skill)}.",
    )


def _below_the_floor(plan: AuditPlan, label: str, results: ResultIndex) -> Iterator[Finding]:
    for measure in ("sensitivity", "specificity"):
        result, floor = results[CLEAN, label, measure], plan.floor(label, measure)
        if floor is None or result.value is None or result.high is None or result.value >= floor:
            continue
        is_sure = result.high < floor
        yield Finding(
            kind="baseline",
            subject=measure,
            label=label,
            verdict="breaks" if is_sure else "inconclusive",
            harm=floor - result.value,
            title=f"Unchanged images: {measure} for {wording.label_text(label)} "
            f"{'is' if is_sure else 'may be'} below the required {floor * 100:.10g}%",
            message=f"{sentences.baseline(label, results)} Its {measure} under shifts is "
            "therefore judged only by how far it falls.",
            evidence=f"{measure.capitalize()} {wording.figure(result, measure)}; "
            f"{wording.sample_size(result)}.",
        )
