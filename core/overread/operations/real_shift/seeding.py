from overread.domain.plan import AuditPlan
from overread.operations.operation import Context, Request
from overread.operations.selection import Selection
from overread_models.card import ModelCard


class TargetChoice(Request):
    pass


def seed_plan(
    context: Context, request: TargetChoice, plan: AuditPlan, card: ModelCard, selection: Selection
) -> AuditPlan:
    """The plan with the shifts that explain the target data set, if one is named."""
    return plan
