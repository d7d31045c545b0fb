"""The `committee` command."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field

from overread.committee.attachments import attachments_of
from overread.committee.changes import change_history, who_did_what
from overread.committee.summary import summarise
from overread.domain.committee import SOURCE_TITLES, Summary
from overread.domain.palette import VERDICT_SIGNS
from overread.domain.settings import Paper
from overread.domain.signature import Signer
from overread.domain.wording import signed_by
from overread.jobs.committee_orders import CommitteeReport, WriteCommitteeReport
from overread.operations.committee.gathering import gather
from overread.operations.explaining.reporting import reported
from overread.operations.explaining.stored import pins_of
from overread.operations.fields import Argument, ToolName, UserPath
from overread.operations.operation import Context, operation
from overread.operations.reports import ReportOptions, keep_report

LONGEST_DECISION = 400


class WriteForCommittee(ReportOptions):
    tool: ToolName
    out: Annotated[UserPath, Argument("X.pdf")]
    decision: Annotated[str, Argument("TEXT")] = Field(
        "",
        max_length=LONGEST_DECISION,
        description="what the committee is asked to decide (default: to use the tool; or only to "
        "take note, if a check has failed or it has no go-live date)",
    )
    paper: Paper = "a4"

    def needs_approval(self) -> str:
        return "signing the report as its author"


class CommitteeWritten(Summary):
    report: Path
    signer: Signer
    attachments: tuple[str, ...]

    def lines(self) -> Iterator[str]:
        yield f"Decision sought: {self.decision}\n{self.headline}."
        for line in self.evidence:
            sign = VERDICT_SIGNS[line.verdict] if line.verdict else " "
            yield f"  {sign} {SOURCE_TITLES[line.source]}: {line.text} {line.outdated}".rstrip()
        yield from (f"Limit: {limit}" for limit in self.limits)
        yield f"{signed_by(self.signer)}\nReport: {self.report}"
        yield "The approver signs next, with `overread countersign`."


@operation("committee", recorded=True, asking_approves=True)
def committee(context: Context, request: WriteForCommittee) -> CommitteeWritten:
    """Write all the evidence on one tool as a signed report for the governance committee."""
    workspace = context.workspace
    request.check_report(context, request.out)
    context.job.report("Gathering the evidence")
    dossier = gather(context, request.tool)
    summary, pins = summarise(dossier, request.decision), pins_of(workspace, dossier.entry.name)
    report = CommitteeReport(
        dossier,
        summary,
        tuple(
            reported(workspace, run, pins, with_images=not request.no_images)
            for run in dossier.explanations
        ),
        (change_history(dossier), who_did_what(dossier)),
        attachments_of(dossier, summary),
        request.paper,
    )
    context.job.report("Writing the report")
    order = WriteCommitteeReport(report, request.key_choice(workspace))
    signed = context.workers.ask(order, context.job)
    result = CommitteeWritten(
        **dict(summary),
        report=request.out,
        signer=signed.signer,
        attachments=tuple(sorted(report.attachments)),
    )
    context.record(result)
    keep_report(workspace, result.run, report.title, signed, request.out)
    return result
