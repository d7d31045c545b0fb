"""A named person adopts a candidate."""

from overread.domain.audit_run import AuditedModel
from overread.domain.candidates import Candidate, Decision
from overread.domain.errors import InputError
from overread.domain.wording import local_time
from overread.operations.candidates import deciding
from overread.operations.candidates.lineage import APPROVE
from overread.operations.candidates.proposals import vendor_advice
from overread.operations.candidates.requests import ApproveCandidate, Decided
from overread.operations.candidates.standing import find_candidate
from overread.operations.operation import Context, operation
from overread.operations.reports import ExportReport, ReportOptions, export_report
from overread.store.decisions import Ruling


@operation(APPROVE, recorded=True)
def approve_candidate(context: Context, request: ApproveCandidate) -> Decided:
    """Make a candidate the current version of its model, or adopt a proposal for a vendor."""
    workspace = context.workspace
    candidate = find_candidate(workspace, request.name)
    _require_open(candidate, request)
    request.check_report(context, request.report)
    if candidate.has_weights:
        deciding.require_whole(workspace, workspace.tools.get(candidate.candidate))
        advice: tuple[str, ...] = (deciding.ONLY_THIS_COPY,)
    else:
        advice = tuple(vendor_advice(workspace, candidate.repair))
    decision = deciding.decide(context, lambda at: _ruling(context, request, candidate.run, at))
    report = None
    if request.report:
        options = {name: getattr(request, name) for name in ReportOptions.model_fields}
        asked = ExportReport(**options, run=candidate.run, out=request.report)
        report = context.run(export_report, asked)
    return Decided(**dict(decision), advice=advice, warning=candidate.repair.warning, report=report)


def _ruling(context: Context, request: ApproveCandidate, run: str, moment: str) -> Ruling:
    tools = context.workspace.tools
    # Someone else may have decided since the first look.
    candidate = find_candidate(context.workspace, run)
    _require_open(candidate, request)
    previous = version = None
    text = f"Repair '{candidate.candidate}' approved as a proposal, not yet in effect"
    if candidate.has_weights:
        previous = tools.get(candidate.tool)
        version = deciding.next_version(previous, tools.get(candidate.candidate), moment)
        text = f"Repair '{candidate.candidate}' approved as version {version.version}"
    decision = Decision(
        run=context.run_id,
        kind="approval",
        tool=candidate.tool,
        decided_at=moment,
        by=request.by,
        note=request.note,
        despite=request.despite,
        repair=run,
        previous=previous and AuditedModel.of(previous),
        current=version and AuditedModel.of(version),
        event=deciding.event_id(context),
    )
    return deciding.ruling(decision, text, version)


def _require_open(candidate: Candidate, request: ApproveCandidate) -> None:
    name = f"'{candidate.candidate}'"
    if approval := candidate.approval:
        back = ""
        if approval.current and candidate.standing in ("rolled_back", "superseded"):
            back = f" `overread model rollback --to {approval.current.version}` brings it back."
        raise InputError(
            f"{name} was already approved, by {approval.by} on {local_time(approval.decided_at)}. "
            f"{candidate.standing_text}{back}"
        )
    if not candidate.is_open:
        raise InputError(
            f"{name} cannot be approved. {candidate.standing_text} Make a new candidate with "
            "`overread repair`."
        )
    if candidate.standing == "inconclusive" and not request.despite:
        raise InputError(
            f"The gate was inconclusive on {name}: {candidate.repair.gate.summary} Repair it with "
            "more test cases, or give your reason for approving it all the same (--despite REASON)."
        )
    if candidate.standing == "waiting" and request.despite:
        raise InputError(
            f"{name} passed the gate, so leave out --despite. A remark goes in --note."
        )
