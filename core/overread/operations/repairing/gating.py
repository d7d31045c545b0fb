"""Testing a candidate against its original, on patients that neither has learnt from."""

from collections.abc import Sequence
from dataclasses import replace

from overread.audit.plan_checks import settle
from overread.audit.rule_planner import plan_by_rules
from overread.audit.shift_notes import cannot_act
from overread.domain.audit_run import Audit
from overread.domain.gate import Gate
from overread.domain.plan import CLEAN, AuditPlan, Condition, MetricChoice
from overread.domain.policy import Policy
from overread.domain.tools import ModelVersion
from overread.domain.wording import count
from overread.jobs.gate_orders import JudgeCandidate
from overread.operations.auditing import RESAMPLES
from overread.operations.comparing.comparing import CompareModels, compare_models
from overread.operations.learning.cohort import Cohort
from overread.operations.operation import Context
from overread.operations.planning import describe
from overread.operations.repairing.gate_scores import joined, passes, score_both, study_truth
from overread.operations.repairing.requests import RunRepair
from overread.operations.studies import group_studies
from overread.repair import gate_plan

_FOR_AN_EVEN_SAMPLE = tuple(
    MetricChoice(
        name=name,
        reason="It does not depend on how common the finding is.",
        chosen_by="rules",
        reason_by="rules",
    )
    for name in ("balanced_accuracy", "auroc")
)


def run_gate(
    context: Context,
    request: RunRepair,
    original: ModelVersion,
    candidate: ModelVersion,
    tests: Sequence[Cohort],
    policy: Policy,
    guide: Audit | None,
) -> Gate:
    models, notes = (original, candidate), []
    clean = [score_both(context, request, models, cohort, [CLEAN]) for cohort in tests]
    for asked, scored in zip(tests, clean, strict=True):
        if lost := asked.part.studies - scored.cohort.part.studies:
            notes.append(f"Left out of {asked.title}: {count(lost, 'study')} that cannot be read.")
    old = joined([at.cohort for at in clean if at.cohort.part.population == "old"])
    plan, sample = _plan(old, policy, guide), old
    if not request.full_audit:
        spent = sum(passes(at.cohort) for at in clean)
        plan, sample, cuts = _cut(plan, old, policy, guide, spent, request.seed)
        notes += cuts
    conditions, shifted, comparison = plan.conditions[1:], None, None
    if conditions:
        tested = score_both(context, request, models, sample, conditions).tested
        shifted = replace(tested, population="shifted", factors=())
        comparison = _audit_both(context, request, models, plan, sample)
    order = JudgeCandidate(
        cards=(original.card, candidate.card),
        cohorts=tuple(at.tested for at in clean),
        shifted=shifted,
        targets=frozenset(policy.targets),
        plausible=frozenset(
            at for at in conditions if plan.is_plausible(at, original.card.modality)
        ),
        criteria=request.criteria,
        seed=request.seed,
        resamples=RESAMPLES,
    )
    gate = context.workers.ask(order, context.job)
    return gate.model_copy(update={"comparison": comparison, "notes": (*gate.notes, *notes)})


def _plan(old: Cohort, policy: Policy, guide: Audit | None) -> AuditPlan:
    """The whole of it, less the levels that would change none of these images."""
    if guide:
        plan = guide.plan.without(guide.untested)
    else:
        brief = describe("", old.card, old.selection, old.reference)
        plan = plan_by_rules(brief, "No audit guided the repair, so this is the general plan.")
    plan, cases = gate_plan.with_targets(plan, policy.targets), old.selection.cases
    idle = [at for at in plan.conditions[1:] if cannot_act(at.shift, old.card, cases, [at.level])]
    return settle(plan.without(idle), labelled=True)


def _cut(
    plan: AuditPlan, old: Cohort, policy: Policy, guide: Audit | None, spent: float, seed: int
) -> tuple[AuditPlan, Cohort, list[str]]:
    planned: list[Condition] = plan.conditions[1:]
    points, total = guide.breaking_points if guide else (), old.part.studies
    levels = gate_plan.telling_levels(plan, policy.targets, points, old.card.modality)
    targets = sum(at in policy.targets for at in levels)
    retest = gate_plan.within_budget(levels, targets, total, passes(old) / total, spent)
    plan = plan.without(set(planned) - set(retest.conditions))
    if retest.studies < total:
        plan = plan.model_copy(update={"metrics": _FOR_AN_EVEN_SAMPLE})
    studies = group_studies(old.selection.cases)
    drawn = gate_plan.stratified_sample(study_truth(old), retest.studies, seed)
    positions = sorted(old.selection.positions[at] for study in drawn for at in studies[study])
    return plan, joined([old], positions), list(gate_plan.cut_notes(retest, len(planned), total))


def _audit_both(
    context: Context,
    request: RunRepair,
    models: tuple[ModelVersion, ModelVersion],
    plan: AuditPlan,
    sample: Cohort,
) -> str:
    """Keeps both audits, to be opened later. Their scores are in the cache by now."""
    original, candidate = (f"{model.name}@{model.version}" for model in models)
    asked = CompareModels(
        model=candidate,
        against=original,
        data=sample.part.data,
        only=tuple(case.file for case in sample.selection.cases),
        for_gate=True,
        plan=plan,
        label_column=request.label_column,
        margin=request.margin,
        seed=request.seed,
        device=request.device,
    )
    return context.run(compare_models, asked).run
