"""Where each repair stands, worked out from the runs and the versions. It is never stored."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from overread.domain.audit_run import AuditedModel
from overread.domain.candidates import Candidate, Decision, RepairSummary, Standing
from overread.domain.gate import GateVerdict
from overread.domain.repair import Remedy, Repair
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
    settings: frozenset[tuple[str, str, str]]
    """The thresholds that it moves: by tool, finding, and the studies to which it is confined."""

    @classmethod
    def of(cls, row: list[Any]) -> Self:
        *fields, original, gated, trials, only_for = row
        head = _Head(*fields)
        moved = next(at["thresholds"] for at in trials if at["remedy"] == head.remedy)
        settings = frozenset((head.tool, finding, only_for) for finding in moved)
        return cls(head, _model(original), _model(gated), settings)


def repair_summaries(workspace: Workspace) -> list[RepairSummary]:
    """Newest first."""
    rows = workspace.runs.fields(
        REPAIR, *_PATHS, "original", "candidate_model", "trials", "only_for"
    )
    if not (repairs := {at.head.run: at for at in map(_Repaired.of, rows)}):
        return []
    decisions = stored_decisions(workspace)
    age = {run.id: place for place, run in enumerate(workspace.runs.all())}
    tools = {tool.name for tool in workspace.tool_files.all()}
    models = {model.name: model for model in workspace.tools.all()}
    lineages = {
        name: Lineage.of(workspace, name, decisions)
        for name in {at.head.tool for at in repairs.values()} & tools
    }

    def summary(repair: _Repaired) -> RepairSummary:
        head, gated, own = repair.head, repair.gated, _own(repair, decisions)
        held, lineage = models.get(head.candidate), lineages.get(head.tool)
        holds_name = bool(held and gated and is_same(held, gated))
        since = age[own[0].run if own else head.run]
        overtaken = any(
            at.repair and age[at.run] < since and repairs[at.repair].settings & repair.settings
            for at in decisions
        )
        if own:
            standing, text = _after_approval(own, lineage, overtaken)
        else:
            standing, text = _before_approval(repair, lineage, holds_name, overtaken)
        return RepairSummary(
            **head._asdict(),
            has_weights=gated is not None,
            holds_name=holds_name,
            standing=standing,
            standing_text=text,
            decisions=tuple(own),
        )

    return list(map(summary, repairs.values()))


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


def _own(repair: _Repaired, decisions: list[Decision]) -> list[Decision]:
    for place, decision in enumerate(decisions):
        if decision.repair == repair.head.run:
            return [decision, *(at for at in decisions[place:] if _moves(at, decision))]
    return []


def _moves(decision: Decision, approval: Decision) -> bool:
    """Whether it is a rollback from what was approved, or to it."""
    if decision.kind != "rollback" or decision.tool != approval.tool or not approval.current:
        return False
    sides = (decision.previous, decision.current)
    return any(side and is_same(side, approval.current) for side in sides)


def _after_approval(
    own: list[Decision], lineage: Lineage | None, overtaken: bool
) -> tuple[Standing, str]:
    approval, last = own[0], own[-1]
    tool = approval.tool
    if lineage is None or (approval.current and approval not in lineage.decisions):
        return "removed", f"It was approved, but '{tool}' has since been removed."
    if approval.current is None:
        if overtaken:
            return "superseded", f"It was approved, but so was a later repair of '{tool}'."
        return "approved", "It is a proposal: nothing changes until the vendor applies it."
    now = lineage.versions[-1]
    if is_same(now, approval.current):
        return "approved", f"It is the current version of '{tool}', version {now.version}."
    if last.kind == "rollback" and last.previous and is_same(last.previous, approval.current):
        return "rolled_back", f"It was approved, and later withdrawn. {_NOT_IN_USE}"
    return "superseded", f"It was approved, but '{tool}' has since moved to version {now.version}."


def _before_approval(
    repair: _Repaired, lineage: Lineage | None, holds_name: bool, overtaken: bool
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
    elif overtaken:
        return "superseded", f"Another repair of '{head.tool}' has been approved since."
    if head.verdict == "inconclusive":
        return "inconclusive", f"The gate could not tell whether it is better. {_NOT_IN_USE}"
    return "waiting", "It passed the gate, and is not in use until a named person approves it."
