from typing import Annotated

import numpy as np
from pydantic import Field

from overread.audit.plan_checks import settle
from overread.audit.rule_planner import plan_by_rules
from overread.domain.plan import AuditPlan, Brief
from overread.domain.scores import Reference
from overread.jobs.language_orders import PlanWithModel
from overread.language.errors import LanguageModelUnavailable
from overread.language.remote import Line
from overread.operations.assistant import chosen_assistant
from overread.operations.fields import Argument, Split
from overread.operations.operation import Context, Request, operation
from overread.operations.real_shift.seeding import TargetChoice, seed_plan
from overread.operations.selection import Selection, select
from overread.store.workspace import Workspace
from overread_models.card import ModelCard

DeploymentText = Annotated[
    str,
    Argument("TEXT"),
    Field(max_length=20_000, description="where and how the model will be used"),
]
SingleAgent = Annotated[
    bool, Field(description="take the language model's first proposal, without a debate")
]


class LabelChoice(Request):
    label_column: Annotated[str | None, Argument("COLUMN")] = Field(
        None, description="the table's column that holds the reference (default: found by name)"
    )
    no_labels: bool = Field(False, description="ignore the labels, and report flip rates only")

    def reference(self, selection: Selection, card: ModelCard) -> Reference | None:
        return None if self.no_labels else selection.reference(card, self.label_column)


class Plan(TargetChoice, LabelChoice):
    context: DeploymentText
    model: str | None = Field(None, description="a model in the workspace")
    data: str | None = Field(None, description="a data set in the workspace")
    split: Split = None
    single_agent: SingleAgent = False


@operation("plan")
def plan(context: Context, request: Plan) -> AuditPlan:
    """Propose metrics and shifts, with reasons, for where a model will be used."""
    brief = brief_for(context.workspace, request)
    proposed = propose(context, brief, debate=not request.single_agent)
    seeded = seed_plan(context, request, proposed, request.model, request.data, request.split)
    return settle(seeded, labelled=brief.labelled)


def propose(context: Context, brief: Brief, *, debate: bool) -> AuditPlan:
    """By the language model if it can; otherwise by the rules, saying why."""
    status = chosen_assistant(context)
    if status.unavailable or status.path is None:
        answer: AuditPlan | str = status.unavailable or ""
    elif not brief.context.strip():
        answer = "No place of use was described, so this is the general plan."
    else:
        answer = _ask_model(context, PlanWithModel(status.path, brief, debate, status.embedder))
    return plan_by_rules(brief, answer) if isinstance(answer, str) else answer


def describe(
    text: str, card: ModelCard, selection: Selection, reference: Reference | None
) -> Brief:
    prevalence = None
    if reference is not None:
        positives, negatives = ((reference.values == value).sum(axis=0) for value in (1, 0))
        judged = positives + negatives > 0
        rarer = np.minimum(positives, negatives)[judged] / (positives + negatives)[judged]
        prevalence = float(rarer.min())
    return Brief(
        context=text,
        modality=card.modality,
        task=card.task,
        findings=card.findings,
        colour=any(case.image.colour for case in selection.cases),
        labelled=reference is not None,
        prevalence=prevalence,
    )


def brief_for(workspace: Workspace, request: Plan) -> Brief:
    card = workspace.tools.get(request.model).card if request.model else None
    selection = select(workspace, request.data, request.split) if request.data else None
    if card and selection:
        return describe(request.context, card, selection, request.reference(selection, card))
    brief = Brief(context=request.context, labelled=not request.no_labels)
    if card:
        known = {"modality": card.modality, "task": card.task, "findings": card.findings}
        return brief.model_copy(update=known)
    if selection:
        labelled = brief.labelled and selection.dataset.labelled > 0
        return brief.model_copy(update={"colour": selection.dataset.colour, "labelled": labelled})
    return brief


def _ask_model(context: Context, order: PlanWithModel) -> AuditPlan | str:
    try:
        return Line(context.workers, context.job).ask(order)
    except LanguageModelUnavailable as cause:
        return str(cause)
