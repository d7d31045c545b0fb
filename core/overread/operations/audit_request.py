"""What to audit, and the plan that follows from it."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.audit.plan_checks import settle
from overread.audit.rule_planner import plan_by_rules
from overread.domain.errors import InputError
from overread.domain.plan import AuditPlan, Brief, WorseError
from overread.operations.fields import Argument, DataName, DeviceChoice, ModelName, Split, UserPath
from overread.operations.operation import Context
from overread.operations.plan_overrides import (
    ALL_SHIFTS,
    floors,
    metric_choices,
    read_plan,
    shift_choices,
)
from overread.operations.planning import DeploymentText, LabelChoice, SingleAgent, propose
from overread.operations.real_shift.seeding import TargetChoice
from overread.operations.selection import Selection, select
from overread.operations.subgrouping.examining import SubgroupChoice
from overread.store.workspace import Workspace


class AuditSubject(TargetChoice, SubgroupChoice, LabelChoice):
    model: ModelName
    data: DataName
    split: Split = None
    only: Annotated[tuple[str, ...], Argument(hidden=True)] = Field(
        (), exclude=True, description="the files of the cases that a repair has set apart"
    )
    for_gate: Annotated[bool, Argument(hidden=True)] = Field(
        False, description="those are its test cases, and not its selection cases"
    )
    context: DeploymentText = ""
    single_agent: SingleAgent = False
    shift: Annotated[tuple[str, ...], Argument("NAME[=L1,L2]")] = Field(
        (),
        description="test this shift in place of the planned ones; 'all' for all that suit the "
        "model's modality, 'none' for the baseline only",
    )
    scenario: Annotated[tuple[str, ...], Argument("NAME[=S1,S2]")] = Field(
        (), description="also test this combination of shifts, at these strengths (1 is typical)"
    )
    metric: Annotated[tuple[str, ...], Argument("NAME[=VALUE]")] = Field(
        (), description="measure this in place of the planned metrics; VALUE is beta or miss_cost"
    )
    plan: Annotated[UserPath | AuditPlan | None, Argument("PLAN.json")] = Field(
        None, description="run this plan, as written by `overread plan --json`"
    )
    tolerance: float | None = Field(
        None, gt=0, lt=1, description="the fall that counts as breaking (default: 0.10, ten points)"
    )
    require: Annotated[tuple[str, ...], Argument("'sensitivity>=0.9'")] = Field(
        (), description="a sensitivity or specificity below which it also counts as breaking"
    )
    worse_error: WorseError | None = Field(
        None, description="the error to rank higher (default: as read from the context)"
    )
    per_image: bool = Field(False, description="count each image as a study of its own")
    exhaustive: bool = Field(
        False, description="score every study at every level, instead of stopping once settled"
    )
    probes: bool = Field(
        False, description="with named shifts, still test if the model follows markers or borders"
    )
    no_probes: bool = Field(False, description="leave those tests out of a proposed plan")
    seed: int = Field(0, ge=0, lt=2**32, description="for random shifts and resampling")
    device: DeviceChoice = None
    report: Annotated[UserPath | None, Argument("X.pdf")] = Field(
        None, description="also write a signed PDF report"
    )

    def selected(self, workspace: Workspace) -> Selection:
        selection = select(workspace, self.data, self.split)
        if not self.only:
            return selection
        files = {case.file for case in selection.cases}
        if not files.issuperset(self.only):
            raise InputError(f"The studies of '{self.data}' changed during the job. Run it again.")
        return selection.without(files.difference(self.only))


def requested_plan(context: Context, request: AuditSubject, brief: Brief) -> AuditPlan:
    if request.probes and request.no_probes:
        raise InputError("Give --probes or --no-probes, not both.")
    changes: dict[str, object] = {}
    # Read first, so that a slip is refused before a language model is asked.
    shifts, scenarios = shift_choices(request.shift, brief), shift_choices(request.scenario)
    if request.metric:
        changes["metrics"] = metric_choices(request.metric)
    if request.require:
        changes["floors"] = floors(request.require, brief)
    if request.plan is not None:
        plan = read_plan(request.plan) if isinstance(request.plan, Path) else request.plan
        changes["context"] = request.context or plan.context
    elif request.shift and request.metric:
        plan = plan_by_rules(brief, "The shifts and metrics were asked for by name.")
    else:
        plan = propose(context, brief, debate=not request.single_agent)
    changes["shifts"] = (*(shifts if request.shift else plan.shifts), *scenarios)
    is_narrow = bool(request.shift) and ALL_SHIFTS not in request.shift
    changes["probes"] = request.probes or (plan.probes and not (is_narrow or request.no_probes))
    changes["worse_error"] = request.worse_error or plan.worse_error
    changes["tolerance"] = request.tolerance or plan.tolerance
    return settle(plan.model_copy(update=changes), labelled=brief.labelled)
