"""Where each repair stands, worked out from the runs and the versions. It is never stored."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from overread.domain.audit_run import AuditedModel
from overread.domain.candidates import Candidate, Decision, RepairSummary, Standing
from overread.domain.gate import GateVerdict
from overread.domain.repair import Remedy, Repair
from overread.domain.tools import ModelVersion
from overread.operations.candidates.lineage import Lineage, is_same, stored_decisions
from overread.store.names import unknown_name
from overread.store.workspace import Workspace

REPAIR = "repair"
_PATHS = ("run", "created_at", "tool", "candidate", "remedy", "gate.verdict", "gate.headline")
_NOT_IN_USE = "It is not in use."


class _Head(NamedTuple):
    run: str
    created_at: str
    tool: str
    candidate: str
    remedy: Remedy
    verdict: GateVerdict
    headline: str


@dataclass(frozen=True)
class _Repaired:
    head: _Head
    original: AuditedModel | None
    gated: AuditedModel | None


def repair_summaries(workspace: Workspace) -> list[RepairSummary]:
    """Newest first."""
    if not (rows := workspace.runs.fields(REPAIR, *_PATHS, "original", "candidate_model")):
        return []
    decisions = stored_decisions(workspace)
    tools = {tool.name for tool in workspace.tool_files.all()}
    models = {model.name: model for model in workspace.tools.all()}
    repairs = [_Repaired(_Head(*at[:-2]), _model(at[-2]), _model(at[-1])) for at in rows]
    lineages = {
        name: Lineage.of(workspace, name, decisions)
        for name in {at.head.tool for at in repairs} & tools
    }
    return [
        _summary(at, decisions, lineages.get(at.head.tool), models.get(at.head.candidate))
        for at in repairs
    ]


def find_candidate(workspace: Workspace, name: str) -> Candidate:
    """By the run of its repair or approval, or else the newest of that name."""
    summaries = repair_summaries(workspace)
    found = [at for at in summaries if name in (at.run, at.approval and at.approval.run)]
    if not (found := found or [at for at in summaries if at.candidate == name]):
        known = list(dict.fromkeys(at.candidate for at in summaries))
        raise unknown_name("candidate", name, known, REPAIR)
    return Candidate(**dict(found[0]), repair=workspace.runs.result(found[0].run, REPAIR, Repair))


def _model(fields: dict[str, Any] | None) -> AuditedModel | None:
    return AuditedModel.model_validate(fields) if fields else None


def _summary(
    repair: _Repaired, decisions: list[Decision], lineage: Lineage | None, held: ModelVersion | None
) -> RepairSummary:
    head, gated = repair.head, repair.gated
    holds_name = bool(held and gated and is_same(held, gated))
    own = [at for at in decisions if at.repair == head.run]
    if own:
        own += [at for at in decisions[decisions.index(own[0]) :] if _moves(at, own[0])]
        standing, text = _after_approval(own, lineage)
    else:
        standing, text = _before_approval(repair, lineage, holds_name)
    return RepairSummary(
        **head._asdict(),
        has_weights=gated is not None,
        holds_name=holds_name,
        standing=standing,
        standing_text=text,
        decisions=tuple(own),
    )


def _moves(decision: Decision, approval: Decision) -> bool:
    """Whether it is a rollback from what was approved, or to it."""
    if decision.kind != "rollback" or decision.tool != approval.tool or not approval.current:
        return False
    sides = (decision.previous, decision.current)
    return any(side and is_same(side, approval.current) for side in sides)


def _after_approval(own: list[Decision], lineage: Lineage | None) -> tuple[Standing, str]:
    approval, last = own[0], own[-1]
    tool = approval.tool
    if lineage is None or (approval.current and approval not in lineage.decisions):
        return "removed", f"It was approved, but '{tool}' has since been removed."
    if approval.current is None:
        if any(at.kind == "approval" for at in lineage.after(approval)):
            return "superseded", f"It was approved, but so was a later repair of '{tool}'."
        return "approved", "It is a proposal: nothing changes until the vendor applies it."
    now = lineage.versions[-1]
    if is_same(now, approval.current):
        return "approved", f"It is the current version of '{tool}', version {now.version}."
    if last.kind == "rollback" and last.previous and is_same(last.previous, approval.current):
        return "rolled_back", f"It was approved, and later withdrawn. {_NOT_IN_USE}"
    return "superseded", f"It was approved, but '{tool}' has since moved to version {now.version}."


def _before_approval(
    repair: _Repaired, lineage: Lineage | None, holds_name: bool
) -> tuple[Standing, str]:
    head, original = repair.head, repair.original
    if head.verdict == "rejected":
        return "rejected", "It failed the gate, and can never be approved."
    if lineage is None or (original and not lineage.versions):
        return "removed", f"'{head.tool}' has been removed since the repair."
    if original and not holds_name:
        return (
            "removed",
            f"The model that was tested as '{head.candidate}' was removed or replaced.",
        )
    if original:
        now = lineage.versions[-1]
        if now.version != original.version or not is_same(now, original):
            return "superseded", f"'{head.tool}' has got another version since the repair."
    elif any(at.decided_at >= head.created_at for at in lineage.decisions):
        return "superseded", f"Another repair of '{head.tool}' has been approved since."
    if head.verdict == "inconclusive":
        return "inconclusive", f"The gate could not tell whether it is better. {_NOT_IN_USE}"
    return "waiting", "It passed the gate, and is not in use until a named person approves it."
