"""All that an audit settles before it scores anything."""

from dataclasses import dataclass

from overread.audit.plan_checks import settle
from overread.audit.shift_notes import cannot_act
from overread.domain import catalogue
from overread.domain.plan import AuditPlan, Condition
from overread.domain.tools import ModelVersion
from overread.operations.audit_request import AuditSubject, requested_plan
from overread.operations.audit_scoring import AuditScoring
from overread.operations.operation import Context
from overread.operations.planning import describe
from overread.operations.real_shift.seeding import seed_plan
from overread.operations.score_gathering import ScoreTable
from overread.operations.score_recipes import recipe
from overread.operations.selection import Selection
from overread.operations.shortcuts.examining import TRAITS_VERSION
from overread.operations.studies import broken_studies, group_studies, study_reference


@dataclass(frozen=True)
class AuditSetup:
    model: ModelVersion
    selection: Selection
    plan: AuditPlan
    idle: frozenset[Condition]
    """Those of the plan that can change none of the images. They get figures, but no verdict."""
    notes: tuple[str, ...]
    """Of the shifts that were left out."""


def set_up(context: Context, request: AuditSubject) -> AuditSetup:
    model = context.workspace.tools.get(request.model)
    card = model.card
    selection = request.selected(context.workspace)
    brief = describe(request.context, card, selection, request.reference(selection, card))
    request.check_subgroups(selection)
    plan = requested_plan(context, request, brief)
    plan = seed_plan(context, request, plan, request.model, request.data, request.split)
    cases = selection.cases
    reasons = {at.name: cannot_act(at.name, card, cases, at.levels) for at in plan.shifts}
    idle = {name: why for name, why in reasons.items() if why}
    named = {text.partition("=")[0].strip() for text in request.shift}
    dropped = {name: why for name, why in idle.items() if name not in named}
    notes = (f"{catalogue.shift(at).title} was not tested: {why}." for at, why in dropped.items())
    kept = tuple(at for at in plan.shifts if at.name not in dropped)
    plan = settle(plan.model_copy(update={"shifts": kept}), labelled=brief.labelled)
    levels = (
        at
        for at in plan.conditions[1:]
        if _is_identity(at) or cannot_act(at.shift, card, cases, [at.level])
    )
    return AuditSetup(model, selection, plan, frozenset(levels), tuple(notes))


def _is_identity(condition: Condition) -> bool:
    return (
        condition.level is not None and condition.level == catalogue.shift(condition.shift).identity
    )


def scoring_for(context: Context, request: AuditSubject, setup: AuditSetup) -> AuditScoring:
    card, plan = setup.model.card, setup.plan
    traits = recipe("traits", TRAITS_VERSION, card.pooling.slices)
    table = ScoreTable(
        context, setup.model, setup.selection, plan.conditions, request.seed, request.device, traits
    )
    studies = group_studies(table.cases, per_image=request.per_image)
    reference = study_reference(card, request.reference(table.selection, card), studies)
    truth = reference.values if reference else None
    broken = set() if request.per_image else broken_studies(setup.selection, table.faults)
    whole = [at for at, own in enumerate(studies) if table.cases[own[0]].study not in broken]
    return AuditScoring(
        context, table, plan, studies, whole, truth, request.seed, request.exhaustive
    )
