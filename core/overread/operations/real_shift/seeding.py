"""Putting the shifts that were measured between two data sets at the head of a plan."""

from typing import Annotated

from pydantic import Field

from overread.domain import catalogue
from overread.domain.errors import InputError
from overread.domain.plan import AuditPlan, ShiftChoice
from overread.domain.real_shift import DataComparison, ExplainingShift
from overread.domain.real_shift_levels import scaled
from overread.domain.real_shift_wording import level_text, share_text
from overread.operations.fields import Argument
from overread.operations.operation import Context, Request
from overread.operations.real_shift.comparing import CompareData, TargetSplit, compare_data
from overread.operations.real_shift.stored import measured_before

_MILDER, _SEVERER = 0.5, 1.5


class TargetChoice(Request):
    target: Annotated[str | None, Argument("DATA")] = Field(
        None, description="first test the shifts that make the data look like this data set"
    )
    target_split: TargetSplit = None


def seed_plan(
    context: Context,
    request: TargetChoice,
    plan: AuditPlan,
    model: str | None,
    data: str | None,
    split: str | None,
) -> AuditPlan:
    """The plan with the shifts that explain the target data set, if one is named."""
    if request.target is None:
        if request.target_split is not None:
            raise InputError("--target-split needs --target. Name the data set that it is of.")
        return plan
    if data is None:
        raise InputError("--target needs --data. Name the data set to compare it with.")
    asked = CompareData(
        data=data,
        split=split,
        target=request.target,
        target_split=request.target_split,
        model=model,
    )
    known = measured_before(context.workspace, asked.setting(context.workspace).fingerprint)
    return seeded(plan, known or context.run(compare_data, asked))


def seeded(plan: AuditPlan, comparison: DataComparison) -> AuditPlan:
    """Levels that were planned for one of its shifts are kept beside the measured ones."""
    found = comparison.toward_target.shifts
    first = [_choice(shift, plan, comparison) for shift in found]
    rest = [choice for choice in plan.shifts if choice.name not in {at.name for at in found}]
    note = f"Compared with {comparison.target} in run {comparison.run}. {comparison.headline}"
    note += "." if found else ", so no shift was added."
    return plan.model_copy(
        update={
            "shifts": (*first, *rest),
            "observed": tuple(dict.fromkeys((*plan.observed, *(at.condition for at in found)))),
            "planner_note": f"{plan.planner_note.removesuffix(note).strip()} {note}".strip(),
        }
    )


def _choice(shift: ExplainingShift, plan: AuditPlan, comparison: DataComparison) -> ShiftChoice:
    info = catalogue.shift(shift.name)
    levels = [at for each in plan.shifts if each.name == shift.name for at in each.levels]
    if shift.level is not None:
        around = (scaled(info, shift.level, factor) for factor in (_MILDER, _SEVERER))
        levels += [shift.level, *(level for level in around if level != info.identity)]
    at_level = f"at {level_text(shift)}, " if info.has_levels else ""
    return ShiftChoice(
        name=shift.name,
        levels=tuple(sorted(dict.fromkeys(levels), key=info.severity)) or (None,),
        reason=f"Measured: {at_level}it explains {share_text(shift.share)} of the difference "
        f"between {comparison}, in {shift.share.n:,} patients.",
        chosen_by="rules",
        reason_by="rules",
    )
